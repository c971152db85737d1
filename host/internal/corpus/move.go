package corpus

import (
	"slices"
	"sort"
	"unicode"
)

// MovedTo returns the document with another text, and those of its annotations and rejections
// whose words still stand in that. Unless only white space differs, it is no longer checked,
// since nobody has read that text.
func (d Document) MovedTo(text string) Document {
	if text == d.Text {
		return d
	}
	from, to := NewVisible(d.Text), NewVisible(text)
	move := func(start, end int) (int, int, bool) {
		start, end = from.Offset(start), from.Offset(end)
		if start == end {
			return 0, 0, false
		}
		start, end = to.Points(start, end)
		return start, end, true
	}
	if !slices.Equal(from.Runes, to.Runes) {
		move = alignWords(d.Text, text).move
		d.Checked, d.Origin.Annotated = false, true
	}
	d = d.moved(move)
	d.Text, d.Origin.Meta = text, d.Origin.Meta.Without("tokens")
	if _, ok := d.Origin.Extra.(TextIndependent); !ok && d.Origin.Extra != nil {
		d.Origin.Extra = Contents(d.Origin.Extra.Kinds())
	}
	return d
}

// moved returns the document with the offsets that move gives, less what it cannot place.
func (d Document) moved(move func(start, end int) (int, int, bool)) Document {
	spans, rejected := d.Spans, d.Rejected
	d.Spans, d.Rejected = nil, nil
	place := func(a Annotation) (_ Annotation, ok bool) {
		if a.End == 0 {
			return a, true
		}
		a.Start, a.End, ok = move(a.Start, a.End)
		return a, ok
	}
	for _, span := range spans {
		var pieces []Fragment
		for _, piece := range span.Pieces() {
			if start, end, ok := move(piece.Start, piece.End); ok {
				pieces = append(pieces, Fragment{start, end})
			}
		}
		if len(pieces) < len(span.Pieces()) {
			continue
		}
		span.Start, span.End = pieces[0].Start, pieces[len(pieces)-1].End
		if len(span.Fragments) > 0 {
			span.Fragments = pieces
		}
		d.Spans = append(d.Spans, span.detached())
	}
	for _, rejection := range rejected {
		if placed, ok := place(rejection); ok {
			d.Rejected = append(d.Rejected, placed)
		}
	}
	placeKeys := func(old map[Annotation]bool) map[Annotation]bool {
		all := map[Annotation]bool{}
		for annotation, value := range old {
			if placed, ok := place(annotation); ok {
				all[placed] = value
			}
		}
		return all
	}
	d.Origin.Prior, d.Origin.Overrules = placeKeys(d.Origin.Prior), placeKeys(d.Origin.Overrules)
	return d
}

// word is a run of letters and digits, or one other visible character.
type word struct {
	text       string
	start, end int
}

func wordsOf(text string) (words []word) {
	point, from, inWord := 0, 0, false
	for i, r := range text {
		// These scripts have no spaces, so a change to one character must not unseat a whole line.
		joins := (unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
		if !isBlank(r) {
			if !joins || !inWord {
				words, from = append(words, word{start: point}), i
			}
			last := &words[len(words)-1]
			last.text, last.end = text[from:min(len(text), i+len(string(r)))], point+1
		}
		point, inWord = point+1, joins
	}
	return words
}

// alignment pairs the words of two texts.
type alignment struct {
	from, to []word
	partner  []int // for each word of from, its position in to, or -1
}

// maxAlignmentDepth bounds how often the words between two anchors are aligned in their turn,
// which keeps the time near linear. Real edits need two or three levels.
const maxAlignmentDepth = 8

// alignWords is Cohen's patience diff. It pairs the words that both texts start and end with,
// then the longest ordered run of words that each has once, and then those between.
func alignWords(from, to string) alignment {
	a := alignment{from: wordsOf(from), to: wordsOf(to)}
	a.partner = slices.Repeat([]int{-1}, len(a.from))
	a.align(Fragment{0, len(a.from)}, Fragment{0, len(a.to)}, maxAlignmentDepth)
	return a
}

func (a alignment) align(x, y Fragment, depth int) {
	for ; x.Start < x.End && y.Start < y.End && a.from[x.Start].text == a.to[y.Start].text; x.Start, y.Start = x.Start+1, y.Start+1 {
		a.partner[x.Start] = y.Start
	}
	for ; x.Start < x.End && y.Start < y.End && a.from[x.End-1].text == a.to[y.End-1].text; x.End, y.End = x.End-1, y.End-1 {
		a.partner[x.End-1] = y.End - 1
	}
	if depth == 0 || x.Start == x.End || y.Start == y.End {
		return
	}
	for _, anchor := range slices.Backward(a.anchors(x, y)) {
		a.partner[anchor.from] = anchor.to
		a.align(Fragment{anchor.from + 1, x.End}, Fragment{anchor.to + 1, y.End}, depth-1)
		x.End, y.End = anchor.from, anchor.to
	}
	a.align(x, y, depth-1)
}

type anchor struct{ from, to, previous int }

// anchors returns the longest increasing subsequence of the words that both ranges have once.
func (a alignment) anchors(x, y Fragment) (run []anchor) {
	inFrom, inTo := uniqueWords(a.from, x), uniqueWords(a.to, y)
	var all []anchor
	var ends []int // for each length of run, the anchor that ends one earliest
	for i := x.Start; i < x.End; i++ {
		if j, ok := inTo[a.from[i].text]; ok && j >= 0 && inFrom[a.from[i].text] >= 0 {
			length := sort.Search(len(ends), func(k int) bool { return all[ends[k]].to > j })
			next := anchor{i, j, -1}
			if length > 0 {
				next.previous = ends[length-1]
			}
			ends = slices.Replace(ends, length, min(length+1, len(ends)), len(all))
			all = append(all, next)
		}
	}
	if len(ends) == 0 {
		return nil
	}
	for i := ends[len(ends)-1]; i >= 0; i = all[i].previous {
		run = append(run, all[i])
	}
	slices.Reverse(run)
	return run
}

// uniqueWords returns the position of each word in a range, or -1 for one that repeats.
func uniqueWords(words []word, in Fragment) map[string]int {
	positions := make(map[string]int, in.End-in.Start)
	for i := in.Start; i < in.End; i++ {
		if _, repeats := positions[words[i].text]; repeats {
			positions[words[i].text] = -1
		} else {
			positions[words[i].text] = i
		}
	}
	return positions
}

// move returns where a span's words stand in the other text, if all do and none has come between them.
func (a alignment) move(start, end int) (int, int, bool) {
	first := sort.Search(len(a.from), func(i int) bool { return a.from[i].end > start })
	last := sort.Search(len(a.from), func(i int) bool { return a.from[i].start >= end }) - 1
	if first > last || a.partner[first] < 0 {
		return 0, 0, false
	}
	for i := first; i <= last; i++ {
		if a.partner[i] != a.partner[first]+i-first {
			return 0, 0, false
		}
	}
	return a.to[a.partner[first]].start + max(0, start-a.from[first].start), a.to[a.partner[last]].end - max(0, a.from[last].end-end), true
}

// similar reports whether over half of the longer text's words are paired.
func (a alignment) similar() bool {
	paired := 0
	for _, partner := range a.partner {
		if partner >= 0 {
			paired++
		}
	}
	return 2*paired > max(len(a.from), len(a.to))
}
