package ngram

import (
	"math"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/task/localise/trie"
)

// MaxARPAOrder is the length of the longest n-gram in an ARPA file.
const MaxARPAOrder = 12

// unknownScore is the score of an unknown word, where the file has no <unk>.
const unknownScore = -7 * math.Ln10

// arpa builds a model from n-grams that come with their scores.
type arpa struct {
	grams  *trie.Trie
	nodes  []node
	listed []bool // by node; the others are only prefixes or suffixes of n-grams in the file
}

// ReadARPA reads a model in the ARPA format. number gives a word's symbol; of n-grams
// with the same symbols, the likeliest counts.
func ReadARPA(path, encoding string, number func(word string) uint32) (*Model, error) {
	a, order := arpa{grams: trie.New(0), nodes: []node{{}}}, 0
	unknown := float32(unknownScore)
	for line, err := range files.Lines(path, encoding) {
		fields := strings.FieldsFunc(line.Text, func(r rune) bool { return r == ' ' || r == '\t' }) // a word may hold other spaces
		switch {
		case err != nil:
			return nil, err
		case len(fields) == 1 && fields[0] == `\end\` && order > 0:
			return a.model(unknown), nil
		case len(fields) == 1 && fields[0] == `\`+strconv.Itoa(order+1)+"-grams:":
			order++
			if order > MaxARPAOrder {
				return nil, files.Errorf(path, line.Number, "the model's order is past the limit of %d", MaxARPAOrder)
			}
		case len(fields) > 0 && order > 0:
			score, backoff, ok := scoresOf(fields, order)
			if !ok {
				return nil, files.Errorf(path, line.Number, "expected a log probability, a %d-gram and perhaps a back-off weight", order)
			}
			if order == 1 && strings.EqualFold(fields[1], "<unk>") {
				unknown = score
			}
			a.add(fields[1:order+1], number, score, backoff)
		}
	}
	return nil, files.Errorf(path, 0, `this is no whole ARPA model: it needs a line \1-grams: and a last line \end\`)
}

func scoresOf(fields []string, order int) (score, backoff float32, ok bool) {
	natural := func(field string) float32 {
		value, err := strconv.ParseFloat(field, 32)
		ok = ok && err == nil && value < 99
		return float32(max(value, -99) * math.Ln10)
	}
	ok = len(fields) == order+1 || len(fields) == order+2
	if len(fields) == order+2 {
		backoff = natural(fields[order+1])
	}
	score = natural(fields[0])
	return score, backoff, ok
}

func (a *arpa) add(words []string, number func(string) uint32, score, backoff float32) {
	gram := uint32(trie.Root)
	for _, word := range words {
		switch word {
		case "<s>":
			gram = a.gram(gram, Begin)
		case "</s>":
			gram = a.gram(gram, End)
		default:
			gram = a.gram(gram, number(word))
		}
	}
	a.listed = append(a.listed, make([]bool, len(a.nodes)-len(a.listed))...)
	if n := &a.nodes[gram]; !a.listed[gram] || score > n.score {
		n.score, n.backoff, a.listed[gram] = score, backoff, true
	}
}

// gram returns the node of a history and a symbol. A new one is made after its suffixes.
func (a *arpa) gram(history, symbol uint32) uint32 {
	if gram := a.grams.Child(history, symbol); gram != trie.Root {
		return gram
	}
	var n node
	if history != trie.Root {
		n.suffix = a.gram(a.nodes[history].suffix, symbol)
	}
	a.nodes = append(a.nodes, n)
	return a.grams.Add(history, symbol)
}

// model gives each n-gram that the file leaves out the score that backing off would.
func (a *arpa) model(unknown float32) *Model {
	a.nodes[trie.Root].score = unknown
	for gram := 1; gram < len(a.nodes); gram++ {
		if n := &a.nodes[gram]; !a.listed[gram] {
			n.score = a.nodes[a.grams.Edges[gram].Parent].backoff + a.nodes[n.suffix].score
		}
	}
	return newModel(a.grams, a.nodes)
}
