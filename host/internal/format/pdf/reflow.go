package pdf

import (
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/format/codec"
)

// Lengths are in ems of the line's font, unless they are shares.
const (
	// sizeTolerance is the share by which the type of one paragraph may vary.
	sizeTolerance = 0.08
	// paragraphGap is how many times the usual distance of lines parts two paragraphs.
	paragraphGap = 1.2
	// defaultLeading is that distance in a file that shows none.
	defaultLeading = 1.2
	// wordSpace is a generous space: a word that lacked only this much room was wrapped.
	wordSpace = 1.0
	// indent is the least that marks the first line of a paragraph.
	indent = 0.7
	// columnSlack is how far apart the lines of one column may start.
	columnSlack = 5
	// narrowestColumn is the least width at which running text is wrapped.
	narrowestColumn = 10
	// columnWindow is how many lines before and after a line show its column's edge.
	columnWindow = 40
	// neighbours is how many lines before and after it show the edge of its own paragraph.
	neighbours = 3
)

// reflow returns the text of the pages with a paragraph to a line, and a blank line between
// two. A PDF records only where its characters are, so the layout must tell a wrapped line
// from the end of a paragraph: a line is wrapped if the next word would not have fitted.
func reflow(pages []page) string {
	dropRunningHeads(pages)
	f := flow{leading: usualLeading(pages), words: newLexicon(pages)}
	bodySize := usualSize(pages)
	var main, notes paragraphs
	for number, p := range pages {
		body, footnotes := p.cutFootnotes(bodySize)
		for _, l := range p.place(number, body) {
			if !f.continues(main.last, l) {
				main.flush(&notes)
			}
			f.add(&main, l)
		}
		for _, l := range p.place(number, footnotes) {
			f.add(&notes, l)
		}
	}
	main.flush(&notes)
	return string(main.text)
}

// placed is a line with what its page says about it.
type placed struct {
	line
	page int
	// edge is how far the lines of its column reach. Margin is how far they could: on a
	// page of short lines, the longest is not full.
	edge, margin float64
}

func (p page) place(number int, lines []line) []placed {
	leftmost := math.Inf(1)
	for _, l := range lines {
		leftmost = min(leftmost, l.left)
	}
	all := make([]placed, len(lines))
	for i, l := range lines {
		edge, flush := l.right, 0
		for j := max(0, i-columnWindow); j < min(len(lines), i+columnWindow); j++ {
			if math.Abs(lines[j].left-l.left) < columnSlack*l.size && sameSize(l, lines[j]) {
				edge = max(edge, lines[j].right)
			}
			if j != i && max(i-j, j-i) < neighbours && math.Abs(lines[j].right-l.right) < l.size/10 {
				flush++
			}
		}
		all[i] = placed{l, number, edge, max(edge, p.width-2*leftmost)}
		local, wraps := localEdge(lines, i)
		switch {
		case wraps > 1 && local < edge-columnSlack*l.size: // text that is narrowed, as beside a picture
			all[i].edge, all[i].margin = local, local
		case flush > 1: // justified text shows its own edge, as in an indented quotation
			all[i].edge, all[i].margin = l.right, l.right
		case edge < p.width/2 && len(lines) > columnWindow: // the left one of two columns
			all[i].margin = edge
		}
	}
	return all
}

// localEdge returns how far a line and the neighbours in its sentence reach, and how many of
// those are plainly wrapped.
func localEdge(lines []line, at int) (edge float64, wraps int) {
	edge = lines[at].right
	first := at
	for first > max(0, at-neighbours) && !endsSentence(lines[first-1].text) {
		first--
	}
	for i := first; i <= at+neighbours && i+1 < len(lines) && !endsSentence(lines[i].text); i++ {
		if sameSize(lines[i], lines[at]) && runsOn(lines[i], lines[i+1]) {
			edge = max(edge, lines[i].right)
			wraps++
		}
	}
	return edge, wraps
}

// paragraphs is text that is being joined.
type paragraphs struct {
	text []byte
	last placed
}

// flush ends the paragraph, and appends the footnotes that were waiting for its end.
func (p *paragraphs) flush(notes *paragraphs) {
	if len(notes.text) > 0 {
		p.text = append(append(p.text, codec.ParagraphBreak...), notes.text...)
		*notes = paragraphs{}
	}
}

// flow holds what the whole file says about its lines.
type flow struct {
	leading float64
	words   lexicon
}

func (f flow) add(to *paragraphs, next placed) {
	switch {
	case len(to.text) == 0:
	case f.continues(to.last, next):
		to.text = f.words.join(to.text, to.last.text, next.text)
	default:
		to.text = append(to.text, codec.ParagraphBreak...)
	}
	to.text = append(to.text, strings.ReplaceAll(next.text, softHyphen, "")...)
	to.last = next
}

// continues reports whether b is in the same paragraph as a, the line before it.
func (f flow) continues(a, b placed) bool {
	if a.text == "" || isBullet(firstRune(b.text)) {
		return false
	}
	drop := a.y - b.y
	samePage := a.page == b.page
	if samePage && math.Abs(drop) < a.size/2 && b.left >= a.right-a.size && b.left < a.right+a.size {
		return true // PDFium broke one line, as it does at a raised character
	}
	newColumn := !samePage || drop < 0
	near := !newColumn && drop < paragraphGap*f.leading*max(a.size, b.size)
	reach := a.right + wordSpace*a.size + b.firstWord
	wide := reach-a.left > narrowestColumn*a.size
	full := wide && reach > a.edge
	switch {
	case runsOn(a.line, b.line) && (near || newColumn):
		return wide && (full || a.right-a.left > (a.edge-a.left)/2)
	case runsOn(a.line, b.line): // perhaps around a figure, but a lone word is a mark such as "iii"
		return full && sameSize(a.line, b.line) && strings.ContainsAny(b.text, " .")
	case !full || !sameSize(a.line, b.line):
		return false
	case endsSentence(a.text) && !unicode.IsLower(firstRune(b.text)):
		return near && reach > a.margin && b.left < a.left+indent*a.size
	}
	return near || newColumn
}

// runsOn reports whether the words alone say that a sentence goes on from a to b.
func runsOn(a, b line) bool { return !endsSentence(a.text) && unicode.IsLower(firstRune(b.text)) }

func sameSize(a, b line) bool { return math.Abs(a.size-b.size) <= sizeTolerance*max(a.size, b.size) }

func endsSentence(text string) bool {
	return strings.ContainsRune(".!?:;。！？", lastRune(strings.TrimRight(text, `"'”’»)]」`)))
}

// isBullet takes private-use characters too, which Word's symbol fonts have for bullets.
func isBullet(r rune) bool {
	return strings.ContainsRune("•◦▪■●○‣", r) || unicode.Is(unicode.Co, r)
}

func firstRune(s string) rune {
	r, _ := utf8.DecodeRuneInString(s)
	return r
}

func lastRune(s string) rune {
	r, _ := utf8.DecodeLastRuneInString(s)
	return r
}

// usualLeading returns the commonest distance between two lines of one sentence.
func usualLeading(pages []page) float64 {
	votes := map[float64]int{}
	for _, p := range pages {
		for i := 1; i < len(p.lines); i++ {
			a, b := p.lines[i-1], p.lines[i]
			if leading := (a.y - b.y) / a.size; runsOn(a, b) && leading > 0.5 && leading < 3 {
				votes[math.Round(leading*20)/20]++
			}
		}
	}
	return mode(votes, defaultLeading)
}

// usualSize returns the size of most of the text.
func usualSize(pages []page) float64 {
	votes := map[float64]int{}
	for _, p := range pages {
		for _, l := range p.lines {
			votes[math.Round(l.size*10)/10] += len(l.text)
		}
	}
	return mode(votes, 0)
}

// mode returns the smallest of the values with the most votes, or a fallback if there is none.
func mode(votes map[float64]int, fallback float64) float64 {
	best, most := fallback, 0
	for _, value := range slices.Sorted(maps.Keys(votes)) {
		if votes[value] > most {
			best, most = value, votes[value]
		}
	}
	return best
}
