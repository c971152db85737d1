package order

import (
	"slices"

	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/wordclass"
)

// Save adds the model to a container.
func (m *Model) Save(w *store.Writer) {
	w.JSON("joins", m.joins)
	w.Float32s("swap-weights", m.swap)
	w.Float32s("join-weights", m.join)
}

// Load returns a saved model, which uses f's memory. Its joins are words of target. Check f.Err before using it.
func Load(f *store.File, classes *wordclass.Map, target *bitext.Side) *Model {
	m := &Model{swap: f.Float32s("swap-weights"), join: f.Float32s("join-weights"), classes: classes}
	f.JSON("joins", &m.joins)
	if len(m.swap) != 1<<swapBits || len(m.join) != joinClasses<<joinBits ||
		len(m.joins) == 0 || len(m.joins) > joinClasses || !target.Contains(slices.Concat(m.joins...)) {
		f.Damaged("its order model has the wrong shape")
	}
	return m
}
