package sparse

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/sdk"
)

// awkwardValues strain the bounds: they tie, lie on the edges of levels, or are about negligible.
var awkwardValues = []func(*rand.Rand) float32{
	func(*rand.Rand) float32 { return 1 },
	func(r *rand.Rand) float32 { return 1 + float32(r.IntN(3))*1.2e-7 },
	func(r *rand.Rand) float32 { return float32(r.IntN(levels+1)) / levels },
	func(r *rand.Rand) float32 { return []float32{1, 0.015, 0.01, 0.005, 0.004, 0}[r.IntN(6)] },
	func(r *rand.Rand) float32 { return float32(math.Exp(-8 * r.Float64())) },
	func(r *rand.Rand) float32 { return float32(math.Exp(-90 * r.Float64())) },
	(*rand.Rand).Float32,
}

// awkward returns rows over the given columns, of one kind of awkward values. A fifth repeat an earlier one.
func awkward(r *rand.Rand, rows, longest int, columns []uint32) sdk.Matrix {
	value, signed, unit := awkwardValues[r.IntN(len(awkwardValues))], r.IntN(4) == 0, r.IntN(2) == 0
	scale := []float32{1, 1, 3, 2e-9, 3e7}[r.IntN(5)]
	m := sdk.Matrix{Width: int(slices.Max(columns)) + 1}
	var row Accumulator
	for i := range rows {
		if i > 0 && r.IntN(5) == 0 {
			m.Append(m.Row(r.IntN(i)))
			continue
		}
		var squares float32
		for _, c := range r.Perm(len(columns))[:min(len(columns), r.IntN(longest+1))] {
			x := value(r)
			squares += x * x
			if signed && r.IntN(3) == 0 {
				x = -x
			}
			row.Add(columns[c], x)
		}
		row.Flush(&m)
		_, values := m.Row(i)
		for j := range values {
			if unit && squares > 1e-20 {
				values[j] /= sqrt(squares)
			}
			values[j] *= scale
		}
	}
	return m
}

func TestPruningIsExactOnAwkwardRows(t *testing.T) {
	var plain, colliding []uint32
	for column := uint32(0); len(colliding) < 40; column++ {
		plain = append(plain, column)
		if hash(column) < 5 {
			colliding = append(colliding, column)
		}
	}
	for seed := range uint64(500) {
		r := rand.New(rand.NewPCG(seed, 1))
		columns := [][]uint32{plain, plain, colliding}[r.IntN(3)][:1+r.IntN(40)]
		rows, queries := awkward(r, 1+r.IntN(400), 1+r.IntN(20), columns), awkward(r, 40, 1+r.IntN(16), columns)
		searcher := withPruning(t.Context(), rows).Searcher()
		for i := range queries.Len() {
			columns, values := queries.Row(i)
			checkBoth(t, searcher, rows, columns, values, r.IntN(floorDepth+4))
		}
	}
}

func TestAQueryWithoutANormIsNotPruned(t *testing.T) {
	rows := textLike(1, 100, 11, 3000, binomial)
	_, values := rows.Row(0)
	for i := range values {
		query := slices.Clone(values)
		query[i] = float32(math.NaN())
		if withPruning(t.Context(), rows).pruning.applies(query) {
			t.Errorf("pruning applies to %v", query)
		}
	}
}

// The fixture holds rows and their index as the first release saved it. Never make it anew.
func TestAVersion1PruningIndexStillWorks(t *testing.T) {
	f, err := store.Open("testdata/version1.index", testFormat)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	rows, index := f.Matrix("rows"), LoadIndex(f, "index")
	if f.Err() != nil || len(index.pruning.sketches) == 0 {
		t.Fatalf("no pruning index was loaded: %v", f.Err())
	}
	searcher := index.Searcher()
	for i := range rows.Len() {
		columns, values := rows.Row(i)
		checkBoth(t, searcher, rows, columns, values, 1+i%floorDepth)
	}
}
