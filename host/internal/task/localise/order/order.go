// Package order judges, from the source words alone, how their translations are
// arranged: which change places, and which function words come between them.
// "Mission report" turns round and gains a word as "informe de misión".
//
// Both are logistic regressions over hashed words and endings, learned from word alignments.
package order

import (
	"math"
	"slices"

	"github.com/postil/postil/host/internal/task/localise/bitext"
)

const (
	swapBits, joinBits = 20, 17 // the logarithms of the tables' rows
	joinKinds          = 12     // the commonest joins that are told apart, the empty one included
	unlikelyJoin       = 0.01   // joins below this probability are not offered
	wallObjection      = -20
)

// Model holds the weights. The zero Model is not usable: see Train.
type Model struct {
	joins      [][]bitext.Word // the first is empty
	swap, join []float32
}

// Join is what may stand between two phrases, with its log probability.
type Join struct {
	Words []bitext.Word
	Score float32
}

// NoJoin is the list of joins where nothing may be inserted.
var NoJoin = []Join{{}}

// margin returns the log odds that the words behind rows change places.
func (m *Model) margin(rows []uint32) (sum float32) {
	for _, row := range rows {
		sum += m.swap[row]
	}
	return sum
}

// joinProbabilities returns the probability of each join.
func (m *Model) joinProbabilities(rows []uint32) (p [joinKinds]float32) {
	for _, row := range rows {
		for kind, weight := range (*[joinKinds]float32)(m.join[row*joinKinds:]) {
			p[kind] += weight
		}
	}
	var sum float32
	highest := slices.Max(p[:len(m.joins)])
	for kind := range m.joins {
		p[kind] = float32(math.Exp(float64(p[kind] - highest)))
		sum += p[kind]
	}
	for kind := range m.joins {
		p[kind] /= sum
	}
	return p
}

// Layout holds the model's judgements of one text. It serves one goroutine.
type Layout struct {
	model      *Model
	text       sentence
	objections []float32
	joins      [][]Join // filled as they are asked for
}

// Layout judges a source text.
func (m *Model) Layout(source *bitext.Side, words []bitext.Word) *Layout {
	n := len(words)
	l := &Layout{model: m, text: make(sentence, n), objections: make([]float32, n*n), joins: make([][]Join, n*n)}
	for i, word := range words {
		l.text[i] = describe(source, word)
	}
	rows := make([]uint32, 0, 32)
	for i := range n {
		walled := l.text[i].wall
		for j := i + 1; j < n; j++ {
			margin := float32(wallObjection)
			if walled = walled || l.text[j].wall; !walled {
				margin = m.margin(l.text.swapCues(rows, i, j))
			}
			l.objections[i*n+j], l.objections[j*n+i] = min(0, -margin), min(0, margin)
		}
	}
	return l
}

// Objection returns the log odds that word i's translation precedes word j's, or 0 if they are positive.
func (l *Layout) Objection(i, j int) float32 { return l.objections[i*len(l.text)+j] }

// Joins returns what may follow word i's translation and precede word j's. The empty join is first.
func (l *Layout) Joins(i, j int) []Join {
	joins := &l.joins[i*len(l.text)+j]
	if *joins == nil {
		p := l.model.joinProbabilities(l.text.joinCues(make([]uint32, 0, 32), i, j))
		*joins = make([]Join, 0, 4)
		for kind, words := range l.model.joins {
			if kind == 0 || p[kind] >= unlikelyJoin {
				*joins = append(*joins, Join{words, float32(math.Log(float64(p[kind]) + 1e-9))})
			}
		}
	}
	return *joins
}
