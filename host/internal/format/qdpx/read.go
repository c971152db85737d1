// Package qdpx reads and writes REFI-QDA projects, the exchange format of tools for
// qualitative data analysis.
package qdpx

import (
	"archive/zip"
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/xmltree"
	"github.com/postil/postil/host/internal/platform/files"
)

// Format describes the format.
func Format() codec.Format {
	return codec.Format{Name: "qdpx", Extensions: []string{".qdpx"}, InlineRecord: true, Read: read, Write: write}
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
	in      files.Input
	unit    unit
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
	p.unit, err = p.findUnit(sources)
	if err != nil {
		return err
	}
	seen := map[*xmltree.Node]bool{}
	for i, source := range sources {
		document := corpus.Document{ID: source.name, Origin: corpus.Origin{Position: corpus.Position{Path: p.path, Line: source.Line}, Extra: documentExtra{p, guidOf(source.Node, "guid")}}}
		if uses[source.name] > 1 || source.name == "" {
			document.ID = strings.TrimSpace(source.name + " " + guidOf(source.Node, "guid"))
		}
		document.Text, err = p.text(source)
		if err != nil {
			return err
		}
		if err := p.readCodings(&document, source, seen); err != nil {
			return document.Errorf("%w", err)
		}
		if i == len(sources)-1 {
			p.warnOfOtherCodings(&document, seen)
		}
		if err := emit(document); err != nil {
			return err
		}
	}
	return nil
}

// readCodings gives a document its spans, its labels and its record, and notes in seen where they were.
func (p *project) readCodings(d *corpus.Document, source textSource, seen map[*xmltree.Node]bool) error {
	labelsOf := func(n *xmltree.Node) (labels []string) {
		seen[n] = true
		for _, coding := range n.All("Coding") {
			if label, known := p.label(coding); known {
				labels = append(labels, label)
			} else {
				d.Warn(coding.Line, "a coding's code is not in the code book, and it is skipped")
			}
		}
		return labels
	}
	for _, whole := range source.wholes() {
		for _, label := range labelsOf(whole) {
			d.Labels = append(d.Labels, corpus.DocumentLabel{Label: label})
		}
		if i := slices.IndexFunc(notes(whole), marker.IsRecord); i >= 0 {
			d.Origin.Record = strings.TrimSpace(notes(whole)[i])
		}
	}
	selections, err := source.selections()
	if err != nil {
		return err
	}
	positions, length := p.unit.mapOf(d.Text), utf8.RuneCountInString(d.Text)
	for _, s := range selections {
		for _, label := range labelsOf(s.Node) {
			span, flaw := s.span(label, positions, length)
			if flaw != "" {
				d.Warn(s.Line, flaw)
			}
			if span.End != span.Start {
				d.Spans = append(d.Spans, span)
			}
		}
	}
	return nil
}

// label returns the label of a coding's code.
func (p *project) label(coding *xmltree.Node) (label string, known bool) {
	label, known = p.labels[guidOf(coding.First("CodeRef"), "targetGUID")]
	return label, known
}

// maxOvershoot is how far a selection may end past its text. Tools count a last line end that they do not export.
const maxOvershoot = 2

// span returns the selection as a span in a text of length code points, and any flaw in it.
func (s selection) span(label string, positions positionMap, length int) (span corpus.Span, flaw string) {
	// A mark names code points. Where it names the positions themselves, they were written as such.
	for _, at := range [...][2]int{{s.start, s.end}, {positions.toPoint(s.start), positions.toPoint(s.end)}} {
		span = corpus.Span{Start: at[0], End: at[1], Label: label}
		for _, note := range notes(s.Node) {
			marker.Apply(&span, note)
		}
		if span.Suggested {
			return span, ""
		}
	}
	switch {
	case span.Start == span.End:
		flaw = "a coded selection is empty, and is skipped"
	case span.Start < length && span.End > length && span.End <= length+maxOvershoot:
		span.End, flaw = length, "a selection ends just past its text, and is cut to fit"
	}
	return span, flaw
}

// warnOfOtherCodings notes on the last document the codings that no document has taken.
func (p *project) warnOfOtherCodings(last *corpus.Document, seen map[*xmltree.Node]bool) {
	for n := range p.root.First("Sources").Walk {
		if !seen[n] && n.First("Coding") != nil {
			last.Warn(n.Line, fmt.Sprintf("the codings of a <%s> have no place in a text, and are not read", n.Name.Local))
		}
	}
}

func openProject(in files.Input) (*project, error) {
	data, err := in.ReadBinary()
	if err != nil {
		return nil, err
	}
	p := &project{in: in, entries: map[string]*zip.File{}}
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

func (p *project) text(source textSource) (string, error) {
	location := source.Attr("plainTextPath")
	if content := source.First("PlainTextContent"); content != nil || location == "" {
		return content.Content(), nil
	}
	entry := p.entries["sources/"+strings.ToLower(strings.TrimPrefix(location, "internal://"))]
	if entry == nil {
		return "", files.Errorf(p.path, source.Line, "the text of %q, %s, is not in the archive: export the project with its sources", source.name, location)
	}
	data, err := files.ReadEntry(entry, p.in.Path)
	if err != nil {
		return "", err
	}
	name := p.in.Path + "/" + entry.Name
	text, err := p.in.Decode(bytes.NewReader(data), name)
	if err == nil {
		data, err = files.ReadAll(text, name, files.MaxWhole)
	}
	return string(data), err
}
