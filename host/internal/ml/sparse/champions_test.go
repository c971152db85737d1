package sparse

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/postil/postil/sdk"
)

// skewedRows returns rows in which low columns are common and high ones rare, as words are. A tenth of the values are negative.
func skewedRows(random *rand.Rand, n int) sdk.Matrix {
	var rows sdk.Matrix
	var row Accumulator
	for range n {
		for range 20 {
			column := random.IntN(1 << random.IntN(14))
			value := 0.1 + random.Float32()*min(1, float32(column)/100)
			if random.IntN(10) == 0 {
				value = -value / 4
			}
			row.Add(uint32(column), value)
		}
		row.Flush(&rows)
	}
	return rows
}

func TestChampionsListAColumnsHighestPositiveValues(t *testing.T) {
	rows := skewedRows(rand.New(rand.NewPCG(1, 0)), 3000)
	lists, columns := NewChampions(t.Context(), rows).Lists, Transpose(rows)
	for column := range rows.Width {
		_, all := columns.Row(column)
		want := slices.DeleteFunc(slices.Sorted(slices.Values(all)), func(value float32) bool { return value <= 0 })
		want = want[max(0, len(want)-maxChampions):]
		if _, got := lists.Row(column); !slices.Equal(slices.Sorted(slices.Values(got)), want) {
			t.Fatalf("column %d lists %v, want %v", column, got, want)
		}
	}
}

func TestChampionsFindNearlyEveryBestRowWithItsExactScore(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	rows, queries := skewedRows(random, 5000), skewedRows(random, 200)
	exact, approximate := NewIndex(t.Context(), rows).Searcher(), NewChampions(t.Context(), rows).Searcher()
	found := 0
	for i := range queries.Len() {
		columns, values := queries.Row(i)
		columns, values = append(columns, 1<<20), append(values, 1) // A column past the width is ignored.
		hits, all := approximate.Top(rows, columns, values, 10), exact.Top(columns, values, rows.Len())
		for _, hit := range hits {
			if !slices.Contains(all, hit) {
				t.Fatalf("query %d: %v is no exact score", i, hit)
			}
		}
		found += one(hits[0] == all[0])
	}
	if found < 190 {
		t.Errorf("found the best row of %d queries in 200", found)
	}
}
