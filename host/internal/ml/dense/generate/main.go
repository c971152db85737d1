// Command generate writes the amd64 kernels of package dense. It is a module of
// its own, so that Postil does not depend on avo. Package dense documents what
// each kernel computes.
package main

import (
	. "github.com/mmcloughlin/avo/build" //nolint:revive // avo is meant to read as assembly.
)

// These equal the constants of the same names in package dense.
const (
	tileRows    = 6
	panelWidth  = 16
	dotLength   = 4
	blockLength = 32
	blockBytes  = blockLength + 2
)

const floatSize = 4

func main() {
	avx2 := &target{name: "AVX2", lanes: 8, panels: 1, int8Rows: tileRows / 2, dots: 2}
	avx512 := &target{name: "AVX512", lanes: 16, panels: 4, int8Rows: tileRows, dots: 1}
	for _, t := range []*target{avx2, avx512} {
		for panels := 1; panels <= t.panels; panels++ {
			t.floatTile(panels)
			t.softmax(panels)
		}
		t.int8Tile()
		t.peak()
		t.gelu()
		t.addNorm()
		t.smooth()
		t.round()
	}
	avx2.transpose()
	avx2.compress()
	avx2.expand()
	Generate()
}
