package corpus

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
	"strconv"
	"strings"
	"time"

	"github.com/postil/postil/host/internal/platform/files"
)

// projectOrder is the order in which the schema wants a project's parts.
func projectOrder() []string {
	return []string{"Users", "CodeBook", "Variables", "Cases", "Sources", "Notes", "Links", "Sets", "Graphs", "Description", "NoteRef"}
}

// projectEditor changes a copy of a project's XML.
type projectEditor struct {
	*project
	out     *output
	codes   map[string]string // GUIDs by label, as the project spells them
	sources map[string]*node  // by GUID
	linked  map[string]bool   // GUIDs that something points to
	taken   map[string]bool   // GUIDs in use
	texts   map[string]string // new entries
	user    string
}

// writeProject writes the documents into the project that most of them came from,
// or into a new one.
func writeProject(ctx context.Context, out *output, stream Stream) error {
	documents, err := Collect(stream)
	if err != nil {
		return err
	}
	chosen := commonestProject(documents)
	e := newProjectEditor(chosen, out)
	for _, document := range documents {
		from := own[projectSource, nothing](out, document, holdsMarks|holdsNames)
		out.loseIf(from.project != nil && from.project.index.CRC32 != chosen.index.CRC32, "the rest of another REFI-QDA project, such as memos, cases and links")
		source := e.sources[from.guid]
		if delete(e.sources, from.guid); source == nil {
			source = e.newSource(document)
		}
		e.setSpans(source, document)
	}
	return files.Write(ctx, out.path, e.pack)
}

func commonestProject(documents []Document) (best *project) {
	uses := map[*project]int{}
	for _, document := range documents {
		if from, ok := carriedBy[projectSource](document); ok {
			if uses[from.project]++; uses[from.project] > uses[best] {
				best = from.project
			}
		}
	}
	if best == nil {
		root := (&node{}).element("Project", "xmlns", "urn:QDA-XML:project:1.0", "name", "Postil", "origin", "Postil")
		return &project{root: root, archive: &zip.Reader{}, index: &zip.File{FileHeader: zip.FileHeader{Name: "project.qde"}}}
	}
	return best
}

func newProjectEditor(p *project, out *output) *projectEditor {
	twin := *p
	twin.root = p.root.clone()
	e := &projectEditor{
		project: &twin, out: out, codes: map[string]string{}, sources: map[string]*node{},
		linked: map[string]bool{}, taken: map[string]bool{}, texts: map[string]string{},
	}
	for n := range e.root.walk {
		e.taken[n.guid("guid")], e.linked[n.guid("originGUID")], e.linked[n.guid("targetGUID")] = true, true, true
		if label, ok := p.labels[n.guid("guid")]; ok && n.name.Local == "Code" && e.codes[label] == "" {
			e.codes[label] = n.attr("guid")
		}
		if n.name.Local == "User" && n.attr("name") == "Postil" {
			e.user = n.attr("guid")
		}
	}
	for _, source := range textSources(e.root) {
		e.sources[source.guid("guid")] = source.node
	}
	delete(e.sources, "")
	return e
}

// newGUID returns an unused GUID that depends only on what it is for.
func (e *projectEditor) newGUID(purpose string) string {
	for sum := sha256.Sum256([]byte(purpose)); ; sum = sha256.Sum256(sum[:]) {
		sum[6], sum[8] = sum[6]&0x0f|0x40, sum[8]&0x3f|0x80
		if guid := fmt.Sprintf("%X-%X-%X-%X-%X", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16]); !e.taken[guid] {
			e.taken[guid] = true
			return guid
		}
	}
}

// part returns one of the project's parts, which it makes if need be.
func (e *projectEditor) part(name string) *node {
	order := projectOrder()
	return e.root.need(name, order[slices.Index(order, name)+1:]...)
}

func (e *projectEditor) newSource(document Document) *node {
	guid := e.newGUID("source " + document.ID)
	source := e.root.element("TextSource", "guid", guid, "name", document.ID, "plainTextPath", "internal://"+guid+".txt")
	e.part("Sources").insert(nil, source)
	e.texts[guid+".txt"] = protectBOM(document.Text)
	return source
}

func (e *projectEditor) code(span Span) string {
	if e.codes[span.Label] == "" {
		e.codes[span.Label] = e.newGUID("code " + span.Label)
		code := e.root.element("Code", "guid", e.codes[span.Label], "name", span.Label, "isCodable", "true")
		describe(code, span.Name)
		e.part("CodeBook").need("Codes").insert(nil, code)
	}
	return e.codes[span.Label]
}

// describe adds a line to an element's description.
func describe(n *node, line string) {
	if line == "" {
		return
	}
	description := n.need("Description", "Coding", "NoteRef")
	if old := description.content(); old != "" && !strings.HasSuffix(old, "\n") {
		line = "\n" + line
	}
	description.insert(nil, &node{text: line})
}

// unmark removes the marks from a selection's description, and reports whether it had any.
func unmark(selection *node) (had bool) {
	var kept strings.Builder
	for line := range strings.Lines(selection.first("Description").content()) {
		if _, ok := parseMark(line); ok {
			had = true
		} else {
			kept.WriteString(line)
		}
	}
	if had {
		selection.remove(func(n *node) bool { return n.name.Local == "Description" })
		describe(selection, strings.TrimSuffix(kept.String(), "\n"))
	}
	return had
}

// setSpans makes the source's codings those of the document. A selection
// outlives its codings if a person made it, or if anything points to it.
func (e *projectEditor) setSpans(source *node, document Document) {
	wanted, placed := map[identity]bool{}, map[identity]bool{}
	for _, span := range document.Spans {
		span.Fragments = nil
		wanted[span.identity()] = wanted[span.identity()] || !span.Suggested
	}
	at, ours := map[extent]*node{}, map[*node]bool{}
	for _, selection := range source.all("PlainTextSelection") {
		selection.remove(func(coding *node) bool {
			if coding.name.Local != "Coding" {
				return false
			}
			span, _ := e.span(selection, coding) // it has been read once
			placed[span.identity()] = wanted[span.identity()]
			return !wanted[span.identity()]
		})
		where, _ := selectionSpan(selection)
		at[where.extent()], ours[selection] = selection, unmark(selection)
	}
	var added []*node
	text := newRuler(document.Text)
	for _, span := range document.Spans {
		if span.Fragments = nil; placed[span.identity()] {
			continue
		}
		selection := at[span.extent()]
		if selection == nil {
			selection = source.element("PlainTextSelection", "guid", e.newGUID(fmt.Sprint(source.attr("guid"), span.extent())),
				"name", fmt.Sprintf("%.100s", oneLine(text.cut(span.Start, span.End))),
				"startPosition", strconv.Itoa(span.Start), "endPosition", strconv.Itoa(span.End))
			at[span.extent()], added = selection, append(added, selection)
		}
		if e.out.loseIf(span.Label == "", "spans without a label"); span.Label != "" {
			e.addCoding(selection, span)
		}
	}
	source.remove(func(n *node) bool {
		return ours[n] && n.first("Coding") == nil && n.first("Description") == nil && n.first("NoteRef") == nil && !e.linked[n.guid("guid")]
	})
	source.insert([]string{"Coding", "NoteRef", "VariableValue"}, added...)
}

func (e *projectEditor) addCoding(selection *node, span Span) {
	attrs := []string{"guid", e.newGUID(selection.attr("guid") + span.Label)}
	if span.Suggested {
		if e.user == "" {
			e.user = e.newGUID("user")
			e.part("Users").insert(nil, e.root.element("User", "guid", e.user, "name", "Postil"))
		}
		attrs = append(attrs, "creatingUser", e.user)
		describe(selection, mark(span))
	}
	coding := selection.element("Coding", attrs...)
	coding.insert(nil, coding.element("CodeRef", "targetGUID", e.code(span)))
	selection.insert([]string{"NoteRef"}, coding)
}

func (e *projectEditor) pack(w io.Writer) error {
	archive, index := zip.NewWriter(w), bytes.NewBufferString(xml.Header)
	e.root.write(index)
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
