package wordclass

import (
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/localise/bitext"
)

// agreementSmoothing is added to a count and to its expectation, so that rare endings score near 0.
const agreementSmoothing = 2

// Agreement scores each word of a run of content words against the first, by the pointwise
// mutual information of its ending and that word's class. Unlike an n-gram model it reaches
// past words that do not inflect, as in "presión arterial pulmonar elevada".
type Agreement struct {
	classes, endings *Map
	scores           []float32 // a row for each class, with a column for each ending
}

// LearnAgreement counts the runs of the given pairs. classes must be induced.
func LearnAgreement(side *bitext.Side, pairs []int, classes, endings *Map) *Agreement {
	a := &Agreement{classes, endings, make([]float32, Induced*endings.Content)}
	rows, columns, all := scores{}, make([]float32, endings.Content), float32(1)
	for _, p := range pairs {
		var state uint32
		for _, word := range side.Text(p) {
			next := a.next(state, word)
			if state != 0 && next != 0 {
				a.scores[a.cell(state, word)]++
				rows[state-1]++
				columns[endings.Of[word]]++
				all++
			}
			state = next
		}
	}
	for cell, count := range a.scores {
		expected := rows[cell/endings.Content] * columns[cell%endings.Content] / all
		a.scores[cell] = log((count + agreementSmoothing) / (expected + agreementSmoothing))
	}
	return a
}

// next returns the state after a word: one more than the class of the run's first word, or 0 outside a run.
func (a *Agreement) next(state uint32, word bitext.Word) uint32 {
	switch {
	case int(word) >= len(a.classes.Of) || a.classes.Of[word] >= Induced:
		return 0
	case state == 0:
		return a.classes.Of[word] + 1
	}
	return state
}

func (a *Agreement) cell(state uint32, word bitext.Word) int {
	return int(state-1)*a.endings.Content + int(a.endings.Of[word])
}

// Start returns the state at the beginning of a text.
func (a *Agreement) Start() uint32 { return 0 }

// Score returns a word's score in a state, and the state after it. A symbol that is no word ends the run.
func (a *Agreement) Score(state uint32, word bitext.Word) (score float32, next uint32) {
	next = a.next(state, word)
	if state == 0 || next == 0 {
		return 0, next
	}
	return a.scores[a.cell(state, word)], next
}

// Save adds the scores to a container.
func (a *Agreement) Save(w *store.Writer) { w.Float32s("agreement", a.scores) }

// LoadAgreement returns saved scores, which use f's memory. Check f.Err before using them.
func LoadAgreement(f *store.File, classes, endings *Map) *Agreement {
	a := &Agreement{classes, endings, f.Float32s("agreement")}
	if len(a.scores) != Induced*endings.Content {
		f.Damaged("its table of agreement has the wrong shape")
	}
	return a
}
