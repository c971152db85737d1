package network

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/postil/postil/host/internal/ml/dense"
)

func TestAPerceptronLearnsANonlinearFunctionOfItsNeighbour(t *testing.T) {
	const rows = 32
	random := rand.New(rand.NewPCG(1, 1))
	// A row's answer is the exclusive or of the next row's two inputs.
	batch := func() (x dense.Matrix, want []float32) {
		x, want = dense.New(rows, 2), make([]float32, rows)
		for i := range rows {
			a, b := random.IntN(2), random.IntN(2)
			copy(x.Row(i), []float32{float32(2*a - 1), float32(2*b - 1)})
			if i > 0 {
				want[i-1] = float32(a ^ b)
			}
		}
		return x, want
	}
	p := &Perceptron{Inputs: 2, Hidden: 64, Outputs: 1, Radius: 1}
	err := p.Train(t.Context(), Training{Steps: 800, Rate: 0.02, HiddenDropout: 0.05}, random, func() (dense.Matrix, Loss) {
		x, want := batch()
		return x, func(outputs dense.Matrix) {
			for i := range rows {
				outputs.Row(i)[0] = Sigmoid(outputs.Row(i)[0]) - want[i]
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	x, want := batch()
	got := p.Forward(&Activations{}, x)
	for i := range rows - 1 {
		if probability := Sigmoid(got.Row(i)[0]); math.Abs(float64(probability-want[i])) > 0.1 {
			t.Errorf("row %d: got %v, want %v", i, probability, want[i])
		}
	}
}
