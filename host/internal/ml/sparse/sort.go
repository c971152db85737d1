package sparse

import "slices"

// keySorter sorts the keys of one row after another. The zero value is ready.
type keySorter[K uint32 | uint64] struct{ spare []K }

// sort avoids branches on the keys, since a mispredicted one costs more than many
// comparisons. A short row gets an insertion sort, and a longer one a radix sort.
func (s *keySorter[K]) sort(keys []K) {
	const short = 32
	if len(keys) > short {
		s.radixSort(keys)
		return
	}
	for n, key := range keys {
		for i, other := range keys[:n] {
			keys[i], key = min(key, other), max(key, other)
		}
		keys[n] = key
	}
}

// radixSort sorts by one byte at a time, the lowest first, and skips those in which all keys agree.
func (s *keySorter[K]) radixSort(keys []K) {
	var differing K
	for _, key := range keys {
		differing |= key ^ keys[0]
	}
	s.spare = slices.Grow(s.spare[:0], len(keys))[:len(keys)]
	from, to := keys, s.spare
	for shift := uint(0); differing != 0; shift, differing = shift+8, differing>>8 {
		if uint8(differing) == 0 {
			continue
		}
		var next [256]uint32
		for _, key := range from {
			next[uint8(key>>shift)]++
		}
		var start uint32
		for digit := range next {
			next[digit], start = start, start+next[digit]
		}
		for _, key := range from {
			digit := uint8(key >> shift)
			to[next[digit]] = key
			next[digit]++
		}
		from, to = to, from
	}
	copy(keys, from)
}
