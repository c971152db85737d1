package alignment

import (
	"math"
	"slices"

	"github.com/postil/postil/sdk"
)

// optimal solves the linear assignment problem by the Hungarian method, in O(n³).
//
// The costs are padded with zeros to a square. Each row in turn joins the
// matching along the shortest path to a free column. Prices on rows and columns
// keep every reduced cost, cost − row's price − column's price, from falling
// below 0, so Dijkstra's search finds that path.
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
	rowPrice, columnPrice := make([]float64, n), make([]float64, n+1)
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
				if reduced := cost(i, j) - rowPrice[i] - columnPrice[j]; reduced < slack[j] {
					slack[j], before[j] = reduced, at
				}
				if next == unmatched || slack[j] < slack[next] {
					next = j
				}
			}
			step := slack[next]
			for j := range n + 1 {
				if reached[j] {
					rowPrice[rowOf[j]] += step
					columnPrice[j] -= step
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
