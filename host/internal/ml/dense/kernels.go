package dense

import "sync"

//go:generate go run -C generate . -out ../kernels_amd64.s -stubs ../stubs_amd64.go -pkg dense

const (
	// TileRows is how many rows of a product are computed together, so a multiple
	// wastes no work. TileRows × maxTileWidth sums fill 24 of AVX-512's 32 registers,
	// and TileRows × panelWidth fill 12 of AVX2's 16, or 24 of arm64's 32.
	TileRows     = 6
	panelWidth   = 16
	maxTileWidth = 64
	// dotLength is how many int8 products one lane of a dot product instruction sums.
	dotLength = 4
	// rowStep is the number of values in one turn of a kernel that passes over a row.
	rowStep = 64
	// transposeSide is the side of the squares that are transposed in registers.
	transposeSide = 8
)

// floatTile computes up to TileRows rows of c = a·b, or adds them to c. Its
// width is fixed. Element i, j of a is a[i*aRow+j*aStep].
type floatTile func(c []float32, cStride int, a []float32, aRow, aStep int, b []float32, bStride, rows, depth int, add bool)

// int8Tile computes up to int8Rows rows and int8Width columns of a Linear of the
// given depth. rowTerms has a scale and an offset for each of TileRows, and
// colTerms is laid out as in Linear. It prefetches from ahead, by aheadStep bytes
// for each dotLength of depth.
type int8Tile func(c []float32, cStride int, a []byte, aStride int, weights []int8, rowTerms, colTerms []float32, rows, depth int, ahead []int8, aheadStep int)

// kernels are the inner loops for one instruction set. Strides count values. No
// size is zero, and the length of a row is a multiple of rowStep.
type kernels struct {
	name string
	// floatTiles[i] and softmaxes[i] are i+1 panels wide.
	floatTiles []floatTile
	softmaxes  []func(x []float32, stride, rows int, scale float32)
	int8Tile   int8Tile
	int8Rows   int // TileRows, or a divisor of it
	int8Width  int
	// lowestLevel is 0 if int8Tile reads a as unsigned, and -128 if as signed.
	lowestLevel float32

	transposeStrip func(dst []float32, dstStride int, src []float32, srcStride, cols int)
	gelu           func(x []float32)
	addNorm        func(x, y, gain, bias []float32, epsilon float32)
	smooth         func(dst, x, scale, shift []float32) (lowest, highest float32)
	round          func(dst []byte, x []float32, scale, shift float32)
	compress       func(dst []byte, x []float32)
	expand         func(dst []float32, blocks []byte)
}

// best returns the fastest kernels that this CPU has and that pass their check.
func best() *kernels { return choice().kernels }

type chosen struct {
	kernels  *kernels
	failures []error
}

var choice = sync.OnceValue(func() chosen { return choose(supported()) })

func choose(candidates []*kernels) chosen {
	var failures []error
	for _, k := range candidates {
		err := k.check()
		if err == nil {
			return chosen{k, failures}
		}
		failures = append(failures, err)
	}
	return chosen{portable(), failures}
}

// Kernels names the instruction set in use: "avx512-vnni", "avx2", "arm64-dot" or
// "portable". It also returns why any faster one that the CPU claims was passed over.
func Kernels() (name string, failures []error) {
	return best().name, choice().failures
}
