package wasm

import (
	"context"

	"github.com/postil/postil/sdk"
)

// Strategy has the methods of every kind in sdk, which are generated; call only
// those of the module's kind. It checks pointers, and leaves the values to package
// conform.
type Strategy struct {
	ctx    context.Context
	module *Module
}

// With returns the module as a strategy whose calls ctx interrupts.
func (m *Module) With(ctx context.Context) Strategy { return Strategy{ctx, m} }

// call hands a record to its export, and has decode read the result if there is one.
// The work, beyond that of reading the record, lengthens the deadline.
func (s Strategy) call(r *record, work float64, decode func(*reply)) error {
	result := len(r.words)
	r.words = append(r.words, make([]uint32, r.resultWords)...)
	return s.module.borrow(s.ctx, r.batched, func(in *instance) error {
		if err := in.sendResidents(s.ctx, r); err != nil {
			return err
		}
		if err := in.invoke(s.ctx, r, &in.scratch, work); err != nil || decode == nil {
			return err
		}
		answer := reply{from: in, words: r.words[result:]}
		decode(&answer)
		return answer.err
	})
}

// allPairs returns the work of comparing each row of a with so many other rows.
func allPairs(a sdk.Dense, others int) float64 { return float64(len(a.Values)) * float64(others) }

// rescoreWork returns the work of merging each window with each of its best rows.
func rescoreWork(rows, windows, best sdk.Matrix, depth int) float64 {
	work := float64(len(windows.Values)) * float64(depth)
	for _, row := range best.Columns {
		work += float64(rows.Offsets[row+1] - rows.Offsets[row])
	}
	return work
}
