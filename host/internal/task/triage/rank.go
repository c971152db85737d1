package triage

import (
	"cmp"
	"context"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/sdk"
)

// change is a sentence of a candidate that is verbatim in no corpus document.
type change struct {
	text    string
	words   int
	isNew   bool
	cluster uint32 // the same for near-copies
}

func (c *comparison) changes() (changes []change) {
	for i, m := range c.matches {
		if s := c.sentences[i]; !m.verbatim {
			changes = append(changes, change{text: s.Of(c.Text), words: s.Len(), isNew: m.isNew()})
		}
	}
	return changes
}

// rank orders the accepted candidates by greedy maximum coverage: each next one adds the most
// words to the corpus and to those before it, and a tie goes to the first. Marginal gains
// are recomputed lazily, as in Minoux's accelerated greedy algorithm.
func rank(ctx context.Context, m strategies, verdicts []Verdict) error {
	if err := clusterChanges(ctx, m, verdicts); err != nil {
		return err
	}
	var queue []int // the best is last
	owners := map[uint32]*Verdict{}
	for i := range verdicts {
		if v := &verdicts[i]; v.Decision != Out {
			v.Adds, queue = v.marginalGain(owners), append(queue, i)
		}
	}
	order := func(a, b int) int { return cmp.Or(verdicts[a].Adds-verdicts[b].Adds, b-a) }
	slices.SortFunc(queue, order)
	for ranked := 0; len(queue) > 0; {
		i := queue[len(queue)-1]
		v := &verdicts[i]
		queue = queue[:len(queue)-1]
		// Marginal gains only fall, so one that is still up to date is the greatest.
		if marginalGain := v.marginalGain(owners); marginalGain < v.Adds {
			v.Adds = marginalGain
			at, _ := slices.BinarySearchFunc(queue, i, order)
			queue = slices.Insert(queue, at, i)
			continue
		}
		ranked++
		v.Rank, v.CopyOf = ranked, v.original(owners)
		for _, c := range v.changes {
			owners[c.cluster] = cmp.Or(owners[c.cluster], v)
		}
	}
	return nil
}

// marginalGain counts the words of the new sentences that no ranked candidate owns, each once.
func (v *Verdict) marginalGain(owners map[uint32]*Verdict) (words int) {
	counted := map[uint32]bool{}
	for _, c := range v.changes {
		if c.isNew && owners[c.cluster] == nil && !counted[c.cluster] {
			words, counted[c.cluster] = words+c.words, true
		}
	}
	return words
}

// original returns the ranked candidate that has most of v's changes, if ranked ones
// have nearly all of them. A revision can only be a copy of one with its base.
func (v *Verdict) original(owners map[uint32]*Verdict) string {
	var (
		best         *Verdict
		words, taken int
		shares       = map[*Verdict]int{}
	)
	for _, c := range v.changes {
		words += c.words
		if owner := owners[c.cluster]; owner != nil && (v.Class != Revised || owner.base == v.base) {
			taken += c.words
			shares[owner] += c.words
			if shares[owner] > shares[best] {
				best = owner
			}
		}
	}
	if best == nil || float64(taken) < (1-minChanged)*float64(words) {
		return ""
	}
	return best.ID
}

// clusterChanges clusters the changes of all candidates: each joins the cluster of its nearest earlier near-copy.
func clusterChanges(ctx context.Context, m strategies, verdicts []Verdict) error {
	var (
		changes   []*change
		documents []corpus.Document
	)
	for _, v := range verdicts {
		for i, c := range v.changes {
			changes, documents = append(changes, &v.changes[i]), append(documents, corpus.Document{Text: c.text})
		}
	}
	if len(changes) == 0 {
		return nil
	}
	ix, err := newCorpusIndex(ctx, "indexing changes", m, documents)
	if err != nil {
		return err
	}
	matchers, clusters := ix.newMatchers(ctx), make([]uint32, len(ix.occurrences))
	err = work.Chunks(ctx, len(clusters), 256, func(worker, lo, hi int) error {
		windows := sdk.Matrix{Width: ix.vocabulary.Len()}
		for row := lo; row < hi; row++ {
			windows.Append(ix.sentences.plain.Row(row))
			clusters[row] = uint32(row)
		}
		found, err := matchers[worker].nearest(ix.sentences, windows, query{k: topK})
		for i, hits := range found {
			for _, hit := range slices.Backward(hits) {
				if int(hit.Row) < lo+i && hit.Score >= copyThreshold {
					clusters[lo+i] = hit.Row
				}
			}
		}
		return err
	})
	for row, earlier := range clusters {
		clusters[row] = clusters[earlier]
	}
	for i, c := range changes {
		c.cluster = clusters[ix.indexed[i].sentences[0].row]
	}
	return err
}
