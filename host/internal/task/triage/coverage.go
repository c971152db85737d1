package triage

import (
	"slices"

	"github.com/postil/postil/host/internal/ml/sparse"
)

// Coverage says how much of a candidate the corpus explains, and how much of the
// base survives in it. Each value is a share of words, counted by whole sentences.
type Coverage struct {
	// Explained is the share of the candidate that the base has, perhaps reworded.
	Explained float32 `json:"explained"`
	// Changed is the share of the candidate that no document has word for word.
	Changed float32 `json:"changed"`
	// Added is the share of the candidate that no document has even reworded.
	Added float32 `json:"added"`
	// Kept is the share of the base that the candidate has, perhaps reworded.
	Kept float32 `json:"kept"`
	// Intact is the share of the base that the candidate has word for word.
	Intact float32 `json:"intact"`
}

// overlap holds what the decision needs besides the coverage.
type overlap struct {
	// shared and foreign count the candidate's words that are evidence for and against its
	// being related to the corpus, and inBase the shared ones from the base. A sentence of the
	// base is shared in proportion to its similarity, and another document's only if it is
	// verbatim. Boilerplate is discounted, so that it mostly counts as neither.
	shared, inBase, foreign float32
	// growth is the candidate's length, less what other documents explain, over the base's.
	growth float32
	// nearness is the mean similarity of the candidate's words to the base, by sentence, however weak.
	nearness float32
}

// measureCoverage computes the coverage and the overlap of a candidate that has a base.
func (ix *corpusIndex) measureCoverage(c *comparison) {
	c.overlap = overlap{}
	var words, explained, changed, added, near float32
	survives := map[uint32]bool{} // by row: whether word for word
	for i, m := range c.matches {
		n := float32(c.sentences[i].Len())
		words += n
		if at := slices.IndexFunc(m.hits, func(hit sparse.Hit) bool { return ix.has(c.base, hit.Row) }); at >= 0 {
			near += n * m.hits[at].Score
		}
		if !m.verbatim {
			changed += n
		}
		if m.isNew() {
			added += n
		}
		if _, hit, ok := ix.counterpart(m, c.base); ok {
			own := n * hit.Score * ix.specificity(hit.Row, c.base)
			explained, c.inBase, c.shared, c.foreign = explained+n, c.inBase+own, c.shared+own, c.foreign+n*(1-hit.Score)
		} else if m.verbatim {
			row := m.hits[0].Row
			c.shared += n * ix.specificity(row, int(ix.occurrences[row][0].document))
		} else {
			c.foreign += n
		}
		for _, hit := range m.hits {
			if hit.Score >= rewordThreshold {
				survives[hit.Row] = survives[hit.Row] || m.verbatim
			}
		}
	}
	var length, kept, intact float32
	for _, s := range ix.indexed[c.base].sentences {
		n := float32(s.Len())
		verbatim, ok := survives[s.row]
		length += n
		if ok {
			kept += n
		}
		if verbatim {
			intact += n
		}
	}
	c.growth = (explained + added) / length
	c.nearness = near / words
	c.Coverage = Coverage{
		Explained: round(explained / words), Changed: round(changed / words), Added: round(added / words),
		Kept: round(kept / length), Intact: round(intact / length),
	}
}

// The thresholds of the default decision. All but the last are shares of words. They were
// chosen on revisions of the World Factbook and of Python's PEPs: see docs/guides/triage.md.
const (
	minAdded          = 0.05 // Less new text than this is not worth adding to the corpus.
	minChanged        = 0.1  // This much can be changed or lost without making another version.
	minOverlap        = 0.25 // Less overlap than this is no evidence of a common origin.
	minIntact         = 0.65 // With less than this intact, a base has been reworded throughout.
	minRevisionLength = 0.6  // A candidate that is shorter than this share of its base is an excerpt.
	// A long candidate is also related if it keeps minKept of its base. That must be at least
	// minSharedWords, or any text would be related to a document of one stock phrase.
	minKept, minSharedWords = 0.5, 20
)

// byCoverage is the default decision: a list of rules on the coverage, of which the first that holds decides.
func byCoverage(c *comparison) Class {
	switch {
	case c.adds() && !c.isRelated():
		return Unrelated
	case c.rewritesBase() && c.canReplaceBase():
		return Revised
	case c.adds():
		return Extended
	default:
		return Known
	}
}

func (c *comparison) adds() bool { return c.Added >= minAdded }

// rewritesBase reports whether the candidate changes more than a copy would, and its base does not survive whole.
func (c *comparison) rewritesBase() bool {
	return c.Changed >= minChanged && (c.Kept < 1-minChanged || c.Intact < minIntact)
}

// isRelated reports whether the corpus explains a fair part of the candidate, or
// the candidate holds half of its base.
func (c *comparison) isRelated() bool {
	return c.shared >= minOverlap*(c.shared+c.foreign) || c.Kept >= minKept && c.inBase >= minSharedWords
}

// canReplaceBase reports whether the candidate can take its base's place. An excerpt
// cannot, nor can a text that draws much on other documents.
func (c *comparison) canReplaceBase() bool {
	return c.growth >= minRevisionLength && c.Kept >= minOverlap && 1-c.Explained-c.Added < minOverlap
}
