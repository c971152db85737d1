// Package order is a discriminative reordering model. From the source words alone it
// predicts which translations swap places, and which function words are inserted between
// them (a join). "Mission report" is swapped and gains a word in "informe de misión".
//
// Swaps are a binary logistic regression over pairs of words, and joins a multinomial
// one. Both use hashed features, and are trained by AdaGrad on word alignments.
package order

import (
	"math"
	"slices"

	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/wordclass"
)

const (
	// The weight tables have 2^bits rows. The sizes and joinClasses are part of a saved system's format.
	swapBits, joinBits = 20, 17
	// joinClasses is the number of classes: the empty join and the most frequent others.
	joinClasses = 12
	// A join has at most maxJoinWords words, as a preposition with an article does.
	maxJoinWords = 2
	// Joins below this probability are not offered, since each one multiplies the decoder's work.
	minJoinProbability = 0.01
	// wallLogOdds is the log odds of a swap across punctuation, which all but forbids it.
	wallLogOdds = -20
	// Training samples at most this many pairs of each kind, which bounds its time.
	maxSentences, maxTerms = 20_000, 200_000
	// In a sentence, only words up to this far apart are examples: longer moves are unlike those in labels.
	sentenceDistance = 4
	// learningRate is AdaGrad's learning rate, and initialSquares keeps its first steps small.
	learningRate, initialSquares = 0.1, 0.1
	// A set of fewer than fewPairs gets more epochs, up to maxEpochs, so that its weights grow as large.
	fewPairs, maxEpochs = 1000, 20
	// The closer data are to the ontology's labels, the more epochs they get.
	sentenceEpochs, termEpochs, fineTuneEpochs = 1, 2, 3
)

// Model holds the weights. The zero Model is not usable: see Train.
type Model struct {
	joins      [][]bitext.Word // the first is empty
	swap, join []float32
	classes    *wordclass.Map // of the source words
}

// Join is a sequence of function words to insert between two phrases, with its log probability.
type Join struct {
	Words []bitext.Word
	Score float32
	// Letters is the length of the words.
	Letters float32
}

// NoJoin is the list of joins where nothing may be inserted.
var NoJoin = []Join{{}}

// logOdds returns the log odds of a swap, given the rows of its features.
func (m *Model) logOdds(rows []uint32) (sum float32) {
	for _, row := range rows {
		sum += m.swap[row]
	}
	return sum
}

// joinProbabilities returns the softmax over the joins, given the rows of the features.
func (m *Model) joinProbabilities(rows []uint32) (p [joinClasses]float32) {
	for _, row := range rows {
		for kind, weight := range (*[joinClasses]float32)(m.join[row*joinClasses:]) {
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

// Predictions holds the model's predictions for one source text. It is not safe for concurrent use.
type Predictions struct {
	model     *Model
	target    *bitext.Side
	text      sentence
	penalties []float32
	joins     [][]Join // filled as they are asked for
}

// Predict predicts the swaps of a source text. Joins are predicted on demand.
func (m *Model) Predict(c *bitext.Corpus, words []bitext.Word) *Predictions {
	source, n := &c.Source, len(words)
	l := &Predictions{model: m, target: &c.Target, text: make(sentence, n), penalties: make([]float32, n*n), joins: make([][]Join, n*n)}
	for i, word := range words {
		l.text[i] = newToken(source, m.classes, word)
	}
	rows := make([]uint32, 0, 32)
	for i := range n {
		walled := l.text[i].wall
		for j := i + 1; j < n; j++ {
			logOdds := float32(wallLogOdds)
			walled = walled || l.text[j].wall
			if !walled {
				logOdds = m.logOdds(l.text.swapFeatures(rows, i, j))
			}
			l.penalties[i*n+j], l.penalties[j*n+i] = min(0, -logOdds), min(0, logOdds)
		}
	}
	for i := n - 2; i > 0; i-- {
		if source.Words[words[i]] == "/" && !source.IsFunction(words[i-1]) && !source.IsFunction(words[i+1]) {
			l.bind(i)
			l.bind(i - 1)
		}
	}
	return l
}

// bind makes word i stand directly before word i+1, and move with it, as the parts of "import/export" do.
func (l *Predictions) bind(i int) {
	n := len(l.text)
	for other := range n {
		if other != i && other != i+1 {
			l.penalties[i*n+other], l.penalties[other*n+i] = l.Penalty(i+1, other), l.Penalty(other, i+1)
		}
	}
	l.penalties[i*n+i+1], l.penalties[(i+1)*n+i], l.joins[i*n+i+1] = 0, wallLogOdds, NoJoin
}

// Penalty returns min(0, log odds that word i's translation precedes word j's).
func (l *Predictions) Penalty(i, j int) float32 { return l.penalties[i*len(l.text)+j] }

// Joins returns what may follow word i's translation and precede word j's. The empty join is first.
func (l *Predictions) Joins(i, j int) []Join {
	joins := &l.joins[i*len(l.text)+j]
	if *joins == nil {
		p := l.model.joinProbabilities(l.text.joinFeatures(make([]uint32, 0, 32), i, j))
		*joins = make([]Join, 0, 4)
		for kind, words := range l.model.joins {
			if kind == 0 || p[kind] >= minJoinProbability {
				*joins = append(*joins, Join{words, float32(math.Log(float64(p[kind]) + 1e-9)), l.target.Letters(words)})
			}
		}
	}
	return *joins
}
