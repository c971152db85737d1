// The correspondence plugin is structural correspondence learning. Pivots are
// columns that both corpora use often. Two other columns that predict the same
// pivots correspond, even if each occurs in only one corpus. The leading singular
// vectors of the pivots' predictors become new columns, in which such columns look alike.
package main

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/postil/postil/sdk"
)

const (
	predictors = 20_000 // the most columns from which pivots are predicted
	epochs     = 2
	rate       = 0.2
)

var plugin = sdk.Plugin[sdk.Adapter]{
	Name:     "correspondence",
	Summary:  "structural correspondence learning: new columns that both corpora share",
	Version:  "1.0",
	Licence:  "Apache-2.0",
	Citation: "Blitzer, McDonald and Pereira (2006), Domain Adaptation with Structural Correspondence Learning",
	Params: []sdk.Param{
		sdk.Int("pivots", 64, "how many columns to predict").Between(1, 500),
		sdk.Int("columns", 16, "how many columns to add").Between(1, 500),
		sdk.Float("scale", 0.3, "the new columns' length in a source window, as a share of the old ones'").AtLeast(0),
	},
	New: func(v sdk.Values) (sdk.Adapter, error) {
		return correspondence{v.Int("pivots"), v.Int("columns"), v.Float("scale")}, nil
	},
}

func init() { sdk.Register(plugin) }

func main() {}

type correspondence struct {
	pivots, columns int
	scale           float64
}

func (correspondence) Rounds() int { return 1 }

func (c correspondence) Adapt(s sdk.Situation) (sdk.Advice, error) {
	inSource, inTarget := frequencies(s.Source.Windows, len(s.Columns)), frequencies(s.Target.Windows, len(s.Columns))
	pivotOf, pivots := best(len(s.Columns), c.pivots, func(column int) int { return min(inSource[column], inTarget[column]) })
	rowOf, rows := best(len(s.Columns), predictors, func(column int) int {
		if pivotOf[column] >= 0 {
			return 0
		}
		return inSource[column] + inTarget[column]
	})
	if pivots == 0 || rows == 0 {
		return sdk.Advice{}, nil
	}
	weights := predictPivots(s, pivotOf, rowOf, sdk.NewDense(rows, pivots))
	projection := truncatedSVD(weights, min(c.columns, pivots), s.Seed)

	// Scale the projection by what it does to the source's windows.
	var before, after float64
	image := make([]float32, projection.Width)
	for i := range s.Source.Windows.Len() {
		columns, values := s.Source.Windows.Row(i)
		product(image, projection, rowOf, columns, values)
		before += dot(values, values)
		after += dot(image, image)
	}
	if after == 0 {
		return sdk.Advice{}, nil
	}
	scale(projection.Values, c.scale*math.Sqrt(before/after))

	added, all := sdk.Matrix{Width: projection.Width}, make([]uint32, projection.Width)
	for j := range all {
		all[j] = uint32(j)
	}
	for _, row := range rowOf {
		if row < 0 {
			added.Append(nil, nil)
		} else {
			added.Append(all, projection.Row(row))
		}
	}
	return sdk.Advice{NewColumns: added}, nil
}

// frequencies returns how many windows hold each column.
func frequencies(windows sdk.Matrix, width int) []int {
	counts := make([]int, width)
	for _, column := range windows.Columns {
		counts[column]++
	}
	return counts
}

// best ranks the columns with the highest counts, if they are at least 2, and
// gives the others the rank −1.
func best(width, most int, count func(column int) int) (rankOf []int, ranked int) {
	var chosen []int
	for column := range width {
		if count(column) >= 2 {
			chosen = append(chosen, column)
		}
	}
	slices.SortFunc(chosen, func(a, b int) int { return cmp.Or(count(b)-count(a), a-b) })
	rankOf, ranked = slices.Repeat([]int{-1}, width), min(most, len(chosen))
	for rank, column := range chosen[:ranked] {
		rankOf[column] = rank
	}
	return rankOf, ranked
}

// predictPivots trains a linear predictor of each pivot's presence, on the windows
// of both corpora, by normalised least mean squares. As in the paper, it keeps only
// the positive weights.
func predictPivots(s sdk.Situation, pivotOf, rowOf []int, weights sdk.Dense) sdk.Dense {
	random, residual := rand.New(rand.NewPCG(s.Seed, 0)), make([]float32, weights.Width)
	sources := s.Source.Windows.Len()
	for range epochs {
		for _, i := range random.Perm(sources + s.Target.Windows.Len()) {
			windows := s.Source.Windows
			if i >= sources {
				windows, i = s.Target.Windows, i-sources
			}
			columns, values := windows.Row(i)
			product(residual, weights, rowOf, columns, values)
			for _, column := range columns {
				if pivot := pivotOf[column]; pivot >= 0 {
					residual[pivot]--
				}
			}
			step := -rate / (dot(values, values) + 1e-12)
			for j, column := range columns {
				if row := rowOf[column]; row >= 0 {
					add(weights.Row(row), residual, step*float64(values[j]))
				}
			}
		}
	}
	for i, w := range weights.Values {
		weights.Values[i] = max(0, w)
	}
	return weights
}
