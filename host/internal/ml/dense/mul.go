package dense

import "sync"

// Form says how Mul takes its operands. The values can be joined with |.
type Form uint8

// The forms of a product.
const (
	Plain  Form = 0
	TransA Form = 1 << iota // use the transpose of a
	TransB                  // use the transpose of b
	Add                     // add the product to c
)

// blockDepth is how many rows of b are used at a time. A strip of b of this
// depth stays near the core while all rows of a pass over it.
const blockDepth = 256

// mulScratch holds a strip of b, and a tile of c where c's edge cuts through one.
type mulScratch struct {
	strip [blockDepth * maxTileWidth]float32
	tile  [TileRows * maxTileWidth]float32
}

var mulScratches = sync.Pool{New: func() any { return new(mulScratch) }}

// Mul sets c to the product a·b in the given form, as the BLAS routine SGEMM
// does. c must not overlap a or b.
//
// It follows Goto and van de Geijn's scheme: a tile of c stays in registers
// while a strip of b is read in order.
func Mul(c, a, b Matrix, form Form) { best().mul(c, a, b, form) }

func (k *kernels) mul(c, a, b Matrix, form Form) {
	c.mustHave(c.Rows, c.Cols)
	left := strided{data: a.Data, row: a.Stride, step: 1}
	depth := a.Cols
	if form&TransA != 0 {
		left = strided{data: a.Data, row: 1, step: a.Stride}
		depth = a.Rows
		a.mustHave(depth, c.Rows)
	} else {
		a.mustHave(c.Rows, depth)
	}
	if form&TransB != 0 {
		b.mustHave(c.Cols, depth)
	} else {
		b.mustHave(depth, c.Cols)
	}
	if c.Rows == 0 || c.Cols == 0 {
		return
	}
	if depth == 0 && form&Add == 0 {
		for i := range c.Rows {
			clear(c.Row(i))
		}
	}
	scratch := mulScratches.Get().(*mulScratch)
	defer mulScratches.Put(scratch)
	width := len(k.floatTiles) * panelWidth
	for from := 0; from < depth; from += blockDepth {
		part := strided{data: left.data[from*left.step:], row: left.row, step: left.step}
		for col := 0; col < c.Cols; col += width {
			cols := min(width, c.Cols-col)
			strip := k.strip(scratch, b, form, from, col, min(blockDepth, depth-from), cols, c.Rows)
			k.mulStrip(scratch, c.Block(0, col, c.Rows, cols), part, strip, from > 0 || form&Add != 0)
		}
	}
}

// strided is a matrix whose element i, j is data[i*row+j*step].
type strided struct {
	data      []float32
	row, step int
}

// copyStripAbove is the number of rows of c above which it pays to copy a strip
// of b to consecutive memory.
const copyStripAbove = 96

// strip returns depth × cols values of the right operand, widened to whole panels.
func (k *kernels) strip(scratch *mulScratch, b Matrix, form Form, from, col, depth, cols, uses int) Matrix {
	strip := Of(depth, roundUp(cols, panelWidth), scratch.strip[:])
	if strip.Cols > cols {
		clear(strip.Data)
	}
	if form&TransB != 0 {
		k.transpose(strip.Block(0, 0, depth, cols), b.Block(col, from, cols, depth))
		return strip
	}
	source := b.Block(from, col, depth, cols)
	if strip.Cols == cols && (uses <= copyStripAbove || b.Stride == cols) {
		return source
	}
	for i := range depth {
		copy(strip.Row(i), source.Row(i))
	}
	return strip
}

func (k *kernels) mulStrip(scratch *mulScratch, c Matrix, a strided, b Matrix, add bool) {
	tile := k.floatTiles[b.Cols/panelWidth-1]
	for row := 0; row < c.Rows; row += TileRows {
		rows := min(TileRows, c.Rows-row)
		if c.Cols == b.Cols {
			tile(c.Data[row*c.Stride:], c.Stride, a.data[row*a.row:], a.row, a.step, b.Data, b.Stride, rows, b.Rows, add)
			continue
		}
		edge := Of(rows, b.Cols, scratch.tile[:])
		for i := range rows {
			copy(edge.Row(i), c.Row(row+i))
		}
		tile(edge.Data, edge.Stride, a.data[row*a.row:], a.row, a.step, b.Data, b.Stride, rows, b.Rows, add)
		for i := range rows {
			copy(c.Row(row+i), edge.Row(i))
		}
	}
}
