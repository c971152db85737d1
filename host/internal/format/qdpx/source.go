package qdpx

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/format/xmltree"
)

// textSource is a text, the text of a PDF, or a transcript of a recording.
type textSource struct {
	*xmltree.Node
	// owner is the source that the text belongs to, which may be the text itself. Its codings are
	// the document's labels. It is nil for all but the first transcript of a recording.
	owner *xmltree.Node
	name  string
}

func textSources(root *xmltree.Node) (sources []textSource) {
	all := root.First("Sources")
	if all == nil {
		return nil
	}
	for _, source := range all.Children {
		texts := slices.Concat(source.All("Representation"), source.All("Transcript"))
		if source.Name.Local == "TextSource" {
			texts = []*xmltree.Node{source}
		}
		for i, text := range texts {
			if i == 0 {
				sources = append(sources, textSource{text, source, cmp.Or(source.Attr("name"), text.Attr("name"))})
			} else {
				sources = append(sources, textSource{text, nil, cmp.Or(text.Attr("name"), source.Attr("name"))})
			}
		}
	}
	return sources
}

func (s textSource) isTranscript() bool { return s.Name.Local == "Transcript" }

// wholes returns the elements whose codings are on the whole document. The first takes new ones.
func (s textSource) wholes() []*xmltree.Node {
	if s.owner == nil || s.owner == s.Node {
		return []*xmltree.Node{s.Node}
	}
	return []*xmltree.Node{s.owner, s.Node}
}

// selection is an element that holds the codings of a passage. Its positions are in the project's unit.
type selection struct {
	*xmltree.Node
	start, end int
}

// selections returns the selections that have a place in the text. A transcript's lie between
// two of its sync points. A PDF's have one if the PDF's text has a selection with the same GUID.
func (s textSource) selections() (all []selection, err error) {
	add := func(n *xmltree.Node, from, to string) {
		start, badStart := offsetmap.Parse(from)
		end, badEnd := offsetmap.Parse(to)
		if bad := cmp.Or(badStart, badEnd); bad != nil {
			err = cmp.Or(err, fmt.Errorf("bad position in line %d: %w", n.Line, bad))
		}
		all = append(all, selection{n, start, end})
	}
	onPage := map[string]*xmltree.Node{}
	for _, n := range s.owner.All("PDFSelection") {
		onPage[guidOf(n, "guid")] = n
	}
	for _, n := range s.All("PlainTextSelection") {
		if twin := onPage[guidOf(n, "guid")]; twin != nil {
			add(twin, n.Attr("startPosition"), n.Attr("endPosition"))
		}
		add(n, n.Attr("startPosition"), n.Attr("endPosition"))
	}
	positions := map[string]string{}
	for _, point := range s.All("SyncPoint") {
		positions[guidOf(point, "guid")] = point.Attr("position")
	}
	for _, n := range s.All("TranscriptSelection") {
		if from, to := positions[guidOf(n, "fromSyncPoint")], positions[guidOf(n, "toSyncPoint")]; from != "" && to != "" {
			add(n, from, to)
		}
	}
	return all, err
}

// notes returns the lines of an element's description.
func notes(n *xmltree.Node) []string {
	return slices.Collect(strings.Lines(n.First("Description").Content()))
}

func isMark(note string) bool {
	_, ok := marker.Parse(note)
	return ok
}

func withoutSuggestions(selections []selection) []selection {
	return slices.DeleteFunc(selections, func(s selection) bool { return slices.ContainsFunc(notes(s.Node), isMark) })
}
