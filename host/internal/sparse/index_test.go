package sparse

import (
	"bytes"
	"cmp"
	"flag"
	"maps"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/postil/postil/host/internal/store"
	"github.com/postil/postil/sdk"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

var testFormat = store.Format{Kind: "index", Version: 1}

// bruteForce is the definition of Top.
func bruteForce(rows sdk.Matrix, columns []uint32, values []float32, k int) []Hit {
	var hits []Hit
	for i := range rows.Len() {
		hit, shares := Hit{Row: uint32(i)}, false
		own, weights := rows.Row(i)
		for e, column := range own {
			if at, ok := slices.BinarySearch(columns, column); ok && weights[e] != 0 && values[at] != 0 {
				hit.Score += float32(weights[e] * values[at])
				shares = true
			}
		}
		if shares {
			hits = append(hits, hit)
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits[:min(k, len(hits))]
}

// drawMatrix draws signed rows, of which some repeat and many tie.
func drawMatrix(t *rapid.T, width int) sdk.Matrix {
	value := rapid.OneOf(rapid.SampledFrom([]float32{-1, 0, 0.1, 0.3, 1}), rapid.Float32Range(-2, 2))
	m := sdk.Matrix{Width: width}
	for i := range rapid.IntRange(0, 60).Draw(t, "rows") {
		if i > 0 && rapid.IntRange(0, 3).Draw(t, "repeat") == 0 {
			m.Append(m.Row(rapid.IntRange(0, i-1).Draw(t, "original")))
			continue
		}
		row := rapid.MapOf(rapid.Uint32Range(0, uint32(width-1)), value).Draw(t, "row")
		columns := slices.Sorted(maps.Keys(row))
		values := make([]float32, len(columns))
		for e, column := range columns {
			values[e] = row[column]
		}
		m.Append(columns, values)
	}
	return m
}

func reopen(t rapid.TB, w *store.Writer) *store.File {
	var saved bytes.Buffer
	if err := w.Save(&saved); err != nil {
		t.Fatal(err)
	}
	f, err := store.Read("saved", &saved, testFormat)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func saveAndLoad(t rapid.TB, x *Index) *Index {
	w := store.NewWriter(testFormat)
	x.Save(w, "x")
	f := reopen(t, w)
	if x = LoadIndex(f, "x"); f.Err() != nil {
		t.Fatal(f.Err())
	}
	return x
}

func TestTopEqualsBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(1, 30).Draw(t, "width")
		rows, queries := drawMatrix(t, width), drawMatrix(t, width+2)
		searcher := saveAndLoad(t, NewIndex(t.Context(), rows)).Searcher()
		for i := range queries.Len() {
			columns, values := queries.Row(i)
			k := rapid.IntRange(0, 70).Draw(t, "k")
			if got, want := searcher.Top(columns, values, k), bruteForce(rows, columns, values, k); !slices.Equal(got, want) {
				t.Fatalf("query %d: got %v, want %v", i, got, want)
			}
		}
	})
}
