// Package dense is the arithmetic of neural networks on a CPU: matrix products
// in float32 and int8, and the passes over rows that lie between them.
//
// Each function runs on the calling goroutine. A row of a result depends only on
// its own inputs, and not on how many rows are computed with it, so callers can
// split and batch their work freely and get the same bytes.
//
// Only the innermost loops, the kernels, are written for each instruction set.
// Each has a twin in plain Go, against which it is checked at first use.
package dense

import "fmt"

// Matrix is a view of float32 values in row-major order.
type Matrix struct {
	Rows, Cols int
	Stride     int // from the start of one row to the start of the next
	Data       []float32
}

// New returns a matrix of zeros.
func New(rows, cols int) Matrix {
	return Of(rows, cols, make([]float32, rows*cols))
}

// Of views the start of data as a matrix.
func Of(rows, cols int, data []float32) Matrix {
	return Matrix{Rows: rows, Cols: cols, Stride: cols, Data: data[:rows*cols]}
}

// Row returns a view of row i.
func (m Matrix) Row(i int) []float32 {
	return m.Data[i*m.Stride:][:m.Cols:m.Cols]
}

// Slice returns a view of the rows from lo up to hi.
func (m Matrix) Slice(lo, hi int) Matrix {
	return m.Block(lo, 0, hi-lo, m.Cols)
}

// Block returns a view of rows × cols values that begins at the given row and column.
func (m Matrix) Block(row, col, rows, cols int) Matrix {
	if min(row, col, rows, cols) < 0 || row+rows > m.Rows || col+cols > m.Cols {
		panic("dense: a block lies outside its matrix")
	}
	if rows == 0 {
		return Matrix{Cols: cols, Stride: m.Stride}
	}
	return Matrix{Rows: rows, Cols: cols, Stride: m.Stride, Data: m.Data[row*m.Stride+col:]}
}

// Resize gives m a new shape and undefined values, in its own memory if that is
// enough. It leaves a cache line between rows, since rows whose distance is a
// multiple of a page compete for a few sets of the cache.
func (m *Matrix) Resize(rows, cols int) {
	stride := roundUp(cols, panelWidth) + panelWidth
	*m = Matrix{Rows: rows, Cols: cols, Stride: stride, Data: resized(m.Data, rows*stride)}
}

// mustHave panics unless m has the given shape and the memory for it. The
// kernels check no bounds, so every exported function calls this first.
func (m Matrix) mustHave(rows, cols int) {
	short := rows > 0 && cols > 0 && (m.Stride < 0 || len(m.Data) < (rows-1)*m.Stride+cols)
	if m.Rows != rows || m.Cols != cols || short {
		panic(fmt.Sprintf("dense: a matrix of %d × %d in %d values, where %d × %d is needed", m.Rows, m.Cols, len(m.Data), rows, cols))
	}
}

// Transpose sets dst to the transpose of src.
func Transpose(dst, src Matrix) { best().transpose(dst, src) }

func (k *kernels) transpose(dst, src Matrix) {
	src.mustHave(src.Rows, src.Cols)
	dst.mustHave(src.Cols, src.Rows)
	if src.Rows < transposeSide || src.Cols < transposeSide {
		transposeGo(dst.Data, dst.Stride, src.Data, src.Stride, src.Rows, src.Cols)
		return
	}
	// The last strip, and the last square of each, overlap those before them.
	whole := src.Cols - src.Cols%transposeSide
	for next := 0; next < src.Rows; next += transposeSide {
		row := min(next, src.Rows-transposeSide)
		k.transposeStrip(dst.Data[row:], dst.Stride, src.Data[row*src.Stride:], src.Stride, whole)
		if whole < src.Cols {
			col := src.Cols - transposeSide
			k.transposeStrip(dst.Data[col*dst.Stride+row:], dst.Stride, src.Data[row*src.Stride+col:], src.Stride, transposeSide)
		}
	}
}

// resized returns n values of undefined content, in the memory of s if that is enough.
func resized[T any](s []T, n int) []T {
	if cap(s) >= n {
		return s[:n]
	}
	// The allocator aligns a size that is a multiple of the cache line.
	return make([]T, n, roundUp(n+n/8, 256))
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
