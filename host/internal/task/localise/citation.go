package localise

import (
	"slices"

	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/spelling"
)

// Up to usualShare of the heads are inflected in any ontology, and from conventionShare it is a convention.
// The share is taken as if there were conventionLabels more labels, since a few prove nothing.
const usualShare, conventionShare, conventionLabels = 0.2, 0.3, 20

// head returns the position of a label's head: the last word before a function word, as in "works of art", or else the last of all.
func (a *adaptedSystem) head(l *label) int {
	side := &a.corpus.Source
	for i := 1; i < len(l.words); i++ {
		if side.IsFunction(l.words[i]) && !side.IsFunction(l.words[i-1]) && !bitext.IsJoiner(side.Words[l.words[i]]) {
			return i - 1
		}
	}
	return len(l.words) - 1
}

// citation is an ontology's convention of inflecting the heads of its labels. English thesauri cite
// count nouns in the plural, where those of many other languages have the singular.
type citation struct {
	suffix    uint32  // its spelling.SuffixClass
	certainty float32 // from 0 to 1
}

// findCitation takes the commonest suffix of the heads for a convention, if too many have it for it to mean something.
func (a *adaptedSystem) findCitation() (c citation) {
	counts := map[uint32]int{}
	for i := range a.labels {
		if l := &a.labels[i]; len(l.words) > 0 && a.isInflected(l.words[a.head(l)]) {
			suffix := spelling.SuffixClass(a.corpus.Source.Words[l.words[a.head(l)]])
			counts[suffix]++
			if counts[suffix] > counts[c.suffix] {
				c.suffix = suffix
			}
		}
	}
	share := float32(counts[c.suffix]) / float32(len(a.labels)+conventionLabels)
	c.certainty = max(0, min(1, (share-usualShare)/(conventionShare-usualShare)))
	return c
}

// isInflected reports whether a label's word has a base form in the training data.
func (a *adaptedSystem) isInflected(word bitext.Word) bool {
	words := a.corpus.Source.Words
	return slices.ContainsFunc(a.variants[word], func(variant bitext.Word) bool { return isBaseForm(words[variant], words[word]) })
}

// cited says how surely a word has its suffix only by the ontology's convention.
func (a *adaptedSystem) cited(word bitext.Word) float32 {
	if a.citation.certainty == 0 || spelling.SuffixClass(a.corpus.Source.Words[word]) != a.citation.suffix || !a.isInflected(word) {
		return 0
	}
	return a.citation.certainty
}
