package corpus

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/postil/postil/host/internal/platform/files"
)

// MaxProject is the most bytes of XML in a REFI-QDA project.
const MaxProject = 256 << 20

// project is a REFI-QDA archive. All its documents share it.
type project struct {
	path    string
	archive *zip.Reader
	index   *zip.File            // project.qde
	entries map[string]*zip.File // by name below the index's folder, in lower case
	root    *node
	labels  map[string]string // by the code's GUID
}

// projectSource is what a document of a project carries.
type projectSource struct {
	project *project
	guid    string
}

func (projectSource) extras() []string {
	return []string{"the rest of a REFI-QDA project, such as memos, cases and links"}
}

// guid returns the GUID in an attribute, in one spelling.
func (n *node) guid(attr string) string {
	if n == nil {
		return ""
	}
	return strings.ToUpper(strings.Trim(n.attr(attr), "{} "))
}

func readProject(in files.Input, _ Options, emit emit) error {
	p, err := openProject(in)
	if err != nil {
		return err
	}
	sources, uses := textSources(p.root), map[string]int{}
	for _, source := range sources {
		uses[source.name]++
	}
	for _, source := range sources {
		document := Document{ID: source.name, origin: place{p.path, source.line}, carried: projectSource{p, source.guid("guid")}}
		if uses[source.name] > 1 || source.name == "" {
			document.ID = strings.TrimSpace(source.name + " " + source.guid("guid"))
		}
		if document.Text, err = p.text(source.node, in); err != nil {
			return document.Errorf("%w", err)
		}
		for _, selection := range source.all("PlainTextSelection") {
			for _, coding := range selection.all("Coding") {
				span, err := p.span(selection, coding)
				if err != nil {
					return files.At(p.path, selection.line, err)
				}
				document.Spans = append(document.Spans, span)
			}
		}
		if err := emit(document); err != nil {
			return err
		}
	}
	return nil
}

func openProject(in files.Input) (*project, error) {
	data, err := in.ReadBinary()
	if err != nil {
		return nil, err
	}
	p := &project{entries: map[string]*zip.File{}}
	if p.archive, err = files.Unzip(data, in.Path); err != nil {
		return nil, err
	}
	for _, entry := range p.archive.File {
		if p.index == nil && files.Ext(entry.Name) == ".qde" && !strings.HasPrefix(path.Base(entry.Name), ".") {
			p.index = entry
		}
	}
	if p.index == nil {
		return nil, files.Errorf(in.Path, 0, "not a REFI-QDA project: it holds no project.qde")
	}
	for _, entry := range p.archive.File {
		name := strings.TrimPrefix(strings.ReplaceAll(entry.Name, `\`, "/"), path.Dir(p.index.Name)+"/")
		p.entries[strings.ToLower(name)] = entry
	}
	if p.path = in.Path + "/" + p.index.Name; p.index.UncompressedSize64 > MaxProject {
		return nil, files.Errorf(p.path, 0, "larger than the limit of %d MiB", MaxProject>>20)
	}
	if data, err = files.ReadEntry(p.index, in.Path); err != nil {
		return nil, err
	}
	if p.root, err = parseTree(data, p.path, MaxElements); err != nil {
		return nil, err
	}
	if p.root.name.Local != "Project" {
		return nil, files.Errorf(p.path, p.root.line, "not a REFI-QDA project: it starts with <%s>", p.root.name.Local)
	}
	p.labels = codeLabels(p.root.first("CodeBook").first("Codes"))
	return p, nil
}

// codeLabels names each code by itself or, if codes share a name, as "parent::code".
func codeLabels(codes *node) map[string]string {
	labels, paths, uses := map[string]string{}, map[string]string{}, map[string]int{}
	var visit func(parent *node, above string)
	visit = func(parent *node, above string) {
		for _, code := range parent.all("Code") {
			name := code.attr("name")
			labels[code.guid("guid")], paths[code.guid("guid")] = name, above+name
			uses[name]++
			visit(code, above+name+"::")
		}
	}
	visit(codes, "")
	for guid, name := range labels {
		if uses[name] > 1 {
			labels[guid] = paths[guid]
		}
	}
	return labels
}

// textSource is a text, or the text of a PDF.
type textSource struct {
	*node
	name string
}

func textSources(root *node) (sources []textSource) {
	if all := root.first("Sources"); all != nil {
		for _, source := range all.children {
			if source.name.Local == "TextSource" {
				sources = append(sources, textSource{source, source.attr("name")})
			} else if text := source.first("Representation"); text != nil {
				sources = append(sources, textSource{text, cmp.Or(source.attr("name"), text.attr("name"))})
			}
		}
	}
	return sources
}

func (p *project) text(source *node, in files.Input) (string, error) {
	location := source.attr("plainTextPath")
	if content := source.first("PlainTextContent"); content != nil || location == "" {
		return content.content(), nil
	}
	entry := p.entries["sources/"+strings.ToLower(strings.TrimPrefix(location, "internal://"))]
	if entry == nil {
		return "", fmt.Errorf("its text, %s, is not in the archive: export the project with its sources", location)
	}
	data, err := files.ReadEntry(entry, "")
	if err != nil {
		return "", err
	}
	text, err := in.Decode(bytes.NewReader(data), entry.Name)
	if err == nil {
		data, err = files.ReadAll(text, entry.Name, files.MaxWhole)
	}
	return string(data), err
}

// selectionSpan returns a selection's place.
func selectionSpan(selection *node) (Span, error) {
	start, badStart := wholeNumber(selection.attr("startPosition"))
	end, badEnd := wholeNumber(selection.attr("endPosition"))
	return Span{Start: start, End: end}, cmp.Or(badStart, badEnd)
}

func (p *project) span(selection, coding *node) (Span, error) {
	span, err := selectionSpan(selection)
	if err != nil {
		return span, fmt.Errorf("bad position: %w", err)
	}
	code, known := coding.first("CodeRef").guid("targetGUID"), false
	if span.Label, known = p.labels[code]; !known {
		return span, fmt.Errorf("the code %q is not in the code book", code)
	}
	for note := range strings.Lines(selection.first("Description").content()) {
		span.applyMark(note)
	}
	return span, nil
}
