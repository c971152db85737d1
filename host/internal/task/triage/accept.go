package triage

import (
	"fmt"
	"maps"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
)

// Accepted returns the corpus with the accepted candidates, near-copies
// aside. The best-ranked revision of a document takes its place, and all others
// follow the corpus, by rank. Each has its own annotations and the projected
// ones, and the corpus's documents have their offers as suggestions. A candidate
// whose id is taken gets "-2", "-3" and so on after it.
func (r *Result) Accepted() corpus.Stream {
	ranked := slices.SortedFunc(maps.Keys(r.accepted), func(a, b int) int { return r.Verdicts[a].Rank - r.Verdicts[b].Rank })
	documents, offers := slices.Clone(r.corpus), map[string][]corpus.Span{}
	var joined []int // positions in documents
	type offerKey struct {
		document, label string
		start, end      int
	}
	replaced, offered := map[int]bool{}, map[offerKey]bool{} // Several candidates may make the same offer.
	for _, i := range ranked {
		v, candidate := r.Verdicts[i], r.accepted[i]
		if v.CopyOf != "" {
			continue
		}
		for _, offer := range v.Offers {
			if key := (offerKey{offer.Document, offer.Label, offer.Start, offer.End}); !offered[key] {
				offers[offer.Document], offered[key] = append(offers[offer.Document], offer.Span), true
			}
		}
		candidate.Spans = merge(candidate.Spans, v.Spans)
		if v.Decision == Replace && !replaced[v.base] {
			documents[v.base], replaced[v.base], joined = candidate, true, append(joined, v.base)
		} else {
			documents, joined = append(documents, candidate), append(joined, len(documents))
		}
	}
	taken := map[string]bool{}
	for d, document := range r.corpus {
		if !replaced[d] {
			documents[d].Spans, taken[document.ID] = merge(document.Spans, offers[document.ID]), true
		}
	}
	for _, d := range joined {
		for id, n := documents[d].ID, 2; taken[documents[d].ID]; n++ {
			documents[d].ID = fmt.Sprint(id, "-", n)
		}
		taken[documents[d].ID] = true
	}
	return corpus.Of(documents)
}

// merge returns a document's own annotations, and then those of more that it lacks.
func merge(own, more []corpus.Span) []corpus.Span {
	return append(slices.Clip(own), corpus.Lacking(more, own)...)
}
