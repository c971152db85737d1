package transfer

import (
	"context"
	"slices"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/sdk"
)

// examples returns the windows of sheets as an adapter gets them, without those of pruned lessons.
func (c *course) examples(sheets []sheet, width int, weights []float32, labelsOf func(*sheet) sdk.Matrix) (e sdk.Examples) {
	var windows, labels []sdk.Matrix
	for i := range sheets {
		if s := &sheets[i]; weights == nil || weights[i] > 0 {
			windows, labels = append(windows, s.windows), append(labels, labelsOf(s))
			e.Documents = append(e.Documents, slices.Repeat([]uint32{uint32(i)}, len(s.places))...)
		}
	}
	e.Windows, e.Labels = sparse.Stack(width, windows), sparse.Stack(len(c.labels), labels)
	return e
}

// beliefs returns the probabilities of the labels of each target window.
func (c *course) beliefs(st *stance) sdk.Matrix {
	parts := make([]sdk.Matrix, len(st.open))
	for i, s := range st.open {
		parts[i] = hitMatrix(s.odds, len(c.labels))
	}
	return sparse.Stack(len(c.labels), parts)
}

// columnNames cuts all windows again, to learn what their columns are called.
func (c *course) columnNames(ctx context.Context) ([]string, error) {
	if !slices.ContainsFunc(c.strategies.adapters, func(a *strategy.Handle[sdk.Adapter]) bool { return a.Freeze().WASM != nil }) {
		return c.head.columns.Names(), nil // no built-in reads more than the group
	}
	noted := make([]map[uint64]string, len(c.scorers))
	for i, sc := range c.scorers {
		noted[i] = map[uint64]string{}
		sc.cutter.Names = noted[i]
		defer func() { sc.cutter.Names = nil }()
	}
	err := c.each(ctx, slices.Concat(c.taught, c.open), func(sc *scorer, s *sheet) error {
		return sc.cutter.Extract(&sc.features, s.doc, s.places)
	})
	return c.head.columns.Names(noted...), err
}
