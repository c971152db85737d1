package wasm

import (
	"context"

	"github.com/postil/postil/sdk"
)

// The sizes, in words, of the parts of a record that a guest fills in.
const (
	floatsWords = 2
	matrixWords = 5
)

// Strategy has the methods of every kind in sdk; call only those of the module's.
// It checks pointers, but leaves the values to package conform.
type Strategy struct {
	ctx    context.Context
	module *Module
}

// With returns the module as a strategy whose calls ctx interrupts.
func (m *Module) With(ctx context.Context) Strategy { return Strategy{ctx, m} }

// run makes a call whose results all have a known size. Pairs is the work of
// comparing all pairs, for a kind that may do so.
func (s Strategy) run(name string, share sharing, r *record, pairs float64) error {
	return s.module.borrow(s.ctx, share, func(in *instance) error {
		return in.invoke(s.ctx, name, r, &in.scratch, pairs)
	})
}

// Influence implements sdk.Influence.
func (s Strategy) Influence(windows []sdk.Window, weights []float32) error {
	var r record
	r.count(len(windows))
	r.pointer(bytesOf(windows), input)
	r.floats(weights, output)
	return s.run("influence", shared, &r, 0)
}

// Rows implements sdk.Similarity.
func (s Strategy) Rows(rows sdk.Matrix) (notes []float32, err error) {
	var r record
	r.matrix(rows, output)
	first := r.blank(floatsWords)
	err = s.module.borrow(s.ctx, alone, func(in *instance) error {
		if err := in.invoke(s.ctx, "rows", &r, &in.scratch, 0); err != nil {
			return err
		}
		answer := reply{from: in, words: r.words[first:]}
		notes = answer.floats("notes")
		return answer.err
	})
	return notes, err
}

// Windows implements sdk.Similarity. The notes must not change between calls.
func (s Strategy) Windows(windows sdk.Matrix, notes []float32) error {
	return s.module.borrow(s.ctx, shared, func(in *instance) error {
		var r record
		r.matrix(windows, output)
		if err := in.keep(s.ctx, &r, &in.notes, notes, func(r *record) { r.floats(notes, input) }); err != nil {
			return err
		}
		return in.invoke(s.ctx, "windows", &r, &in.scratch, 0)
	})
}

// Depth implements sdk.Rescorer.
func (s Strategy) Depth() int { return s.module.depth }

// Rescore implements sdk.Rescorer. The rows must not change between calls.
func (s Strategy) Rescore(rows, windows, best sdk.Matrix) error {
	return s.module.borrow(s.ctx, shared, func(in *instance) error {
		var r record
		if err := in.keep(s.ctx, &r, &in.rows, rows.Values, func(r *record) { r.matrix(rows, input) }); err != nil {
			return err
		}
		r.matrix(windows, input)
		r.matrix(best, output)
		pairs := float64(len(windows.Values)) * float64(s.module.depth)
		for _, row := range best.Columns {
			pairs += float64(rows.Offsets[row+1] - rows.Offsets[row])
		}
		return in.invoke(s.ctx, "rescore", &r, &in.scratch, pairs)
	})
}

// Weigh implements sdk.Weighting.
func (s Strategy) Weigh(vocabulary sdk.Vocabulary, weights []float32) error {
	var r record
	r.strings(vocabulary.Words)
	for _, usage := range []sdk.Usage{vocabulary.Source, vocabulary.Target} {
		r.count(int(usage.Size))
		r.pointer(bytesOf(usage.Counts), input)
		r.pointer(bytesOf(usage.Documents), input)
	}
	r.floats(weights, output)
	return s.run("weigh", alone, &r, 0)
}

// Distances implements sdk.Distance.
func (s Strategy) Distances(a, b, out sdk.Dense) error {
	return s.compare("distances", shared, a, b, out)
}

// Align implements sdk.Alignment.
func (s Strategy) Align(source, target, mapping sdk.Dense) error {
	return s.compare("align", alone, source, target, mapping)
}

func (s Strategy) compare(name string, share sharing, a, b, out sdk.Dense) error {
	var r record
	r.dense(a, input)
	r.dense(b, input)
	r.dense(out, output)
	return s.run(name, share, &r, float64(len(a.Values))*float64(b.Len()))
}

// Prune implements sdk.Pruner.
func (s Strategy) Prune(source, target sdk.Documents, weights []float32) error {
	var r record
	for _, documents := range []sdk.Documents{source, target} {
		r.dense(documents.Topics, input)
		r.matrix(documents.Terms, input)
		r.matrix(documents.Nearest, input)
	}
	r.floats(weights, output)
	return s.run("prune", alone, &r, float64(len(source.Topics.Values))*float64(source.Topics.Len()+target.Topics.Len()))
}

// Rounds implements sdk.Adapter.
func (s Strategy) Rounds() int { return s.module.rounds }

// Adapt implements sdk.Adapter.
func (s Strategy) Adapt(situation sdk.Situation) (advice sdk.Advice, err error) {
	var r record
	r.long(situation.Seed)
	r.count(situation.Round)
	r.strings(situation.Columns)
	r.strings(situation.Labels)
	for _, examples := range []sdk.Examples{situation.Source, situation.Target} {
		r.matrix(examples.Windows, input)
		r.matrix(examples.Labels, input)
		r.pointer(bytesOf(examples.Documents), input)
	}
	first := r.blank(2*floatsWords + 2*matrixWords)
	err = s.module.borrow(s.ctx, alone, func(in *instance) error {
		if err := in.invoke(s.ctx, "adapt", &r, &in.scratch, adapterWork*float64(r.layOut())); err != nil {
			return err
		}
		answer := reply{from: in, words: r.words[first:]}
		advice.SourceWeights = answer.floats("source weights")
		advice.TargetLabels = answer.matrix("target labels")
		advice.NewColumns = answer.matrix("new columns")
		advice.Bias = answer.floats("biases")
		return answer.err
	})
	return advice, err
}
