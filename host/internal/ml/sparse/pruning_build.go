package sparse

import (
	"context"
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/sdk"
)

// newPruningIndex returns the pruning index of rows whose highest norm is unit.
func newPruningIndex(ctx context.Context, rows sdk.Matrix, unit float32) pruningIndex {
	if !moderate(unit) {
		return pruningIndex{}
	}
	v := pruningIndex{norms: norms{Unit: unit}, starts: slices.Clone(rows.Offsets), entries: make([]entry, len(rows.Values))}
	// Each block of rows fills its own part of every list.
	const blocks = 4
	size := rows.Len()/blocks + 1
	var next [blocks][]uint32
	var omitted [blocks]float32
	inChunks(ctx, rows.Len(), size, func(_, lo, hi int) {
		next[lo/size], omitted[lo/size] = v.copyRows(rows, lo, hi)
	})
	v.Negligible, v.offsets = slices.Max(omitted[:]), make([]uint32, rows.Width+1)
	for column := range rows.Width {
		at := v.offsets[column]
		for _, counts := range next {
			if counts != nil {
				at, counts[column] = at+counts[column], at
			}
		}
		v.offsets[column+1] = at
	}
	v.sketches = make([]sketch, v.offsets[rows.Width])
	inChunks(ctx, rows.Len(), size, func(_, lo, hi int) {
		v.sketchRows(lo, hi, next[lo/size])
	})
	v.floors = make([]uint8, rows.Width)
	spares := make([][]sketch, work.Threads(ctx))
	inChunks(ctx, rows.Width, 256, func(worker, lo, hi int) {
		for column := lo; column < hi; column++ {
			if list := part(v.sketches, v.offsets, uint32(column)); len(list) > 1 {
				// Among equal norms high values go first, to raise the threshold early.
				spares[worker] = slices.Grow(spares[worker][:0], len(list))[:len(list)]
				sortByLevel(spares[worker], list, valueShift)
				sortByLevel(list, spares[worker], normShift)
				if len(list) >= floorDepth {
					v.floors[column] = v.floor(uint32(column), spares[worker][:floorDepth])
				}
			}
		}
	})
	if f32.Min(rows.Values) < 0 {
		v.floors = nil
	}
	return v
}

// floor returns the least value that some rows have in a column, as a fraction of
// the unit that is quantised downwards.
func (v *pruningIndex) floor(column uint32, rows []sketch) uint8 {
	least := v.Unit
	for _, s := range rows {
		entries := part(v.entries, v.starts, s.row())
		least = min(least, entries[slices.IndexFunc(entries, func(e entry) bool { return e.column == column })].value)
	}
	return uint8(max(0, least/v.Unit*maxBound))
}

// copyRows fills in the entries of some rows. It returns how many in each column
// are not negligible, and the highest norm of those in a row that are.
func (v *pruningIndex) copyRows(rows sdk.Matrix, lo, hi int) (counts []uint32, highest float32) {
	counts = make([]uint32, rows.Width)
	for row := lo; row < hi; row++ {
		columns, values := rows.Row(row)
		var squares float32
		for e, column := range columns {
			v.entries[int(v.starts[row])+e] = entry{column, values[e]}
			if x := values[e] / v.Unit; negligible(x, len(values)) {
				squares += x * x
			} else {
				counts[column]++
			}
		}
		highest = max(highest, sqrt(squares))
	}
	return counts, highest
}

// sketchRows puts the sketches of some rows in their lists, from next on.
func (v *pruningIndex) sketchRows(lo, hi int, next []uint32) {
	var order []uint64
	var sorter keySorter[uint64]
	for row := uint32(lo); row < uint32(hi); row++ {
		entries := part(v.entries, v.starts, row)
		order = order[:0]
		for i, e := range entries {
			if !negligible(e.value/v.Unit, len(entries)) {
				order = append(order, rank(v.offsets[e.column+1]-v.offsets[e.column], i))
			}
		}
		sorter.sort(order)
		var k sketcher
		for _, key := range slices.Backward(order) {
			e := entries[uint32(key)]
			v.sketches[next[e.column]] = k.next(row, e.column, abs(e.value)/v.Unit)
			next[e.column]++
		}
	}
}

// sortByLevel copies from to to, in stable falling order of the level that starts at a bit of their heads.
func sortByLevel(to, from []sketch, shift uint) {
	var next [levels + 1]uint32
	for _, s := range from {
		next[s.head>>shift%levels]++
	}
	for g := levels - 1; g >= 0; g-- {
		next[g] += next[g+1]
	}
	for _, s := range from {
		at := &next[s.head>>shift%levels+1]
		to[*at] = s
		*at++
	}
}

// inChunks runs a part of indexing on all threads. No part can fail or takes long,
// and half an index is of no use, so it is never cut short.
func inChunks(ctx context.Context, n, size int, do func(worker, lo, hi int)) {
	_ = work.Chunks(context.WithoutCancel(ctx), n, size, func(worker, lo, hi int) error {
		do(worker, lo, hi)
		return nil
	})
}
