package conform

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/postil/postil/sdk"
)

// writer is a strategy of most kinds, which lets a function write its results.
type writer func(out []float32) error

func (w writer) Influence(_ []sdk.Window, out []float32) error { return w(out) }
func (w writer) Rows(rows sdk.Matrix) ([]float32, error)       { return nil, w(rows.Values) }
func (w writer) Windows(m sdk.Matrix, _ []float32) error       { return w(m.Values) }
func (w writer) Weigh(_ sdk.Vocabulary, out []float32) error   { return w(out) }
func (w writer) Distances(_, _, out sdk.Dense) error           { return w(out.Values) }
func (w writer) Align(_, _, out sdk.Dense) error               { return w(out.Values) }
func (w writer) Prune(_, _ sdk.Documents, out []float32) error { return w(out) }

func each(value func(i int) float32) writer {
	return func(out []float32) error {
		for i := range out {
			out[i] = value(i)
		}
		return nil
	}
}

func all(value float64) writer { return each(func(int) float32 { return float32(value) }) }

func verdict[S any](s S) string {
	_, err := Run(s, "mine")
	return fmt.Sprint(err)
}

func TestTheKitFindsEachBreach(t *testing.T) {
	var calls float32
	for _, c := range [][2]string{
		{verdict[sdk.Influence](all(1)), "<nil>"},
		{verdict[sdk.Similarity](all(-1)), "<nil>"},
		{verdict[sdk.Influence](all(math.NaN())), "mine: weight 0 is NaN"},
		{verdict[sdk.Similarity](all(math.Inf(1))), "mine: row value 0 is +Inf"},
		{verdict[sdk.Weighting](all(-1)), "mine: weight 0 is -1"},
		{verdict[sdk.Weighting](all(0)), "every word has weight 0"},
		{verdict[sdk.Distance](all(-0.5)), "mine: distance 0 is -0.5"},
		{verdict[sdk.Alignment](all(0)), "source topic 0 goes to no target topic"},
		{verdict[sdk.Pruner](all(0)), "the smallest distance to a target document is 0"},
		{verdict[sdk.Pruner](writer(func([]float32) error { return errors.New("no luck") })), "mine: no luck"},
		{verdict[sdk.Distance](each(func(int) float32 { calls++; return calls })), "after other calls"},
		{verdict[sdk.Similarity](each(func(i int) float32 { return float32(i) })), "in smaller batches"},
		{verdict(all(1)), "the interface of its kind"},
	} {
		if got, want := c[0], c[1]; !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

type adviser sdk.Advice

func (adviser) Rounds() int                               { return 1 }
func (a adviser) Adapt(sdk.Situation) (sdk.Advice, error) { return sdk.Advice(a), nil }

func TestAdviceMustFitTheSituation(t *testing.T) {
	row := func(width int, value float32, columns ...uint32) sdk.Matrix {
		m, values := sdk.Matrix{Width: width}, []float32{value, value}
		m.Append(columns, values[:len(columns)])
		return m
	}
	one := sdk.Examples{Windows: row(1, 1, 0)}
	s := sdk.Situation{Columns: []string{"word:a"}, Labels: []string{"A", "B"}, Source: one, Target: one}
	for want, a := range map[string]adviser{
		"<nil>": {SourceWeights: []float32{2}, TargetLabels: row(2, 1, 0, 1), NewColumns: row(9, -1, 8), Bias: []float32{-1, 1}},

		"wrong length: 2 source weights for 1 source windows": {SourceWeights: []float32{1, 1}},
		"wrong length: 1 biases for 2 labels":                 {Bias: []float32{1}},
		"wrong length: 2 rows of new columns for 1 columns":   {NewColumns: sdk.Matrix{Offsets: []uint32{0, 0, 0}}},
		"every source window has weight 0":                    {SourceWeights: []float32{0}},
		"3 wide, for 2 labels":                                {TargetLabels: row(3, 1, 0)},
		"target label weight 0 is -1":                         {TargetLabels: row(2, -1, 0)},
		"must ascend and stay below 2":                        {TargetLabels: row(2, 1, 1, 0)},
		"must ascend and stay below 4":                        {NewColumns: row(4, 1, 4)},
		"the offsets must rise":                               {NewColumns: sdk.Matrix{Width: 1, Offsets: []uint32{0, 5}}},
		"new column value 0 is NaN":                           {NewColumns: row(1, float32(math.NaN()), 0)},
		"and the limit is":                                    {NewColumns: row(MaxNewColumns+1, 1, 0)},
	} {
		if _, err := Checked[sdk.Adapter](a, "mine").Adapt(s); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
