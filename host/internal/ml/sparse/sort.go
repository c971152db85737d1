package sparse

import "slices"

// few is the most keys that are sorted by comparing each with all.
const few = 32

// sortFew sorts keys. For those of a short row, it does so without a branch
// that depends on them, since a missed guess costs more than all the comparisons.
func sortFew[K uint32 | uint64](keys []K) {
	if len(keys) > few {
		slices.Sort(keys)
		return
	}
	for n, key := range keys {
		for i, other := range keys[:n] {
			keys[i], key = min(key, other), max(key, other)
		}
		keys[n] = key
	}
}

// sortColumns sorts columns below width: digit by digit, if they are more than a few.
// It overwrites spare, which must be as long.
func sortColumns(columns, spare []uint32, width int) {
	if len(columns) <= few {
		sortFew(columns)
		return
	}
	const digit = 7
	from, to := columns, spare
	for shift := 0; width>>shift > 0; shift += digit {
		var next [1 << digit]uint32
		for _, column := range from {
			next[column>>(shift%32)%(1<<digit)]++
		}
		var at uint32
		for d, count := range &next {
			next[d], at = at, at+count
		}
		for _, column := range from {
			at := &next[column>>(shift%32)%(1<<digit)]
			to[*at] = column
			*at++
		}
		from, to = to, from
	}
	copy(columns, from)
}

// one counts a truth, so that a loop can act on it without a branch.
func one(b bool) int {
	if b {
		return 1
	}
	return 0
}
