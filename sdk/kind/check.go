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

// atLeast checks that each value is finite and not below least. NaN fails both comparisons.
func atLeast(least float32, what string, values []float32, rule string) error {
	for i, v := range values {
		if !(v >= least && v <= math.MaxFloat32) {
			return fmt.Errorf("%s %d is %v, and must be %s", what, i, v, rule)
		}
	}
	return nil
}

func finite(what string, v []float32) error { return atLeast(-math.MaxFloat32, what, v, "finite") }

func notNegative(what string, v []float32) error {
	return atLeast(0, what, v, "finite and not negative")
}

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
