package network

import (
	"math"
	"math/rand/v2"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/dense"
)

// The constants of AdamW. The second moment forgets faster than is usual, since training takes only hundreds of steps.
const (
	firstDecay, secondDecay = 0.9, 0.99
	adamEpsilon             = 1e-8
	warmUpShare             = 0.1
	// adamBlock is how many weights are updated together, so that they stay in the processor's cache.
	adamBlock = 1024
)

// adam is the AdamW optimiser (Loshchilov and Hutter, 2019), with a learning rate
// that rises linearly during the warm-up and then falls linearly to 0.
type adam struct {
	rate, decay             float32
	step, steps             int
	gradient, first, second []float32
}

func newAdam(weights, steps int, rate, decay float32) *adam {
	return &adam{rate: rate, decay: decay, steps: steps, gradient: make([]float32, weights), first: make([]float32, weights), second: make([]float32, weights)}
}

// update moves the weights against a.gradient.
func (a *adam) update(weights []float32) {
	a.step++
	t, steps := float64(a.step), float64(a.steps)
	rate := float64(a.rate) * min(t/(warmUpShare*steps), (steps+1-t)/((1-warmUpShare)*steps), 1)
	corrected := rate * math.Sqrt(1-math.Pow(secondDecay, t)) / (1 - math.Pow(firstDecay, t))
	var buffer [adamBlock]float32
	for lo := 0; lo < len(weights); lo += adamBlock {
		hi := min(lo+adamBlock, len(weights))
		w, g, first, second, change := weights[lo:hi], a.gradient[lo:hi], a.first[lo:hi], a.second[lo:hi], buffer[:hi-lo]
		f32.Scale(first, first, firstDecay)
		f32.AddScaled(first, 1-firstDecay, g)
		f32.Mul(change, g, g)
		f32.Scale(second, second, secondDecay)
		f32.AddScaled(second, 1-secondDecay, change)
		f32.Sqrt(change, second)
		f32.AddScalar(change, change, adamEpsilon)
		f32.Div(change, first, change)
		f32.Scale(w, w, 1-float32(rate)*a.decay)
		f32.AddScaled(w, -float32(corrected), change)
	}
}

// dropout zeroes a share of values at random, and scales the others to keep the mean.
// It multiplies by a random stretch of one long mask, which is much faster than a draw for each value.
type dropout struct {
	mask   []float32
	random *rand.Rand
}

// maskStarts is the number of different stretches of a dropout's mask.
const maskStarts = 1 << 14

func newDropout(share float32, width int, random *rand.Rand) dropout {
	mask := make([]float32, maskStarts+width)
	for i := range mask {
		if random.Float32() >= share {
			mask[i] = 1 / (1 - share)
		}
	}
	return dropout{mask, random}
}

func (d dropout) apply(m dense.Matrix) {
	for i := range m.Rows {
		row := m.Row(i)
		f32.Mul(row, row, d.mask[d.random.IntN(maskStarts):][:len(row)])
	}
}
