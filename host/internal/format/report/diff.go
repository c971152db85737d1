package report

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// Diff shows how a text differs from an older one. Sentences are matched first, and then
// the words of those that changed, both by Myers's algorithm.
type Diff struct {
	Title string
	// Old and New are the sentences of the two texts.
	Old, New []string
	// MaxBytes is about the most text that is shown. The changes past it are only counted.
	MaxBytes int
}

// maxCompared is the most sentences, or words, that are compared at a time, since the
// time grows with their square. Longer stretches are shown as replaced whole.
const maxCompared = 10_000

// minKeptWords is the share of its words that a stretch must keep for a diff by word to be readable.
const minKeptWords = 0.4

// piece is a stretch of a diff.
type piece struct {
	// Kind is "del", "ins", "note", or empty for text that both have.
	Kind, Text string
}

// edit is tokens that both texts have, and then those that were deleted and inserted after them.
type edit struct{ same, deleted, inserted []string }

func compare(before, after []string) []edit {
	var head []string
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		head, before, after = append(head, before[0]), before[1:], after[1:]
	}
	if len(before)+len(after) > maxCompared {
		return []edit{{head, before, after}}
	}
	// The library compares characters, so each distinct token becomes one.
	codes := map[string]rune{}
	encode := func(tokens []string) (runes []rune) {
		for _, token := range tokens {
			if codes[token] == 0 {
				codes[token] = rune(1 + len(codes))
			}
			runes = append(runes, codes[token])
		}
		return runes
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // A deadline would make the result depend on the machine's load.
	edits := []edit{{same: head}}
	for _, d := range differ.DiffMainRunes(encode(before), encode(after), false) {
		n, last := len([]rune(d.Text)), &edits[len(edits)-1]
		switch d.Type {
		case diffmatchpatch.DiffDelete:
			last.deleted, before = append(last.deleted, before[:n]...), before[n:]
		case diffmatchpatch.DiffInsert:
			last.inserted, after = append(last.inserted, after[:n]...), after[n:]
		default:
			edits, before, after = append(edits, edit{same: before[:n]}), before[n:], after[n:]
		}
	}
	return edits
}

var wordWithSpace = regexp.MustCompile(`\S+\s*`)

// changes returns the pieces for sentences that were replaced by others.
func (e edit) changes() []piece {
	before, after := strings.Join(e.deleted, " ")+" ", strings.Join(e.inserted, " ")+" "
	var pieces []piece
	kept := 0
	for _, w := range compare(wordWithSpace.FindAllString(before, -1), wordWithSpace.FindAllString(after, -1)) {
		same := strings.Join(w.same, "")
		kept += len(same)
		pieces = append(pieces, piece{"", same}, piece{"del", strings.Join(w.deleted, "")}, piece{"ins", strings.Join(w.inserted, "")})
	}
	if float64(2*kept) < minKeptWords*float64(len(before)+len(after)) {
		return []piece{{"del", before}, {"ins", after}}
	}
	return pieces
}

// context returns the pieces for unchanged sentences, of which it keeps the first and the last.
func (e edit) context() []piece {
	n := len(e.same)
	if n <= 3 {
		return []piece{{"", strings.Join(e.same, " ") + " "}}
	}
	return []piece{{"", e.same[0]}, {"note", fmt.Sprintf("%d sentences are unchanged", n-2)}, {"", e.same[n-1] + " "}}
}

func (d Diff) layout() (string, any, error) {
	var pieces []piece
	room, left := d.MaxBytes, 0
	for _, e := range compare(d.Old, d.New) {
		if room <= 0 {
			left += len(e.deleted) + len(e.inserted)
			continue
		}
		for _, p := range append(e.context(), e.changes()...) {
			if strings.TrimSpace(p.Text) == "" || room <= 0 {
				continue
			}
			if len(p.Text) > room && p.Kind != "note" {
				p.Text = strings.ToValidUTF8(p.Text[:room], "") + "…"
			}
			pieces = append(pieces, p)
			room -= len(p.Text)
		}
	}
	if room <= 0 {
		pieces = append(pieces, piece{"note", "The diff is cut here. " + Counted(left, "more sentence") + " changed."})
	}
	return "diff", struct {
		Title  string
		Pieces []piece
	}{d.Title, pieces}, nil
}
