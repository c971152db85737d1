package triage

import (
	"slices"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/sdk"
)

// alike is the similarity from which one sentence counts as a rewording of another.
const alike = 0.5

// comparison is a candidate set against the corpus.
type comparison struct {
	reading
	matches    []match // by sentence
	curve      []Step
	indicators Indicators
	base       int // -1 if no document shares a word
	Coverage
	overlap
}

// match is what the corpus has for one sentence.
type match struct {
	hits     []sparse.Hit // rows of the matrix of sentences, best first
	verbatim bool         // the only hit has the same wording
}

func (m match) similarity() float32 {
	if len(m.hits) == 0 {
		return 0
	}
	return m.hits[0].Score
}

func (m match) isNew() bool { return m.similarity() < alike }

// compare sets a text against the corpus. The result is valid until the next call.
func (r *reader) compare(s string) (*comparison, error) {
	c := &comparison{reading: r.read(s)}
	windows, err := r.windows(c.reading, c.ranges())
	if err != nil {
		return nil, err
	}
	if err := r.match(c, windows); err != nil {
		return nil, err
	}
	described := c.matches
	if r.descriptions != nil {
		hits, err := r.nearest(r.descriptions, windows, query{k: depth})
		if err != nil {
			return nil, err
		}
		described = make([]match, len(hits))
		for i := range hits {
			described[i].hits = hits[i]
		}
	}
	c.curve = make([]Step, len(c.sentences))
	for i, sentence := range c.sentences {
		c.curve[i] = Step{c.passage(sentence.Range), round(c.matches[i].similarity()), round(described[i].similarity())}
	}
	c.indicators = c.indicate()
	if c.base = r.elect(c); c.base >= 0 {
		r.cover(c)
	} else if len(c.sentences) > 0 {
		c.Changed, c.Added = 1, 1
	}
	return c, nil
}

// match finds the corpus's sentences for each of the candidate's. If most are found,
// the class turns on the rest, which are then worth an exact search.
func (r *reader) match(c *comparison, windows sdk.Matrix) error {
	c.matches = make([]match, len(c.sentences))
	for i, sentence := range c.sentences {
		if row, ok := r.rows[sentence.wording]; ok {
			c.matches[i] = match{[]sparse.Hit{{Row: row, Score: 1}}, true}
		}
	}
	search := func(exact bool) (missing int, err error) {
		hits, err := r.nearest(r.sentences, windows, query{depth, exact, func(i int) bool { return !c.matches[i].isNew() }})
		for i := range hits {
			if m := &c.matches[i]; m.isNew() {
				if m.hits = hits[i]; m.isNew() {
					missing += c.sentences[i].Len()
				}
			}
		}
		return missing, err
	}
	missing, err := search(false)
	if err == nil && r.sentences.probed() && missing > 0 && 2*missing < len(c.Words) {
		_, err = search(true)
	}
	return err
}

// ballot is the votes for one document.
type ballot struct {
	votes float32
	voter int // the last sentence that voted for it, plus 1
}

// elect returns the document that explains most of the candidate, or -1. A sentence
// gives each document its words × similarity⁴ to the nearest sentence there, so
// that stray likenesses count only where nothing else does. Of equals, the shortest
// wins, since most of it survives.
func (r *reader) elect(c *comparison) int {
	var running []int
	for i, m := range c.matches {
		for j, hit := range m.hits {
			if j > 0 && hit.Score < alike {
				break
			}
			square := hit.Score * hit.Score
			for _, holder := range r.holders[hit.Row] {
				b := &r.ballots[holder.document]
				if b.voter == 0 {
					running = append(running, int(holder.document))
				}
				if b.voter != i+1 {
					b.votes, b.voter = b.votes+float32(c.sentences[i].Len())*square*square, i+1
				}
			}
		}
	}
	slices.Sort(running)
	base, most := -1, float32(-1)
	for _, d := range running {
		if votes := r.ballots[d].votes; votes > most || votes == most && len(r.volumes[d].Words) < len(r.volumes[base].Words) {
			base, most = d, votes
		}
		r.ballots[d] = ballot{}
	}
	return base
}

// counterpart returns the sentence of a document that a match is most like, if any is alike.
func (l *library) counterpart(m match, document int) (spot, sparse.Hit, bool) {
	for _, hit := range m.hits {
		if at, ok := l.find(hit.Row, document); ok && hit.Score >= alike {
			return at, hit, true
		}
	}
	return spot{}, sparse.Hit{}, false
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
