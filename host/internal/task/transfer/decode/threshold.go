package decode

import (
	"cmp"
	"slices"
)

// MinThreshold is the lowest threshold, which holds where validation says that nothing can be found.
const MinThreshold = 0.02

// ThresholdRule chooses a threshold from held-out suggestions. For calibrated
// probabilities, the threshold that maximises F1 is half of that F1 (Lipton et al., 2014).
type ThresholdRule struct {
	// Retained is the share of its held-out F1 that a head is expected to keep in another domain.
	Retained float32
	// Default is the threshold where too little was held out.
	Default float32
}

// The rules for the candidates that can go without a label. Phrases suffer more from a new domain's words.
var (
	PhraseThreshold   = ThresholdRule{Retained: 0.55, Default: 0.25}
	SentenceThreshold = ThresholdRule{Retained: 0.7, Default: 0.15}
)

// Outcome is a held-out suggestion's probability, and whether it was right.
type Outcome struct {
	Probability float32
	Right       bool
	// Missing is the share of the true labels that its document lacks. A wrong one counts that much less.
	Missing float32
}

// Choose returns the threshold, given the suggestions at MinThreshold and the number of gold labels.
func (r ThresholdRule) Choose(outcomes []Outcome, gold int) float32 {
	likeliestFirst := func(a, b Outcome) int { return cmp.Compare(b.Probability, a.Probability) }
	counts := Counts{Gold: float64(gold)}
	var best float64
	for _, outcome := range slices.SortedStableFunc(slices.Values(outcomes), likeliestFirst) {
		if outcome.Right {
			counts.Suggested++
			counts.Right++
		} else {
			counts.Suggested += float64(1 - outcome.Missing)
		}
		best = max(best, counts.F1())
	}
	return max(MinThreshold, r.Retained*float32(best)/2)
}

// Counts holds the weighted numbers of right suggestions, of all suggestions and of gold labels.
type Counts struct{ Right, Suggested, Gold float64 }

// F1 returns 2 × right / (suggested + gold), or 1 if there is neither.
func (c Counts) F1() float64 { return (2*c.Right + 1e-9) / (c.Suggested + c.Gold + 1e-9) }
