// Package qdpx reads and writes REFI-QDA projects, the exchange format of tools for
// qualitative data analysis.
package qdpx

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/format/xmltree"
	"github.com/postil/postil/host/internal/platform/files"
)

// Format describes the format.
func Format() codec.Format {
	return codec.Format{Name: "qdpx", Extensions: []string{".qdpx"}, Read: read, Write: write}
}

// MaxProject is the most bytes of XML in a REFI-QDA project.
const MaxProject = 256 << 20

// project is a REFI-QDA archive. All its documents share it.
type project struct {
	path    string
	archive *zip.Reader
	index   *zip.File            // project.qde
	entries map[string]*zip.File // by name below the index's folder, in lower case
	root    *xmltree.Node
	labels  map[string]string // by the code's GUID
}

// documentExtra links a document to its source in a project.
type documentExtra struct {
	project *project
	guid    string
}

func (documentExtra) Kinds() []string {
	return []string{"the rest of a REFI-QDA project, such as memos, cases and links"}
}

// Rebase implements corpus.Rebaser. A source is named by its id, so it cannot take another.
func (e documentExtra) Rebase(review *corpus.Document, target corpus.Document) corpus.Extra {
	if review.ID != target.ID {
		return nil
	}
	return e
}

// guidOf returns the GUID in an attribute, in one spelling.
func guidOf(n *xmltree.Node, attr string) string {
	if n == nil {
		return ""
	}
	return strings.ToUpper(strings.Trim(n.Attr(attr), "{} "))
}

func read(in files.Input, _ codec.Options, emit codec.Emit) error {
	p, err := openProject(in)
	if err != nil {
		return err
	}
	sources, uses := textSources(p.root), map[string]int{}
	for _, source := range sources {
		uses[source.name]++
	}
	for _, source := range sources {
		document := corpus.Document{ID: source.name, Origin: corpus.Origin{Position: corpus.Position{Path: p.path, Line: source.Line}, Extra: documentExtra{p, guidOf(source.Node, "guid")}}}
		if uses[source.name] > 1 || source.name == "" {
			document.ID = strings.TrimSpace(source.name + " " + guidOf(source.Node, "guid"))
		}
		document.Text, err = p.text(source.Node, in)
		if err != nil {
			return document.Errorf("%w", err)
		}
		for _, selection := range source.All("PlainTextSelection") {
			for _, coding := range selection.All("Coding") {
				span, err := p.span(selection, coding)
				if err != nil {
					return files.At(p.path, selection.Line, err)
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
	p.archive, err = files.Unzip(data, in.Path)
	if err != nil {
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
	p.path = in.Path + "/" + p.index.Name
	if p.index.UncompressedSize64 > MaxProject {
		return nil, files.Errorf(p.path, 0, "larger than the limit of %d MiB", MaxProject>>20)
	}
	data, err = files.ReadEntry(p.index, in.Path)
	if err != nil {
		return nil, err
	}
	p.root, err = xmltree.Parse(data, p.path, xmltree.MaxElements)
	if err != nil {
		return nil, err
	}
	if p.root.Name.Local != "Project" {
		return nil, files.Errorf(p.path, p.root.Line, "not a REFI-QDA project: it starts with <%s>", p.root.Name.Local)
	}
	p.labels = codeLabels(p.root.First("CodeBook").First("Codes"))
	return p, nil
}

// codeLabels names each code by itself or, if codes share a name, as "parent::code".
func codeLabels(codes *xmltree.Node) map[string]string {
	labels, paths, uses := map[string]string{}, map[string]string{}, map[string]int{}
	var visit func(parent *xmltree.Node, above string)
	visit = func(parent *xmltree.Node, above string) {
		for _, code := range parent.All("Code") {
			name := code.Attr("name")
			labels[guidOf(code, "guid")], paths[guidOf(code, "guid")] = name, above+name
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
	*xmltree.Node
	name string
}

func textSources(root *xmltree.Node) (sources []textSource) {
	if all := root.First("Sources"); all != nil {
		for _, source := range all.Children {
			if source.Name.Local == "TextSource" {
				sources = append(sources, textSource{source, source.Attr("name")})
			} else if text := source.First("Representation"); text != nil {
				sources = append(sources, textSource{text, cmp.Or(source.Attr("name"), text.Attr("name"))})
			}
		}
	}
	return sources
}

func (p *project) text(source *xmltree.Node, in files.Input) (string, error) {
	location := source.Attr("plainTextPath")
	if content := source.First("PlainTextContent"); content != nil || location == "" {
		return content.Content(), nil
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

// selectionSpan returns a selection's offsets.
func selectionSpan(selection *xmltree.Node) (corpus.Span, error) {
	start, badStart := offsetmap.Parse(selection.Attr("startPosition"))
	end, badEnd := offsetmap.Parse(selection.Attr("endPosition"))
	return corpus.Span{Start: start, End: end}, cmp.Or(badStart, badEnd)
}

func (p *project) span(selection, coding *xmltree.Node) (corpus.Span, error) {
	span, err := selectionSpan(selection)
	if err != nil {
		return span, fmt.Errorf("bad position: %w", err)
	}
	code, known := guidOf(coding.First("CodeRef"), "targetGUID"), false
	span.Label, known = p.labels[code]
	if !known {
		return span, fmt.Errorf("the code %q is not in the code book", code)
	}
	for note := range strings.Lines(selection.First("Description").Content()) {
		marker.Apply(&span, note)
	}
	return span, nil
}
