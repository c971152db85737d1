package dataset

import (
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
)

// Reviews finds the reviewed version of a target document. Tools change ids and
// editors change line ends, so it goes by the words of the text.
type Reviews struct {
	Documents    []corpus.Document
	byText, byID map[string][]int
}

// Reviewed returns the training documents that were reviewed.
func (d *Dataset) Reviewed() []Document {
	return d.Training[d.sourceDocuments:][:len(d.Reviews.Documents)]
}

func spaced(text string) string { return strings.Join(strings.Fields(text), " ") }

// NewReviews indexes reviewed documents.
func NewReviews(documents []corpus.Document) Reviews {
	r := Reviews{documents, map[string][]int{}, map[string][]int{}}
	for i, document := range documents {
		text := spaced(document.Text)
		r.byText[text] = append(r.byText[text], i)
		r.byID[document.ID] = append(r.byID[document.ID], i)
	}
	return r
}

// Find returns a document's review: one with the same words or, since a reviewer
// may mend a typo, one with the same id and nearly the same text.
func (r Reviews) Find(document corpus.Document) (review corpus.Document, ok bool) {
	if len(r.Documents) == 0 {
		return review, false
	}
	text := spaced(document.Text)
	if same := r.byText[text]; len(same) > 0 {
		withID := slices.IndexFunc(same, func(i int) bool { return r.Documents[i].ID == document.ID })
		return r.Documents[same[max(0, withID)]], true
	}
	for _, i := range r.byID[document.ID] {
		if nearlySame(text, r.Documents[i].Text) {
			return r.Documents[i], true
		}
	}
	return review, false
}

// nearlySame reports whether two texts share nine tenths of the longer one's words.
func nearlySame(a, b string) bool {
	first, second := strings.Fields(a), strings.Fields(b)
	counts, shared := map[string]int{}, 0
	for _, word := range first {
		counts[word]++
	}
	for _, word := range second {
		if counts[word] > 0 {
			counts[word]--
			shared++
		}
	}
	return 10*shared >= 9*max(len(first), len(second))
}
