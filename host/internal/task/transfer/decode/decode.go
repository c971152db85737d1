// Package decode chooses a document's suggestions from its scored candidates.
package decode

import (
	"cmp"
	"math"
	"slices"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/task/transfer/propose"
	"github.com/postil/postil/host/internal/task/transfer/score"
)

// Undecided is the number of the label dataset.Undecided in a suggestion.
const Undecided = math.MaxUint32

// minUndecided is the probability from which a phrase is suggested without a label. As
// for ThresholdRule, it is half of the F1 that is expected in another domain, or a little less.
const minUndecided = 0.25

// Suggestion is a label for a stretch of text.
type Suggestion struct {
	sparse.Hit
	text.Range
	// Candidate is the number of the candidate that it comes from.
	Candidate int
}

// priority ranks suggestions by their scores, but any with a label above all that are undecided.
func (s Suggestion) priority() float32 {
	if s.Row == Undecided {
		return s.Score - 1
	}
	return s.Score
}

// Decoder thresholds the candidates' labels, and resolves overlaps by greedy non-maximum suppression.
type Decoder struct {
	// Threshold is the least score of a suggestion. With 0, every candidate gets its best label.
	Threshold float32
	// SeveralLabels suggests all labels of a candidate that reach the threshold, and not only the best.
	SeveralLabels bool
	// SuppressOverlaps keeps only the likeliest of overlapping candidates, and Nested exempts those whose labels differ.
	SuppressOverlaps, Nested bool
	// MergeAdjacent joins the suggestions of one label on candidates in a row. In a transcript,
	// it keeps the turns apart, and leaves out the speakers' names.
	MergeAdjacent bool
	// OnlyAnswers, with MergeAdjacent, leaves out what an interviewer says.
	OnlyAnswers bool
	// Edges, if it is not nil, gives each suggestion the punctuation that belongs to it.
	Edges Edges
}

// Decode returns the suggestions in the order of the candidates. labels has each candidate's, best first.
// mentions, unless it is nil, has the probability that each has any label: a likely one
// that no label reaches the threshold for is suggested as Undecided.
func (d Decoder) Decode(candidates propose.Batch, labels [][]sparse.Hit, mentions []float32) []Suggestion {
	suggestions := make([]Suggestion, 0, len(candidates.Spans))
	for i, hits := range labels {
		if mentions != nil && mentions[i] >= minUndecided && score.Best(hits) < d.Threshold {
			suggestions = append(suggestions, Suggestion{sparse.Hit{Row: Undecided, Score: mentions[i]}, candidates.Spans[i].Range, i})
		}
		for rank, hit := range hits {
			if d.Threshold > 0 && hit.Score < d.Threshold || rank > 0 && !d.SeveralLabels {
				break
			}
			suggestions = append(suggestions, Suggestion{hit, candidates.Spans[i].Range, i})
		}
	}
	if d.SuppressOverlaps {
		suggestions = d.suppressOverlaps(candidates, suggestions)
	}
	if d.Edges != nil {
		d.Edges.widen(candidates, suggestions)
	}
	if d.MergeAdjacent && len(suggestions) > 0 {
		suggestions = d.mergeAdjacent(suggestions, text.FindTurns(candidates.Doc.Text))
	}
	return suggestions
}

func (d Decoder) suppressOverlaps(candidates propose.Batch, suggestions []Suggestion) []Suggestion {
	slices.SortStableFunc(suggestions, func(a, b Suggestion) int { return cmp.Compare(b.priority(), a.priority()) })
	kept := suggestions[:0]
	over := make([][]int, len(candidates.Doc.Words)) // The kept suggestions over each word.
	for _, s := range suggestions {
		run := candidates.Spans[s.Candidate].Run
		clashes := func(k int) bool { return kept[k].Candidate != s.Candidate && (!d.Nested || kept[k].Row == s.Row) }
		if slices.ContainsFunc(over[run.Lo:run.Hi], func(others []int) bool { return slices.ContainsFunc(others, clashes) }) {
			continue
		}
		for word := run.Lo; word < run.Hi; word++ {
			over[word] = append(over[word], len(kept))
		}
		kept = append(kept, s)
	}
	slices.SortStableFunc(kept, func(a, b Suggestion) int { return a.Candidate - b.Candidate })
	return kept
}

// mergeAdjacent gives a joined suggestion the candidate and the score of its likeliest part.
func (d Decoder) mergeAdjacent(suggestions []Suggestion, turns text.Turns) []Suggestion {
	type tail struct{ merged, candidate int }
	tails := map[uint32]tail{} // By label, its latest merged suggestion and the candidate at which that ends.
	merged := suggestions[:0]
	for _, s := range suggestions {
		turn := turns.At(s.Start)
		s.Range = turns.Spoken(s.Range)
		if s.Start == s.End || d.OnlyAnswers && turn.Interviewer {
			continue
		}
		last, ok := tails[s.Row]
		if !ok || last.candidate != s.Candidate-1 || merged[last.merged].Start < turn.Start {
			tails[s.Row] = tail{len(merged), s.Candidate}
			merged = append(merged, s)
			continue
		}
		tails[s.Row] = tail{last.merged, s.Candidate}
		whole := &merged[last.merged]
		whole.End = s.End
		if s.Score > whole.Score {
			whole.Score, whole.Candidate = s.Score, s.Candidate
		}
	}
	return merged
}
