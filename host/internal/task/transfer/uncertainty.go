package transfer

import (
	"math"

	"github.com/postil/postil/host/internal/corpus"
)

// Uncertainty returns how much a person's review of an annotated document would
// settle: the sum of the entropies of its suggestions, in bits.
func Uncertainty(document corpus.Document) float64 {
	var sum float64
	add := func(p float64, suggested bool) {
		if suggested && p > 0 && p < 1 {
			sum -= p*math.Log2(p) + (1-p)*math.Log2(1-p)
		}
	}
	for _, span := range document.Spans {
		add(float64(span.Score), span.Suggested)
	}
	for _, label := range document.Labels {
		add(float64(label.Score), label.Suggested)
	}
	return sum
}
