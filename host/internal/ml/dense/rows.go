package dense

// GELU applies the Gaussian error linear unit, x·Φ(x), to each value. The error
// is below 1e-5.
func GELU(x []float32) {
	whole := len(x) - len(x)%rowStep
	if whole > 0 {
		best().gelu(x[:whole])
	}
	geluGo(x[whole:])
}

// AddNorm sets x to the layer normalisation of x + y: the sum is standardised,
// with epsilon added to its variance, then multiplied by gain and moved by bias.
func AddNorm(x, y, gain, bias []float32, epsilon float32) {
	n := len(x)
	kernel := addNormGo
	if n > 0 && n%rowStep == 0 {
		kernel = best().addNorm
	}
	kernel(x, y[:n], gain[:n], bias[:n], epsilon)
}

// SoftmaxWidth is the number of columns that SoftmaxColumns takes at a time.
const SoftmaxWidth = panelWidth

// SoftmaxColumns replaces each column of x with the softmax of scale times that
// column. x.Cols must be a multiple of SoftmaxWidth, and scale positive.
//
// Columns, unlike rows, need no sums across a register and no masks.
func SoftmaxColumns(x Matrix, scale float32) { best().softmaxColumns(x, scale) }

func (k *kernels) softmaxColumns(x Matrix, scale float32) {
	x.mustHave(x.Rows, roundUp(x.Cols, panelWidth))
	if x.Rows == 0 {
		return
	}
	width := len(k.softmaxes) * panelWidth
	for col := 0; col < x.Cols; col += width {
		panels := min(width, x.Cols-col) / panelWidth
		k.softmaxes[panels-1](x.Data[col:], x.Stride, x.Rows, scale)
	}
}
