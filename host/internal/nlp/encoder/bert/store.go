package bert

import (
	"fmt"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/platform/store"
)

// Put adds a model from ReadInt8 or Load to a file, as sections whose names begin with name.
func (m *Model) Put(w *store.Writer, name string) {
	w.JSON(name, m.Config)
	w.Bytes(name+"/words", m.words.(dense.Compact).Data)
	for i, array := range m.floatArrays() {
		w.Float32s(fmt.Sprintf("%s/floats/%d", name, i), *array.values)
	}
	for i := range m.layers {
		for j, l := range m.layers[i].linears() {
			at, quantised := fmt.Sprintf("%s/layers/%d/%d", name, i, j), (*l).(*dense.Linear)
			store.PutArray(w, at+"/weights", quantised.Weights)
			w.Float32s(at+"/terms", quantised.Terms)
		}
	}
}

// Load returns what Put added. It uses the file's memory.
func Load(f *store.File, name string) (*Model, error) {
	var c Config
	f.JSON(name, &c)
	if err := c.check(); err != nil {
		f.Damaged(err.Error())
		return nil, f.Err()
	}
	shaped := func(rows int) dense.Matrix { return dense.Matrix{Rows: rows, Cols: c.Width, Stride: c.Width} }
	words := dense.Compact{Rows: c.Vocabulary, Cols: c.Width, Data: f.Bytes(name + "/words")}
	m := &Model{Config: c, words: words, positions: shaped(c.Positions), types: shaped(c.Types), layers: make([]layer, c.Layers)}
	m.pooler.weights, m.classifier.weights = shaped(c.Width), shaped(c.Classes())
	fits := len(words.Data) == dense.CompactSize(words.Rows, words.Cols)
	for i, array := range m.floatArrays() {
		*array.values = f.Float32s(fmt.Sprintf("%s/floats/%d", name, i))
		fits = fits && len(*array.values) == array.length
	}
	shapes := [][2]int{{c.Width, 3 * c.Width}, {c.Width, c.Width}, {c.Width, c.Inner}, {c.Inner, c.Width}}
	for i := range m.layers {
		for j, l := range m.layers[i].linears() {
			at := fmt.Sprintf("%s/layers/%d/%d", name, i, j)
			quantised := &dense.Linear{In: shapes[j][0], Out: shapes[j][1], Weights: store.Array[int8](f, at+"/weights"), Terms: f.Float32s(at + "/terms")}
			fits = fits && quantised.Valid()
			*l = quantised
		}
	}
	if !fits {
		f.Damaged("the encoder's weights do not fit its shape")
	}
	return m, f.Err()
}

// floatArray is one of a model's arrays, and the length that its Config calls for.
type floatArray struct {
	values *[]float32
	length int
}

// floatArrays lists the arrays that are not quantised, in the order in which they are stored.
func (m *Model) floatArrays() []floatArray {
	c := &m.Config
	arrays := []floatArray{{&m.positions.Data, c.Positions * c.Width}, {&m.types.Data, c.Types * c.Width}}
	norms := []*norm{&m.embeddingNorm}
	for i := range m.layers {
		norms = append(norms, &m.layers[i].attentionNorm, &m.layers[i].outputNorm)
	}
	for _, n := range norms {
		arrays = append(arrays, floatArray{&n.gain, c.Width}, floatArray{&n.bias, c.Width})
	}
	if c.Classes() > 0 {
		for _, l := range []*floatLinear{&m.pooler, &m.classifier} {
			arrays = append(arrays, floatArray{&l.weights.Data, l.weights.Rows * c.Width}, floatArray{&l.bias, l.weights.Rows})
		}
	}
	return arrays
}
