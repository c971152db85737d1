// Package try holds what the tests of strategies share.
package try

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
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

var (
	word     = regexp.MustCompile(`[\pL\pN']+`)
	sentence = regexp.MustCompile(`[\pL\pN][^.]*`)
)

// Document returns a text whose words are its runs of letters and digits, and whose sentences end at full stops.
func Document(text string) sdk.Document {
	find := func(pattern *regexp.Regexp) (all []sdk.Range) {
		for _, match := range pattern.FindAllStringIndex(text, -1) {
			all = append(all, sdk.Range{Start: uint32(match[0]), End: uint32(match[1])})
		}
		return all
	}
	return sdk.Document{Text: text, Words: find(word), Sentences: find(sentence)}
}

// Ranges fails unless a call succeeded and its ranges cover the wanted texts.
func Ranges(t *testing.T, err error, d sdk.Document, ranges []sdk.Range, want ...string) {
	t.Helper()
	var got []string
	for _, r := range ranges {
		got = append(got, d.Text[r.Start:r.End])
	}
	Same(t, err, got, want...)
}

// Spans fails unless a call succeeded and gave the wanted spans, each as "text", or as "text=label score".
func Spans(t *testing.T, err error, d sdk.Document, spans []sdk.Span, want ...string) {
	t.Helper()
	var got []string
	for _, s := range spans {
		got = append(got, strings.TrimSuffix(fmt.Sprintf("%s=%s %.2g", d.Text[s.Start:s.End], s.Label, s.Score), "= 0"))
	}
	Same(t, err, got, want...)
}

// Same fails unless a call succeeded and gave exactly the wanted items.
func Same[T comparable](t *testing.T, err error, got []T, want ...T) {
	t.Helper()
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %#v and the error %v, want %#v", got, err, want)
	}
}

// Votes fits a scorer, and returns its votes on some rows as a dense matrix.
func Votes(s sdk.Scorer, training sdk.Training, test sdk.Instances) ([]float32, error) {
	training.Labels, training.Weights = make([]string, training.Gold.Width), slices.Repeat([]float32{1}, training.Gold.Len())
	for i := range training.Gold.Len() {
		training.Instances.Texts = append(training.Instances.Texts, fmt.Sprint(i))
	}
	saved, err := s.Fit(training)
	if err != nil {
		return nil, err
	}
	test.Texts = make([]string, test.Features.Len())
	votes, err := s.Score(saved, test)
	all := sdk.NewDense(len(test.Texts), len(training.Labels))
	for _, v := range votes {
		all.Row(int(v.Instance))[v.Label] = v.Probability
	}
	return all.Values, err
}
