package domain

import (
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/trie"
)

// TitleCategory puts a title of the source language in a category.
type TitleCategory struct{ Title, Category string }

// Selection says how to choose the domain lexicon.
type Selection struct {
	Labels [][]bitext.Word
	Titles []TitleCategory
	// Threshold is the share of the titles that match labels which a category must hold.
	Threshold float64
	// Source and Target weigh termbases, and may be nil. Source must be prepared for the labels' words.
	Source, Target *Space
}

// phrases is a set of word sequences.
type phrases struct {
	*trie.Trie
	whole []bool // by node
}

func newPhrases() *phrases { return &phrases{Trie: trie.New(0)} }

func (p *phrases) add(words []bitext.Word) {
	node := p.Insert(words)
	p.whole = append(p.whole, make([]bool, p.Len()-len(p.whole))...)
	p.whole[node] = true
}

func (p *phrases) has(words []bitext.Word) bool {
	node := p.Find(words)
	return node != trie.Root && p.whole[node]
}

// Lexicon returns a function that gives a pair's share in the domain lexicon, and the chosen categories. The
// share is 1 for a sentence that holds a label and for a title in a chosen category. For
// another entry that is part of a label, it is its translation's CL-ESA similarity to all labels.
func Lexicon(c *bitext.Corpus, s Selection) (share func(pair int) float32, categories []string) {
	labels, parts := newPhrases(), trie.New(0)
	for _, label := range s.Labels {
		if slices.ContainsFunc(label, func(word bitext.Word) bool { return !c.Source.IsFunction(word) }) {
			labels.add(label)
		}
		for start := 0; s.Source != nil && start < len(label); start++ {
			parts.Insert(label[start:])
		}
	}
	titles, categories := chooseTitles(&c.Source, labels, s)
	var ontology []float32
	if s.Source != nil {
		ontology = s.Source.Project(s.Labels...)
	}
	return func(p int) (share float32) {
		switch kind, source := c.Kinds[p], c.Source.Text(p); {
		case kind == bitext.Sentence:
			labels.Matches(source, func(_, _ int, node uint32) {
				if labels.whole[node] {
					share = 1
				}
			})
		case kind != bitext.Term && kind != bitext.Name:
		case titles.has(source):
			share = 1
		case parts.Find(source) != trie.Root:
			s.Target.Prepare(c.Target.Text(p))
			share = Cosine(ontology, s.Target.Project(c.Target.Text(p)))
		}
		return share
	}, categories
}

// titleWords returns the words of a title, or none if one of them is in no label or pair.
func titleWords(side *bitext.Side, title string) (words []bitext.Word) {
	for _, token := range bitext.Tokenise(bitext.Unqualified(strings.ReplaceAll(title, "_", " "))) {
		word, ok := side.Find(strings.ToLower(token))
		if !ok {
			return nil
		}
		words = append(words, word)
	}
	return words
}

// chooseTitles returns the titles of the categories that hold enough of the titles that
// match labels, and a larger share of those than of all titles.
func chooseTitles(side *bitext.Side, labels *phrases, s Selection) (titles *phrases, categories []string) {
	type tally struct{ matched, all float64 }
	tallies, matches, distinct := map[string]tally{}, map[uint32]bool{}, map[string]bool{}
	words := make([][]bitext.Word, len(s.Titles))
	for i, entry := range s.Titles {
		t := tallies[entry.Category]
		words[i] = titleWords(side, entry.Title)
		t.all++
		if labels.has(words[i]) {
			t.matched++
			matches[labels.Find(words[i])] = true
		}
		tallies[entry.Category], distinct[entry.Title] = t, true
	}
	chosen := map[string]bool{}
	for category, t := range tallies {
		if share := t.matched / float64(len(matches)); share >= s.Threshold && share >= t.all/float64(len(distinct)) {
			chosen[category], categories = true, append(categories, category)
		}
	}
	slices.Sort(categories)
	titles = newPhrases()
	for i, entry := range s.Titles {
		if chosen[entry.Category] {
			titles.add(words[i])
		}
	}
	return titles, categories
}
