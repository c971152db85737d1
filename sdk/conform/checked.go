// Package conform holds a strategy to the contract of its kind. Postil puts every
// strategy behind Checked, and `postil plugin check` is Run. A Go test can call
// Run on a strategy that is not compiled to WebAssembly.
package conform

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/postil/postil/sdk"
)

// Checked returns s with each of its results checked, and with name in front of
// each error. S is the interface of a kind. A checked Similarity is a Rescorer
// only if s is one whose depth is above 0.
func Checked[S any](s S, name string) S {
	n := named(name)
	switch p := any(&s).(type) {
	case *sdk.Influence:
		*p = influence{n, *p}
	case *sdk.Similarity:
		if r, ok := (*p).(sdk.Rescorer); ok && r.Depth() > 0 {
			*p = rescorer{similarity{n, r}, r}
		} else {
			*p = similarity{n, *p}
		}
	case *sdk.Weighting:
		*p = weighting{n, *p}
	case *sdk.Distance:
		*p = distance{n, *p}
	case *sdk.Alignment:
		*p = alignment{n, *p}
	case *sdk.Pruner:
		*p = pruner{n, *p}
	case *sdk.Adapter:
		*p = adapter{n, *p}
	}
	return s
}

var errNothingLeft = errors.New("nothing is left to learn from")

type named string

// first returns the first of errs that is not nil, under the strategy's name.
func (n named) first(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return fmt.Errorf("%s: %w", n, err)
		}
	}
	return nil
}

func finite(what string, values []float32) error {
	for i, v := range values {
		if v-v != 0 {
			return fmt.Errorf("%s %d is %v, and must be finite", what, i, v)
		}
	}
	return nil
}

func notNegative(what string, values []float32) error {
	for i, v := range values {
		if !(v >= 0 && v <= math.MaxFloat32) {
			return fmt.Errorf("%s %d is %v, and must be finite and not negative", what, i, v)
		}
	}
	return nil
}

func allZero(values []float32) bool {
	return len(values) > 0 && !slices.ContainsFunc(values, func(v float32) bool { return v != 0 })
}

type influence struct {
	named
	inner sdk.Influence
}

func (c influence) Influence(windows []sdk.Window, weights []float32) error {
	clear(weights)
	return c.first(c.inner.Influence(windows, weights), notNegative("weight", weights))
}

type similarity struct {
	named
	inner sdk.Similarity
}

func (c similarity) Rows(rows sdk.Matrix) ([]float32, error) {
	notes, err := c.inner.Rows(rows)
	return notes, c.first(err, finite("row value", rows.Values), finite("note", notes))
}

func (c similarity) Windows(windows sdk.Matrix, notes []float32) error {
	return c.first(c.inner.Windows(windows, notes), finite("window value", windows.Values))
}

type rescorer struct {
	similarity
	second sdk.Rescorer
}

func (c rescorer) Depth() int { return c.second.Depth() }

func (c rescorer) Rescore(rows, windows, best sdk.Matrix) error {
	return c.first(c.second.Rescore(rows, windows, best), finite("score", best.Values))
}

type weighting struct {
	named
	inner sdk.Weighting
}

func (c weighting) Weigh(vocabulary sdk.Vocabulary, weights []float32) error {
	clear(weights)
	err := c.inner.Weigh(vocabulary, weights)
	if err == nil && allZero(weights) {
		err = fmt.Errorf("%w: every word has weight 0", errNothingLeft)
	}
	return c.first(err, notNegative("weight", weights))
}

type distance struct {
	named
	inner sdk.Distance
}

func (c distance) Distances(a, b, out sdk.Dense) error {
	clear(out.Values)
	return c.first(c.inner.Distances(a, b, out), notNegative("distance", out.Values))
}

type alignment struct {
	named
	inner sdk.Alignment
}

func (c alignment) Align(source, target, mapping sdk.Dense) error {
	clear(mapping.Values)
	err := c.inner.Align(source, target, mapping)
	for i := 0; err == nil && i < mapping.Len(); i++ {
		if allZero(mapping.Row(i)) {
			err = fmt.Errorf("source topic %d goes to no target topic", i)
		}
	}
	return c.first(err, notNegative("mapping value", mapping.Values))
}

type pruner struct {
	named
	inner sdk.Pruner
}

func (c pruner) Prune(source, target sdk.Documents, weights []float32) error {
	clear(weights)
	err := c.inner.Prune(source, target, weights)
	if err == nil && allZero(weights) {
		err = fmt.Errorf("%w: every source document is dropped", errNothingLeft)
		if distances := source.Nearest.Values; len(distances) > 0 {
			err = fmt.Errorf("%w, and the smallest distance to a target document is %.4g", err, slices.Min(distances))
		}
	}
	return c.first(err, notNegative("weight", weights))
}

type adapter struct {
	named
	inner sdk.Adapter
}

func (c adapter) Rounds() int { return max(1, c.inner.Rounds()) }

func (c adapter) Adapt(s sdk.Situation) (sdk.Advice, error) {
	advice, err := c.inner.Adapt(s)
	if err = c.first(err, checkAdvice(s, advice)); err != nil {
		return sdk.Advice{}, err
	}
	return advice, nil
}
