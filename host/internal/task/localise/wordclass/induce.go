package wordclass

import (
	"cmp"
	"math"
	"slices"

	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/task/localise/bitext"
)

const (
	// Induced is the number of classes that Induce gives content words: enough for each part
	// of speech in each gender and number.
	Induced = 96
	// rounds is how often the words are reassigned. Few move after that.
	rounds = 8
	// maxOccurrences is the size of the sample of each word's contexts. It bounds the time, and
	// keeps a frequent word from claiming a class for itself.
	maxOccurrences = 40
	// The pseudo-counts with which a class's contexts back off to those of all classes, and a suffix's classes to those of the next shorter one.
	contextSmoothing, suffixSmoothing = 50, 4
	// minSuffixWords is how many words must have a suffix for it to classify unseen ones.
	minSuffixWords = 2
)

type scores = [Induced]float32

// member is a content word that takes part in the clustering.
type member struct {
	word bitext.Word
	// neighbours holds the word before and the word after each sampled occurrence.
	neighbours [][2]bitext.Word
	// suffixes holds the numbers of its suffixes, from the empty one up.
	suffixes []uint32
}

// clustering is the state of Induce.
type clustering struct {
	members []member
	// of has one more entry than there are words, for the edge of a text.
	of       []uint32
	classes  int // with those of the function words and the edge
	suffixes text.Vocabulary
	bySuffix []scores  // how many members of each class have the suffix
	totals   []float32 // how many members have the suffix
}

// Induce clusters the content words of the given pairs into parts of speech, from their
// distribution and their morphology together (Clark, 2003). By hard EM, a word moves to the class c
// that maximises
//
//	log p(c | suffix) + Σ_occurrences log p(class before | c) + log p(class after | c)
//
// Where articles and adjectives agree with a noun, the classes come apart by gender, number and case.
func Induce(side *bitext.Side, pairs []int) *Map {
	c := newClustering(side, pairs)
	for range rounds {
		c.reassign()
	}
	c.countSuffixes()
	var suffixes []string
	var suffixClasses []uint32
	done := make([]bool, len(c.totals))
	for _, m := range c.members {
		for length, suffix := range m.suffixes {
			if done[suffix] || length > 1 && c.totals[suffix] < minSuffixWords {
				continue
			}
			p := c.prior(m.suffixes[:length+1], -1)
			done[suffix] = true
			suffixes = append(suffixes, c.suffixes.Words[suffix])
			suffixClasses = append(suffixClasses, uint32(slices.Index(p[:], slices.Max(p[:]))))
		}
	}
	m := newMap(side, make([]uint32, len(side.Function)), Induced, suffixes, suffixClasses)
	for word, function := range side.Function {
		if !function {
			m.Of[word] = m.guess(side.Words[word])
		}
	}
	for _, member := range c.members {
		m.Of[member.word] = c.of[member.word]
	}
	return m
}

// newClustering samples the contexts, and starts with a class for each of the commonest endings.
func newClustering(side *bitext.Side, pairs []int) *clustering {
	edge := bitext.Word(len(side.Function))
	start := newMap(side, make([]uint32, edge+1), Induced, nil, nil)
	start.Of[edge] = uint32(start.Count)
	c := &clustering{of: start.Of, classes: start.Count + 1}
	counts, seen, neighbours := side.Counts(pairs), make([]int, edge), make([][][2]bitext.Word, edge)
	var padded []bitext.Word
	for _, p := range pairs {
		// A word on its own, as in a dictionary, shows nothing of its use.
		if len(side.Text(p)) == 1 {
			continue
		}
		padded = append(append(append(padded[:0], edge), side.Text(p)...), edge)
		for i, word := range side.Text(p) {
			if stride := 1 + int(counts[word])/maxOccurrences; !side.Function[word] && seen[word]%stride == 0 {
				neighbours[word] = append(neighbours[word], [2]bitext.Word{padded[i], padded[i+2]})
			}
			seen[word]++
		}
	}
	for word, sample := range neighbours {
		if sample == nil {
			continue
		}
		m := member{word: bitext.Word(word), neighbours: sample, suffixes: make([]uint32, 0, maxSuffix+1)}
		for length := range maxSuffix + 1 {
			m.suffixes = append(m.suffixes, c.suffixes.Add(bitext.Ending(side.Words[word], length)))
		}
		m.suffixes = slices.Compact(m.suffixes)
		c.members = append(c.members, m)
	}
	c.bySuffix, c.totals = make([]scores, len(c.suffixes.Words)), make([]float32, len(c.suffixes.Words))
	ending := func(m member) uint32 { return m.suffixes[min(2, len(m.suffixes)-1)] }
	sizes := make([]int, len(c.totals))
	var endings []uint32
	for _, m := range c.members {
		if sizes[ending(m)] == 0 {
			endings = append(endings, ending(m))
		}
		sizes[ending(m)] += len(m.neighbours)
	}
	slices.SortStableFunc(endings, func(a, b uint32) int { return cmp.Compare(sizes[b], sizes[a]) })
	endings = endings[:min(len(endings), Induced-1)]
	for _, m := range c.members {
		c.of[m.word] = uint32(slices.Index(endings, ending(m)) + 1)
	}
	return c
}

func (c *clustering) countSuffixes() {
	clear(c.bySuffix)
	clear(c.totals)
	for _, m := range c.members {
		for _, suffix := range m.suffixes {
			c.bySuffix[suffix][c.of[m.word]]++
			c.totals[suffix]++
		}
	}
}

// prior returns p(class | suffixes) by successive abstraction, as in the TnT tagger. It leaves
// out one word of the class own, unless that is -1, so that a word does not vote for itself.
func (c *clustering) prior(suffixes []uint32, own int) (p scores) {
	rest := float32(1) // the probability that the longer suffixes leave to the shorter
	for _, suffix := range slices.Backward(suffixes) {
		total := c.totals[suffix]
		if own >= 0 {
			total--
		}
		share := rest / (total + suffixSmoothing)
		rest = share * suffixSmoothing
		if total == 0 {
			continue
		}
		for class, count := range &c.bySuffix[suffix] {
			p[class] += share * count
		}
		if own >= 0 {
			p[own] -= share
		}
	}
	for class := range p {
		p[class] = max(0, p[class]) + rest/Induced
	}
	return p
}

// contexts returns the rows of an occurrence's two neighbours in the table of likelihoods.
func (c *clustering) contexts(neighbours [2]bitext.Word) (before, after uint32) {
	return 2 * c.of[neighbours[0]], 2*c.of[neighbours[1]] + 1
}

// likelihoods returns log p(context | class) for each context.
func (c *clustering) likelihoods() []scores {
	table := make([]scores, 2*c.classes)
	var sizes scores
	var all float32
	for _, m := range c.members {
		class := c.of[m.word]
		for _, neighbours := range m.neighbours {
			before, after := c.contexts(neighbours)
			table[before][class]++
			table[after][class]++
		}
		sizes[class] += float32(len(m.neighbours))
		all += float32(len(m.neighbours))
	}
	for context := range table {
		row, total := &table[context], float32(1)
		for _, count := range row {
			total += count
		}
		for class, count := range row {
			row[class] = log((count + contextSmoothing*total/(all+1)) / (sizes[class] + contextSmoothing))
		}
	}
	return table
}

// reassign moves each word to its likeliest class under the statistics of the last round.
func (c *clustering) reassign() {
	c.countSuffixes()
	table := c.likelihoods()
	for _, m := range c.members {
		var sums scores
		for _, neighbours := range m.neighbours {
			before, after := c.contexts(neighbours)
			left, right := &table[before], &table[after]
			for class := range sums {
				sums[class] += left[class] + right[class]
			}
		}
		prior, best := c.prior(m.suffixes, int(c.of[m.word])), float32(math.Inf(-1))
		for class, sum := range &sums {
			if score := sum + roughLog(prior[class]); score > best {
				best, c.of[m.word] = score, uint32(class)
			}
		}
	}
}

// roughLog is Mitchell's approximation of the logarithm, within 0.06. The exact one would take most of Induce's time.
func roughLog(x float32) float32 { return (float32(math.Float32bits(x))/(1<<23) - 127) * math.Ln2 }

func log(x float32) float32 { return float32(math.Log(float64(x))) }

func exp(x float32) float32 { return float32(math.Exp(float64(x))) }
