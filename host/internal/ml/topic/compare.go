package topic

import (
	"context"
	"slices"
	"sync"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/sdk"
)

const (
	neighbours = 10 // nearest documents kept for each document, so that memory stays linear
	topWords   = 10 // words that describe a topic in a report

	// Distances are computed in blocks of this size, which stay in the cache and
	// make each call of a plugin worth its overhead.
	sourceBlock, targetBlock = 128, 512
)

// Comparison is all that a Pruner and a report need to know of a Pair.
type Comparison struct {
	Source, Target sdk.Documents
	// Mapping says in column j of row i how much of source topic i goes to target
	// topic j. A row sums to 1, or to 0 if the topic has no counterpart.
	Mapping sdk.Dense
	// SourceWords and TargetWords list each topic's likeliest words, best first.
	SourceWords, TargetWords [][]uint32
}

// Compare maps the source's topics to the target's, and finds each document's
// nearest documents in the other corpus: lines 3 to 7 of the published
// Algorithm 3, short of the threshold.
func Compare(ctx context.Context, pair *Pair, alignment sdk.Alignment, distance sdk.Distance) (*Comparison, error) {
	mapping := sdk.NewDense(pair.Count(), pair.Count())
	if err := alignment.Align(pair.Source.Topics, pair.Target.Topics, mapping); err != nil {
		return nil, err
	}
	normaliseRows(mapping)
	c := &Comparison{
		Source:      sdk.Documents{Topics: project(pair.Source.Documents, mapping), Terms: pair.SourceTerms},
		Target:      sdk.Documents{Topics: pair.Target.Documents, Terms: pair.TargetTerms},
		Mapping:     mapping,
		SourceWords: likeliest(pair.Source.Topics),
		TargetWords: likeliest(pair.Target.Topics),
	}
	if err := c.findNearest(ctx, distance); err != nil {
		return nil, err
	}
	return c, nil
}

// project returns documents × mapping, with rows that sum to 1. The weight of a
// topic with no counterpart is spread evenly.
func project(documents, mapping sdk.Dense) sdk.Dense {
	projected := sdk.NewDense(documents.Len(), mapping.Width)
	for topic := range mapping.Len() {
		shares := mapping.Row(topic)
		if f32.Sum(shares) == 0 {
			shares = slices.Repeat([]float32{1 / float32(len(shares))}, len(shares))
		}
		for i := range documents.Len() {
			f32.AddScaled(projected.Row(i), documents.Row(i)[topic], shares)
		}
	}
	return projected
}

func likeliest(topics sdk.Dense) [][]uint32 {
	words := make([][]uint32, topics.Len())
	var best sparse.Best
	for topic := range words {
		best.Reset(topWords)
		for word, probability := range topics.Row(topic) {
			best.Offer(sparse.Hit{Row: uint32(word), Score: probability})
		}
		for _, hit := range best.Hits() {
			words[topic] = append(words[topic], hit.Row)
		}
	}
	return words
}

// findNearest computes each distance once, and offers it to both documents.
func (c *Comparison) findNearest(ctx context.Context, distance sdk.Distance) error {
	source, target := c.Source.Topics, c.Target.Topics
	progress := work.Start(ctx, "comparing documents", source.Len())
	defer progress.Done()
	empty := make([]sparse.Best, 1)
	empty[0].Reset(neighbours)
	ofSource, ofTarget := slices.Repeat(empty, source.Len()), slices.Repeat(empty, target.Len())
	locks := make([]sync.Mutex, target.Len()/targetBlock+1)
	err := work.Chunks(ctx, source.Len(), sourceBlock, func(_, lo, hi int) error {
		block := make([]float32, (hi-lo)*min(targetBlock, target.Len()))
		for from := 0; from < target.Len() && ctx.Err() == nil; from += targetBlock {
			to := min(from+targetBlock, target.Len())
			out := sdk.Dense{Width: to - from, Values: block[:(hi-lo)*(to-from)]}
			if err := distance.Distances(rows(source, lo, hi), rows(target, from, to), out); err != nil {
				return err
			}
			// What a Best keeps does not depend on the order of the offers.
			locks[from/targetBlock].Lock()
			for i := lo; i < hi; i++ {
				for j, d := range out.Row(i - lo) {
					ofSource[i].Offer(sparse.Hit{Row: uint32(from + j), Score: -d})
					ofTarget[from+j].Offer(sparse.Hit{Row: uint32(i), Score: -d})
				}
			}
			locks[from/targetBlock].Unlock()
		}
		progress.Add(hi - lo)
		return nil
	})
	c.Source.Nearest, c.Target.Nearest = distances(ofSource, target.Len()), distances(ofTarget, source.Len())
	return err
}

// distances returns a row for each document, from hits that score minus the distance.
func distances(nearest []sparse.Best, others int) sdk.Matrix {
	m := sdk.Matrix{Width: others}
	var row sparse.Accumulator
	for i := range nearest {
		for _, hit := range nearest[i].Hits() {
			row.Add(hit.Row, -hit.Score)
		}
		row.Flush(&m)
	}
	return m
}
