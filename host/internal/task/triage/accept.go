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
		candidate.Labels = slices.Concat(candidate.Labels, v.Labels)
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

// AnnotateRelated gives the accepted candidates that are Unrelated, and so have next to
// nothing to project, the suggestions that annotate makes from the corpus. annotate returns
// the target's documents in order.
func (r *Result) AnnotateRelated(annotate func(source, target corpus.Stream) ([]corpus.Document, error)) error {
	var verdicts []*Verdict
	var target []corpus.Document
	for i := range r.Verdicts {
		if v := &r.Verdicts[i]; v.Class == Unrelated && v.Decision == In {
			verdicts, target = append(verdicts, v), append(target, r.accepted[i])
		}
	}
	if len(target) == 0 {
		return nil
	}
	annotated, err := annotate(corpus.Of(r.corpus), corpus.Of(target))
	if err != nil {
		return err
	}
	for i, document := range annotated {
		v := verdicts[i]
		v.Spans = merge(v.Spans, slices.DeleteFunc(slices.Clone(document.Spans), func(s corpus.Span) bool { return !s.Suggested }))
		slices.SortStableFunc(v.Spans, bySpan)
		for _, label := range document.Labels {
			isOwn := slices.ContainsFunc(target[i].Labels, func(own corpus.DocumentLabel) bool { return own.Label == label.Label })
			if label.Suggested && !isOwn {
				v.Labels = append(v.Labels, label)
			}
		}
	}
	return nil
}

// merge returns a document's own annotations, and then those of more that it lacks.
func merge(own, more []corpus.Span) []corpus.Span {
	return append(slices.Clip(own), corpus.Lacking(more, own)...)
}
