// Package try holds what the tests of strategies share.
package try

import (
	"math"
	"slices"
	"testing"

	"github.com/postil/postil/sdk"
	"github.com/postil/postil/sdk/conform"
)

// Settings holds the values of parameters.
type Settings = map[string]any

// Make returns the named one of the plugins, with its results checked.
func Make[S any](t *testing.T, name string, settings Settings, plugins ...sdk.Plugin[S]) S {
	t.Helper()
	s, err := plugins[slices.IndexFunc(plugins, func(p sdk.Plugin[S]) bool { return p.Name == name })].With(settings)
	if err != nil {
		t.Fatal(err)
	}
	return conform.Checked(s, name)
}

// Conform runs the conformance kit on each plugin, with its defaults.
func Conform[S any](t *testing.T, plugins ...sdk.Plugin[S]) {
	t.Helper()
	for _, p := range plugins {
		if _, err := conform.Run(Make(t, p.Name, nil, p), "the kit"); err != nil {
			t.Error(err)
		}
	}
}

// Near fails unless a call succeeded and gave the wanted values, to four digits.
func Near(t *testing.T, err error, got []float32, want ...float64) {
	t.Helper()
	near := func(g float32, w float64) bool { return math.Abs(float64(g)-w) <= 1e-4*math.Abs(w)+1e-7 }
	if err != nil || !slices.EqualFunc(got, want, near) {
		t.Errorf("got %v and the error %v, want %v", got, err, want)
	}
}

// Dense returns a matrix of the given rows.
func Dense(rows ...[]float32) sdk.Dense {
	return sdk.Dense{Width: len(rows[0]), Values: slices.Concat(rows...)}
}

// Sparse returns a matrix of the given rows, without their zeros.
func Sparse(rows ...[]float32) sdk.Matrix {
	m := sdk.Matrix{Width: len(rows[0])}
	for _, row := range rows {
		var columns []uint32
		for j, v := range row {
			if v != 0 {
				columns = append(columns, uint32(j))
			}
		}
		m.Append(columns, slices.DeleteFunc(slices.Clone(row), func(v float32) bool { return v == 0 }))
	}
	return m
}
