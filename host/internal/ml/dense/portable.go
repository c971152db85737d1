package dense

import (
	"encoding/binary"
	"math"
)

// portable returns the kernels in plain Go, which define what the others compute.
func portable() *kernels {
	return &kernels{
		name:       "portable",
		floatTiles: []floatTile{floatTileGo},
		softmaxes:  []func([]float32, int, int, float32){softmaxGo},
		int8Tile:   int8TileGo,
		int8Rows:   TileRows,
		int8Width:  panelWidth,
		transposeStrip: func(dst []float32, dstStride int, src []float32, srcStride, cols int) {
			transposeGo(dst, dstStride, src, srcStride, transposeSide, cols)
		},
		gelu:     geluGo,
		addNorm:  addNormGo,
		smooth:   smoothGo,
		round:    roundGo,
		compress: compressGo,
		expand:   expandGo,
	}
}

func floatTileGo(c []float32, cStride int, a []float32, aRow, aStep int, b []float32, bStride, rows, depth int, add bool) {
	for i := range rows {
		// Four sums at a time stay in registers.
		for col := 0; col < panelWidth; col += 4 {
			var s0, s1, s2, s3 float32
			for j := range depth {
				x, y := a[i*aRow+j*aStep], (*[4]float32)(b[j*bStride+col:])
				s0 += x * y[0]
				s1 += x * y[1]
				s2 += x * y[2]
				s3 += x * y[3]
			}
			out := (*[4]float32)(c[i*cStride+col:])
			if !add {
				clear(out[:])
			}
			*out = [4]float32{out[0] + s0, out[1] + s1, out[2] + s2, out[3] + s3}
		}
	}
}

func int8TileGo(c []float32, cStride int, a []byte, aStride int, weights []int8, rowTerms, colTerms []float32, rows, depth int, _ []int8, _ int) {
	scales, sums, biases := colTerms, colTerms[panelWidth:], colTerms[2*panelWidth:]
	for i := range rows {
		var dots [panelWidth]int32
		for j := 0; j < depth; j += dotLength {
			x := (*[dotLength]byte)(a[i*aStride+j:])
			x0, x1, x2, x3 := int32(x[0]), int32(x[1]), int32(x[2]), int32(x[3])
			w := (*[panelWidth * dotLength]int8)(weights[j*panelWidth:])
			for col := range dots {
				dots[col] += x0*int32(w[4*col]) + x1*int32(w[4*col+1]) + x2*int32(w[4*col+2]) + x3*int32(w[4*col+3])
			}
		}
		scale, offset := rowTerms[2*i], rowTerms[2*i+1]
		for col, dot := range dots {
			c[i*cStride+col] = (float32(dot)*scale+offset*sums[col])*scales[col] + biases[col]
		}
	}
}

func transposeGo(dst []float32, dstStride int, src []float32, srcStride, rows, cols int) {
	for i := range rows {
		for j := range cols {
			dst[j*dstStride+i] = src[i*srcStride+j]
		}
	}
}

func softmaxGo(x []float32, stride, rows int, scale float32) {
	for col := range panelWidth {
		highest := x[col]
		for i := range rows {
			highest = max(highest, x[i*stride+col])
		}
		var sum float32
		for i := range rows {
			at := i*stride + col
			x[at] = float32(math.Exp(float64((x[at] - highest) * scale)))
			sum += x[at]
		}
		for i := range rows {
			x[i*stride+col] /= sum
		}
	}
}

func geluGo(x []float32) {
	for i, v := range x {
		x[i] = v / 2 * float32(1+math.Erf(float64(v)/math.Sqrt2))
	}
}

func addNormGo(x, y, gain, bias []float32, epsilon float32) {
	var mean, variance float32
	for i := range x {
		x[i] += y[i]
		mean += x[i]
	}
	mean /= float32(len(x))
	for _, v := range x {
		variance += (v - mean) * (v - mean)
	}
	scale := float32(1 / math.Sqrt(float64(variance/float32(len(x))+epsilon)))
	for i, v := range x {
		x[i] = (v-mean)*scale*gain[i] + bias[i]
	}
}

func smoothGo(dst, x, scale, shift []float32) (lowest, highest float32) {
	for i, v := range x {
		dst[i] = v*scale[i] + shift[i]
		lowest = min(lowest, dst[i])
		highest = max(highest, dst[i])
	}
	return lowest, highest
}

func roundGo(dst []byte, x []float32, scale, shift float32) {
	for i, v := range x {
		dst[i] = byte(nearest(v*scale + shift))
	}
}

func nearest(x float32) int32 { return int32(math.RoundToEven(float64(x))) }

func compressGo(dst []byte, x []float32) {
	for ; len(x) > 0; dst = dst[blockBytes:] {
		block := x[:min(blockLength, len(x))]
		x = x[len(block):]
		largest := float32(smallestRange)
		for _, v := range block {
			largest = max(largest, abs(v))
		}
		// The scale is rounded up, so that no value passes 127.
		bits := (math.Float32bits(largest*(1.0/127)) + 0xffff) >> 16
		inverse := 1 / math.Float32frombits(bits<<16)
		clear(dst[:blockBytes])
		for i, v := range block {
			dst[i] = byte(nearest(v * inverse))
		}
		binary.LittleEndian.PutUint16(dst[blockLength:], uint16(bits))
	}
}

func expandGo(dst []float32, blocks []byte) {
	for ; len(dst) > 0; blocks = blocks[blockBytes:] {
		block := dst[:min(blockLength, len(dst))]
		dst = dst[len(block):]
		scale := math.Float32frombits(uint32(binary.LittleEndian.Uint16(blocks[blockLength:])) << 16)
		for i := range block {
			block[i] = float32(int8(blocks[i])) * scale
		}
	}
}
