// Package align computes word alignments with IBM model 2, in fast_align's form with a
// diagonal prior. Both directions are trained jointly by EM, as in "Alignment by Agreement"
// (Liang, Taskar and Klein, 2006): a link's expected count is the product of its two posteriors.
//
// What is special here is a boost for words that are spelled alike, which decides the
// links of words that occur only once.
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
	// Words are truncated to stemLength characters, which pools the counts of their inflections.
	stemLength = 6
	// chunkSize is the number of pairs in a unit of parallel work.
	chunkSize = 1024
	// Counts are fixed-point integers with this unit, so that their sums do not depend on the order of threads.
	countUnit = 1 << 20
	// Links with a posterior up to negligible are not counted, which saves most atomic additions.
	minPosterior = 1e-3
	// nullPrior is fast_align's prior probability that a word aligns to the null word.
	nullPrior = 0.08
	// tension is fast_align's λ: how strongly the prior keeps links near the diagonal.
	tension = 4
	// Terms are often reversed, so the tension is 0 up to half of shortText words, and then grows to its full value.
	shortText = 8
	// An existing translation of the ontology counts as ontologyWeight pairs, since it is in the domain.
	ontologyWeight = 10
	// The M-step adds floor to each count and damping to each total, so that a rare word
	// does not collect the words that others leave unaligned (garbage collection).
	countFloor, totalFloor = 1e-4 * countUnit, 0.5 * countUnit
	// A pair of stems is boosted by 1 + cognateSlope·(Dice - cognateDice). Unrelated words seldom pass cognateDice.
	cognateSlope, cognateDice = 40, 0.4
	// A link that only one direction proposes needs this posterior. Less will do in a short text, which has few alternatives.
	growPosterior, growPosteriorShort = 0.6, 0.3
)

// side holds one language's stems and null-word parameters.
type side struct {
	*bitext.Side
	stems      []uint32           // by word
	bigrams    []spelling.Bigrams // by stem
	null       []float32          // t(stem | null word), by stem
	nullCounts []int64
}

func newSide(s *bitext.Side) *side {
	made := &side{Side: s, stems: make([]uint32, len(s.Words))}
	var stems text.Vocabulary
	for word, token := range s.Words {
		letters := bitext.StripAccents(token)
		if !s.IsFunction(bitext.Word(word)) {
			token = string(letters[:min(len(letters), stemLength)])
		}
		made.stems[word] = stems.Add(token)
		if len(made.bigrams) < len(stems.Words) {
			made.bigrams = append(made.bigrams, spelling.BigramsOf(letters))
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

// Align runs the given number of EM iterations, and then sets the links of all pairs of c.
func Align(ctx context.Context, c *bitext.Corpus, rounds int) error {
	progress := work.Start(ctx, "aligning words", (rounds+1)*c.Len())
	defer progress.Done()
	m := &model{corpus: c, source: newSide(&c.Source), target: newSide(&c.Target)}
	if err := m.index(ctx); err != nil {
		return err
	}
	links, perWorker := make([][]bitext.Link, c.Len()), make([]posteriors, work.Threads(ctx))
	for round := range rounds + 1 {
		err := work.Chunks(ctx, c.Len(), chunkSize, func(worker, lo, hi int) error {
			for i, g := lo, &perWorker[worker]; i < hi; i++ {
				if c.Kinds[i] == bitext.Phrase {
					continue
				}
				m.eStep(g, i)
				if round < rounds {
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
			m.mStep()
		}
	}
	c.SetLinks(links)
	return nil
}

// posteriors holds the link posteriors of one pair, with a row for each source word.
type posteriors struct {
	source, target []bitext.Word
	// forward is the posterior that a target word aligns to a source word, and backward the reverse.
	forward, backward [bitext.MaxTokens * bitext.MaxTokens]float32
	// The posteriors that a word aligns to the null word.
	sourceNull, targetNull [bitext.MaxTokens]float32
}

// eStep is the E-step: it fills g with the posteriors of pair p.
func (m *model) eStep(g *posteriors, p int) {
	g.source, g.target = m.source.Text(p), m.target.Text(p)
	rows, columns := len(g.source), len(g.target)
	cells := m.cells[m.starts[p]:m.starts[p+1]]

	// The diagonal prior is exp(-λ·|x-y|) for relative positions x and y. That is the smaller
	// of exp(λx)/exp(λy) and its inverse, so no cell needs an exponential of its own.
	lambda := tension * min(1, float64(max(0, max(rows, columns)-shortText/2))/(2*shortText))
	var up, down, columnSums [bitext.MaxTokens]float32
	halfStep := func(n int) float32 { return float32(math.Exp(lambda / float64(2*n))) }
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
func (m *model) count(g *posteriors, p int) {
	weight := float32(countUnit)
	if m.corpus.Kinds[p] == bitext.Known {
		weight *= ontologyWeight
	}
	var columnSums [bitext.MaxTokens]float32
	columns := len(g.target)
	for i, word := range g.source {
		var sum float32
		for j, cell := range m.cells[m.starts[p]+i*columns:][:columns] {
			agreed := g.forward[i*columns+j] * g.backward[i*columns+j]
			sum += agreed
			columnSums[j] += agreed
			if agreed > minPosterior {
				atomic.AddInt64(&m.counts[cell], int64(agreed*weight))
			}
		}
		atomic.AddInt64(&m.source.nullCounts[m.source.stems[word]], int64(max(0, 1-sum)*weight))
	}
	for j, word := range g.target {
		atomic.AddInt64(&m.target.nullCounts[m.target.stems[word]], int64(max(0, 1-columnSums[j])*weight))
	}
}

// symmetrise returns the intersection of both directions' best links, and grows it by
// linking each remaining content word to its likeliest partner. Remaining function
// words stay unaligned, for the decoder to insert or drop.
func (m *model) symmetrise(g *posteriors) (links []bitext.Link) {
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
	threshold := float32(growPosterior)
	if rows <= shortText {
		threshold = growPosteriorShort
	}
	content := func(i, j int) bool { return !m.source.IsFunction(g.source[i]) && !m.target.IsFunction(g.target[j]) }
	var linked [bitext.MaxTokens]bool
	for i, j := range bestTarget[:rows] {
		forward, backward := g.forward[i*columns+j], g.backward[i*columns+j]
		mutual := bestSource[j] == i && forward > g.targetNull[j] && backward > g.sourceNull[i]
		if mutual || content(i, j) && backward > threshold {
			links = append(links, bitext.Link{Source: uint8(i), Target: uint8(j)})
			linked[j] = linked[j] || bestSource[j] == i
		}
	}
	for j, i := range bestSource[:columns] {
		if !linked[j] && content(i, j) && g.forward[i*columns+j] > threshold {
			links = append(links, bitext.Link{Source: uint8(i), Target: uint8(j)})
		}
	}
	return links
}
