package ngram

import (
	"slices"

	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/localise/trie"
)

// Save adds the model to a container.
func (m *Model) Save(w *store.Writer, name string) {
	store.PutArray(w, name+"/grams", m.grams)
	store.PutArray(w, name+"/histories", m.histories)
	w.JSON(name+"/unknown", m.unknown)
}

// Load returns a saved model, which uses f's memory. Check f.Err before using it.
func Load(f *store.File, name string) *Model {
	m := &Model{grams: store.Array[entry](f, name+"/grams"), histories: store.Array[history](f, name+"/histories")}
	f.JSON(name+"/unknown", &m.unknown)
	var last State
	for i := range m.grams {
		last = max(last, m.grams[i].next)
	}
	valid := int(last) < len(m.histories) && slices.ContainsFunc(m.grams, func(e entry) bool { return e.history == 0 })
	for state := 1; valid && state < len(m.histories); state++ {
		valid = int(m.histories[state].shorter) < state
	}
	if !valid {
		f.Damaged("a language model has the wrong shape")
	}
	return m
}

// LoadVersion1 returns the model that a saved system of version 1 holds as a trie. Check f.Err before using it.
func LoadVersion1(f *store.File) *Model {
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
