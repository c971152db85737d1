package sparse

import "slices"

// sortFew sorts keys. For the dozen of a short row, it does so without a branch
// that depends on them, since a missed guess costs more than all the comparisons.
func sortFew[K uint32 | uint64](keys []K) {
	if len(keys) > 16 {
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

// one counts a truth, so that a loop can act on it without a branch.
func one(b bool) int {
	if b {
		return 1
	}
	return 0
}
