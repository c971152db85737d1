package dense

import (
	"math"
	"slices"
)

// AVX2 multiplies bytes into 16 bits, and widening those takes as long as the
// multiplication. So its kernel first sums four products: of each run of 8 inputs,
// those of 0, 1, 4 and 5, and those of 2, 3, 6 and 7. Such a sum fits if the
// positive weights among the four add up to at most 128, and the negative ones
// likewise. That leaves typical weights over 7 bits, and one packing serves every CPU.
const (
	runLength  = 2 * dotLength
	largestSum = 128
)

// Linear is the map y = W·x + b with W in int8. Its arrays are the same on every
// CPU, and may be views of a file.
//
// Weights have a scale for each output. Inputs are quantised as they come, with a
// scale and an offset for each row. Before that, each input channel is centred
// and divided by a factor that its weights are multiplied by, which moves the
// range of a few very large channels into the weights (SmoothQuant, Xiao et al.).
type Linear struct {
	In, Out int
	// Weights holds panels of 16 outputs. A panel has, for each 4 inputs in turn,
	// their weights for each of its outputs. In is padded to 8, and Out to 64.
	Weights []int8
	// Terms holds, for each panel, 16 scales, 16 sums of weights and 16 biases;
	// then a scale for each input channel; then a shift for each.
	Terms []float32
}

// NewLinear quantises weights, which has a row for each output. The rows of
// sample are typical inputs.
func NewLinear(weights Matrix, bias []float32, sample Matrix) *Linear {
	l := &Linear{In: weights.Cols, Out: weights.Rows}
	l.Weights = make([]int8, l.depth()*l.width())
	l.Terms = make([]float32, 3*l.width()+2*l.In)
	means, factors := smoothing(weights, sample)
	scale, shift := l.inputTerms()
	for j, factor := range factors {
		scale[j] = 1 / factor
		shift[j] = -means[j] / factor
	}
	smoothed, zeros := make([]float32, l.depth()), make([]float32, l.In)
	for out := range l.Out {
		row := weights.Row(out)
		best().smoothRow(smoothed, row, factors, zeros)
		step := weightStep(smoothed)
		panel, lane := out/panelWidth, out%panelWidth
		packed := l.Weights[panel*panelWidth*l.depth()+lane*dotLength:]
		var sum int32
		var atMean float64
		for j, w := range smoothed[:l.In] {
			level := nearest(w / step)
			packed[j/dotLength*dotLength*panelWidth+j%dotLength] = int8(level)
			sum += level
			atMean += float64(row[j]) * float64(means[j])
		}
		terms := l.Terms[3*panel*panelWidth+lane:]
		terms[0] = step
		terms[panelWidth] = float32(sum)
		terms[2*panelWidth] = bias[out] + float32(atMean)
	}
	return l
}

// weightStep returns the finest step at which the rounded weights keep to largestSum.
func weightStep(weights []float32) float32 {
	const rounding = 4 * 0.5
	largest := float32(smallestRange)
	for run := range slices.Chunk(weights, runLength) {
		for _, w := range [][]float32{run, run[2:]} {
			// The greater of the positive and the negative part is half of Σ|w| + |Σw|.
			part := (abs(w[0]) + abs(w[1]) + abs(w[4]) + abs(w[5]) + abs(w[0]+w[1]+w[4]+w[5])) / 2
			largest = max(largest, part)
		}
	}
	return largest / (largestSum - rounding)
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) & math.MaxInt32) }

// smoothing returns the mean of each input channel, and the factor that shares its
// range with its weights: √(its standard deviation / its largest weight). The
// deviation does better than the largest value, which one special token can set.
func smoothing(weights, sample Matrix) (means, factors []float32) {
	sample.mustHave(sample.Rows, weights.Cols)
	means = make([]float32, sample.Cols)
	variances, largest := make([]float32, sample.Cols), make([]float32, sample.Cols)
	for i := range sample.Rows {
		for j, x := range sample.Row(i) {
			means[j] += x / float32(sample.Rows)
		}
	}
	for i := range sample.Rows {
		for j, x := range sample.Row(i) {
			variances[j] += (x - means[j]) * (x - means[j]) / float32(sample.Rows)
		}
	}
	for i := range weights.Rows {
		for j, w := range weights.Row(i) {
			largest[j] = max(largest[j], abs(w))
		}
	}
	raiseToMedian(variances)
	raiseToMedian(largest)
	factors = make([]float32, sample.Cols)
	for j := range factors {
		factors[j] = float32(math.Sqrt(math.Sqrt(float64(variances[j])) / float64(largest[j])))
	}
	return means, factors
}

// raiseToMedian allows for a channel that is quiet in a small sample, and not in other text.
func raiseToMedian(sizes []float32) {
	const least = 1e-12
	floor := max(slices.Sorted(slices.Values(sizes))[len(sizes)/2], least)
	for j := range sizes {
		sizes[j] = max(sizes[j], floor)
	}
}

func (l *Linear) depth() int { return roundUp(l.In, runLength) }
func (l *Linear) width() int { return roundUp(l.Out, maxTileWidth) }

func (l *Linear) inputTerms() (scale, shift []float32) {
	terms := l.Terms[3*l.width():]
	return terms[:l.In], terms[l.In:]
}

// Valid reports whether the arrays have the sizes that In and Out call for.
func (l *Linear) Valid() bool {
	return l.In > 0 && l.Out > 0 && len(l.Weights) == l.depth()*l.width() && len(l.Terms) == 3*l.width()+2*l.In
}

// Scratch is the working memory of Linear.Apply. The zero value is ready, and
// serves one goroutine.
type Scratch struct {
	levels   []byte    // the quantised rows
	rowTerms []float32 // the scale and offset of each
	smoothed []float32
	tile     [TileRows * maxTileWidth]float32
}

// Apply sets each row of y to the map of that row of x.
func (l *Linear) Apply(y, x Matrix, s *Scratch) { best().apply(l, y, x, s) }

func (k *kernels) apply(l *Linear, y, x Matrix, s *Scratch) {
	if !l.Valid() {
		panic("dense: the arrays of a Linear do not fit its shape")
	}
	x.mustHave(x.Rows, l.In)
	y.mustHave(x.Rows, l.Out)
	if x.Rows == 0 {
		return
	}
	depth := l.depth()
	stride := k.quantise(l, x, s)
	// While the rows pass over one group of panels, each tile prefetches its share
	// of the next group, so that no tile waits for memory.
	const cacheLine = 64
	tiles := roundUp(x.Rows, k.int8Rows) / k.int8Rows
	aheadStep := min((k.int8Width*dotLength+tiles-1)/tiles, cacheLine)
	for col := 0; col < l.Out; col += k.int8Width {
		weights, terms := l.Weights[col*depth:], l.Terms[3*col:]
		for tile := range tiles {
			row := tile * k.int8Rows
			rows := min(k.int8Rows, x.Rows-row)
			ahead := weights[min(k.int8Width*depth+tile*aheadStep*depth/dotLength, len(weights)-1):]
			if col+k.int8Width <= l.Out {
				k.int8Tile(y.Data[row*y.Stride+col:], y.Stride, s.levels[row*stride:], stride, weights, s.rowTerms[2*row:], terms, rows, depth, ahead, aheadStep)
				continue
			}
			k.int8Tile(s.tile[:], maxTileWidth, s.levels[row*stride:], stride, weights, s.rowTerms[2*row:], terms, rows, depth, ahead, aheadStep)
			for i := range rows {
				copy(y.Row(row + i)[col:], s.tile[i*maxTileWidth:])
			}
		}
	}
}

// quantise spreads each smoothed row of x over 256 levels, and returns their stride.
func (k *kernels) quantise(l *Linear, x Matrix, s *Scratch) (stride int) {
	stride = roundUp(l.In, rowStep)
	s.levels = resized(s.levels, x.Rows*stride)
	s.rowTerms = resized(s.rowTerms, 2*roundUp(x.Rows, TileRows))
	s.smoothed = resized(s.smoothed, stride)
	scale, shift := l.inputTerms()
	for i := range x.Rows {
		lowest, highest := k.smoothRow(s.smoothed, x.Row(i), scale, shift)
		step := max(highest-lowest, smallestRange) / 255
		offset := lowest - k.lowestLevel*step
		// The levels beyond l.In meet weights of zero.
		k.round(s.levels[i*stride:], s.smoothed, 1/step, -offset/step)
		s.rowTerms[2*i] = step
		s.rowTerms[2*i+1] = offset
	}
	return stride
}

// smoothRow sets dst to x·scale + shift, and returns the range of dst and zero.
func (k *kernels) smoothRow(dst, x, scale, shift []float32) (lowest, highest float32) {
	if len(x)%rowStep != 0 {
		return smoothGo(dst, x, scale, shift)
	}
	return k.smooth(dst, x, scale, shift)
}
