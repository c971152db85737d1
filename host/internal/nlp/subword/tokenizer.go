// Package subword cuts text into the pieces that a pre-trained encoder reads:
// WordPiece for BERT, byte-level BPE for RoBERTa, and Unigram for XLM-R.
//
// It follows the pipeline of Hugging Face's tokenizers, and is set up by their
// tokenizer.json: added tokens are matched, and the text between them is
// normalised, split into words, and cut by the model. Each token keeps its offsets
// in the original text.
package subword

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/platform/store"
)

// Token is one piece of a text. Offsets count bytes, and lie between characters,
// so the tokens of one character all cover the whole of it.
type Token struct {
	ID         uint32
	Start, End uint32
}

// Frame holds the special tokens that a model expects around its input.
type Frame struct {
	Before, After []uint32
	Between       []uint32 // the two texts of a pair
	SecondType    uint32   // the token type of a pair's second text, and of After
}

// Tokenizer is safe for concurrent use.
type Tokenizer struct {
	spec   spec
	tables tables

	raw, normalised addedTokens
	normalisers     []normaliser
	splitters       []splitter
	cutsAtSpaces    bool
	cut             func(tokens []Token, word aligned) []Token
}

// spec is all of a tokenizer but its large tables.
type spec struct {
	Added       []addedToken
	Normalisers []component
	Splitters   []component
	Model       modelSpec
	Frame       Frame
	// TrimOffsets leaves spaces out of offsets, and KeepFirstSpace spares one that begins the text.
	TrimOffsets, KeepFirstSpace bool
}

// tables are flat, so that they are used straight from a file.
type tables struct {
	vocabulary *store.Strings // by id
	scores     []float64      // Unigram: the log probability of each id
	merges     *store.Strings // BPE: pairs of ids, by rank
	merged     []uint32       // BPE: the id that each merge makes
}

func assemble(s spec, tab tables) (*Tokenizer, error) {
	t := &Tokenizer{spec: s, tables: tab, cutsAtSpaces: s.cutsAtSpaces()}
	var err error
	t.normalisers, err = build(s.Normalisers, newNormaliser)
	if err != nil {
		return nil, err
	}
	t.splitters, err = build(s.Splitters, newSplitter)
	if err != nil {
		return nil, err
	}
	switch {
	case s.Model.Type == wordPiece:
		t.cut = t.cutWordPiece
	case s.Model.Type == bpe && len(tab.merged) == tab.merges.Len():
		t.cut = t.cutBPE
	case s.Model.Type == unigram && len(tab.scores) == tab.vocabulary.Len():
		t.cut = t.cutUnigram
	default:
		return nil, errors.New("the tokenizer's tables do not fit its model")
	}
	for _, token := range s.Added {
		if token.Normalised {
			token.Content = string(t.normalise(align(token.Content, 0)).text)
			t.normalised.add(token)
		} else {
			t.raw.add(token)
		}
	}
	return t, nil
}

func build[T any](components []component, one func(component) (T, error)) ([]T, error) {
	built := make([]T, len(components))
	for i, c := range components {
		var err error
		if built[i], err = one(c); err != nil {
			return nil, err
		}
	}
	return built, nil
}

// Frame returns the special tokens, which Append does not add.
func (t *Tokenizer) Frame() Frame { return t.spec.Frame }

// Size returns a number that is above every id.
func (t *Tokenizer) Size() int {
	size := t.tables.vocabulary.Len()
	frame := t.spec.Frame
	for _, ids := range [][]uint32{frame.Before, frame.Between, frame.After, t.tables.merged, {t.spec.Model.Unknown}} {
		for _, id := range ids {
			size = max(size, int(id)+1)
		}
	}
	for _, token := range t.spec.Added {
		size = max(size, int(token.ID)+1)
	}
	return size
}

// Append appends the tokens of a text of less than 4 GiB.
func (t *Tokenizer) Append(tokens []Token, text string) []Token {
	added := func(id uint32, match aligned) {
		tokens = append(tokens, match.token(id, 0, len(match.text)))
		t.trim(tokens[len(tokens)-1:], text, unicode.IsSpace)
	}
	words := func(word aligned) {
		first := len(tokens)
		tokens = t.cut(tokens, word)
		t.trim(tokens[first:], text, func(r rune) bool { return r == ' ' })
	}
	for _, split := range slices.Backward(t.splitters) {
		next := words
		words = func(piece aligned) { split(piece, next) }
	}
	for start := 0; start < len(text); {
		end := t.stretchEnd(text, start)
		t.raw.split(align(text[start:end], start), added, func(between aligned) {
			t.normalised.split(t.normalise(between), added, words)
		})
		start = end
	}
	return tokens
}

// stretchBytes is about how much text is aligned at a time, since that takes nine times its size.
const stretchBytes = 32 << 10

// stretchEnd returns a place where cutting the text changes no token: before a
// single space between two letters.
func (t *Tokenizer) stretchEnd(text string, start int) int {
	for at := start + stretchBytes; t.cutsAtSpaces && at < len(text); at++ {
		if text[at] != ' ' {
			continue
		}
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[at+1:])
		if unicode.IsLetter(before) && unicode.IsLetter(after) {
			return at
		}
	}
	return len(text)
}

// cutsAtSpaces reports whether a space between letters always ends a word, and
// the text after it is read alike with and without the text before.
func (s *spec) cutsAtSpaces() bool {
	joinsWords := func(c component) bool {
		return !orElse(c.Split, true) || !orElse(c.UseRegex, true) || c.StripLeft || c.Type == "Replace" && c.Pattern.Regex != " {2,}"
	}
	spansSpace := func(token addedToken) bool {
		last, _ := utf8.DecodeLastRuneInString(token.Content)
		return strings.Contains(token.Content, " ") || token.TakesRight && unicode.IsLetter(last)
	}
	return len(s.Splitters) > 0 && !slices.ContainsFunc(slices.Concat(s.Normalisers, s.Splitters), joinsWords) && !slices.ContainsFunc(s.Added, spansSpace)
}

func (t *Tokenizer) normalise(a aligned) aligned {
	for _, step := range t.normalisers {
		a = step(a)
	}
	return a
}

func (t *Tokenizer) trim(tokens []Token, text string, space func(rune) bool) {
	if !t.spec.TrimOffsets {
		return
	}
	for i := range tokens {
		token := &tokens[i]
		covered := text[token.Start:token.End]
		rest := strings.TrimLeftFunc(covered, space)
		if !t.spec.KeepFirstSpace || token.Start > 0 || len(covered)-len(rest) > 1 {
			token.Start = token.End - uint32(len(rest))
		}
		token.End -= uint32(len(rest) - len(strings.TrimRightFunc(rest, space)))
	}
}

// Put adds the tokenizer to a file, as sections whose names begin with name.
func (t *Tokenizer) Put(w *store.Writer, name string) {
	w.JSON(name, t.spec)
	w.Strings(name+"/vocabulary", t.tables.vocabulary)
	store.PutArray(w, name+"/scores", t.tables.scores)
	w.Strings(name+"/merges", t.tables.merges)
	w.Uint32s(name+"/merged", t.tables.merged)
}

// Load returns what Put added. It uses the file's memory.
func Load(f *store.File, name string) (*Tokenizer, error) {
	var s spec
	f.JSON(name, &s)
	t, err := assemble(s, tables{
		vocabulary: f.Strings(name + "/vocabulary"),
		scores:     store.Array[float64](f, name+"/scores"),
		merges:     f.Strings(name + "/merges"),
		merged:     f.Uint32s(name + "/merged"),
	})
	if err != nil {
		f.Damaged(err.Error())
	}
	return t, f.Err()
}
