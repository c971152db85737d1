package qdpx

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/xmltree"
	"github.com/postil/postil/host/internal/platform/files"
)

// projectOrder is the order in which the schema wants a project's parts.
func projectOrder() []string {
	return []string{"Users", "CodeBook", "Variables", "Cases", "Sources", "Notes", "Links", "Sets", "Graphs", "Description", "NoteRef"}
}

// editor changes a copy of a project's XML.
type editor struct {
	*project
	out     *codec.Output
	codes   map[string]string     // GUIDs by label, as the project spells them
	sources map[string]textSource // by GUID
	linked  map[string]bool       // GUIDs that something points to
	taken   map[string]bool       // GUIDs in use
	texts   map[string]string     // new entries
	user    string
}

// write writes the documents into the project that most of them came from,
// or into a new one.
func write(ctx context.Context, out *codec.Output, stream corpus.Stream) error {
	documents, err := corpus.Collect(stream)
	if err != nil {
		return err
	}
	chosen := commonestProject(documents)
	e := newEditor(chosen, out)
	for _, document := range documents {
		from := codec.Begin[documentExtra, codec.NoExtra](out, document, codec.HoldsMarkers|codec.HoldsNames|codec.HoldsLabels)
		out.LoseIf(from.project != nil && from.project.index.CRC32 != chosen.index.CRC32, "the rest of another REFI-QDA project, such as memos, cases and links")
		source := e.sources[from.guid]
		delete(e.sources, from.guid)
		if source.Node == nil {
			source = e.newSource(document)
		}
		document.Spans = e.setSpans(source, document)
		e.setLabels(source, document)
		undescribe(source.wholes()[0], marker.IsRecord)
		describe(source.wholes()[0], out.Record(document))
	}
	if slices.ContainsFunc(documents, corpus.Document.HasSuggestions) {
		e.code(corpus.CheckedLabel, "Code a source with this once you have checked all of it.")
	}
	return files.Write(ctx, out.Path, e.pack)
}

func commonestProject(documents []corpus.Document) (best *project) {
	uses := map[*project]int{}
	for _, document := range documents {
		if from, ok := corpus.ExtraOf[documentExtra](document); ok {
			uses[from.project]++
			if uses[from.project] > uses[best] {
				best = from.project
			}
		}
	}
	if best == nil {
		root := (&xmltree.Node{}).NewElement("Project", "xmlns", "urn:QDA-XML:project:1.0", "name", "Postil", "origin", "Postil")
		return &project{root: root, archive: &zip.Reader{}, index: &zip.File{FileHeader: zip.FileHeader{Name: "project.qde"}}}
	}
	return best
}

func newEditor(p *project, out *codec.Output) *editor {
	twin := *p
	twin.root, twin.labels = p.root.Clone(), maps.Clone(p.labels)
	e := &editor{
		project: &twin, out: out, codes: map[string]string{}, sources: map[string]textSource{},
		linked: map[string]bool{}, taken: map[string]bool{}, texts: map[string]string{},
	}
	for n := range e.root.Walk {
		e.taken[guidOf(n, "guid")], e.linked[guidOf(n, "originGUID")], e.linked[guidOf(n, "targetGUID")] = true, true, true
		if label, ok := p.labels[guidOf(n, "guid")]; ok && n.Name.Local == "Code" && e.codes[label] == "" {
			e.codes[label] = n.Attr("guid")
		}
		if n.Name.Local == "User" && n.Attr("name") == "Postil" {
			e.user = n.Attr("guid")
		}
	}
	for _, source := range textSources(e.root) {
		e.sources[guidOf(source.Node, "guid")] = source
	}
	delete(e.sources, "")
	return e
}

// newGUID returns an unused GUID that depends only on what it is for.
func (e *editor) newGUID(purpose string) string {
	for sum := sha256.Sum256([]byte(purpose)); ; sum = sha256.Sum256(sum[:]) {
		sum[6], sum[8] = sum[6]&0x0f|0x40, sum[8]&0x3f|0x80
		if guid := fmt.Sprintf("%X-%X-%X-%X-%X", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16]); !e.taken[guid] {
			e.taken[guid] = true
			return guid
		}
	}
}

// part returns one of the project's parts, which it makes if need be.
func (e *editor) part(name string) *xmltree.Node {
	order := projectOrder()
	return e.root.Ensure(name, order[slices.Index(order, name)+1:]...)
}

func (e *editor) newSource(document corpus.Document) textSource {
	guid := e.newGUID("source " + document.ID)
	source := e.root.NewElement("TextSource", "guid", guid, "name", document.ID, "plainTextPath", "internal://"+guid+".txt")
	e.part("Sources").Insert(nil, source)
	e.texts[guid+".txt"] = codec.ProtectBOM(document.Text)
	return textSource{source, source, document.ID}
}

// code returns the GUID of a label's code, which it adds to the code book if need be.
func (e *editor) code(label, description string) string {
	if e.codes[label] == "" {
		e.codes[label] = e.newGUID("code " + label)
		code := e.root.NewElement("Code", "guid", e.codes[label], "name", label, "isCodable", "true")
		describe(code, description)
		e.part("CodeBook").Ensure("Codes").Insert(nil, code)
	}
	return e.codes[label]
}

func (e *editor) pack(w io.Writer) error {
	archive, index := zip.NewWriter(w), bytes.NewBufferString(xml.Header)
	e.root.Write(index)
	add := func(name, content string) error {
		// A fixed date keeps the output the same from run to run.
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)})
		if err == nil {
			_, err = io.WriteString(entry, content)
		}
		return err
	}
	if err := add(e.index.Name, index.String()); err != nil {
		return err
	}
	folder := path.Join(path.Dir(e.index.Name), "sources")
	for _, entry := range e.archive.File {
		if strings.EqualFold(path.Dir(entry.Name), folder) {
			folder = path.Dir(entry.Name)
		}
		if entry != e.index && !strings.HasSuffix(entry.Name, "/") {
			if err := archive.Copy(entry); err != nil {
				return err
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.texts)) {
		if err := add(folder+"/"+name, e.texts[name]); err != nil {
			return err
		}
	}
	return archive.Close()
}
