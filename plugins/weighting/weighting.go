// Package weighting holds the built-in strategies that say how much each word
// counts in the target's domain.
//
// In the formulas, fs and ft are a word's shares of all words in the source and
// in the target, and WF is the weighting factor.
package weighting

import (
	"math"

	"github.com/postil/postil/sdk"
)

const (
	epsilon   = 1e-5 // keeps a ratio finite for a word that one corpus lacks
	maxWeight = 1e15 // a weight whose square still fits a float32
)

// Builtins returns the strategies that a config can name with use.
func Builtins() []sdk.Plugin[sdk.Weighting] {
	return []sdk.Plugin[sdk.Weighting]{
		byFrequency("printed", "Algorithm 2 as printed: fs * (1 - (fs - ft)) * wf, or 0 if the target lacks the word", 1, printed),
		byFrequency("shift", "max(0, 1 - wf * (fs - ft))", 100, shift),
		byFrequency("ratio", "(ft / fs) ^ wf, smoothed", 0.5, ratio),
		{
			Name:    "idf",
			Summary: "inverse document frequency over both corpora",
			New:     func(sdk.Values) (sdk.Weighting, error) { return idf{}, nil },
		},
	}
}

// printed is line 8 of Algorithm 2. WF scales all weights alike, so it cancels
// when the rows are normalised.
func printed(fs, ft, wf float64) float64 {
	if ft == 0 {
		return 0
	}
	return fs * (1 - (fs - ft)) * wf
}

func shift(fs, ft, wf float64) float64 { return max(0, 1-wf*(fs-ft)) }

func ratio(fs, ft, wf float64) float64 { return math.Pow((ft+epsilon)/(fs+epsilon), wf) }

func byFrequency(name, summary string, wf float64, formula func(fs, ft, wf float64) float64) sdk.Plugin[sdk.Weighting] {
	return sdk.Plugin[sdk.Weighting]{
		Name: name, Summary: summary,
		Params: []sdk.Param{sdk.Float("wf", wf, "the weighting factor").AtLeast(0)},
		New:    func(v sdk.Values) (sdk.Weighting, error) { return frequencies{formula, v.Float("wf")}, nil },
	}
}

type frequencies struct {
	formula func(fs, ft, wf float64) float64
	wf      float64
}

func (f frequencies) Weigh(v sdk.Vocabulary, weights []float32) error {
	source, target := total(v.Source.Counts), total(v.Target.Counts)
	for i := range weights {
		fs, ft := float64(v.Source.Counts[i])/source, float64(v.Target.Counts[i])/target
		weights[i] = float32(min(maxWeight, f.formula(fs, ft, f.wf)))
	}
	return nil
}

// total returns the sum of counts, or 1 for a corpus without words.
func total(counts []uint32) float64 {
	var sum uint64
	for _, count := range counts {
		sum += uint64(count)
	}
	return float64(max(1, sum))
}

// idf is smoothed inverse document frequency, 1 + ln((1 + N) / (1 + n)) for a word
// in n of the N documents of both corpora.
type idf struct{}

func (idf) Weigh(v sdk.Vocabulary, weights []float32) error {
	all := float64(v.Source.Size) + float64(v.Target.Size)
	for i := range weights {
		holding := float64(v.Source.Documents[i]) + float64(v.Target.Documents[i])
		weights[i] = float32(1 + math.Log((1+all)/(1+holding)))
	}
	return nil
}
