package triage

import (
	"slices"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/sdk"
)

// The thresholds on the similarity of two sentences.
const (
	// From rewordThreshold, one sentence counts as a rewording of another: they share about half their weight.
	rewordThreshold = 0.5
	// From offerThreshold, a sentence is offered the annotation of a new passage. It must be lower
	// than the threshold for rewording, or no new passage could reach it.
	offerThreshold = 0.35
	// From copyThreshold, two candidates' sentences count as one in ranking. It is stricter,
	// since a candidate that is taken for a copy is left out of the corpus.
	copyThreshold = 0.7
)

// comparison is the alignment of a candidate's sentences with the corpus, and the measures derived from it.
type comparison struct {
	analysedText
	matches    []match // by sentence
	curve      []Step
	indicators Indicators
	base       int // -1 if no document shares a word
	Coverage
	overlap
}

// match holds the nearest corpus sentences to one of the candidate's.
type match struct {
	hits     []sparse.Hit // rows of the matrix of sentences, best first
	verbatim bool         // the only hit has the same terms in the same order
}

func (m match) similarity() float32 {
	if len(m.hits) == 0 {
		return 0
	}
	return m.hits[0].Score
}

func (m match) isNew() bool { return m.similarity() < rewordThreshold }

// compare aligns a text with the corpus. The result is valid until the next call.
func (mt *matcher) compare(s string) (*comparison, error) {
	c := &comparison{analysedText: mt.analyse(s)}
	windows, err := mt.windows(c.analysedText, c.ranges())
	if err != nil {
		return nil, err
	}
	if err := mt.match(c, windows); err != nil {
		return nil, err
	}
	c.curve = make([]Step, len(c.sentences))
	for i, sentence := range c.sentences {
		similarity := round(c.matches[i].similarity())
		c.curve[i] = Step{c.passage(sentence.Range), similarity, similarity}
	}
	if mt.labelCentroids != nil {
		hits, err := mt.nearest(mt.labelCentroids, windows, query{k: topK})
		if err != nil {
			return nil, err
		}
		for i := range hits {
			c.curve[i].Description = round(match{hits: hits[i]}.similarity())
		}
	}
	c.indicators = c.computeIndicators()
	c.base = mt.chooseBase(c)
	if c.base >= 0 {
		mt.measureCoverage(c)
	} else if len(c.sentences) > 0 {
		c.Changed, c.Added = 1, 1
	}
	return c, nil
}

// match finds the nearest corpus sentences to each of the candidate's: by hash, and then by
// search. If over half of the words are matched, the class depends on the rest, so a
// search that was approximate is repeated exactly for those.
func (mt *matcher) match(c *comparison, windows sdk.Matrix) error {
	c.matches = make([]match, len(c.sentences))
	for i, sentence := range c.sentences {
		if row, ok := mt.rows[sentence.hash]; ok {
			c.matches[i] = match{[]sparse.Hit{{Row: row, Score: 1}}, true}
		}
	}
	search := func(exact bool) (missing int, err error) {
		hits, err := mt.nearest(mt.sentences, windows, query{topK, exact, func(i int) bool { return !c.matches[i].isNew() }})
		for i := range hits {
			if m := &c.matches[i]; m.isNew() {
				m.hits = hits[i]
				if m.isNew() {
					missing += c.sentences[i].Len()
				}
			}
		}
		return missing, err
	}
	missing, err := search(false)
	if err == nil && mt.sentences.approximate() && missing > 0 && 2*missing < len(c.Words) {
		_, err = search(true)
	}
	return err
}

// baseScore accumulates one document's score as the base.
type baseScore struct {
	score        float32
	lastSentence int // the last sentence that added to it, plus 1
}

// chooseBase returns the document that explains most of the candidate, or -1. A document scores
//
//	Σ words(s) · similarity(s)⁴
//
// over the candidate's sentences s, each with its nearest sentence there. The power makes
// chance similarities count only where nothing else does. A tie goes to the shortest
// document, since most of it survives.
func (mt *matcher) chooseBase(c *comparison) int {
	var scored []int
	for i, m := range c.matches {
		for j, hit := range m.hits {
			if j > 0 && hit.Score < rewordThreshold {
				break
			}
			square := hit.Score * hit.Score
			for _, occurrence := range mt.occurrences[hit.Row] {
				b := &mt.baseScores[occurrence.document]
				if b.lastSentence == 0 {
					scored = append(scored, int(occurrence.document))
				}
				if b.lastSentence != i+1 {
					b.score, b.lastSentence = b.score+float32(c.sentences[i].Len())*square*square, i+1
				}
			}
		}
	}
	slices.Sort(scored)
	base, best := -1, float32(-1)
	for _, d := range scored {
		if score := mt.baseScores[d].score; score > best || score == best && len(mt.indexed[d].Words) < len(mt.indexed[base].Words) {
			base, best = d, score
		}
		mt.baseScores[d] = baseScore{}
	}
	return base
}

// counterpart returns a document's nearest sentence to a match, if that is at least a rewording.
func (ix *corpusIndex) counterpart(m match, document int) (sentenceRef, sparse.Hit, bool) {
	for _, hit := range m.hits {
		if at, ok := ix.find(hit.Row, document); ok && hit.Score >= rewordThreshold {
			return at, hit, true
		}
	}
	return sentenceRef{}, sparse.Hit{}, false
}

// newPassages returns the runs of new sentences.
func (c *comparison) newPassages() []Passage {
	passages := []Passage{}
	for lo := 0; lo < len(c.matches); lo++ {
		hi := lo
		for hi < len(c.matches) && c.matches[hi].isNew() {
			hi++
		}
		if hi > lo {
			passages = append(passages, c.passage(text.Range{Start: c.sentences[lo].Start, End: c.sentences[hi-1].End}))
		}
		lo = hi
	}
	return passages
}
