// Package metric scores predictions against gold, and tests whether the
// difference between two systems is significant.
package metric

// Measure is a figure of a whole data set, as a function of statistics that add
// up over its units. That covers a mean (a sum over a count) as well as micro
// and macro F1 and BLEU, and lets the bootstrap resample any of them.
type Measure struct {
	Name string
	// Of computes the figure from the sums. It must cope with counts of 0, and
	// be safe for concurrent use.
	Of func(sums []float64) float64
	// LowerIsBetter is set for error rates.
	LowerIsBetter bool
}

// Scores is how one system did on one data set.
type Scores struct {
	// Unit names what is resampled, in the plural, such as "documents".
	Unit string
	// Measures come with the main one first.
	Measures []Measure
	// Units has a row of statistics for each unit of the gold, in the gold's
	// order. All rows have one length.
	Units [][]float64
}

// Sums adds up the statistics of all units.
func (s *Scores) Sums() []float64 {
	return s.weightedSums(func(int) float64 { return 1 })
}

func (s *Scores) weightedSums(weight func(unit int) float64) []float64 {
	if len(s.Units) == 0 {
		return nil
	}
	sums := make([]float64, len(s.Units[0]))
	for i, unit := range s.Units {
		if w := weight(i); w != 0 {
			for j, x := range unit {
				sums[j] += w * x
			}
		}
	}
	return sums
}

// Ratio is the measure sums[numerator] / sums[denominator].
func Ratio(name string, numerator, denominator int) Measure {
	return Measure{Name: name, Of: func(sums []float64) float64 { return Share(sums[numerator], sums[denominator]) }}
}

// Share returns part / whole, or 0 if whole is 0.
func Share[T int | float64](part, whole T) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// Count returns 1 for true and 0 for false.
func Count(truth bool) int {
	if truth {
		return 1
	}
	return 0
}
