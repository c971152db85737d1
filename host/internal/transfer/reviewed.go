package transfer

import (
	"crypto/sha256"
	"encoding/hex"
	"math"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
)

// textHash identifies a text, since annotation tools change ids.
type textHash string

func hashText(text string) textHash {
	sum := sha256.Sum256([]byte(text))
	return textHash(hex.EncodeToString(sum[:]))
}

// review is what a person left on a target document.
type review struct {
	ID    string           `json:"id"`
	Spans []corpus.Span    `json:"spans"`
	whole *corpus.Document // with all that its format carried; a model file does not keep this
}

func indexReviews(documents []corpus.Document) map[textHash][]review {
	reviews := map[textHash][]review{}
	for i, document := range documents {
		hash := hashText(document.Text)
		reviews[hash] = append(reviews[hash], review{document.ID, document.Spans, &documents[i]})
	}
	return reviews
}

// reviewOf returns a target document as it was reviewed, if it was.
func (m *Model) reviewOf(document corpus.Document) (corpus.Document, bool) {
	if len(m.reviewed) == 0 {
		return document, false
	}
	reviews := m.reviewed[hashText(document.Text)]
	if reviews == nil {
		return document, false
	}
	r := reviews[max(0, slices.IndexFunc(reviews, func(r review) bool { return r.ID == document.ID }))]
	if r.whole != nil && r.ID == document.ID {
		return *r.whole, true
	}
	document.Spans = r.Spans
	return document, true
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
