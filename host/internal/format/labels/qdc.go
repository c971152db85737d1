package labels

import (
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/xmltree"
	"github.com/postil/postil/host/internal/platform/files"
)

// readQDC reads a REFI-QDA codebook. As in a project, a label is the code's name, or
// parent::code where codes share a name.
func readQDC(in files.Input) ([]corpus.Label, error) {
	data, err := in.ReadBinary()
	if err != nil {
		return nil, err
	}
	root, err := xmltree.Parse(data, in.Path, xmltree.MaxElements)
	if err != nil {
		return nil, err
	}
	uses := map[string]int{}
	for node := range root.Walk {
		if node.Name.Local == "Code" {
			uses[node.Attr("name")]++
		}
	}
	var (
		all   set
		visit func(parent *xmltree.Node, path string)
	)
	visit = func(parent *xmltree.Node, path string) {
		for _, code := range parent.All("Code") {
			name := code.Attr("name")
			label := corpus.Label{ID: name, Definition: strings.TrimSpace(code.First("Description").Content())}
			if uses[name] > 1 {
				label.ID = path + name
			}
			if name != "" && code.Attr("isCodable") != "false" {
				all.add(label)
			}
			visit(code, path+name+"::")
		}
	}
	visit(root.First("Codes"), "")
	return all.list(), nil
}
