package dense

const (
	blockLength = 32
	blockBytes  = blockLength + 2
	// smallestRange keeps the scale of a row of zeros from being zero.
	smallestRange = 1e-20
)

// Compact is a matrix in 8.5 bits a value. Each run of 32 values in a row is
// stored as 32 int8s and their scale, a bfloat16, so that a few large values
// cost only their neighbours any precision. Bytes of zero stand for zeros.
type Compact struct {
	Rows, Cols int
	Data       []byte
}

// CompactSize returns the length of the Data of a Compact.
func CompactSize(rows, cols int) int {
	return rows * (roundUp(cols, blockLength) / blockLength) * blockBytes
}

// NewCompact returns a matrix of zeros.
func NewCompact(rows, cols int) Compact {
	return Compact{Rows: rows, Cols: cols, Data: make([]byte, CompactSize(rows, cols))}
}

func (c Compact) row(i int) []byte {
	size := CompactSize(1, c.Cols)
	return c.Data[i*size : (i+1)*size : (i+1)*size]
}

// Set stores x in row i, from the given column on. Unless x covers whole runs, the
// rest of the row is rounded again.
func (c Compact) Set(i, col int, x []float32) {
	if col%blockLength != 0 || len(x)%blockLength != 0 && col+len(x) != c.Cols {
		row := make([]float32, c.Cols)
		c.Get(i, row)
		copy(row[col:], x)
		col, x = 0, row
	}
	blocks, whole := c.row(i)[CompactSize(1, col):CompactSize(1, col+len(x))], len(x)-len(x)%rowStep
	if whole > 0 {
		best().compress(blocks, x[:whole])
	}
	compressGo(blocks[CompactSize(1, whole):], x[whole:])
}

// Get writes the Cols values of row i to dst.
func (c Compact) Get(i int, dst []float32) {
	whole := c.Cols - c.Cols%rowStep
	if whole > 0 {
		best().expand(dst[:whole], c.row(i))
	}
	expandGo(dst[whole:c.Cols], c.row(i)[CompactSize(1, whole):])
}
