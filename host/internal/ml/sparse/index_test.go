package sparse

import (
	"bytes"
	"cmp"
	"context"
	"flag"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/postil/postil/host/internal/platform/store"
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
	x = LoadIndex(f, "x")
	if f.Err() != nil {
		t.Fatal(f.Err())
	}
	return x
}

// withPruning returns an index that can prune, whether or not that pays.
func withPruning(ctx context.Context, rows sdk.Matrix) *Index {
	unit, _ := survey(rows)
	return &Index{newPostings(rows), newPruningIndex(ctx, rows, unit)}
}

// checkBoth holds both algorithms, and both filters, to brute force.
func checkBoth(t rapid.TB, s *Searcher, rows sdk.Matrix, columns []uint32, values []float32, k int) {
	want := bruteForce(rows, columns, values, k)
	for _, prune := range []bool{false, s.index.pruning.applies(values)} {
		if got := s.top(columns, values, k, prune); !slices.Equal(got, want) {
			t.Fatalf("query %v %v, pruned %v: got %v, want %v", columns, values, prune, got, want)
		}
	}
	own := s.query.filter
	s.query.filter = portableFilter
	if got := s.top(columns, values, k, s.index.pruning.applies(values)); !slices.Equal(got, want) {
		t.Fatalf("query %v %v, with the portable filter: got %v, want %v", columns, values, got, want)
	}
	s.query.filter = own
}

var portableFilter = newTableFilter()

func TestTopEqualsBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(1, 80).Draw(t, "width")
		rows, queries := drawMatrix(t, width), drawMatrix(t, width+2)
		searcher := saveAndLoad(t, withPruning(t.Context(), rows)).Searcher()
		for i := range queries.Len() {
			columns, values := queries.Row(i)
			checkBoth(t, searcher, rows, columns, values, rapid.IntRange(0, 70).Draw(t, "k"))
		}
	})
}

// textLike returns rows of words drawn by Zipf's law, a tenth of them repeated.
func textLike(seed uint64, rows, length, width int, value func(r *rand.Rand, position int) float32) sdk.Matrix {
	random := rand.New(rand.NewPCG(seed, 0))
	words := rand.NewZipf(random, 1.1, 4, uint64(width-1))
	m := sdk.Matrix{Width: width}
	var row Accumulator
	for i := range rows {
		if i%10 == 9 {
			m.Append(m.Row(random.IntN(i)))
			continue
		}
		for position := range length {
			row.Add(uint32(words.Uint64()), value(random, position))
		}
		row.Flush(&m)
	}
	return m
}

func binomial(_ *rand.Rand, position int) float32 {
	return []float32{1, 10, 45, 120, 210, 252, 210, 120, 45, 10, 1}[position]
}

func normal(r *rand.Rand, _ int) float32 { return float32(r.NormFloat64()) }

func TestTopEqualsBruteForceOnLongLists(t *testing.T) {
	for name, c := range map[string]struct {
		length int
		value  func(*rand.Rand, int) float32
	}{
		"binomial": {11, binomial},
		"uniform":  {6, func(*rand.Rand, int) float32 { return 1 }},
		"signed":   {30, normal},
		"wide":     {8, func(r *rand.Rand, _ int) float32 { return float32(math.Exp(-60 * r.Float64())) }},
	} {
		t.Run(name, func(t *testing.T) {
			rows, queries := textLike(1, 2000, c.length, 3000, c.value), textLike(2, 150, c.length, 3100, c.value)
			searcher := withPruning(t.Context(), rows).Searcher()
			for i := range queries.Len() {
				columns, values := queries.Row(i)
				checkBoth(t, searcher, rows, columns, values, 1+i%12)
			}
		})
	}
}

func TestPruningSettlesMostQueriesItself(t *testing.T) {
	rows, queries := textLike(1, 2000, 11, 3000, binomial), textLike(2, 100, 11, 3000, binomial)
	searcher, settled := withPruning(t.Context(), rows).Searcher(), 0
	for i := range queries.Len() {
		columns, values := queries.Row(i)
		if searcher.searchPruned(columns, values, 10) {
			settled++
		}
	}
	if settled < 95 {
		t.Errorf("it left %d of 100 queries to the postings", 100-settled)
	}
}

func TestIndexChoosesItsAlgorithmByTheData(t *testing.T) {
	short := textLike(1, minPrunedRows, 11, 3000, binomial)
	_, query := short.Row(0)
	pruning := NewIndex(t.Context(), short).pruning
	if !pruning.suits(query, 10) {
		t.Error("many short rows are not pruned")
	}
	if pruning.suits(query, 1000) || pruning.suits(slices.Repeat(query, 10), 10) {
		t.Error("a deep or a long query is pruned")
	}
	if _, suits := survey(textLike(1, minPrunedRows, 60, 3000, normal)); suits {
		t.Error("long rows are pruned")
	}
	if _, suits := survey(textLike(1, minPrunedRows, 13, 300_000, func(*rand.Rand, int) float32 { return 1 })); suits {
		t.Error("rows in which more entries weigh than a sketch holds are pruned")
	}
}

func TestInconsistentIndexStaysWithinItsRows(t *testing.T) {
	rows := textLike(1, 200, 11, 100, binomial)
	rapid.Check(t, func(t *rapid.T) {
		x := withPruning(t.Context(), rows)
		for range 30 {
			at, junk := rapid.IntRange(0, 1<<20).Draw(t, "at"), rapid.Uint32().Draw(t, "junk")
			for _, array := range [][]uint32{x.postings.offsets, x.pruning.offsets, x.pruning.starts} {
				array[at%len(array)] = junk
			}
			x.postings.data[at%len(x.postings.data)] = math.Float32frombits(junk)
			x.pruning.entries[at%len(x.pruning.entries)] = entry{junk, math.Float32frombits(^junk)}
			x.pruning.sketches[at%len(x.pruning.sketches)] = sketch{uint64(junk) * (1<<32 + 1), uint64(junk) << 16}
		}
		searcher := saveAndLoad(t, x).Searcher()
		for i := range 40 {
			columns, values := rows.Row(i)
			for _, hit := range searcher.top(columns, values, 10, i%2 == 0) {
				if int(hit.Row) >= rows.Len() {
					t.Fatalf("row %d is past the end", hit.Row)
				}
			}
		}
	})
}

func BenchmarkTop(b *testing.B) {
	for _, c := range []struct {
		name          string
		rows, queries sdk.Matrix
	}{
		{"short rows", textLike(1, 100_000, 11, 50_000, binomial), textLike(2, 5000, 11, 50_000, binomial)},
		{"37 labels", textLike(1, 37, 20_000, 300_000, normal), textLike(2, 5000, 200, 300_000, normal)},
		{"8000 labels", textLike(1, 8000, 400, 300_000, normal), textLike(2, 5000, 60, 300_000, normal)},
	} {
		searcher := NewIndex(b.Context(), c.rows).Searcher()
		b.Run(c.name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				columns, values := c.queries.Row(i % c.queries.Len())
				searcher.Top(columns, values, 10)
			}
		})
	}
}
