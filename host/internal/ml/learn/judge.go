package learn

import (
	"math"
	"math/rand/v2"

	"github.com/tphakala/simd/f32"
)

const (
	hidden     = 32 // units
	judgeSteps = 2000
	judgeBatch = 256
	judgeRate  = 0.01
	judgeDecay = 25   // the pull toward zero of each weight, in cases
	judgeFloor = 1e-4 // and what is left of it with any number of cases
)

// Cases are what a Judge learns from, a row of signals for each.
type Cases struct {
	Width   int
	Signals []float32
	Right   []bool
	Weights []float32
}

// Add appends a case.
func (c *Cases) Add(signals []float32, right bool, weight float32) {
	c.Width, c.Signals = len(signals), append(c.Signals, signals...)
	c.Right, c.Weights = append(c.Right, right), append(c.Weights, weight)
}

// Row returns the signals of case i.
func (c *Cases) Row(i int) []float32 { return c.Signals[i*c.Width : (i+1)*c.Width] }

// Judge says how likely a suggestion is to be right. The first signal is a guess
// at the log-odds, which a network with one hidden layer corrects from all the
// signals. With few cases to learn from it corrects little, and the zero Judge
// not at all.
type Judge struct {
	// Weights holds, for n signals, a row of n + 1 weights for each hidden unit and
	// for the direct path, then a weight for each hidden unit. Mean and Scale
	// standardise the signals.
	Weights, Mean, Scale []float32
}

// maxSignals is the most signals that a Judge takes.
const maxSignals = 47

// Fits reports whether the judge takes that many signals.
func (j *Judge) Fits(signals int) bool {
	return len(j.Weights) == 0 ||
		len(j.Mean) == signals && len(j.Scale) == signals && len(j.Weights) == (hidden+1)*(signals+1)+hidden
}

// pass is the state of the network for one case.
type pass struct {
	inputs [maxSignals + 1]float32
	units  [hidden + 1]float32
}

// LogOdds returns the log-odds that a case is right.
func (j *Judge) LogOdds(signals []float32) float32 {
	if len(j.Weights) == 0 {
		return signals[0]
	}
	var p pass
	return j.forward(&p, signals)
}

func (j *Judge) forward(p *pass, signals []float32) float32 {
	const outlier = 5
	n := len(signals) + 1
	inputs := p.inputs[:n-1]
	f32.Sub(inputs, signals, j.Mean)
	f32.Mul(inputs, inputs, j.Scale)
	f32.Clamp(inputs, inputs, -outlier, outlier)
	p.inputs[n-1] = 1
	for unit := range p.units {
		p.units[unit] = f32.DotProductUnsafe(j.Weights[unit*n:(unit+1)*n], p.inputs[:n])
	}
	f32.ReLUInPlace(p.units[:hidden])
	sum := signals[0] + p.units[hidden]
	for unit, weight := range j.Weights[(hidden+1)*n:] {
		sum += weight * p.units[unit]
	}
	return sum
}

// Sigmoid turns log-odds into a probability.
func Sigmoid(logOdds float32) float32 { return float32(1 / (1 + math.Exp(-float64(logOdds)))) }

// TrainJudge minimises the cases' weighted log loss, by Adam with a falling rate.
func TrainJudge(cases *Cases, seed uint64) Judge {
	count, n := len(cases.Right), cases.Width+1
	if count == 0 {
		return Judge{}
	}
	random := rand.New(rand.NewPCG(seed, 0))
	j := Judge{Weights: make([]float32, (hidden+1)*n+hidden)}
	j.standardise(cases)
	for i := range hidden * n {
		j.Weights[i] = float32(random.NormFloat64() / math.Sqrt(float64(n)))
	}
	gradient, momentum, variance := make([]float32, len(j.Weights)), make([]float32, len(j.Weights)), make([]float32, len(j.Weights))
	decay, steps := judgeFloor+judgeDecay/float32(count), min(judgeSteps, 200+count/4)
	var p pass
	for step := range steps {
		f32.Scale(gradient, j.Weights, decay*judgeBatch)
		for range judgeBatch {
			i := random.IntN(count)
			miss := Sigmoid(j.forward(&p, cases.Row(i)))
			if cases.Right[i] {
				miss--
			}
			j.backward(&p, gradient, miss*cases.Weights[i])
		}
		rate := judgeRate * min(float32(step+1)/20, 1-float32(step)/float32(steps))
		for i, g := range gradient {
			momentum[i] += 0.1 * (g - momentum[i])
			variance[i] += 0.01 * (g*g - variance[i])
			j.Weights[i] -= rate * momentum[i] / (float32(math.Sqrt(float64(variance[i]))) + 1e-3)
		}
	}
	return j
}

func (j *Judge) backward(p *pass, gradient []float32, miss float32) {
	n := len(j.Mean) + 1
	out := (hidden + 1) * n
	f32.AddScaled(gradient[hidden*n:out], miss, p.inputs[:n])
	for unit, value := range p.units[:hidden] {
		if value > 0 {
			gradient[out+unit] += miss * value
			f32.AddScaled(gradient[unit*n:(unit+1)*n], miss*j.Weights[out+unit], p.inputs[:n])
		}
	}
}

func (j *Judge) standardise(cases *Cases) {
	j.Mean, j.Scale = make([]float32, cases.Width), make([]float32, cases.Width)
	count := float64(len(cases.Right))
	for signal := range cases.Width {
		var sum, squares float64
		for i := signal; i < len(cases.Signals); i += cases.Width {
			value := float64(cases.Signals[i])
			sum, squares = sum+value, squares+value*value
		}
		j.Mean[signal] = float32(sum / count)
		if variance := squares/count - sum*sum/count/count; variance > 1e-6 {
			j.Scale[signal] = float32(1 / math.Sqrt(variance+0.01))
		}
	}
}
