// Package align finds which words of a pair translate each other.
//
// It trains IBM model 2 in both directions at once, by agreement: a link's expected
// count is the product of its two posteriors. Words that are spelled alike have
// an advantage, which decides for words that are seen only once.
package align

import (
	"context"
	"math"
	"sync/atomic"

	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/spelling"
)

const (
	stemLength = 6    // words are told apart by this many characters
	chunk      = 1024 // pairs in a unit of work
	// unit is a count of one. Counts are integers, whose sum does not depend on the order of threads.
	unit = 1 << 20
	// negligible is the expected count below which a link is not counted.
	negligible = 1e-3
	nullPrior  = 0.08
	tension    = 4  // how strongly a sentence's links keep to the diagonal
	shortText  = 8  // texts up to this length may be in any order
	knownCount = 10 // how many pairs one of the ontology's own counts as
)

// side is one language's share of the model.
type side struct {
	*bitext.Side
	stems      []uint32         // by word
	shapes     []spelling.Shape // by stem
	null       []float32        // p(stem | no word), by stem
	nullCounts []int64
}

func newSide(s *bitext.Side) *side {
	made := &side{Side: s, stems: make([]uint32, len(s.Words))}
	var stems text.Vocabulary
	for word, token := range s.Words {
		letters := bitext.Bare(token)
		if !s.IsFunction(bitext.Word(word)) {
			token = string(letters[:min(len(letters), stemLength)])
		}
		if made.stems[word] = stems.Add(token); len(made.shapes) < len(stems.Words) {
			made.shapes = append(made.shapes, spelling.ShapeOf(letters))
		}
	}
	made.null, made.nullCounts = make([]float32, len(stems.Words)), make([]int64, len(stems.Words))
	for stem := range made.null {
		made.null[stem] = 1
	}
	return made
}

// model is the state of training. A cell is a source and a target position of one pair.
type model struct {
	corpus         *bitext.Corpus
	source, target *side
	table
}

// Align sets the links of all pairs of c, after the given number of rounds of training.
func Align(ctx context.Context, c *bitext.Corpus, rounds int) error {
	progress := work.Start(ctx, "aligning words", (rounds+1)*c.Len())
	defer progress.Done()
	m := &model{corpus: c, source: newSide(&c.Source), target: newSide(&c.Target)}
	if err := m.index(ctx); err != nil {
		return err
	}
	links, grids := make([][]bitext.Link, c.Len()), make([]grid, work.Threads(ctx))
	for round := range rounds + 1 {
		err := work.Chunks(ctx, c.Len(), chunk, func(worker, lo, hi int) error {
			for i, g := lo, &grids[worker]; i < hi; i++ {
				if c.Kinds[i] == bitext.Phrase {
					continue
				}
				if m.expect(g, i); round < rounds {
					m.count(g, i)
				} else {
					links[i] = m.symmetrise(g)
				}
			}
			progress.Add(hi - lo)
			return nil
		})
		if err != nil {
			return err
		}
		if round < rounds {
			m.maximise()
		}
	}
	c.SetLinks(links)
	return nil
}

// grid holds one pair's cells, a row for each source word.
type grid struct {
	source, target []bitext.Word
	// forward is the posterior that a target word comes from a source word, and backward the reverse.
	forward, backward [bitext.MaxTokens * bitext.MaxTokens]float32
	// The posteriors that a word comes from none.
	sourceNull, targetNull [bitext.MaxTokens]float32
}

// expect fills g with the posteriors of pair p.
func (m *model) expect(g *grid, p int) {
	g.source, g.target = m.source.Text(p), m.target.Text(p)
	rows, columns := len(g.source), len(g.target)
	cells := m.cells[m.starts[p]:m.starts[p+1]]

	// The prior exp(-pull·|x-y|) is the smaller of exp(pull·x)/exp(pull·y) and its inverse.
	pull := tension * min(1, float64(max(0, max(rows, columns)-shortText/2))/(2*shortText))
	var up, down, columnSums [bitext.MaxTokens]float32
	halfStep := func(n int) float32 { return float32(math.Exp(pull / float64(2*n))) }
	columnStep, rowStep := halfStep(columns), halfStep(rows)
	columnUp, rowUp := 1/columnStep, 1/rowStep
	for j, word := range g.target {
		columnUp *= columnStep * columnStep
		up[j], down[j] = columnUp, 1/columnUp
		g.targetNull[j] = nullPrior * float32(rows) * m.target.null[m.target.stems[word]]
		columnSums[j] = g.targetNull[j]
	}
	for i, word := range g.source {
		rowUp *= rowStep * rowStep
		rowDown := 1 / rowUp
		null := nullPrior * float32(columns) * m.source.null[m.source.stems[word]]
		sum := null
		forward, backward := g.forward[i*columns:][:columns], g.backward[i*columns:][:columns]
		for j, cell := range cells[i*columns:][:columns] {
			prior := rowUp * down[j]
			if prior > 1 {
				prior = rowDown * up[j]
			}
			forward[j], backward[j] = prior*m.probabilities[cell].forward, prior*m.probabilities[cell].backward
			columnSums[j] += forward[j]
			sum += backward[j]
		}
		scale := 1 / sum
		for j := range backward {
			backward[j] *= scale
		}
		g.sourceNull[i] = null * scale
	}
	for j := range columns {
		scale := 1 / columnSums[j]
		g.targetNull[j] *= scale
		for cell := j; cell < rows*columns; cell += columns {
			g.forward[cell] *= scale
		}
	}
}

// count adds the expected counts of pair p. What the directions do not agree on counts as unaligned.
func (m *model) count(g *grid, p int) {
	weight := float32(unit)
	if m.corpus.Kinds[p] == bitext.Known {
		weight *= knownCount
	}
	var columnSums [bitext.MaxTokens]float32
	columns := len(g.target)
	for i, word := range g.source {
		var sum float32
		for j, cell := range m.cells[m.starts[p]+i*columns:][:columns] {
			agreed := g.forward[i*columns+j] * g.backward[i*columns+j]
			sum += agreed
			columnSums[j] += agreed
			if agreed > negligible {
				atomic.AddInt64(&m.counts[cell], int64(agreed*weight))
			}
		}
		atomic.AddInt64(&m.source.nullCounts[m.source.stems[word]], int64(max(0, 1-sum)*weight))
	}
	for j, word := range g.target {
		atomic.AddInt64(&m.target.nullCounts[m.target.stems[word]], int64(max(0, 1-columnSums[j])*weight))
	}
}

// symmetrise returns the links on which both directions agree, and then links each
// content word that is left to its likeliest partner. Function words that are left
// stay unaligned, for the decoder to insert or drop.
func (m *model) symmetrise(g *grid) (links []bitext.Link) {
	rows, columns := len(g.source), len(g.target)
	var bestTarget, bestSource [bitext.MaxTokens]int
	for i := range rows {
		for j := range columns {
			if g.backward[i*columns+j] > g.backward[i*columns+bestTarget[i]] {
				bestTarget[i] = j
			}
			if g.forward[i*columns+j] > g.forward[bestSource[j]*columns+j] {
				bestSource[j] = i
			}
		}
	}
	sure := float32(0.6)
	if rows <= shortText {
		sure = 0.3
	}
	content := func(i, j int) bool { return !m.source.IsFunction(g.source[i]) && !m.target.IsFunction(g.target[j]) }
	var linked [bitext.MaxTokens]bool
	for i, j := range bestTarget[:rows] {
		forward, backward := g.forward[i*columns+j], g.backward[i*columns+j]
		mutual := bestSource[j] == i && forward > g.targetNull[j] && backward > g.sourceNull[i]
		if mutual || content(i, j) && backward > sure {
			links = append(links, bitext.Link{Source: uint8(i), Target: uint8(j)})
			linked[j] = linked[j] || bestSource[j] == i
		}
	}
	for j, i := range bestSource[:columns] {
		if !linked[j] && content(i, j) && g.forward[i*columns+j] > sure {
			links = append(links, bitext.Link{Source: uint8(i), Target: uint8(j)})
		}
	}
	return links
}
