package bert

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/nlp/encoder/encodertest"
)

// textbook computes a model as its paper defines it, in float64, straight from the tensors.
type textbook struct {
	*reader
	c Config
}

func (b textbook) linear(name string, x []float64, out int) []float64 {
	weights, y := b.matrix(name+".weight", out, len(x)), make([]float64, out)
	for i, bias := range b.values(name+".bias", out) {
		y[i] = float64(bias)
		for j, w := range weights.Row(i) {
			y[i] += float64(w) * x[j]
		}
	}
	return y
}

func (b textbook) addNorm(name string, x, y []float64) []float64 {
	var mean, variance float64
	for i := range x {
		mean += (x[i] + y[i]) / float64(len(x))
	}
	for i := range x {
		deviation := x[i] + y[i] - mean
		variance += deviation * deviation / float64(len(x))
	}
	terms, out := b.norm(name+".LayerNorm", len(x)), make([]float64, len(x))
	for i := range x {
		out[i] = (x[i]+y[i]-mean)/math.Sqrt(variance+float64(b.c.Epsilon))*float64(terms.gain[i]) + float64(terms.bias[i])
	}
	return out
}

func (b textbook) states(s Sequence, firstPosition int) (states [][]float64) {
	c := b.c
	words, types := b.matrix(wordEmbeddings, c.Vocabulary, c.Width), b.matrix("embeddings.token_type_embeddings.weight", c.Types, c.Width)
	positions := b.matrix("embeddings.position_embeddings.weight", c.Positions, c.Width)
	for i, id := range s.IDs {
		x, kind := make([]float64, c.Width), 0
		if i >= s.SecondFrom {
			kind = s.SecondType
		}
		for j := range x {
			x[j] = float64(words.Row(int(id))[j] + types.Row(kind)[j] + positions.Row(firstPosition + i)[j])
		}
		states = append(states, b.addNorm("embeddings", x, make([]float64, c.Width)))
	}
	for layer := range c.Layers {
		at := fmt.Sprintf("encoder.layer.%d.", layer)
		var keys, values [][]float64
		for _, x := range states {
			keys = append(keys, b.linear(at+"attention.self.key", x, c.Width))
			values = append(values, b.linear(at+"attention.self.value", x, c.Width))
		}
		for i, x := range states {
			context := attention(b.linear(at+"attention.self.query", x, c.Width), keys, values, c.Width/c.Heads)
			x = b.addNorm(at+"attention.output", x, b.linear(at+"attention.output.dense", context, c.Width))
			inner := b.linear(at+"intermediate.dense", x, c.Inner)
			for j, v := range inner {
				inner[j] = v * (1 + math.Erf(v/math.Sqrt2)) / 2
			}
			states[i] = b.addNorm(at+"output", x, b.linear(at+"output.dense", inner, c.Width))
		}
	}
	return states
}

func attention(query []float64, keys, values [][]float64, size int) []float64 {
	context := make([]float64, len(query))
	for head := 0; head < len(query); head += size {
		total := 0.0
		for i, key := range keys {
			score := 0.0
			for j := head; j < head+size; j++ {
				score += query[j] * key[j]
			}
			weight := math.Exp(score / math.Sqrt(float64(size)))
			total += weight
			for j := head; j < head+size; j++ {
				context[j] += weight * values[i][j]
			}
		}
		for j := head; j < head+size; j++ {
			context[j] /= total
		}
	}
	return context
}

func TestForwardEqualsTheDefinition(t *testing.T) {
	for _, c := range []struct {
		model         encodertest.Model
		firstPosition int
	}{
		{encodertest.Model{Type: "bert", Width: 64, Inner: 128, Layers: 2, Heads: 2, Positions: 80, Values: "F32"}, 0},
		{encodertest.Model{Type: "roberta", Width: 64, Inner: 64, Layers: 1, Heads: 1, Positions: 80, Values: "F16", CrossEncoder: true}, 2},
		// No size of this one suits the kernels.
		{encodertest.Model{Type: "xlm-roberta", Width: 39, Inner: 70, Layers: 2, Heads: 3, Positions: 80, Values: "BF16"}, 2},
	} {
		t.Run(c.model.Type, func(t *testing.T) {
			config, weights := read(t, c.model.Folder(t))
			batch := []Sequence{{IDs: []uint32{5}}, {SecondFrom: 30, SecondType: 1}, {IDs: []uint32{9, 8, 7}}}
			for i := range uint32(70) {
				batch[1].IDs = append(batch[1].IDs, 4+i*i%500)
			}
			r, _ := newReader(weights, weights.Size())
			var want []float64
			for _, s := range batch {
				want = append(want, slices.Concat(textbook{r, config}.states(s, c.firstPosition)...)...)
			}
			exact, err := ReadFloat32(config, weights, weights.Size())
			if err != nil {
				t.Fatal(err)
			}
			quantised, err := ReadInt8(t.Context(), config, weights, weights.Size(), batch)
			if err != nil {
				t.Fatal(err)
			}
			for m, tolerance := range map[*Model]float64{exact: 1e-5, quantised: 0.03} {
				if got := rootMeanSquareError(m, batch, want); got > tolerance || math.IsNaN(got) {
					t.Errorf("the error is %g, and may be %g", got, tolerance)
				}
			}
		})
	}
}

func read(t *testing.T, dir string) (Config, *bytes.Reader) {
	settings, _ := os.ReadFile(filepath.Join(dir, "config.json"))
	weights, _ := os.ReadFile(filepath.Join(dir, "model.safetensors"))
	config, err := ParseConfig(settings)
	if err != nil {
		t.Fatal(err)
	}
	return config, bytes.NewReader(weights)
}

func rootMeanSquareError(m *Model, batch []Sequence, want []float64) float64 {
	squares := math.NaN()
	m.Forward(new(Workspace), batch, m.Config.Layers, func(_ int, states dense.Matrix) {
		squares = 0
		for i := range states.Rows {
			for j, v := range states.Row(i) {
				difference := float64(v) - want[i*states.Cols+j]
				squares += difference * difference
			}
		}
	})
	return math.Sqrt(squares / float64(len(want)))
}

func TestHalfPrecisionIsDecoded(t *testing.T) {
	for kind, data := range map[string][]byte{"F16": {0x00, 0x3e, 0x00, 0xc4}, "BF16": {0xc0, 0x3f, 0x80, 0xc0}} {
		got := make([]float32, 2)
		decode(got, data, kind)
		if got[0] != 1.5 || got[1] != -4 {
			t.Errorf("%s: got %v", kind, got)
		}
	}
}
