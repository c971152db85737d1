package transfer

import (
	"math"

	"github.com/postil/postil/host/internal/corpus"
)

// Uncertainty returns how much a person's review of an annotated document would
// settle: the sum of the entropies of its suggestions, in bits.
func Uncertainty(document corpus.Document) float64 {
	var sum float64
	for _, span := range document.Spans {
		if p := float64(span.Score); span.Suggested && p > 0 && p < 1 {
			sum -= p*math.Log2(p) + (1-p)*math.Log2(1-p)
		}
	}
	return sum
}
