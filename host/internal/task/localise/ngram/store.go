package ngram

import (
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/localise/trie"
)

// Save adds the model to a container.
func (m *Model) Save(w *store.Writer) {
	shape, scores := make([]uint32, 0, 3*len(m.nodes)), make([]float32, 0, 2*len(m.nodes))
	for gram, n := range m.nodes {
		edge := m.grams.Edges[gram]
		shape, scores = append(shape, edge.Parent, edge.Symbol, n.suffix), append(scores, n.score, n.backoff)
	}
	w.Uint32s("ngram-shape", shape)
	w.Float32s("ngram-scores", scores)
}

// Load returns a copy of a saved model. Check f.Err before using it.
func Load(f *store.File) *Model {
	shape, scores := f.Uint32s("ngram-shape"), f.Float32s("ngram-scores")
	grams, nodes := trie.New(len(shape)/3), make([]node, len(shape)/3)
	valid := len(nodes) > 0 && len(scores) == 2*len(nodes)
	for gram := uint32(0); valid && int(gram) < len(nodes); gram++ {
		parent, symbol, suffix := shape[3*gram], shape[3*gram+1], shape[3*gram+2]
		nodes[gram] = node{score: scores[2*gram], backoff: scores[2*gram+1], suffix: suffix}
		valid = max(parent, suffix) < max(1, gram) && (gram == trie.Root || grams.Add(parent, symbol) == gram)
	}
	if !valid {
		f.Damaged("its language model has the wrong shape")
		return nil
	}
	return newModel(grams, nodes)
}
