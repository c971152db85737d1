package dense

import "golang.org/x/sys/cpu"

// supported returns the kernels that this CPU can run, the fastest first.
func supported() []*kernels {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	avx2 := &kernels{
		name:           "avx2",
		floatTiles:     []floatTile{floatTile16AVX2},
		softmaxes:      []func([]float32, int, int, float32){softmax16AVX2},
		int8Tile:       int8TileAVX2,
		int8Rows:       TileRows / 2,
		int8Width:      panelWidth,
		transposeStrip: transposeAVX2,
		gelu:           geluAVX2,
		addNorm:        addNormAVX2,
		smooth:         smoothAVX2,
		round:          roundAVX2,
		compress:       compressAVX2,
		expand:         expandAVX2,
	}
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512BW || !cpu.X86.HasAVX512DQ || !cpu.X86.HasAVX512VL || !cpu.X86.HasAVX512VNNI {
		return []*kernels{avx2}
	}
	avx512 := *avx2
	avx512.name = "avx512-vnni"
	avx512.floatTiles = []floatTile{floatTile16AVX512, floatTile32AVX512, floatTile48AVX512, floatTile64AVX512}
	avx512.softmaxes = []func([]float32, int, int, float32){softmax16AVX512, softmax32AVX512, softmax48AVX512, softmax64AVX512}
	avx512.int8Tile = int8TileAVX512
	avx512.int8Rows = TileRows
	avx512.int8Width = maxTileWidth
	avx512.gelu = geluAVX512
	avx512.addNorm = addNormAVX512
	avx512.smooth = smoothAVX512
	avx512.round = roundAVX512
	return []*kernels{&avx512, avx2}
}
