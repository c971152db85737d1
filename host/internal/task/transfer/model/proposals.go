package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/decode"
	"github.com/postil/postil/host/internal/task/transfer/propose"
	"github.com/postil/postil/sdk"
)

// minPassage is the fewest words of a proposal that is scored as a passage, in a model that also finds phrases.
const minPassage = 5

// Propose runs the proposers' plugins on a document. It sets the document's Proposals to
// their spans without a label, and returns those with one as suggestions.
func (m *Model) Propose(ctx context.Context, doc *dataset.Document) (labelled []corpus.Span, _ error) {
	if len(m.Plugins.Proposers) == 0 {
		return nil, nil
	}
	view := doc.ForPlugins()
	var proposals []window.Span
	for _, proposer := range m.Plugins.Proposers {
		spans, err := proposer.With(ctx).Propose(view)
		if err != nil {
			return nil, err
		}
		for _, span := range spans {
			if span.Label == "" {
				proposals = append(proposals, doc.At(text.Range{Start: int(span.Start), End: int(span.End)}))
				continue
			}
			span.Score = cmp.Or(span.Score, 1)
			suggestion, err := m.suggestionOf(doc, span)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", proposer, err)
			}
			if span.Score >= float32(m.Settings.Suggest.Threshold) {
				labelled = append(labelled, suggestion)
			}
		}
	}
	proposals = slices.DeleteFunc(proposals, func(s window.Span) bool { return s.Len() == 0 })
	slices.SortFunc(proposals, func(a, b window.Span) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	doc.Proposals = slices.Compact(proposals)
	return labelled, nil
}

// suggestionOf converts a plugin's span, unless the model lacks its label.
func (m *Model) suggestionOf(doc *dataset.Document, span sdk.Span) (corpus.Span, error) {
	suggestion := corpus.Span{Start: doc.Points.Point(int(span.Start)), End: doc.Points.Point(int(span.End)), Score: Round(span.Score), Suggested: true}
	labels, names := m.labelLists()
	i, known := slices.BinarySearch(m.AllLabels(), span.Label)
	switch {
	case known:
		suggestion.Label, suggestion.Name = labels.At(i), names.At(i)
	case span.Label == dataset.Undecided:
		suggestion.Label = dataset.Undecided
	default:
		return suggestion, fmt.Errorf("it gave the unknown label %.80q; the source or the table of labels must have it", span.Label)
	}
	return suggestion, nil
}

// AllLabels returns the labels by their numbers, which is in sorted order.
func (m *Model) AllLabels() []string {
	m.listLabels.Do(func() {
		labels, _ := m.labelLists()
		for i := range m.Labels.Len() {
			m.allLabels = append(m.allLabels, labels.At(i))
		}
	})
	return m.allLabels
}

// passes returns the pipelines that a head runs on a document. A head for passages scores the
// plugins' proposals apart from its own candidates, since its stages take those to be neighbours.
func (m *Model) passes(h Head) (own, proposed *Head) {
	mode := m.Plugins.Proposing()
	if mode == propose.Ignore || h.Kind.Given || h.Kind.LearnsProposer() {
		return &h, nil
	}
	other := h
	other.Proposer = propose.Passages(1)
	other.Decoder = decode.Decoder{Threshold: h.Decoder.Threshold, SeveralLabels: h.Decoder.SeveralLabels}
	if slices.ContainsFunc(m.Heads, func(h Head) bool { return h.Kind.LearnsProposer() }) {
		other.Proposer = propose.Passages(minPassage)
	}
	if mode == propose.Replace {
		return nil, &other
	}
	return &h, &other
}

// contender is a suggestion that may have to give way to one that overlaps it.
type contender struct {
	corpus.Span
	// proposed says that it comes from a plugin, and exclusive that it tolerates no other exclusive span, whatever the labels.
	proposed, exclusive bool
}

func contenders(spans []corpus.Span, proposed, exclusive bool) []contender {
	all := make([]contender, len(spans))
	for i, span := range spans {
		all[i] = contender{span, proposed, exclusive}
	}
	return all
}

// suppress returns the spans in order. By greedy non-maximum suppression, it settles the overlaps
// that plugins have caused: the higher score wins, then the longer span, then the plugin's.
func suppress(all []contender) (spans []corpus.Span) {
	slices.SortStableFunc(all, func(a, b contender) int { return byOffsets(a.Span, b.Span) })
	conflicts, order := make([][]int, len(all)), make([]int, len(all))
	for i, a := range all {
		order[i] = i
		for j := i + 1; j < len(all) && all[j].Start < a.End; j++ {
			if b := all[j]; (a.proposed || b.proposed) && (a.Label == b.Label || a.exclusive && b.exclusive) {
				conflicts[i], conflicts[j] = append(conflicts[i], j), append(conflicts[j], i)
			}
		}
	}
	rank := func(c contender) int {
		if c.proposed {
			return 2*(c.End-c.Start) + 1
		}
		return 2 * (c.End - c.Start)
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(all[j].Score, all[i].Score), rank(all[j])-rank(all[i])) })
	kept := make([]bool, len(all))
	for _, i := range order {
		kept[i] = !slices.ContainsFunc(conflicts[i], func(j int) bool { return kept[j] })
	}
	for i, c := range all {
		if kept[i] {
			spans = append(spans, c.Span)
		}
	}
	return spans
}
