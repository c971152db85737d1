package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/sdk"
)

// minCandidate is the least probability at which decoders' plugins are shown a label that is not a candidate's best.
const minCandidate = 0.01

// request is one document on its way through the heads that suggest spans.
type request struct {
	doc     *dataset.Document
	given   []corpus.Span
	options Options
	// candidates collects all that the heads have scored, if there are decoders' plugins to see it.
	candidates []sdk.Span
}

// suggestSpans returns the suggestions of all heads, with the plugins' proposals and after their decoders.
func (m *Model) suggestSpans(ctx context.Context, r *request) (spans []corpus.Span, err error) {
	var labelled []corpus.Span
	if !r.options.Given {
		labelled, err = m.Propose(ctx, r.doc)
		if err != nil {
			return nil, err
		}
	}
	var all []contender
	proposing, nested := len(m.Plugins.Proposers) > 0 && !r.options.Given, false
	for i, h := range m.Heads {
		if h.Kind.Given != r.options.Given || h.Kind.OnDocuments {
			continue
		}
		nested = nested || h.Kind.LearnsProposer() && h.Decoder.Nested
		own, proposed := m.passes(h)
		for _, pass := range []*Head{own, proposed} {
			if pass == nil {
				continue
			}
			suggested, err := m.suggest(ctx, i, *pass, r)
			switch {
			case err != nil:
				return nil, err
			case proposing:
				all = append(all, contenders(suggested, pass == proposed, h.Kind.LearnsProposer() && !nested)...)
			case spans == nil:
				spans = suggested
			default:
				spans = append(spans, suggested...)
				slices.SortStableFunc(spans, byOffsets)
			}
		}
	}
	if proposing {
		spans = suppress(append(all, contenders(labelled, true, !nested)...))
	}
	if len(m.Plugins.Decoders) == 0 {
		return spans, nil
	}
	r.candidates = append(r.candidates, r.forPlugins(labelled)...)
	return m.decode(ctx, r, spans)
}

// addCandidates keeps a prediction's candidates, each with its likely labels.
func (r *request) addCandidates(p Prediction, labels []string) {
	for i, hits := range p.Labels() {
		for rank, hit := range hits {
			if rank == 0 || hit.Score >= minCandidate {
				r.candidates = append(r.candidates, sdk.Span{Start: uint32(p.Spans[i].Start), End: uint32(p.Spans[i].End), Label: labels[hit.Row], Score: probability(hit.Score)})
			}
		}
	}
}

// probability clamps a score, which can be any number if calibration is off.
func probability(score float32) float32 { return min(1, max(0, score)) }

func (r *request) forPlugins(spans []corpus.Span) []sdk.Span {
	all := make([]sdk.Span, len(spans))
	for i, span := range spans {
		all[i] = sdk.Span{Start: uint32(r.doc.Points.Byte(span.Start)), End: uint32(r.doc.Points.Byte(span.End)), Label: span.Label, Score: probability(span.Score)}
	}
	return all
}

// decode passes the suggestions through each decoder's plugin in turn.
func (m *Model) decode(ctx context.Context, r *request, spans []corpus.Span) ([]corpus.Span, error) {
	view := r.doc.ForPlugins()
	slices.SortStableFunc(r.candidates, func(a, b sdk.Span) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) })
	for _, decoder := range m.Plugins.Decoders {
		answer, err := decoder.With(ctx).Decode(view, r.candidates, r.forPlugins(spans))
		if err != nil {
			return nil, err
		}
		decoded := make([]corpus.Span, len(answer))
		for i, span := range answer {
			decoded[i], err = m.suggestionOf(r.doc, span)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", decoder, err)
			}
		}
		slices.SortStableFunc(decoded, func(a, b corpus.Span) int { return cmp.Or(byOffsets(a, b), cmp.Compare(b.Score, a.Score)) })
		if r.options.Given {
			spans = relabel(spans, decoded)
		} else {
			spans = inherit(spans, decoded)
		}
	}
	return spans, nil
}

// inherit returns the distinct decoded spans. One that was suggested before keeps its alternatives and its explanation.
func inherit(before, decoded []corpus.Span) (spans []corpus.Span) {
	earlier, seen := make(map[corpus.SpanKey]corpus.Span, len(before)), make(map[corpus.SpanKey]bool, len(decoded))
	for _, span := range before {
		earlier[span.Key()] = span
	}
	for _, span := range decoded {
		if seen[span.Key()] {
			continue
		}
		seen[span.Key()] = true
		if old, ok := earlier[span.Key()]; ok {
			span = updated(old, span)
		}
		spans = append(spans, span)
	}
	return spans
}

// relabel is inherit for given spans, each of which must keep exactly one label: the likeliest that was decoded at its offsets, if any.
func relabel(given, decoded []corpus.Span) []corpus.Span {
	for i, span := range given {
		if at, found := slices.BinarySearchFunc(decoded, span, byOffsets); found {
			given[i] = updated(span, decoded[at])
		}
	}
	return given
}

// updated returns a suggestion with the label and score that a decoder gave it.
func updated(old, decoded corpus.Span) corpus.Span {
	if old.Label != decoded.Label {
		old.Alternatives = slices.DeleteFunc(slices.Clone(old.Alternatives), func(a corpus.Alternative) bool { return a.Label == decoded.Label })
		old.Label, old.Name, old.Explanation = decoded.Label, decoded.Name, nil
	}
	if decoded.Score != probability(old.Score) {
		old.Score = decoded.Score
	}
	return old
}
