package format

import (
	"path"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/offsetmap"
)

// PlaceSegments returns the full texts, with the coded segments placed in them, and then
// the documents that are no segments or whose segments stand in none of the texts.
func PlaceSegments(coded, texts corpus.Stream) corpus.Stream {
	return func(yield func(corpus.Document, error) bool) {
		full, err := corpus.Collect(texts)
		if err != nil {
			yield(corpus.Document{}, err)
			return
		}
		p := newPlacer(full)
		var rest []corpus.Document
		for document, err := range coded {
			if err != nil {
				yield(corpus.Document{}, err)
				return
			}
			if left, remains := p.place(document); remains {
				rest = append(rest, left)
			}
		}
		for _, document := range rest {
			for p.ids[document.ID] {
				document.ID += " (not placed)"
			}
			p.ids[document.ID] = true
			full = append(full, document)
		}
		for _, document := range full {
			err := document.Normalize()
			if !yield(document, err) || err != nil {
				return
			}
		}
	}
}

// placer puts segments into full texts.
type placer struct {
	full   []corpus.Document
	maps   []*offsetmap.Map
	ids    map[string]bool
	byName map[string][]int
}

func newPlacer(full []corpus.Document) *placer {
	p := &placer{full: full, ids: map[string]bool{}, byName: map[string][]int{}}
	for i, document := range full {
		p.maps, p.ids[document.ID] = append(p.maps, offsetmap.New(document.Text)), true
		for _, name := range namesOf(document.ID) {
			p.byName[name] = append(p.byName[name], i)
		}
	}
	return p
}

// namesOf returns the forms of a document's name that a tool may export, the fullest first.
func namesOf(id string) []string {
	id = strings.ToLower(strings.ReplaceAll(id, `\`, "/"))
	base := path.Base(id)
	return slices.Compact([]string{id, strings.TrimSuffix(id, path.Ext(id)), base, strings.TrimSuffix(base, path.Ext(base))})
}

// candidates returns the texts that have a document's name, or else all.
func (p *placer) candidates(document corpus.Document) (positions []int, named bool) {
	for _, name := range namesOf(document.ID) {
		if same := p.byName[name]; len(same) > 0 && !document.Origin.Numbered {
			return same, true
		}
	}
	for i := range p.full {
		positions = append(positions, i)
	}
	return positions, false
}

// place moves a document's annotations into the full texts. It returns what it could not move, if there is any.
func (p *placer) place(document corpus.Document) (left corpus.Document, remains bool) {
	document.Origin.Flaws = nil // They were logged when it was read.
	candidates, named := p.candidates(document)
	if !named && !isSegments(document) {
		return document, true
	}
	quotes := offsetmap.New(document.Text)
	left, left.Spans = document, nil
	after, home := 0, -1
	if named {
		home = candidates[0]
	}
	for _, span := range document.Spans {
		at, found := p.find(candidates, quotes.Slice(span.Start, span.End))
		if at < 0 {
			left.Spans = append(left.Spans, span)
			continue
		}
		// Exports list a document's segments in order, so of several matches the next one is meant.
		next := found[max(0, slices.IndexFunc(found, func(f corpus.Fragment) bool { return f.Start >= after }))]
		span.Start, span.End, span.Fragments = next.Start, next.End, nil
		p.full[at].Spans, after, home = append(p.full[at].Spans, span), next.Start, at
	}
	if home >= 0 {
		full := &p.full[home]
		full.Labels, left.Labels = append(full.Labels, document.Labels...), nil
		if _, ok := document.Origin.Extra.(corpus.TextIndependent); ok && named {
			full.Origin.TargetExtra = document.Origin.Extra
		}
	}
	for range left.Spans {
		left.Warn(0, "a segment stands in none of the full texts, so it is kept without one")
	}
	return left, len(left.Spans)+len(left.Labels) > 0
}

// find returns the first of the texts that has a segment, or -1, and where it stands there.
func (p *placer) find(candidates []int, segment string) (int, []corpus.Fragment) {
	for _, i := range candidates {
		if found := p.maps[i].Matches(segment); len(found) > 0 {
			return i, found
		}
	}
	return -1, nil
}

// isSegments reports whether spans cover all of a document's visible characters.
func isSegments(document corpus.Document) bool {
	visible, covered := corpus.NewVisible(document.Text), 0
	for _, span := range slices.SortedFunc(slices.Values(document.Spans), func(a, b corpus.Span) int { return a.Start - b.Start }) {
		if visible.Offset(span.Start) > covered {
			return false
		}
		covered = max(covered, visible.Offset(span.End))
	}
	return covered > 0 && covered == len(visible.Runes)
}
