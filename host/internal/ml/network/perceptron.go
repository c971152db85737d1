package network

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/platform/store"
)

// Perceptron is a network with one hidden layer of ReLUs. With a Radius above 0 its
// output layer is a convolution: it reads the hidden units of that many rows on each side too.
type Perceptron struct {
	Inputs, Hidden, Outputs, Radius int
	// Weights holds the hidden layer's matrix and bias, then the output layer's.
	Weights []float32 `json:"-"`
}

// layers is a view of a perceptron's weights, or of their gradient. A matrix has a row for each input.
type layers struct {
	hidden, output         dense.Matrix
	hiddenBias, outputBias []float32
}

func (p *Perceptron) window() int { return (2*p.Radius + 1) * p.Hidden }

// Size returns the length that Weights must have.
func (p *Perceptron) Size() int { return (p.Inputs+1)*p.Hidden + (p.window()+1)*p.Outputs }

func (p *Perceptron) layers(weights []float32) layers {
	second := weights[(p.Inputs+1)*p.Hidden:]
	return layers{
		hidden: dense.Of(p.Inputs, p.Hidden, weights), hiddenBias: weights[p.Inputs*p.Hidden:][:p.Hidden],
		output: dense.Of(p.window(), p.Outputs, second), outputBias: second[p.window()*p.Outputs:][:p.Outputs],
	}
}

// Activations is the memory of one pass. The zero value is ready, and serves one goroutine.
type Activations struct {
	padded, outputs []float32 // padded has the hidden units, with Radius rows of zeros at each end.
}

func zeros(old []float32, n int) []float32 {
	old = slices.Grow(old[:0], n)[:n]
	clear(old)
	return old
}

// hidden returns the rows of padded that belong to the n inputs.
func (p *Perceptron) hidden(padded []float32, n int) dense.Matrix {
	return dense.Of(n, p.Hidden, padded[p.Radius*p.Hidden:])
}

// windows returns, as overlapping rows, what the output layer reads for each of n inputs.
func (p *Perceptron) windows(padded []float32, n int) dense.Matrix {
	return dense.Matrix{Rows: n, Cols: p.window(), Stride: p.Hidden, Data: padded}
}

// Forward returns a row of outputs for each row of x. They are valid until a is used again.
func (p *Perceptron) Forward(a *Activations, x dense.Matrix) dense.Matrix {
	return p.forward(a, x, nil)
}

func (p *Perceptron) forward(a *Activations, x dense.Matrix, noise *dropout) dense.Matrix {
	w := p.layers(p.Weights)
	a.padded = zeros(a.padded, (x.Rows+2*p.Radius)*p.Hidden)
	a.outputs = zeros(a.outputs, x.Rows*p.Outputs)
	hidden, outputs := p.hidden(a.padded, x.Rows), dense.Of(x.Rows, p.Outputs, a.outputs)
	affine(hidden, x, w.hidden, w.hiddenBias)
	f32.ReLUInPlace(a.padded)
	if noise != nil {
		noise.apply(hidden)
	}
	affine(outputs, p.windows(a.padded, x.Rows), w.output, w.outputBias)
	return outputs
}

func affine(y, x, weights dense.Matrix, bias []float32) {
	for i := range y.Rows {
		copy(y.Row(i), bias)
	}
	dense.Mul(y, x, weights, dense.Add)
}

// Training says how a perceptron is trained.
type Training struct {
	Steps                       int
	Rate, Decay                 float32
	InputDropout, HiddenDropout float32
}

// Loss replaces the outputs of a batch by the gradient of its loss.
type Loss func(outputs dense.Matrix)

// Clone returns a perceptron that can be trained further while p is in use.
func (p *Perceptron) Clone() *Perceptron {
	clone := *p
	clone.Weights = slices.Clone(p.Weights)
	return &clone
}

func (p *Perceptron) randomise(random *rand.Rand) {
	p.Weights = make([]float32, p.Size())
	w := p.layers(p.Weights)
	for _, m := range []dense.Matrix{w.hidden, w.output} {
		for i := range m.Rows * m.Cols {
			m.Data[i] = (2*random.Float32() - 1) / float32(math.Sqrt(float64(m.Rows)))
		}
	}
}

// Train trains the perceptron by AdamW with dropout, from random weights if it has none.
// next returns the inputs of one batch, which Train overwrites, and their loss.
func (p *Perceptron) Train(ctx context.Context, t Training, random *rand.Rand, next func() (dense.Matrix, Loss)) error {
	if p.Weights == nil {
		p.randomise(random)
	}
	optimiser := newAdam(p.Size(), t.Steps, t.Rate, t.Decay)
	w, gradient := p.layers(p.Weights), p.layers(optimiser.gradient)
	inputNoise, hiddenNoise := newDropout(t.InputDropout, p.Inputs, random), newDropout(t.HiddenDropout, p.Hidden, random)
	var a Activations
	var padded []float32 // The gradient by a.padded.
	for range t.Steps {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		x, loss := next()
		inputNoise.apply(x)
		deltas := p.forward(&a, x, &hiddenNoise)
		loss(deltas)
		dense.Mul(gradient.output, p.windows(a.padded, x.Rows), deltas, dense.TransA)
		sumRows(gradient.outputBias, deltas)
		padded = zeros(padded, len(a.padded))
		for offset := 0; offset < p.window(); offset += p.Hidden {
			dense.Mul(dense.Of(x.Rows, p.Hidden, padded[offset:]), deltas, w.output.Slice(offset, offset+p.Hidden), dense.TransB|dense.Add)
		}
		for i, activation := range a.padded {
			if activation == 0 {
				padded[i] = 0
			}
		}
		// Dropout's scale is left out of this gradient, since Adam ignores a constant factor.
		dense.Mul(gradient.hidden, x, p.hidden(padded, x.Rows), dense.TransA)
		sumRows(gradient.hiddenBias, p.hidden(padded, x.Rows))
		optimiser.update(p.Weights)
	}
	return nil
}

func sumRows(sum []float32, m dense.Matrix) {
	clear(sum)
	for i := range m.Rows {
		f32.Add(sum, sum, m.Row(i))
	}
}

// Save adds the perceptron to a model file.
func (p *Perceptron) Save(w *store.Writer, name string) {
	w.JSON(name+"/shape", p)
	w.Float32s(name+"/weights", p.Weights)
}

// LoadPerceptron returns a saved perceptron, which must have that many inputs and outputs.
func LoadPerceptron(file *store.File, name string, inputs, outputs int) *Perceptron {
	p := &Perceptron{Weights: file.Float32s(name + "/weights")}
	file.JSON(name+"/shape", p)
	plausible := p.Hidden > 0 && p.Hidden <= len(p.Weights) && p.Radius >= 0 && p.Radius <= len(p.Weights)/p.Hidden
	if !plausible || p.Inputs != inputs || p.Outputs != outputs || len(p.Weights) != p.Size() {
		file.Damaged("a network's weights do not fit its shape")
	}
	return p
}
