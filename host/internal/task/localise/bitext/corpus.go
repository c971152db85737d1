// Package bitext reads, tokenises and stores a parallel corpus with its word alignments.
package bitext

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/store"
)

// MaxTokens is the length of the longest text that is learned from. Aligning takes
// time in proportion to the product of the two lengths.
const MaxTokens = 100

// Word is the id of a lower-cased token in its language's vocabulary.
type Word = uint32

// Kind says where a pair came from.
type Kind = uint8

// The kinds of pair.
const (
	Sentence Kind = iota // of parallel text
	Term                 // an entry of a lexicon
	Name                 // an entry that looks like a proper name, and says little about its words
	Known                // a label that the ontology had translated already
	Phrase               // an entry of a ready-made phrase table
	Kinds
)

// Link joins the words at two positions of a pair.
type Link struct{ Source, Target uint8 }

// Side holds the texts of one language.
type Side struct {
	Language string
	Words    []string // the vocabulary
	// Function marks the stop words and punctuation among the words that the texts hold.
	Function []bool

	tokens, offsets []uint32
	// saved finds the first words, if they were loaded, so that loading hashes nothing. added finds the others.
	saved store.Strings
	added text.Vocabulary
}

// Find returns the word of a token in lower case, if the vocabulary has it.
func (s *Side) Find(token string) (Word, bool) {
	if word, ok := s.saved.Find(token); ok {
		return word, true
	}
	word, ok := s.added.Find(token)
	return word + Word(s.saved.Len()), ok
}

// Add returns the word of a token in lower case, which it adds to the vocabulary if it is new.
func (s *Side) Add(token string) Word {
	if s.saved.Len() > 0 {
		if word, ok := s.saved.Find(token); ok {
			return word
		}
	}
	word := s.added.Add(token) + Word(s.saved.Len())
	if int(word) == len(s.Words) {
		s.Words = append(s.Words, token)
	}
	return word
}

// Text returns the words of pair i.
func (s *Side) Text(i int) []Word { return s.tokens[s.offsets[i]:s.offsets[i+1]:s.offsets[i+1]] }

// Intern returns the words of tokens, and adds those that are new to the vocabulary.
func (s *Side) Intern(tokens []string) []Word {
	words := make([]Word, len(tokens))
	for i, token := range tokens {
		words[i] = s.Add(strings.ToLower(token))
	}
	return words
}

// Tokens returns the tokens of words.
func (s *Side) Tokens(words []Word) []string {
	tokens := make([]string, len(words))
	for i, word := range words {
		tokens[i] = s.Words[word]
	}
	return tokens
}

// Letters returns how many characters words have.
func (s *Side) Letters(words []Word) (letters float32) {
	for _, word := range words {
		letters += float32(utf8.RuneCountInString(s.Words[word]))
	}
	return letters
}

// IsFunction reports whether word is a stop word or punctuation.
func (s *Side) IsFunction(word Word) bool { return int(word) < len(s.Function) && s.Function[word] }

// Analyzer returns the rules of a tag's language, or plain ones if it has none.
func Analyzer(tag string, stem bool) (*text.Analyzer, error) {
	language := Primary(tag)
	if !slices.Contains(text.Languages(), language) {
		language = "none"
	}
	return text.New(text.Settings{Language: language, Lowercase: true, StopWords: true, Stem: stem})
}

// Counts returns how often each word occurs in the given pairs.
func (s *Side) Counts(pairs []int) []float32 {
	counts := make([]float32, len(s.Words))
	for _, i := range pairs {
		for _, word := range s.Text(i) {
			counts[word]++
		}
	}
	return counts
}

// CountsBetween returns how often each word occurs in the pairs from start up to end.
func (s *Side) CountsBetween(start, end int) []float32 {
	counts := make([]float32, len(s.Words))
	for _, word := range s.tokens[s.offsets[start]:s.offsets[end]] {
		counts[word]++
	}
	return counts
}

// markFunction sets Function. Without a list of stop words, the commonest words stand in.
func (s *Side) markFunction(pairs []int) error {
	// A word stands in from this share of all tokens and this count. No stop word is longer than longest bytes.
	const commonShare, leastCount, longest = 0.003, 50, 24
	analyzer, err := Analyzer(s.Language, false)
	if err != nil {
		return err
	}
	unlisted := analyzer.Settings().Language == "none"
	s.Function = make([]bool, len(s.Words))
	for word, count := range s.Counts(pairs) {
		token := s.Words[word]
		common := count >= max(leastCount, commonShare*float32(len(s.tokens)))
		s.Function[word] = IsPunctuation(token) || unlisted && common || len(token) <= longest && analyzer.Word(token).Stop
	}
	return nil
}

// Primary returns the language of a tag without its region: "pt" for "pt-BR".
func Primary(tag string) string {
	language, _, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(tag), "_", "-"), "-")
	return language
}

// Corpus is a list of pairs of texts, each a source and its translation.
type Corpus struct {
	Source, Target Side
	Kinds          []Kind   // by pair
	Documents      []uint32 // by pair; a document's pairs stand together
	// Scores holds the four scores of each pair of the kind Phrase, in order.
	Scores    []float32
	Truecaser Truecaser

	links       []Link
	linkOffsets []uint32
}

// New returns an empty corpus of two languages.
func New(from, to string) *Corpus {
	return &Corpus{Source: Side{Language: from, offsets: []uint32{0}}, Target: Side{Language: to, offsets: []uint32{0}}}
}

// Len returns the number of pairs.
func (c *Corpus) Len() int { return len(c.Kinds) }

// Add appends a pair, unless a side is empty or longer than MaxTokens, and reports
// whether it did. A Term that looks like a proper name becomes a Name.
func (c *Corpus) Add(source, target string, kind Kind, document uint32) bool {
	var buffers [2][32]string // Most texts fit, and so are tokenised on the stack.
	from, to := appendTokens(buffers[0][:0], source), appendTokens(buffers[1][:0], target)
	if min(len(from), len(to)) == 0 || max(len(from), len(to)) > MaxTokens {
		return false
	}
	if kind == Term && isName(from, to) {
		kind = Name
	}
	c.Source.append(c.Source.Intern(from))
	c.Truecaser.observe(from, to, c.Target.append(c.Target.Intern(to)), kind)
	c.Kinds, c.Documents = append(c.Kinds, kind), append(c.Documents, document)
	return true
}

func (s *Side) append(words []Word) []Word {
	s.tokens = append(s.tokens, words...)
	s.offsets = append(s.offsets, uint32(len(s.tokens)))
	return words
}

// isName reports whether an entry is capitalised and the same in both languages, or
// ends with a capitalised word in one and has one after its first in the other.
func isName(source, target []string) bool {
	if slices.Equal(source, target) {
		return strings.ToLower(source[0]) != source[0] || len(source) > 1
	}
	return len(source) > 1 && IsCapitalised(source[len(source)-1]) && slices.ContainsFunc(target[1:], IsCapitalised)
}

// Finish marks the function words. It must follow the last Add.
func (c *Corpus) Finish() error {
	pairs := c.Pairs(Sentence, Term, Name, Known, Phrase)
	if err := c.Source.markFunction(pairs); err != nil {
		return err
	}
	return c.Target.markFunction(pairs)
}

// Pairs returns the numbers of the pairs of the given kinds.
func (c *Corpus) Pairs(kinds ...Kind) []int {
	var wanted [Kinds]bool
	count := 0
	for _, kind := range kinds {
		wanted[kind] = true
		count += bytes.Count(c.Kinds, []byte{kind})
	}
	pairs := make([]int, 0, count)
	for i := 0; len(pairs) < count; i++ {
		if wanted[c.Kinds[i]] {
			pairs = append(pairs, i)
		}
	}
	return pairs
}

// Links returns the word alignment of pair i.
func (c *Corpus) Links(i int) []Link { return c.links[c.linkOffsets[i]:c.linkOffsets[i+1]] }

// SetLinks sets the word alignment of every pair.
func (c *Corpus) SetLinks(links [][]Link) {
	c.links, c.linkOffsets = slices.Concat(links...), make([]uint32, len(links)+1)
	for i, pair := range links {
		c.linkOffsets[i+1] = c.linkOffsets[i] + uint32(len(pair))
	}
}

// Sample returns an evenly spaced sample of at most limit items.
func Sample[T any](pairs []T, limit int) []T {
	if len(pairs) <= limit {
		return pairs
	}
	kept := make([]T, limit)
	for i := range kept {
		kept[i] = pairs[i*len(pairs)/limit]
	}
	return kept
}
