package transfer

import (
	"math"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
)

// reviews finds the reviewed version of a target document. Tools change ids and
// editors change line ends, so it goes by the words of the text.
type reviews struct {
	documents    []corpus.Document
	byText, byID map[string][]int
}

func spaced(text string) string { return strings.Join(strings.Fields(text), " ") }

func newReviews(documents []corpus.Document) reviews {
	r := reviews{documents, map[string][]int{}, map[string][]int{}}
	for i, document := range documents {
		text := spaced(document.Text)
		r.byText[text], r.byID[document.ID] = append(r.byText[text], i), append(r.byID[document.ID], i)
	}
	return r
}

// find returns the number of a document's review: one with the same words or,
// since a reviewer may mend a typo, one with the same id and nearly the same text.
func (r reviews) find(document corpus.Document) (number int, ok bool) {
	if len(r.documents) == 0 {
		return 0, false
	}
	text := spaced(document.Text)
	if same := r.byText[text]; len(same) > 0 {
		return same[max(0, slices.IndexFunc(same, func(i int) bool { return r.documents[i].ID == document.ID }))], true
	}
	for _, i := range r.byID[document.ID] {
		if nearlySame(text, r.documents[i].Text) {
			return i, true
		}
	}
	return 0, false
}

// nearlySame reports whether two texts share nine tenths of the longer one's words.
func nearlySame(a, b string) bool {
	first, second := strings.Fields(a), strings.Fields(b)
	counts, shared := map[string]int{}, 0
	for _, word := range first {
		counts[word]++
	}
	for _, word := range second {
		if counts[word]--; counts[word] >= 0 {
			shared++
		}
	}
	return 10*shared >= 9*max(len(first), len(second))
}

// reviewOf returns a target document as it was reviewed, if it was.
func (m *Model) reviewOf(document corpus.Document) (corpus.Document, bool) {
	number, ok := m.reviewed.find(document)
	if !ok {
		return document, false
	}
	return m.reviewed.documents[number].Over(document), true
}

// Reviewed returns how many reviewed documents the model has learned.
func (m *Model) Reviewed() int { return len(m.reviewed.documents) }

// HasReviewed reports whether the model passes a document through as reviewed.
func (m *Model) HasReviewed(document corpus.Document) bool {
	_, ok := m.reviewed.find(document)
	return ok
}

// Overruled returns how many annotations of a target document's people its review lacks, if it has one.
func (m *Model) Overruled(document corpus.Document) int {
	number, ok := m.reviewed.find(document)
	if !ok {
		return 0
	}
	return len(corpus.Lacking(corpus.ByPeople(document.Spans), m.reviewed.documents[number].Spans))
}

// Doubt returns how much a person's review of an annotated document would
// settle: the sum of the entropies of its suggestions, in bits.
func Doubt(document corpus.Document) float64 {
	var sum float64
	for _, span := range document.Spans {
		if p := float64(span.Score); span.Suggested && p > 0 && p < 1 {
			sum -= p*math.Log2(p) + (1-p)*math.Log2(1-p)
		}
	}
	return sum
}
