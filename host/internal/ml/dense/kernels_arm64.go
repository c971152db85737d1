package dense

import "golang.org/x/sys/cpu"

// supported returns the kernels that this CPU can run, the fastest first.
func supported() []*kernels {
	if !cpu.ARM64.HasASIMDDP {
		return nil
	}
	return []*kernels{{
		name:           "arm64-dot",
		floatTiles:     []floatTile{floatTileNEON},
		softmaxes:      []func([]float32, int, int, float32){softmaxNEON},
		int8Tile:       int8TileNEON,
		int8Rows:       TileRows,
		int8Width:      panelWidth,
		lowestLevel:    -128,
		transposeStrip: transposeNEON,
		gelu:           geluNEON,
		addNorm:        addNormNEON,
		smooth:         smoothNEON,
		round:          roundNEON,
		compress:       compressNEON,
		expand:         expandNEON,
	}}
}

//go:noescape
func floatTileNEON(c []float32, cStride int, a []float32, aRow, aStep int, b []float32, bStride, rows, depth int, add bool)

//go:noescape
func int8TileNEON(c []float32, cStride int, a []byte, aStride int, weights []int8, rowTerms, colTerms []float32, rows, depth int, ahead []int8, aheadStep int)

//go:noescape
func transposeNEON(dst []float32, dstStride int, src []float32, srcStride, cols int)

//go:noescape
func softmaxNEON(x []float32, stride, rows int, scale float32)

//go:noescape
func geluNEON(x []float32)

//go:noescape
func addNormNEON(x, y, gain, bias []float32, epsilon float32)

//go:noescape
func smoothNEON(dst, x, scale, shift []float32) (lowest, highest float32)

//go:noescape
func roundNEON(dst []byte, x []float32, scale, shift float32)

//go:noescape
func compressNEON(dst []byte, x []float32)

//go:noescape
func expandNEON(dst []float32, blocks []byte)
