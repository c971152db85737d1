package sparse

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestKeysOfAnyNumberAndWidthAreSorted(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var sorter keySorter[uint64]
	for _, mask := range []uint64{0, 0xff, 0x0f00ff00, 1<<64 - 1} {
		for _, n := range []int{0, 1, 32, 33, 1000, 40} {
			keys := make([]uint64, n)
			for i := range keys {
				keys[i] = random.Uint64() & mask
			}
			want := slices.Sorted(slices.Values(keys))
			sorter.sort(keys)
			if !slices.Equal(keys, want) {
				t.Errorf("%d keys under the mask %x: got %v", n, mask, keys)
			}
		}
	}
}
