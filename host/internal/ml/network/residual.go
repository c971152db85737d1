// Package network holds the small neural networks that Postil trains.
package network

import (
	"math"
	"math/rand/v2"
	"sync"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/dense"
)

const (
	hidden        = 32   // The number of hidden units.
	maxSteps      = 2000 // With any number of samples, the loss has settled by then.
	batchSize     = 256
	learningRate  = 0.01
	priorStrength = 25   // The weight decay, counted in samples, so that it fades as they grow in number.
	minDecay      = 1e-4 // The weight decay that is left with any number of samples.
)

// Samples are what a Residual learns from, a row of features for each.
type Samples struct {
	Width    int
	Features []float32
	Positive []bool
	Weights  []float32
}

// Add appends a sample.
func (s *Samples) Add(features []float32, positive bool, weight float32) {
	s.Width, s.Features = len(features), append(s.Features, features...)
	s.Positive, s.Weights = append(s.Positive, positive), append(s.Weights, weight)
}

// Row returns the features of sample i.
func (s *Samples) Row(i int) []float32 { return s.Features[i*s.Width : (i+1)*s.Width] }

// Residual is a binary classifier: a perceptron with one hidden layer of ReLUs and a
// skip connection. The first feature is a prior log-odds, to which the network adds
// a correction. Weight decay keeps the correction small when samples are few, and
// the zero Residual returns the prior.
type Residual struct {
	// Weights holds, for n features, a row of n + 1 weights for each hidden unit and
	// for the direct path, then a weight for each hidden unit. Mean and Scale
	// standardise the features.
	Weights, Mean, Scale []float32
}

// maxFeatures is the most features that a Residual takes.
const maxFeatures = 63

// Fits reports whether the network takes that many features.
func (r *Residual) Fits(features int) bool {
	return len(r.Weights) == 0 ||
		features <= maxFeatures && len(r.Mean) == features && len(r.Scale) == features && len(r.Weights) == (hidden+1)*(features+1)+hidden
}

// pass is the state of the network for one sample.
type pass struct {
	inputs [maxFeatures + 1]float32
	units  [hidden + 1]float32
}

// LogOdds returns the log-odds that a sample is positive.
func (r *Residual) LogOdds(features []float32) float32 {
	if len(r.Weights) == 0 {
		return features[0]
	}
	var p pass
	return r.forward(&p, features)
}

// MaxRows is the most samples that AppendLogOdds takes.
const MaxRows = 96

// batch is the state of the network for many samples.
type batch struct {
	inputs [MaxRows * (maxFeatures + 1)]float32
	units  [MaxRows * hidden]float32
}

var idleBatches = sync.Pool{New: func() any { return new(batch) }}

// AppendLogOdds appends the LogOdds of each row of samples. One matrix product serves
// them all, which is several times as fast, and rounds a little differently.
func (r *Residual) AppendLogOdds(out []float32, samples dense.Matrix) []float32 {
	if len(r.Weights) == 0 {
		for i := range samples.Rows {
			out = append(out, samples.Row(i)[0])
		}
		return out
	}
	b := idleBatches.Get().(*batch)
	defer idleBatches.Put(b)
	n := samples.Cols + 1
	inputs, units := dense.Of(samples.Rows, n, b.inputs[:]), dense.Of(samples.Rows, hidden, b.units[:])
	for i := range samples.Rows {
		r.input(inputs.Row(i), samples.Row(i))
	}
	dense.Mul(units, inputs, dense.Of(hidden, n, r.Weights), dense.TransB)
	f32.ReLUInPlace(units.Data)
	direct, output := r.Weights[hidden*n:][:n], r.Weights[(hidden+1)*n:]
	for i := range samples.Rows {
		out = append(out, samples.Row(i)[0]+f32.DotProduct(direct, inputs.Row(i))+f32.DotProduct(output, units.Row(i)))
	}
	return out
}

// input writes the standardised features to inputs, followed by 1 for the bias.
func (r *Residual) input(inputs, features []float32) {
	const outlier = 5
	inputs[len(features)] = 1
	inputs = inputs[:len(features)]
	f32.Sub(inputs, features, r.Mean)
	f32.Mul(inputs, inputs, r.Scale)
	f32.Clamp(inputs, inputs, -outlier, outlier)
}

func (r *Residual) forward(p *pass, features []float32) float32 {
	n := len(features) + 1
	r.input(p.inputs[:], features)
	for unit := range p.units {
		p.units[unit] = f32.DotProductUnsafe(r.Weights[unit*n:(unit+1)*n], p.inputs[:n])
	}
	f32.ReLUInPlace(p.units[:hidden])
	sum := features[0] + p.units[hidden]
	for unit, weight := range r.Weights[(hidden+1)*n:] {
		sum += weight * p.units[unit]
	}
	return sum
}

// Sigmoid turns log-odds into a probability.
func Sigmoid(logOdds float32) float32 { return float32(1 / (1 + math.Exp(-float64(logOdds)))) }

// TrainResidual minimises the samples' weighted log loss, by Adam with a falling rate.
func TrainResidual(samples *Samples, seed uint64) Residual {
	count, n := len(samples.Positive), samples.Width+1
	if count == 0 {
		return Residual{}
	}
	random := rand.New(rand.NewPCG(seed, 0))
	r := Residual{Weights: make([]float32, (hidden+1)*n+hidden)}
	r.standardise(samples)
	for i := range hidden * n {
		r.Weights[i] = float32(random.NormFloat64() / math.Sqrt(float64(n)))
	}
	gradient, momentum, variance := make([]float32, len(r.Weights)), make([]float32, len(r.Weights)), make([]float32, len(r.Weights))
	decay, steps := minDecay+priorStrength/float32(count), min(maxSteps, 200+count/4)
	var p pass
	for step := range steps {
		f32.Scale(gradient, r.Weights, decay*batchSize)
		for range batchSize {
			i := random.IntN(count)
			residual := Sigmoid(r.forward(&p, samples.Row(i)))
			if samples.Positive[i] {
				residual--
			}
			r.backward(&p, gradient, residual*samples.Weights[i])
		}
		rate := learningRate * min(float32(step+1)/20, 1-float32(step)/float32(steps))
		for i, g := range gradient {
			momentum[i] += 0.1 * (g - momentum[i])
			variance[i] += 0.01 * (g*g - variance[i])
			r.Weights[i] -= rate * momentum[i] / (float32(math.Sqrt(float64(variance[i]))) + 1e-3)
		}
	}
	return r
}

func (r *Residual) backward(p *pass, gradient []float32, residual float32) {
	n := len(r.Mean) + 1
	out := (hidden + 1) * n
	f32.AddScaled(gradient[hidden*n:out], residual, p.inputs[:n])
	for unit, value := range p.units[:hidden] {
		if value > 0 {
			gradient[out+unit] += residual * value
			f32.AddScaled(gradient[unit*n:(unit+1)*n], residual*r.Weights[out+unit], p.inputs[:n])
		}
	}
}

func (r *Residual) standardise(samples *Samples) {
	r.Mean, r.Scale = make([]float32, samples.Width), make([]float32, samples.Width)
	count := float64(len(samples.Positive))
	for feature := range samples.Width {
		var sum, squares float64
		for i := feature; i < len(samples.Features); i += samples.Width {
			value := float64(samples.Features[i])
			sum, squares = sum+value, squares+value*value
		}
		r.Mean[feature] = float32(sum / count)
		if variance := squares/count - sum*sum/count/count; variance > 1e-6 {
			r.Scale[feature] = float32(1 / math.Sqrt(variance+0.01))
		}
	}
}

// Shrink multiplies the network's correction by a factor.
func (r *Residual) Shrink(factor float32) {
	output := r.Weights[hidden*(len(r.Mean)+1):]
	f32.Scale(output, output, factor)
}
