package kind

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/postil/postil/sdk"
)

// ErrNothingLeft is the error for an answer that is valid in form, but that leaves
// no training data.
var ErrNothingLeft = errors.New("nothing is left to learn from")

// checked is the base of each kind's decorator, which validates the results of inner.
type checked[S any] struct {
	strategyName
	inner S
}

type strategyName string

// blame returns the first of errs that is not nil, under the strategy's name.
func (n strategyName) blame(errs ...error) error {
	if err := cmp.Or(errs...); err != nil {
		return fmt.Errorf("%s: %w", n, err)
	}
	return nil
}

// MaxValue is the greatest size of a number in a result. Postil multiplies such numbers
// and sums the products in float32. A greater one would overflow in a later stage, which would get the blame.
const MaxValue = 1e15

// maxTransformed is MaxValue for a similarity, which may pass on a sum of weights that are each at the limit.
const maxTransformed = 1e18

// within checks that each value lies from least to most. NaN fails both comparisons.
func within(least, most float32, what string, values []float32) error {
	for i, v := range values {
		if !(v >= least && v <= most) {
			return fmt.Errorf("%s %d is %v, and must be from %v to %v", what, i, v, least, most)
		}
	}
	return nil
}

func finite(what string, v []float32) error {
	return within(-math.MaxFloat32, math.MaxFloat32, what, v)
}

func bounded(what string, v []float32) error { return within(-MaxValue, MaxValue, what, v) }

func transformed(what string, v []float32) error {
	return within(-maxTransformed, maxTransformed, what, v)
}

func notNegative(what string, v []float32) error { return within(0, MaxValue, what, v) }

func allZero(values []float32) bool {
	return len(values) > 0 && !slices.ContainsFunc(values, func(v float32) bool { return v != 0 })
}

// someLeft checks that not all weights are 0, and otherwise gives the reason.
func someLeft(weights []float32, reason string) error {
	if allZero(weights) {
		return fmt.Errorf("%w: %s", ErrNothingLeft, reason)
	}
	return nil
}

// length checks a part that is either left empty or has want items.
func length(part string, got, want int, of string) error {
	if got != 0 && got != want {
		return fmt.Errorf("wrong length: %d %s for %d %s", got, part, want, of)
	}
	return nil
}

// wellFormed checks the invariants of a matrix in compressed sparse row form.
func wellFormed(part string, m sdk.Matrix) error {
	first, last := uint32(0), uint32(0)
	if n := len(m.Offsets); n > 0 {
		first, last = m.Offsets[0], m.Offsets[n-1]
	}
	if first != 0 || int(last) != len(m.Columns) || len(m.Values) != len(m.Columns) || !slices.IsSorted(m.Offsets) {
		return fmt.Errorf("%s: the offsets must rise from 0 to the number of columns (%d) and of values (%d)",
			part, len(m.Columns), len(m.Values))
	}
	for i := range m.Len() {
		columns, _ := m.Row(i)
		for j, column := range columns {
			if int64(column) >= int64(m.Width) || j > 0 && column <= columns[j-1] {
				return fmt.Errorf("%s: the columns of row %d must ascend and stay below %d", part, i, m.Width)
			}
		}
	}
	return nil
}
