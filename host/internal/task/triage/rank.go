package triage

import (
	"cmp"
	"context"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/sdk"
)

// nearCopy is the similarity from which two candidates' sentences count as one.
const nearCopy = 0.7

// change is a sentence of a candidate that the corpus lacks word for word.
type change struct {
	text  string
	words int
	isNew bool
	group uint32 // the same for near-copies
}

func (c *comparison) changes() (changes []change) {
	for i, m := range c.matches {
		if s := c.sentences[i]; !m.verbatim {
			changes = append(changes, change{text: s.Of(c.Text), words: s.Len(), isNew: m.isNew()})
		}
	}
	return changes
}

// rank orders the candidates that do not stay out. Each next one is that which adds
// most words to the corpus and to those before it; of equals, the first.
func rank(ctx context.Context, m method, verdicts []Verdict) error {
	if err := group(ctx, m, verdicts); err != nil {
		return err
	}
	var queue []int // the best is last
	owners := map[uint32]*Verdict{}
	for i := range verdicts {
		if v := &verdicts[i]; v.Decision != Out {
			v.Adds, queue = v.gain(owners), append(queue, i)
		}
	}
	order := func(a, b int) int { return cmp.Or(verdicts[a].Adds-verdicts[b].Adds, b-a) }
	slices.SortFunc(queue, order)
	for ranked := 0; len(queue) > 0; {
		i := queue[len(queue)-1]
		v := &verdicts[i]
		queue = queue[:len(queue)-1]
		// Gains only fall, so one that is still right is the greatest.
		if gain := v.gain(owners); gain < v.Adds {
			v.Adds = gain
			at, _ := slices.BinarySearchFunc(queue, i, order)
			queue = slices.Insert(queue, at, i)
			continue
		}
		ranked++
		v.Rank, v.CopyOf = ranked, v.original(owners)
		for _, c := range v.changes {
			owners[c.group] = cmp.Or(owners[c.group], v)
		}
	}
	return nil
}

// gain counts the words of the new sentences that no ranked candidate owns, each once.
func (v *Verdict) gain(owners map[uint32]*Verdict) (words int) {
	counted := map[uint32]bool{}
	for _, c := range v.changes {
		if c.isNew && owners[c.group] == nil && !counted[c.group] {
			words, counted[c.group] = words+c.words, true
		}
	}
	return words
}

// original returns the ranked candidate that has most of v's changes, if ranked ones
// have all but a slight share. A revision can only be a copy of one with its base.
func (v *Verdict) original(owners map[uint32]*Verdict) string {
	var (
		best         *Verdict
		words, taken int
		shares       = map[*Verdict]int{}
	)
	for _, c := range v.changes {
		words += c.words
		if owner := owners[c.group]; owner != nil && (v.Class != Revised || owner.base == v.base) {
			taken += c.words
			if shares[owner] += c.words; shares[owner] > shares[best] {
				best = owner
			}
		}
	}
	if best == nil || float64(taken) < (1-slight)*float64(words) {
		return ""
	}
	return best.ID
}

// group indexes all changes, and puts each in the group of the nearest earlier near-copy.
func group(ctx context.Context, m method, verdicts []Verdict) error {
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
	l, err := newLibrary(ctx, "indexing changes", m, documents)
	if err != nil {
		return err
	}
	readers, groups := l.readers(ctx), make([]uint32, len(l.holders))
	err = work.Chunks(ctx, len(groups), 256, func(worker, lo, hi int) error {
		windows := sdk.Matrix{Width: l.columns.Len()}
		for row := lo; row < hi; row++ {
			windows.Append(l.sentences.plain.Row(row))
			groups[row] = uint32(row)
		}
		found, err := readers[worker].nearest(l.sentences, windows, query{k: depth})
		for i, hits := range found {
			for _, hit := range slices.Backward(hits) {
				if int(hit.Row) < lo+i && hit.Score >= nearCopy {
					groups[lo+i] = hit.Row
				}
			}
		}
		return err
	})
	for row, earlier := range groups {
		groups[row] = groups[earlier]
	}
	for i, c := range changes {
		c.group = groups[l.volumes[i].sentences[0].row]
	}
	return err
}
