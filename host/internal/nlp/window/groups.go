package window

import (
	"math/bits"
	"strconv"
	"unicode/utf8"
)

const (
	shortSpan       = 6   // the most words of a span that has grams and is a phrase
	gramSize        = 4   // letters
	maxGrams        = 40  // of one word
	shortFormWeight = 0.5 // what an abbreviation itself counts, beside its long form
)

// enter counts a word as the span's own: its long form, if it has one that the span lacks.
func (e *Extractor) enter(w weighted, span Run) {
	long, ok := e.doc.Expansions[e.doc.Words[w.word].Form]
	if !ok || long.Lo >= span.Lo && long.Hi <= span.Hi {
		e.inside = append(e.inside, w)
		return
	}
	e.term(Word, weighted{w.word, w.weight * shortFormWeight})
	for i := long.Lo; i < long.Hi; i++ {
		e.inside = append(e.inside, weighted{i, w.weight})
	}
}

var sides = [...]Atom{NewAtom("-2"), NewAtom("-1"), NewAtom("+1"), NewAtom("+2")}

// outside adds the features of a word around the span.
func (e *Extractor) outside(w weighted, span Run) {
	form := e.doc.Form(w.word)
	switch {
	case form.Stop:
	case e.uses[Context]:
		e.term(Context, w)
	case e.settings.Around == AroundMiddle:
		e.term(Word, w)
	}
	side := w.word - span.Lo + 2
	if w.word >= span.Hi {
		side = w.word - span.Hi + 2
	}
	if !e.uses[Neighbour] || side < 0 || side >= len(sides) {
		return
	}
	e.add(Neighbour, w, sides[side], form.Term)
	if side == 1 || side == 2 {
		if gap := e.doc.Gap(w.word + 2 - side); gap != "" {
			e.add(Neighbour, weighted{-1, w.weight}, sides[side], NewAtom(gap))
		}
	}
}

// span adds the features of the span's own words.
func (e *Extractor) span(span Run) {
	whole := weighted{word: -1}
	for i, w := range e.inside {
		form := e.doc.Form(w.word)
		whole.weight = max(whole.weight, w.weight)
		e.term(Word, w)
		if e.uses[Gram] && span.Len() <= shortSpan {
			e.grams(w)
		}
		if i > 0 {
			e.pair(e.inside[i-1], w)
		}
		if e.uses[Shape] && form.Shape.Text != plainShape {
			e.add(Shape, weighted{-1, w.weight}, form.Shape)
		}
	}
	if span.Len() <= shortSpan {
		e.phrase(whole)
	}
	if e.uses[Position] && span.Len() > 1 {
		e.add(Position, whole, NewAtom("tenth"), number(10*span.Lo/len(e.doc.Words)))
		e.add(Position, whole, NewAtom("after"), number(bits.Len(uint(span.Lo))))
		e.add(Position, whole, NewAtom("length"), number(bits.Len(uint(span.Len()))))
	}
}

func number(n int) Atom { return NewAtom(strconv.Itoa(n)) }

func (e *Extractor) term(group Group, w weighted) {
	form := e.doc.Form(w.word)
	e.add(group, w, form.Term)
	if form.Cosine > 0 {
		e.add(group, weighted{w.word, w.weight * form.Cosine}, form.Substitute)
	}
}

func (e *Extractor) pair(first, second weighted) {
	if !e.uses[Pair] && !e.uses[Shape] {
		return
	}
	a, b := e.doc.Form(first.word), e.doc.Form(second.word)
	both := weighted{second.word, min(first.weight, second.weight)}
	e.add(Pair, both, a.Term, b.Term)
	if !e.uses[Shape] {
		return
	}
	left, right := a.Term, b.Term
	if a.Shape.Text != plainShape {
		left = a.Shape
	}
	if b.Shape.Text != plainShape {
		right = b.Shape
	}
	if gap := e.doc.Gap(second.word); gap != "" {
		e.add(Shape, both, left, NewAtom(gap), right)
	} else if left.Hash != a.Term.Hash || right.Hash != b.Term.Hash {
		e.add(Shape, both, left, right)
	}
}

var asWritten = NewAtom("as")

func (e *Extractor) phrase(whole weighted) {
	if !e.uses[Phrase] {
		return
	}
	var buffer [2][16]Atom
	terms, spellings := buffer[0][:0], append(buffer[1][:0], asWritten)
	for _, w := range e.inside {
		terms = append(terms, e.doc.Form(w.word).Term)
		spellings = append(spellings, e.doc.Form(w.word).Lower)
	}
	e.add(Phrase, whole, terms...)
	e.add(Phrase, whole, spellings...)
}

func (e *Extractor) grams(w weighted) {
	word := e.doc.Form(w.word).Lower.Text
	padded := "<" + word[:min(len(word), (maxGrams+gramSize)*utf8.UTFMax)] + ">" // no gram reaches further
	e.starts = e.starts[:0]
	for at := range padded {
		e.starts = append(e.starts, at)
	}
	e.starts = append(e.starts, len(padded))
	for i := range min(maxGrams, max(1, len(e.starts)-gramSize)) {
		e.add(Gram, w, NewAtom(padded[e.starts[i]:e.starts[min(i+gramSize, len(e.starts)-1)]]))
	}
}
