package dense

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// kernelCheck runs some kernels on fixed inputs, and returns what they computed.
type kernelCheck struct {
	name string
	run  func(k *kernels, random *rand.Rand) []float32
}

// check compares each kernel with its twin in Go. No one machine can test every
// instruction set, and emulators and virtual machines misreport theirs.
func (k *kernels) check() error {
	const tolerance = 1e-4
	twin := portable()
	for _, c := range kernelChecks() {
		got := c.run(k, rand.New(rand.NewPCG(1, 2)))
		for i, want := range c.run(twin, rand.New(rand.NewPCG(1, 2))) {
			agrees := math.Abs(float64(got[i]-want)) <= tolerance*(1+math.Abs(float64(want)))
			if !agrees {
				return fmt.Errorf("the %s kernel for %s gives %g where %g is right", k.name, c.name, got[i], want)
			}
		}
	}
	return nil
}

func kernelChecks() []kernelCheck {
	const length = 2 * rowStep
	return []kernelCheck{
		{"float32 products", checkFloatProducts},
		{"int8 products", checkInt8Product},
		{"softmax", func(k *kernels, random *rand.Rand) (all []float32) {
			for cols := panelWidth; cols <= maxTileWidth; cols += panelWidth {
				x := uniform(random, 5, cols, 100)
				k.softmaxColumns(x, 0.25)
				all = append(all, x.Data...)
			}
			return all
		}},
		{"GELU", func(k *kernels, random *rand.Rand) []float32 {
			x := uniform(random, 1, length, 8).Data
			k.gelu(x)
			return x
		}},
		{"layer normalisation", func(k *kernels, random *rand.Rand) []float32 {
			m := uniform(random, 4, length, 2)
			k.addNorm(m.Row(0), m.Row(1), m.Row(2), m.Row(3), 0.1)
			return m.Data
		}},
		{"compact rows", func(k *kernels, random *rand.Rand) []float32 {
			x, blocks := uniform(random, 1, length, 3).Data, make([]byte, CompactSize(1, length))
			k.compress(blocks, x)
			k.expand(x, blocks)
			return x
		}},
	}
}

func checkFloatProducts(k *kernels, random *rand.Rand) (all []float32) {
	const rows, depth = TileRows + 1, transposeSide + 1
	for cols := panelWidth; cols <= maxTileWidth; cols += panelWidth {
		c := uniform(random, rows, cols, 1)
		k.mul(c, uniform(random, rows, depth, 1), uniform(random, depth, cols, 1), Plain)
		k.mul(c, uniform(random, depth, rows, 1), uniform(random, cols, depth, 1), TransA|TransB|Add)
		all = append(all, c.Data...)
	}
	return all
}

// checkInt8Product uses inputs that lie on their 256 levels, so that every kernel
// must round them alike, and the largest weights, which would show an overflow.
func checkInt8Product(k *kernels, random *rand.Rand) []float32 {
	l := &Linear{In: rowStep, Out: maxTileWidth}
	l.Weights = make([]int8, l.In*l.Out)
	l.Terms = uniform(random, 1, 3*l.Out+2*l.In, 0.01).Data
	for out := range l.Out {
		l.Terms[(3*(out/panelWidth)+1)*panelWidth+out%panelWidth] = 0
	}
	for i := range l.Weights {
		l.Weights[i] = int8(largestSum / 4 * (random.IntN(3) - 1))
		panel, lane := i/(l.In*panelWidth), i/dotLength%panelWidth
		l.Terms[(3*panel+1)*panelWidth+lane] += float32(l.Weights[i])
	}
	scale, shift := l.inputTerms()
	for j := range l.In {
		scale[j] = 2
		shift[j] = -100
	}
	x, y := New(TileRows+1, l.In), New(TileRows+1, l.Out)
	for i := range x.Rows {
		row := x.Row(i)
		for j := range row {
			row[j] = float32(random.IntN(256))
		}
		copy(row[i*runLength:], []float32{255, 255, 255, 255, 255, 255, 255, 255, 0})
	}
	k.apply(l, y, x, new(Scratch))
	return y.Data
}

// uniform returns a matrix of random values between -bound and bound.
func uniform(random *rand.Rand, rows, cols int, bound float32) Matrix {
	m := New(rows, cols)
	for i := range m.Data {
		m.Data[i] = (2*random.Float32() - 1) * bound
	}
	return m
}
