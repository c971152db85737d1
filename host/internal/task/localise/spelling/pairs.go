package spelling

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/trie"
)

// The lengths, in letters, of the words that are learned from and spelled.
const shortest, longest = 4, 40

// Pair is a source word and a target word that translates it.
type Pair struct{ Source, Target string }

// Fits reports whether a word is all letters, and neither too short nor too long to be spelled.
func Fits(word string) bool {
	n := utf8.RuneCountInString(word)
	return shortest <= n && n <= longest && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
}

// Linked returns the distinct pairs of content words that are linked in the given pairs.
// A word that a sentence merely repeats is left out, since most are names.
func Linked(c *bitext.Corpus, pairs []int) (linked []Pair) {
	seen := trie.New(len(pairs) / 2)
	for _, p := range pairs {
		source, target := c.Source.Text(p), c.Target.Text(p)
		for _, link := range c.Links(p) {
			f, e := source[link.Source], target[link.Target]
			if c.Source.IsFunction(f) || c.Target.IsFunction(e) || seen.Child(f, e) != trie.Root {
				continue
			}
			pair := Pair{c.Source.Words[f], c.Target.Words[e]}
			if pair.Source == pair.Target && (c.Kinds[p] == bitext.Sentence || bitext.IsCapitalised(c.Casing.Spelling(e, true))) {
				continue
			}
			if seen.Add(f, e); Fits(pair.Source) && Fits(pair.Target) {
				linked = append(linked, pair)
			}
		}
	}
	return linked
}
