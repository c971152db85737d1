package spelling

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/trie"
)

// Only words of minLetters to maxLetters letters are learned from and generated. Shorter ones resemble each other by chance.
const minLetters, maxLetters = 4, 40

// Pair is a source word and a target word that translates it.
type Pair struct{ Source, Target string }

// Eligible reports whether a word is all letters, and neither too short nor too long to be spelled.
func Eligible(word string) bool {
	n := utf8.RuneCountInString(word)
	return minLetters <= n && n <= maxLetters && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
}

// AlignedWords returns the distinct pairs of content words that are linked in the given pairs.
// A word that a sentence merely repeats is left out, since most are names.
func AlignedWords(c *bitext.Corpus, pairs []int) (linked []Pair) {
	seen := trie.New(len(pairs) / 2)
	for _, p := range pairs {
		source, target := c.Source.Text(p), c.Target.Text(p)
		for _, link := range c.Links(p) {
			f, e := source[link.Source], target[link.Target]
			if c.Source.IsFunction(f) || c.Target.IsFunction(e) || seen.Child(f, e) != trie.Root {
				continue
			}
			pair := Pair{c.Source.Words[f], c.Target.Words[e]}
			if pair.Source == pair.Target && (c.Kinds[p] == bitext.Sentence || bitext.IsCapitalised(c.Truecaser.Form(e, true))) {
				continue
			}
			seen.Add(f, e)
			if Eligible(pair.Source) && Eligible(pair.Target) {
				linked = append(linked, pair)
			}
		}
	}
	return linked
}
