package alignment

import (
	"math"
	"slices"

	"github.com/postil/postil/sdk"
)

// optimal solves the linear assignment problem by the Hungarian method, in O(n³).
// See Kuhn (1955), "The Hungarian Method for the Assignment Problem".
//
// The costs are padded with zeros to a square. Each row in turn joins the
// matching along the shortest augmenting path. Potentials on rows and columns
// keep every reduced cost, cost − row's potential − column's potential, from
// falling below 0, so Dijkstra's search finds that path.
func optimal(costs sdk.Dense) []int {
	rows, columns := costs.Len(), costs.Width
	n := max(rows, columns)
	cost := func(i, j int) float64 {
		if i < rows && j < columns {
			return float64(costs.Values[i*columns+j])
		}
		return 0
	}
	start := n // an extra column, which holds the row that is joining
	rowPotential, columnPotential := make([]float64, n), make([]float64, n+1)
	rowOf, before := slices.Repeat([]int{unmatched}, n+1), make([]int, n)
	for joining := range n {
		rowOf[start] = joining
		slack, reached := slices.Repeat([]float64{math.Inf(1)}, n+1), make([]bool, n+1)
		at := start
		for rowOf[at] != unmatched {
			reached[at] = true
			i, next := rowOf[at], unmatched
			for j := range n {
				if reached[j] {
					continue
				}
				if reduced := cost(i, j) - rowPotential[i] - columnPotential[j]; reduced < slack[j] {
					slack[j], before[j] = reduced, at
				}
				if next == unmatched || slack[j] < slack[next] {
					next = j
				}
			}
			step := slack[next]
			for j := range n + 1 {
				if reached[j] {
					rowPotential[rowOf[j]] += step
					columnPotential[j] -= step
				} else {
					slack[j] -= step
				}
			}
			at = next
		}
		for ; at != start; at = before[at] {
			rowOf[at] = rowOf[before[at]]
		}
	}
	columnOf := slices.Repeat([]int{unmatched}, rows)
	for j, i := range rowOf[:columns] {
		if i < rows {
			columnOf[i] = j
		}
	}
	return columnOf
}
