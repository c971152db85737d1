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
func (c *Extractor) enter(w weighted, span Run) {
	long, ok := c.doc.Expansions[c.doc.Words[w.word].Form]
	if !ok || long.Lo >= span.Lo && long.Hi <= span.Hi {
		c.inside = append(c.inside, w)
		return
	}
	c.term(Word, weighted{w.word, w.weight * shortFormWeight})
	for i := long.Lo; i < long.Hi; i++ {
		c.inside = append(c.inside, weighted{i, w.weight})
	}
}

var sides = [...]Atom{NewAtom("-2"), NewAtom("-1"), NewAtom("+1"), NewAtom("+2")}

// outside adds the features of a word around the span.
func (c *Extractor) outside(w weighted, span Run) {
	form := c.doc.Form(w.word)
	switch {
	case form.Stop:
	case c.uses[Context]:
		c.term(Context, w)
	case c.settings.Around == AroundMiddle:
		c.term(Word, w)
	}
	side := w.word - span.Lo + 2
	if w.word >= span.Hi {
		side = w.word - span.Hi + 2
	}
	if !c.uses[Neighbour] || side < 0 || side >= len(sides) {
		return
	}
	c.add(Neighbour, w, sides[side], form.Term)
	if side == 1 || side == 2 {
		if gap := c.doc.Gap(w.word + 2 - side); gap != "" {
			c.add(Neighbour, weighted{-1, w.weight}, sides[side], NewAtom(gap))
		}
	}
}

// span adds the features of the span's own words.
func (c *Extractor) span(span Run) {
	whole := weighted{word: -1}
	for i, w := range c.inside {
		form := c.doc.Form(w.word)
		whole.weight = max(whole.weight, w.weight)
		c.term(Word, w)
		if c.uses[Gram] && span.Len() <= shortSpan {
			c.grams(w)
		}
		if i > 0 {
			c.pair(c.inside[i-1], w)
		}
		if c.uses[Shape] && form.Shape.Text != plainShape {
			c.add(Shape, weighted{-1, w.weight}, form.Shape)
		}
	}
	if span.Len() <= shortSpan {
		c.phrase(whole)
	}
	if c.uses[Position] && span.Len() > 1 {
		c.add(Position, whole, NewAtom("tenth"), number(10*span.Lo/len(c.doc.Words)))
		c.add(Position, whole, NewAtom("after"), number(bits.Len(uint(span.Lo))))
		c.add(Position, whole, NewAtom("length"), number(bits.Len(uint(span.Len()))))
	}
}

func number(n int) Atom { return NewAtom(strconv.Itoa(n)) }

func (c *Extractor) term(group Group, w weighted) {
	form := c.doc.Form(w.word)
	c.add(group, w, form.Term)
	if form.Cosine > 0 {
		c.add(group, weighted{w.word, w.weight * form.Cosine}, form.Substitute)
	}
}

func (c *Extractor) pair(first, second weighted) {
	if !c.uses[Pair] && !c.uses[Shape] {
		return
	}
	a, b := c.doc.Form(first.word), c.doc.Form(second.word)
	both := weighted{second.word, min(first.weight, second.weight)}
	c.add(Pair, both, a.Term, b.Term)
	if !c.uses[Shape] {
		return
	}
	left, right := a.Term, b.Term
	if a.Shape.Text != plainShape {
		left = a.Shape
	}
	if b.Shape.Text != plainShape {
		right = b.Shape
	}
	if gap := c.doc.Gap(second.word); gap != "" {
		c.add(Shape, both, left, NewAtom(gap), right)
	} else if left.Hash != a.Term.Hash || right.Hash != b.Term.Hash {
		c.add(Shape, both, left, right)
	}
}

var asWritten = NewAtom("as")

func (c *Extractor) phrase(whole weighted) {
	if !c.uses[Phrase] {
		return
	}
	var buffer [2][16]Atom
	terms, spellings := buffer[0][:0], append(buffer[1][:0], asWritten)
	for _, w := range c.inside {
		terms, spellings = append(terms, c.doc.Form(w.word).Term), append(spellings, c.doc.Form(w.word).Lower)
	}
	c.add(Phrase, whole, terms...)
	c.add(Phrase, whole, spellings...)
}

func (c *Extractor) grams(w weighted) {
	word := c.doc.Form(w.word).Lower.Text
	padded := "<" + word[:min(len(word), (maxGrams+gramSize)*utf8.UTFMax)] + ">" // no gram reaches further
	c.starts = c.starts[:0]
	for at := range padded {
		c.starts = append(c.starts, at)
	}
	c.starts = append(c.starts, len(padded))
	for i := range min(maxGrams, max(1, len(c.starts)-gramSize)) {
		c.add(Gram, w, NewAtom(padded[c.starts[i]:c.starts[min(i+gramSize, len(c.starts)-1)]]))
	}
}
