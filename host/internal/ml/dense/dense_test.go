package dense

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func eachKernels(t *testing.T, test func(t *testing.T, k *kernels)) {
	for _, k := range append(supported(), portable()) {
		t.Run(k.name, func(t *testing.T) { test(t, k) })
	}
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(7, 7)) }

func TestKernelsPassTheirCheck(t *testing.T) {
	eachKernels(t, func(t *testing.T, k *kernels) {
		if err := k.check(); err != nil {
			t.Fatal(err)
		}
	})
}

func TestAFaultyKernelIsPassedOver(t *testing.T) {
	faults := map[string]func(k *kernels){
		"GELU": func(k *kernels) { k.gelu = func([]float32) {} },
		"int8": func(k *kernels) { k.lowestLevel = -128 },
		"softmax": func(k *kernels) {
			k.softmaxes[0] = func(x []float32, _, _ int, _ float32) { x[0] = float32(math.NaN()) }
		},
	}
	for name, damage := range faults {
		faulty, sound := portable(), portable()
		damage(faulty)
		got := choose([]*kernels{faulty, sound})
		if got.kernels != sound || len(got.failures) != 1 || !strings.Contains(got.failures[0].Error(), name) {
			t.Errorf("%s: failures %v", name, got.failures)
		}
	}
}

func TestMulEqualsTheDefinition(t *testing.T) {
	eachKernels(t, func(t *testing.T, k *kernels) {
		random := seeded()
		for range 150 {
			rows, cols, depth := random.IntN(110), random.IntN(140), random.IntN(1+random.IntN(600))
			form := Form(random.IntN(16)) & (TransA | TransB | Add)
			a, b := uniform(random, rows, depth, 1), uniform(random, depth, cols, 1)
			// c lies in a frame that must not change.
			frame := uniform(random, rows+2, cols+2, 1)
			want := Of(frame.Rows, frame.Cols, slices.Clone(frame.Data))
			for i := range rows {
				for j := range cols {
					var sum float32
					if form&Add != 0 {
						sum = want.Row(i + 1)[j+1]
					}
					for d, x := range a.Row(i) {
						sum += x * b.Data[d*cols+j]
					}
					want.Row(i + 1)[j+1] = sum
				}
			}
			if form&TransA != 0 {
				a = transposed(k, a)
			}
			if form&TransB != 0 {
				b = transposed(k, b)
			}
			k.mul(frame.Block(1, 1, rows, cols), a, b, form)
			if d := largestDifference(frame.Data, want.Data); d > 1e-4 {
				t.Fatalf("%d × %d × %d in form %b: off by %g", rows, depth, cols, form, d)
			}
		}
	})
}

func transposed(k *kernels, m Matrix) Matrix {
	out := New(m.Cols, m.Rows)
	k.transpose(out, m)
	return out
}

func largestDifference(a, b []float32) (largest float64) {
	for i := range a {
		difference := math.Abs(float64(a[i] - b[i]))
		if math.IsNaN(difference) {
			return math.Inf(1)
		}
		largest = max(largest, difference)
	}
	return largest
}

func TestLinearIsCloseToFloat32AndTreatsRowsAlone(t *testing.T) {
	eachKernels(t, func(t *testing.T, k *kernels) {
		random := seeded()
		for _, shape := range [][2]int{{64, 64}, {384, 128}, {70, 90}, {13, 3}} {
			in, out := shape[0], shape[1]
			w, bias, x := uniform(random, out, in, 0.1), uniform(random, 1, out, 1).Data, uniform(random, 23, in, 1)
			// One channel is far larger than the rest, as in RoBERTa.
			for i := range x.Rows {
				x.Row(i)[1] += 200
			}
			l := NewLinear(w, bias, x)
			want, got, alone := New(x.Rows, out), New(x.Rows, out), New(x.Rows, out)
			var scratch Scratch
			for i := range x.Rows {
				copy(want.Row(i), bias)
				k.apply(l, alone.Slice(i, i+1), x.Slice(i, i+1), &scratch)
			}
			k.mul(want, x, w, TransB|Add)
			k.apply(l, got, x, &scratch)
			if d := largestDifference(got.Data, want.Data); d > 0.002*math.Sqrt(float64(in)) {
				t.Errorf("%v: off by %g", shape, d)
			}
			if !slices.Equal(got.Data, alone.Data) {
				t.Errorf("%v: a row's result depends on the others", shape)
			}
		}
	})
}

func TestEqualWeightsAndTheLargestInputsDoNotOverflow(t *testing.T) {
	eachKernels(t, func(t *testing.T, k *kernels) {
		const in = 64
		w := Of(2, in, slices.Concat(slices.Repeat([]float32{1}, in), slices.Repeat([]float32{-1}, in)))
		x, y := Of(1, in, slices.Repeat([]float32{1}, in)), New(1, 2)
		k.apply(NewLinear(w, []float32{0, 0}, New(1, in)), y, x, new(Scratch))
		if largestDifference(y.Data, []float32{in, -in}) > 0.02*in {
			t.Errorf("got %v", y.Data)
		}
	})
}

func TestGELUIsAccurateEverywhere(t *testing.T) {
	eachKernels(t, func(t *testing.T, k *kernels) {
		x := make([]float32, 100*rowStep)
		for i := range x {
			x[i] = float32(i-len(x)/2) / 300
		}
		copy(x, []float32{-1e30, 1e30, -500, 500})
		want := slices.Clone(x)
		geluGo(want)
		k.gelu(x)
		if d := largestDifference(x, want); d > 1e-5 {
			t.Errorf("off by %g", d)
		}
	})
}

func TestCompactKeepsEachValueWithinItsBlocksStep(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := rapid.SliceOfN(rapid.Float32Range(-1e6, 1e6), 1, 200).Draw(t, "x")
		c, got := NewCompact(2, len(x)), make([]float32, len(x))
		c.Set(1, 0, x)
		c.Get(1, got)
		for lo := 0; lo < len(x); lo += blockLength {
			block := x[lo:min(len(x), lo+blockLength)]
			step := float64(max(slices.Max(block), -slices.Min(block), smallestRange)) / 127
			if d := largestDifference(block, got[lo:]); d > 0.51*step {
				t.Fatalf("off by %g with a step of %g", d, step)
			}
		}
		c.Get(0, got)
		if slices.Max(got) != 0 || slices.Min(got) != 0 {
			t.Fatal("another row changed")
		}
	})
}

func BenchmarkMul(b *testing.B) {
	const rows, depth, cols = 256, 2304, 128
	x, w, y := uniform(seeded(), rows, depth, 1), uniform(seeded(), depth, cols, 1), uniform(seeded(), rows, cols, 1)
	for name, run := range map[string]func(){
		"plain":  func() { Mul(y, x, w, Plain) },
		"transA": func() { Mul(w, x, y, TransA) },
		"transB": func() { Mul(x, y, w, TransB) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run()
			}
			b.ReportMetric(2*rows*depth*cols*float64(b.N)/b.Elapsed().Seconds()/1e9, "Gop/s")
		})
	}
}

func BenchmarkLinear(b *testing.B) {
	for _, shape := range [][3]int{{192, 384, 1536}, {192, 1536, 384}, {192, 768, 3072}, {192, 3072, 768}} {
		rows, in, out := shape[0], shape[1], shape[2]
		x := uniform(seeded(), rows, in, 1)
		l := NewLinear(uniform(seeded(), out, in, 1), make([]float32, out), x)
		var y Matrix
		y.Resize(rows, out)
		b.Run(fmt.Sprint(shape), func(b *testing.B) {
			var scratch Scratch
			for b.Loop() {
				l.Apply(y, x, &scratch)
			}
			b.ReportMetric(2*float64(rows*in*out*b.N)/b.Elapsed().Seconds()/1e9, "Gop/s")
		})
	}
}
