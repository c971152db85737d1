package localise

import (
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/ontology"
)

// The constants of the check for swapped languages.
const (
	// dominance is how many times more often a word must stand on one side to belong there, and how
	// many times more words must be on the wrong side. Names and loanwords stand on both.
	dominance = 3
	// minCrossed is how many words on the wrong side it takes. One or two can be false friends.
	minCrossed = 3
	// sampledPairs is how many of a file's pairs are compared with the other files.
	sampledPairs = 500
)

// dataFile is a file of training data, which gave the corpus's pairs from start up to end.
type dataFile struct {
	path       string
	start, end int
}

func (f dataFile) pairs() []int {
	pairs := make([]int, f.end-f.start)
	for i := range pairs {
		pairs[i] = f.start + i
	}
	return pairs
}

// sideCounts holds how often each word occurs in some pairs, on the source's side and on the target's.
type sideCounts struct{ source, target []float32 }

// votes counts the words that stand on the side of their language, and those on the other.
type votes struct{ straight, crossed int }

func (v votes) swapped() bool { return v.crossed >= minCrossed && v.crossed > dominance*v.straight }

// vote returns the votes of words that are said to be in the source language.
func (n sideCounts) vote(c *bitext.Corpus, words map[string]bool) (v votes) {
	count := func(side *bitext.Side, counts []float32, word string) float32 {
		if id, ok := side.Find(word); ok {
			return counts[id]
		}
		return 0
	}
	for word := range words {
		switch source, target := count(&c.Source, n.source, word), count(&c.Target, n.target, word); {
		case bitext.IsPunctuation(word) || isCode(word):
		case source > dominance*target:
			v.straight++
		case target > dominance*source:
			v.crossed++
		}
	}
	return v
}

// checkDirection refuses training data whose two sides are the other way round than the labels
// to be translated, or than the other files. Stop words cannot tell that, since terms have few,
// but the vocabularies can. It must be called before the ontology's translations join the corpus.
func checkDirection(c *bitext.Corpus, data []dataFile, path string, labels []ontology.Label) error {
	words := map[string]bool{}
	for _, label := range labels {
		if label.Existing == "" {
			for _, token := range bitext.Tokenise(label.Text) {
				words[strings.ToLower(token)] = true
			}
		}
	}
	from, to := c.Source.Language, c.Target.Language
	counts, all := make([]sideCounts, len(data)), sideCounts{c.Source.Counts(nil), c.Target.Counts(nil)}
	for i, f := range data {
		counts[i] = sideCounts{c.Source.CountsBetween(f.start, f.end), c.Target.CountsBetween(f.start, f.end)}
		all.add(counts[i], 1)
	}
	// If no file has a word of the labels on the source's side, one on the other side is evidence enough.
	useless := all.vote(c, words).straight == 0
	for i, f := range data {
		if v := counts[i].vote(c, words); v.swapped() || useless && v.straight == 0 && v.crossed > 0 {
			return files.Errorf(f.path, 0, "the words of %s's labels are on the side that is read as %s, not as %s: "+
				"either --from and --to are swapped, or this file's columns are", path, to, from)
		}
	}
	if len(data) < 2 {
		return nil
	}
	// The smallest file comes first, since it is the likeliest to be made by hand.
	order := make([]int, len(data))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return data[a].end - data[a].start - (data[b].end - data[b].start) })
	for _, i := range order {
		all.add(counts[i], -1)
		sample := bitext.Sample(data[i].pairs(), sampledPairs)
		source, target := all.vote(c, wordsOf(&c.Source, sample)), all.vote(c, wordsOf(&c.Target, sample))
		if (votes{source.straight + target.crossed, source.crossed + target.straight}).swapped() {
			return files.Errorf(data[i].path, 0, "its columns are the other way round than in the other files, so %s seems to come before %s: "+
				"head each column with its language", to, from)
		}
		all.add(counts[i], 1)
	}
	return nil
}

func (n sideCounts) add(other sideCounts, times float32) {
	for word, count := range other.source {
		n.source[word] += times * count
	}
	for word, count := range other.target {
		n.target[word] += times * count
	}
}

func wordsOf(side *bitext.Side, pairs []int) map[string]bool {
	words := map[string]bool{}
	for _, pair := range pairs {
		for _, word := range side.Text(pair) {
			words[side.Words[word]] = true
		}
	}
	return words
}
