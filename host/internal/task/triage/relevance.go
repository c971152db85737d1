package triage

import (
	"context"
	"math"
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/sdk"
)

// Relevance is k-nearest-neighbour novelty detection. A document's fit is its mean cosine with
// its nearest corpus documents, and
//
//	relevance = min(1, fit / the median fit of the corpus's own documents to the others).
//
// The cosines are of the encoder's vectors where it has run, and else of counts of terms.
const (
	// MaxSubjectSample is the most corpus documents that stand for the subject. Both fits
	// are measured on the same sample, so their ratio depends little on its size.
	MaxSubjectSample = 1000
	fitNeighbours    = 3
	// From versionCosine, two corpus documents count as versions of one. They are no measure of
	// what a new document should reach, so up to maxVersions of a document's are passed over.
	versionCosine, maxVersions = 0.9, 32
	// minUsualFit keeps a corpus without a common subject from making every text relevant.
	minUsualFit = 0.2
	// termColumns is the number of columns that terms are hashed to.
	termColumns = 1 << 18
)

// fit returns the mean of the highest cosines. It reorders them.
func fit(cosines []float32) float32 {
	slices.Sort(cosines)
	return f32.Mean(cosines[max(0, len(cosines)-fitNeighbours):])
}

// usualFit returns the median fit of n documents, given a document's cosines with
// them all. Where none has a neighbour, it is 1, and relevance is the fit itself.
func usualFit(n int, cosines func(i int) []float32) float32 {
	var fits []float32
	for i := range n {
		if others := slices.DeleteFunc(cosines(i), func(cosine float32) bool { return cosine >= versionCosine }); len(others) > 0 {
			fits = append(fits, fit(others))
		}
	}
	if len(fits) == 0 {
		return 1
	}
	slices.Sort(fits)
	return max(minUsualFit, fits[len(fits)/2])
}

func relevance(cosines []float32, usual float32) float32 {
	return round(max(0, min(1, fit(cosines)/usual)))
}

// subject is an even sample of the corpus's documents, indexed by their terms.
type subject struct {
	documents []int
	index     *sparse.Index
	usualFit  float32
}

func newSubject(ctx context.Context, documents []indexedDocument) (*subject, error) {
	var withText []int
	for d := range documents {
		if len(documents[d].sentences) > 0 {
			withText = append(withText, d)
		}
	}
	s := &subject{documents: evenly(withText, MaxSubjectSample)}
	rows, err := sparse.Build(ctx, len(s.documents), termColumns, func(row *sparse.Accumulator, i int) {
		documents[s.documents[i]].countTerms(row)
	})
	if err != nil {
		return nil, err
	}
	dampen(rows)
	s.index = sparse.NewIndex(ctx, rows)
	cosines, searchers := make([][]float32, rows.Len()), make([]*sparse.Searcher, work.Threads(ctx))
	for i := range searchers {
		searchers[i] = s.index.Searcher()
	}
	err = work.For(ctx, len(cosines), func(worker, i int) error {
		cosines[i] = s.nearest(searchers[worker], rows, i, maxVersions+fitNeighbours)
		return nil
	})
	s.usualFit = usualFit(len(cosines), func(i int) []float32 { return cosines[i] })
	return s, err
}

// nearest returns the cosines of a row with its k nearest documents, counting those that share no term.
func (s *subject) nearest(searcher *sparse.Searcher, rows sdk.Matrix, row, k int) []float32 {
	cosines := make([]float32, min(k, len(s.documents)))
	columns, values := rows.Row(row)
	for i, hit := range searcher.Top(columns, values, len(cosines)) {
		cosines[i] = hit.Score
	}
	return cosines
}

// relevance returns a text's relevance by wording.
func (mt *matcher) relevance(t analysedText) float32 {
	if mt.subjectSearcher == nil {
		mt.subjectSearcher = mt.subject.index.Searcher()
	}
	row := sdk.Matrix{Width: termColumns}
	t.countTerms(&mt.sums)
	mt.sums.Flush(&row)
	dampen(row)
	return relevance(mt.subject.nearest(mt.subjectSearcher, row, 0, fitNeighbours), mt.subject.usualFit)
}

func (t analysedText) countTerms(row *sparse.Accumulator) {
	for i := range t.Words {
		if form := t.Form(i); !form.Stop {
			row.Add(uint32(form.Term.Hash%termColumns), 1)
		}
	}
}

// dampen turns counts into 1 + ln count, in rows of length 1. There is no IDF,
// since the terms that most of a corpus's documents share are its subject.
func dampen(counts sdk.Matrix) {
	for i := range counts.Len() {
		_, values := counts.Row(i)
		for j, count := range values {
			values[j] = 1 + float32(math.Log(float64(count)))
		}
		f32.Normalize(values, values)
	}
}

// evenly returns at most n of the items, spread evenly.
func evenly(items []int, n int) []int {
	chosen := make([]int, min(n, len(items)))
	for i := range chosen {
		chosen[i] = items[(2*i+1)*len(items)/(2*len(chosen))]
	}
	return chosen
}
