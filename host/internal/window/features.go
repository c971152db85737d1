package window

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/config"
	"github.com/postil/postil/sdk"
)

// Group is what a column stands for. The order is that of config.ColumnGroups.
type Group uint8

// The groups.
const (
	Word      Group = iota // a term of the span
	Pair                   // two terms in a row
	Phrase                 // the whole of a short span
	Gram                   // four letters in a row, in a short span
	Shape                  // the look of a word, alone and beside a term
	Neighbour              // a term or mark at a fixed distance from the span
	Context                // a term near the span
	Position               // where in its document a long span lies
	groupCount
)

const (
	gramSize   = 4
	keptShapes = 1024 // influences are remembered for windows up to this size
)

var shortSpan = 6 // words

// Feature is one occurrence of a column in a window.
type Feature struct {
	Key   uint64 // the column's hash, with its group in the top bits
	Value float32
	Word  int32 // the word that it comes from, or -1
}

// Group returns the group of the feature's column.
func (f Feature) Group() Group { return Group(f.Key >> 60) }

func key(group Group, hash uint64) uint64 { return uint64(group)<<60 | Mix(uint64(group)+1, hash)>>4 }

// Features holds the features of several windows.
type Features struct {
	All  []Feature
	Ends []int // where each window's end
}

// Cutter lists the features of windows. It serves one goroutine.
type Cutter struct {
	// Names, if not nil, gets the name of each column that is met, by Feature.Key.
	Names map[uint64]string

	Influence sdk.Influence

	settings config.Windows
	uses     [groupCount]bool
	weights  map[sdk.Window][]float32

	doc    *Document
	out    *Features
	inside []weighted
	starts []int
}

// weighted is a word of a document with its influence.
type weighted struct {
	word   int
	weight float32
}

// NewCutter returns a cutter for the settings.
func NewCutter(settings config.Transfer, influence sdk.Influence) *Cutter {
	c := &Cutter{settings: settings.Windows, Influence: influence, weights: map[sdk.Window][]float32{}}
	for group, name := range config.ColumnGroups {
		c.uses[group] = slices.Contains(settings.Columns.Groups, name)
	}
	return c
}

// Cut replaces out with the features of a window for each place.
func (c *Cutter) Cut(out *Features, doc *Document, places []Place) error {
	out.All, out.Ends = out.All[:0], out.Ends[:0]
	c.doc, c.out = doc, out
	for _, place := range places {
		if err := c.cut(place); err != nil {
			return err
		}
		out.Ends = append(out.Ends, len(out.All))
	}
	return nil
}

// frame returns the words of a place's window, which may pass the document's edges.
func (c *Cutter) frame(place Place) Run {
	switch {
	case c.settings.Around == config.AroundSpan:
		return Run{place.Lo - c.settings.Context, place.Hi + c.settings.Context}
	case place.Whole:
		return place.Run
	default:
		lo := (place.Lo+place.Hi-1)>>1 - (c.settings.Size-1)/2
		return Run{lo, lo + c.settings.Size}
	}
}

func (c *Cutter) cut(place Place) error {
	frame := c.frame(place)
	if frame.Len() == 0 {
		return nil
	}
	span := Run{max(place.Lo, frame.Lo), min(place.Hi, frame.Hi)}
	weights, err := c.weigh(sdk.Window{Size: uint32(frame.Len()), Start: uint32(span.Lo - frame.Lo), End: uint32(span.Hi - frame.Lo)})
	if err != nil {
		return err
	}
	c.inside = c.inside[:0]
	for i := max(0, frame.Lo); i < min(len(c.doc.Words), frame.Hi); i++ {
		if word := (weighted{i, weights[i-frame.Lo]}); i >= span.Lo && i < span.Hi {
			c.enter(word, span)
		} else {
			c.outside(word, span)
		}
	}
	if len(c.inside) > 0 {
		c.span(span)
	}
	return nil
}

func (c *Cutter) weigh(shape sdk.Window) ([]float32, error) {
	if weights, ok := c.weights[shape]; ok {
		return weights, nil
	}
	weights := make([]float32, shape.Size)
	if err := c.Influence.Influence([]sdk.Window{shape}, weights); err != nil {
		return nil, err
	}
	if shape.Size <= keptShapes || len(c.weights) < keptShapes {
		c.weights[shape] = weights
	}
	return weights, nil
}

var shortFormWeight float32 = 0.5

// enter counts a word as the span's own: its long form, if it has one that the span lacks.
func (c *Cutter) enter(w weighted, span Run) {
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

var sides = [...]Piece{NewPiece("-2"), NewPiece("-1"), NewPiece("+1"), NewPiece("+2")}

// outside adds the features of a word around the span.
func (c *Cutter) outside(w weighted, span Run) {
	form := c.doc.Form(w.word)
	switch {
	case form.Stop:
	case c.uses[Context]:
		c.term(Context, w)
	case c.settings.Around == config.AroundMiddle:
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
			c.add(Neighbour, weighted{-1, w.weight}, sides[side], NewPiece(gap))
		}
	}
}

var stopWeight float32 = 1

// span adds the features of the span's own words.
func (c *Cutter) span(span Run) {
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
		c.add(Position, whole, NewPiece("tenth"), number(10*span.Lo/len(c.doc.Words)))
		c.add(Position, whole, NewPiece("after"), number(bits.Len(uint(span.Lo))))
		c.add(Position, whole, NewPiece("length"), number(bits.Len(uint(span.Len()))))
	}
}

func number(n int) Piece { return NewPiece(strconv.Itoa(n)) }

func (c *Cutter) term(group Group, w weighted) {
	form := c.doc.Form(w.word)
	c.add(group, w, form.Term)
	if form.Likeness > 0 {
		c.add(group, weighted{w.word, w.weight * form.Likeness}, form.Like)
	}
}

func (c *Cutter) pair(first, second weighted) {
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
		c.add(Shape, both, left, NewPiece(gap), right)
	} else if left.Hash != a.Term.Hash || right.Hash != b.Term.Hash {
		c.add(Shape, both, left, right)
	}
}

var asWritten = NewPiece("as")

func (c *Cutter) phrase(whole weighted) {
	if !c.uses[Phrase] {
		return
	}
	var buffer [2][16]Piece
	terms, spellings := buffer[0][:0], append(buffer[1][:0], asWritten)
	for _, w := range c.inside {
		terms, spellings = append(terms, c.doc.Form(w.word).Term), append(spellings, c.doc.Form(w.word).Lower)
	}
	c.add(Phrase, whole, terms...)
	c.add(Phrase, whole, spellings...)
}

// maxGrams is the most grams of one word.
const maxGrams = 40

func (c *Cutter) grams(w weighted) {
	padded := "<" + c.doc.Form(w.word).Lower.Text + ">"
	c.starts = c.starts[:0]
	for at := range padded {
		c.starts = append(c.starts, at)
	}
	c.starts = append(c.starts, len(padded))
	for i := range min(maxGrams, max(1, len(c.starts)-gramSize)) {
		c.add(Gram, w, NewPiece(padded[c.starts[i]:c.starts[min(i+gramSize, len(c.starts)-1)]]))
	}
}

func (c *Cutter) add(group Group, w weighted, pieces ...Piece) {
	if !c.uses[group] || w.weight == 0 {
		return
	}
	hash := pieces[0].Hash
	for _, piece := range pieces[1:] {
		hash = Mix(hash, piece.Hash)
	}
	feature := Feature{key(group, hash), w.weight, int32(w.word)}
	c.out.All = append(c.out.All, feature)
	if c.Names != nil && c.Names[feature.Key] == "" {
		var name strings.Builder
		separator := config.ColumnGroups[group] + ":"
		for _, piece := range pieces {
			name.WriteString(separator)
			name.WriteString(piece.Text)
			separator = " "
		}
		c.Names[feature.Key] = name.String()
	}
}
