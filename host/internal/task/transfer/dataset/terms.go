package dataset

import (
	"cmp"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/sdk"
)

// TermCounts returns a row for each document with the counts of its terms, stop words aside.
func (d *Dataset) TermCounts(documents []Document) sdk.Matrix {
	counts := sdk.Matrix{Width: len(d.Words.Terms)}
	var sums sparse.Accumulator
	for _, document := range documents {
		for _, token := range document.Words {
			if form := &d.Words.Forms[token.Form]; !form.Stop {
				sums.Add(form.Term, 1)
			}
		}
		sums.Flush(&counts)
	}
	return counts
}

// Usage counts the terms of the documents whose weight is not 0, or of all if weights is nil.
func (d *Dataset) Usage(documents []Document, weights []float32) sdk.Usage {
	usage := sdk.Usage{Counts: make([]uint32, len(d.Words.Terms)), Documents: make([]uint32, len(d.Words.Terms))}
	counts := d.TermCounts(documents)
	for i := range documents {
		if weights != nil && weights[i] == 0 {
			continue
		}
		usage.Size++
		terms, values := counts.Row(i)
		for j, term := range terms {
			usage.Counts[term] += uint32(values[j])
			usage.Documents[term]++
		}
	}
	return usage
}

// Spellings returns for each term its shortest spelling that is no stop word.
func (d *Dataset) Spellings() []string {
	spellings := make([]string, len(d.Words.Terms))
	for _, form := range d.Words.Forms {
		old := spellings[form.Term]
		if !form.Stop && (old == "" || cmp.Or(len(form.Spelling)-len(old), cmp.Compare(old, form.Spelling)) < 0) {
			spellings[form.Term] = form.Spelling
		}
	}
	return spellings
}
