// Package window extracts sparse features from spans of text: it lays a window of words
// around each span, weights the words by an influence function, and numbers the hashed features.
package window

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/work"
)

// Atom is a part of a feature's name, such as a stem, with its hash.
type Atom struct {
	Hash uint64
	Text string
}

// NewAtom hashes s, by FNV-1a. Models store these hashes.
func NewAtom(s string) Atom {
	hash := uint64(0xcbf29ce484222325)
	for i := range len(s) {
		hash = (hash ^ uint64(s[i])) * 0x100000001b3
	}
	return Atom{hash, s}
}

// Mix returns the hash of a sequence from that of its beginning and of its last part.
func Mix(sequence, last uint64) uint64 {
	hash := (sequence<<27 | sequence>>37 ^ last) * 0x9e3779b97f4a7c15
	return hash ^ hash>>32
}

// Form is all that features need to know of one spelling.
type Form struct {
	// What every window reads comes first, to share a line of the cache.
	Stop       bool
	Cosine     float32 // of Term and Substitute
	Term       Atom
	Exact      Atom // the spelling itself
	Lower      Atom
	Shape      Atom // such as "Xx" for "Paris" and "9999" for "1848"
	Substitute Atom // a source term that stands in for Term, if Cosine is above 0
}

// NewForm describes a spelling.
func NewForm(spelling string, word text.Word) Form {
	return Form{
		Stop:  word.Stop,
		Term:  NewAtom(word.Term),
		Exact: NewAtom(spelling),
		Lower: NewAtom(strings.ToLower(spelling)),
		Shape: NewAtom(shape(spelling)),
	}
}

// NewForms describes the spellings of a corpus, on all threads.
func NewForms(ctx context.Context, words *text.Corpus, describe func(string, text.Word) Form) ([]Form, error) {
	forms := make([]Form, len(words.Forms))
	return forms, work.Chunks(ctx, len(forms), 1024, func(_, lo, hi int) error {
		for i, form := range words.Forms[lo:hi] {
			forms[lo+i] = describe(form.Spelling, text.Word{Term: words.Terms[form.Term], Stop: form.Stop})
		}
		return nil
	})
}

const plainShape = "x"

func shape(spelling string) string {
	const longest = 4
	var buffer [longest]byte
	classes := buffer[:0]
	for _, r := range spelling {
		class := byte('.')
		switch {
		case unicode.IsUpper(r):
			class = 'X'
		case unicode.IsLetter(r) || unicode.IsMark(r):
			class = 'x'
		case unicode.IsNumber(r):
			class = '9'
		}
		if len(classes) < longest && (len(classes) == 0 || class == '9' || class != classes[len(classes)-1]) {
			classes = append(classes, class)
		}
	}
	return string(classes)
}

// Document is an analysed text. It never changes.
type Document struct {
	Text   string
	Words  []text.Token
	Forms  []Form // by Token.Form
	Points text.Offsets
	// Expansions holds the long form of each abbreviation that the text defines, by Token.Form.
	Expansions map[uint32]Run
	// Breaks holds the sentences that a tokenizer's plugin found, or is nil.
	Breaks []text.Range
}

// NewDocument returns the document of a text and its tokens, which it takes over.
func NewDocument(s string, tokens []text.Token, forms []Form, settings Settings) *Document {
	d := &Document{Text: s, Words: tokens, Forms: forms, Points: text.NewOffsets(s)}
	if settings.Windows.Around == AroundMiddle {
		d.Words = withoutStopWords(tokens, forms)
	}
	if settings.Columns.Abbreviations {
		d.Expansions = d.abbreviations()
	}
	return d
}

// withoutStopWords is slices.DeleteFunc without a branch on each word, which no processor can guess.
func withoutStopWords(tokens []text.Token, forms []Form) []text.Token {
	kept := 0
	for _, token := range tokens {
		step := 1
		if forms[token.Form].Stop {
			step = 0
		}
		tokens[kept] = token
		kept += step
	}
	return tokens[:kept]
}

// Form returns the form of word i.
func (d *Document) Form(i int) *Form { return &d.Forms[d.Words[i].Form] }

// Gap returns the first punctuation mark between word i and the one before it, or "".
func (d *Document) Gap(i int) string {
	start, end := 0, len(d.Text)
	if i > 0 {
		start = int(d.Words[i-1].End)
	}
	if i < len(d.Words) {
		end = int(d.Words[i].Start)
	}
	gap := d.Text[start:end]
	if gap == " " {
		return ""
	}
	for at, r := range gap {
		if r == '\n' && strings.Count(gap, "\n") > 1 || unicode.IsPunct(r) || unicode.IsSymbol(r) {
			return gap[at : at+len(string(r))]
		}
	}
	return ""
}

// Run is the words from Lo up to Hi of a document.
type Run struct{ Lo, Hi int }

// Len returns the number of words.
func (r Run) Len() int { return r.Hi - r.Lo }

// Compare orders runs by their first word, then by their last.
func (r Run) Compare(other Run) int { return cmp.Or(r.Lo-other.Lo, r.Hi-other.Hi) }

// Span is a stretch of a document that can have labels.
type Span struct {
	text.Range
	Run // the words that the range touches
	// Whole makes the window these very words, where it would lie around their middle.
	Whole bool
}

// At returns the span of a range of bytes.
func (d *Document) At(r text.Range) Span {
	lo, _ := slices.BinarySearchFunc(d.Words, r.Start+1, func(t text.Token, at int) int { return cmp.Compare(int(t.End), at) })
	n, _ := slices.BinarySearchFunc(d.Words[lo:], r.End, func(t text.Token, at int) int { return cmp.Compare(int(t.Start), at) })
	return Span{Range: r, Run: Run{lo, lo + n}}
}

// Over returns the span of a run of at least one word.
func (d *Document) Over(run Run) Span {
	return Span{Range: text.Range{Start: int(d.Words[run.Lo].Start), End: int(d.Words[run.Hi-1].End)}, Run: run}
}
