package qdpx

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/format/xmltree"
)

// describe adds a line to an element's description, which the schema wants as its first child.
func describe(n *xmltree.Node, line string) {
	if line == "" {
		return
	}
	description := n.First("Description")
	if description == nil {
		description = n.NewElement("Description")
		n.Children = slices.Insert(n.Children, 0, description)
	}
	if old := description.Content(); old != "" && !strings.HasSuffix(old, "\n") {
		line = "\n" + line
	}
	description.Insert(nil, &xmltree.Node{Text: line})
}

// undescribe removes Postil's lines from an element's description, and reports whether it had any.
func undescribe(n *xmltree.Node, isOurs func(line string) bool) (had bool) {
	lines := notes(n)
	had = slices.ContainsFunc(lines, isOurs)
	if had {
		n.Remove(func(child *xmltree.Node) bool { return child.Name.Local == "Description" })
		describe(n, strings.TrimSuffix(strings.Join(slices.DeleteFunc(lines, isOurs), ""), "\n"))
	}
	return had
}

// removeCodings removes the codings of an element whose label is not wanted. The code by
// which a person has marked a document as checked stays, and so does one that was never read.
func (e *editor) removeCodings(n *xmltree.Node, checked bool, wanted func(label string) bool) {
	n.Remove(func(coding *xmltree.Node) bool {
		if coding.Name.Local != "Coding" {
			return false
		}
		label, known := e.label(coding)
		isMark := checked && strings.EqualFold(label, corpus.CheckedLabel)
		return known && !isMark && !wanted(label)
	})
}

// setLabels makes the codings of the whole source those of the document.
func (e *editor) setLabels(source textSource, document corpus.Document) {
	if source.owner == nil && source.isTranscript() {
		e.out.LoseIf(len(document.Labels) > 0, "labels of a recording's second transcript")
		return
	}
	byPeople, placed := map[string]bool{}, map[string]bool{}
	for _, label := range document.Labels {
		byPeople[label.Label] = !label.Suggested
	}
	for _, whole := range source.wholes() {
		e.removeCodings(whole, document.Checked, func(label string) bool {
			placed[label] = byPeople[label]
			return placed[label]
		})
	}
	for _, label := range document.Labels {
		if !placed[label.Label] {
			e.addCoding(source.wholes()[0], label.Label, label.Name, label.Suggested)
		}
	}
}

// setSpans makes the source's codings those of the document, and returns the spans that it could
// write. A selection without codings is kept if a person made it, or if anything points to it.
func (e *editor) setSpans(source textSource, document corpus.Document) (written []corpus.Span) {
	byPeople, placed := map[corpus.Annotation]bool{}, map[corpus.Annotation]bool{}
	for _, span := range document.Spans {
		byPeople[span.Annotation()] = byPeople[span.Annotation()] || !span.Suggested
	}
	text, positions := offsetmap.New(document.Text), e.unit.mapOf(document.Text)
	at, ours := map[[2]int]*xmltree.Node{}, map[*xmltree.Node]bool{}
	selections, _ := source.selections() // they have been read once
	renames := corpus.Renames(corpus.ByPeople(document.Spans))
	for _, s := range selections {
		// A coding keeps its author and its memos under its code's new name.
		for _, coding := range s.All("Coding") {
			label, _ := e.label(coding)
			if span, _ := s.span(label, positions, text.Length); renames[span.Key()] != "" {
				e.recode(coding, renames[span.Key()])
			}
		}
		e.removeCodings(s.Node, document.Checked, func(label string) bool {
			span, _ := s.span(label, positions, text.Length)
			misplaced := span.Suggested && positions.toPosition(span.End) != s.end
			stays := !misplaced && (byPeople[span.Annotation()] || span.Start == span.End)
			placed[span.Annotation()] = placed[span.Annotation()] || stays
			return stays
		})
		at[[2]int{s.start, s.end}], ours[s.Node] = s.Node, undescribe(s.Node, isMark)
	}
	var added, syncPoints []*xmltree.Node
	for _, span := range document.Spans {
		place := [2]int{positions.toPosition(span.Start), positions.toPosition(span.End)}
		if span.Label == "" || place[0] == place[1] {
			e.out.Lose("spans without a label, or of half a line end")
			continue
		}
		written = append(written, span)
		if placed[span.Annotation()] {
			continue
		}
		if at[place] == nil {
			selection, points := e.newSelection(source, place, text.Slice(span.Start, span.End))
			at[place], added, syncPoints = selection, append(added, selection), append(syncPoints, points...)
		}
		e.addCoding(at[place], span.Label, span.Name, span.Suggested)
		if span.Suggested {
			span.Start, span.End = positions.toPoint(place[0]), positions.toPoint(place[1])
			describe(at[place], marker.Format(span))
		}
	}
	e.removeUnused(source, ours)
	source.Insert([]string{"TranscriptSelection", "NoteRef"}, syncPoints...)
	source.Insert([]string{"Coding", "NoteRef", "VariableValue"}, added...)
	return written
}

// recode points a coding at the code of another label.
func (e *editor) recode(coding *xmltree.Node, label string) {
	guid := e.code(label, "")
	*coding.First("CodeRef") = *coding.NewElement("CodeRef", "targetGUID", guid)
	e.labels[guidOf(coding.First("CodeRef"), "targetGUID")] = label
}

// removeUnused removes those of our selections that nothing needs any more, with their sync points.
func (e *editor) removeUnused(source textSource, ours map[*xmltree.Node]bool) {
	unused := map[string]bool{}
	source.Remove(func(n *xmltree.Node) bool {
		gone := ours[n] && n.First("Coding") == nil && n.First("Description") == nil && n.First("NoteRef") == nil && !e.linked[guidOf(n, "guid")]
		for _, end := range []string{"fromSyncPoint", "toSyncPoint"} {
			soFar, met := unused[guidOf(n, end)]
			unused[guidOf(n, end)] = gone && (soFar || !met)
		}
		return gone
	})
	source.Remove(func(n *xmltree.Node) bool {
		return n.Name.Local == "SyncPoint" && n.Attr("timeStamp") == "" && unused[guidOf(n, "guid")]
	})
}

// newSelection returns a selection of a passage and, in a transcript, the sync points that it needs.
func (e *editor) newSelection(source textSource, place [2]int, passage string) (selection *xmltree.Node, syncPoints []*xmltree.Node) {
	guid, name := e.newGUID(fmt.Sprint(source.Attr("guid"), corpus.Extent{Start: place[0], End: place[1]})), fmt.Sprintf("%.*s", maxName, codec.OneLine(passage))
	if !source.isTranscript() {
		return source.NewElement("PlainTextSelection", "guid", guid, "name", name, "startPosition", strconv.Itoa(place[0]), "endPosition", strconv.Itoa(place[1])), nil
	}
	for _, position := range place {
		syncPoints = append(syncPoints, source.NewElement("SyncPoint", "guid", e.newGUID(fmt.Sprint(guid, position)), "position", strconv.Itoa(position)))
	}
	return source.NewElement("TranscriptSelection", "guid", guid, "name", name, "fromSyncPoint", syncPoints[0].Attr("guid"), "toSyncPoint", syncPoints[1].Attr("guid")), syncPoints
}

// addCoding codes a selection or a whole source. A suggestion is coded by the user Postil.
func (e *editor) addCoding(n *xmltree.Node, label, name string, suggested bool) {
	attrs := []string{"guid", e.newGUID(n.Attr("guid") + label)}
	if suggested {
		if e.user == "" {
			e.user = e.newGUID("user")
			e.part("Users").Insert(nil, e.root.NewElement("User", "guid", e.user, "name", "Postil"))
		}
		attrs = append(attrs, "creatingUser", e.user)
	}
	coding := n.NewElement("Coding", attrs...)
	coding.Insert(nil, coding.NewElement("CodeRef", "targetGUID", e.code(label, name)))
	n.Insert([]string{"NoteRef", "VariableValue"}, coding)
}
