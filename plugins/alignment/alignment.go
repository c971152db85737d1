// Package alignment holds the built-in strategies that match the topics of two
// topic models.
package alignment

import (
	"cmp"
	"slices"

	"github.com/postil/postil/plugins/distance"
	"github.com/postil/postil/sdk"
)

// Builtins returns the strategies that a config can name with use.
func Builtins() []sdk.Plugin[sdk.Alignment] {
	return []sdk.Plugin[sdk.Alignment]{{
		Name:    "optimal",
		Summary: "one to one, with the least total Hellinger distance",
		New:     func(sdk.Values) (sdk.Alignment, error) { return matching(optimal), nil },
	}, {
		Name:    "greedy",
		Summary: "one to one, the closest pair first",
		New:     func(sdk.Values) (sdk.Alignment, error) { return matching(greedy), nil },
	}, {
		Name:    "overlap",
		Summary: "in proportion to the top words that two topics share",
		Params:  []sdk.Param{sdk.Int("words", 20, "how many of a topic's top words to compare").AtLeast(1)},
		New:     func(v sdk.Values) (sdk.Alignment, error) { return overlap{v.Int("words")}, nil },
	}}
}

const unmatched = -1

// matching gives each row of costs a column of its own, for as long as the
// columns last.
type matching func(costs sdk.Dense) []int

// Align matches topics by their Hellinger distance. A source topic that is left
// over goes to the nearest target topic.
func (m matching) Align(source, target, mapping sdk.Dense) error {
	costs := sdk.NewDense(source.Len(), target.Len())
	if err := (distance.Hellinger{}).Distances(source, target, costs); err != nil {
		return err
	}
	for i, j := range m(costs) {
		if j == unmatched {
			j = slices.Index(costs.Row(i), slices.Min(costs.Row(i)))
		}
		mapping.Row(i)[j] = 1
	}
	return nil
}

// greedy is greedy matching: it takes the cheapest pair whose row and column are free.
func greedy(costs sdk.Dense) []int {
	cells := make([]int, len(costs.Values))
	for cell := range cells {
		cells[cell] = cell
	}
	slices.SortStableFunc(cells, func(a, b int) int { return cmp.Compare(costs.Values[a], costs.Values[b]) })
	columnOf, taken := slices.Repeat([]int{unmatched}, costs.Len()), make([]bool, costs.Width)
	for _, cell := range cells {
		if i, j := cell/costs.Width, cell%costs.Width; columnOf[i] == unmatched && !taken[j] {
			columnOf[i], taken[j] = j, true
		}
	}
	return columnOf
}

// overlap maps a source topic to each target topic by the number of top words
// that they share, and to all alike if it shares none.
type overlap struct{ words int }

func (o overlap) Align(source, target, mapping sdk.Dense) error {
	topicsOf := map[int][]int{}
	for j := range target.Len() {
		for _, word := range o.top(target.Row(j)) {
			topicsOf[word] = append(topicsOf[word], j)
		}
	}
	for i := range source.Len() {
		row := mapping.Row(i)
		for _, word := range o.top(source.Row(i)) {
			for _, j := range topicsOf[word] {
				row[j]++
			}
		}
		if slices.Max(row) == 0 {
			for j := range row {
				row[j] = 1
			}
		}
	}
	return nil
}

// top returns a topic's likeliest words. Ties go to the earlier word.
func (o overlap) top(topic []float32) []int {
	var words []int
	for word, p := range topic {
		at := len(words)
		for at > 0 && p > topic[words[at-1]] {
			at--
		}
		if p > 0 && at < o.words {
			words = slices.Insert(words[:min(len(words), o.words-1)], at, word)
		}
	}
	return words
}
