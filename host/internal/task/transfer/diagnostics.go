package transfer

import (
	"cmp"
	"math"
	"slices"

	"github.com/postil/postil/host/internal/ml/topic"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
)

// Diagnostics is what fitting saw on its way, for a report. A model file does not keep it.
type Diagnostics struct {
	Steps []Step
	// Shifts are the words whose frequency differs most between the corpora. They
	// are found only with Inputs.Diagnostics.
	Shifts []Shift
	// Topics and Documents describe the source, if there was a pruner.
	Topics    []TopicMatch
	Documents []Verdict
}

// Step is what one stage did.
type Step struct {
	Stage string
	Facts []Fact
}

// Fact is one thing that a stage reports.
type Fact struct{ Name, Value string }

// Shift is a word with its occurrences in a million words of each corpus.
type Shift struct {
	Word           string
	Source, Target float64
}

// TopicMatch is a source topic and the target topic that gets the greatest Share
// of it, each by its likeliest words.
type TopicMatch struct {
	Source, Target []string
	Share          float32
}

// Verdict is a pruner's weight for a source document, with the distance to the nearest target document.
type Verdict struct {
	ID               string
	Weight, Distance float32
}

// shifts ranks words by their part in the symmetric Kullback–Leibler divergence of the corpora, (p − q) ln(p / q).
func shifts(data *dataset.Dataset) []Shift {
	const most = 40
	source, target := data.Usage(data.Source(), nil).Counts, data.Usage(data.Target, nil).Counts
	var sourceSize, targetSize float64
	for term := range source {
		sourceSize += float64(source[term]) / 1e6
		targetSize += float64(target[term]) / 1e6
	}
	if sourceSize == 0 || targetSize == 0 {
		return nil
	}
	var shifts []Shift
	for term, word := range data.Spellings() {
		if word != "" {
			shifts = append(shifts, Shift{word, float64(source[term]) / sourceSize, float64(target[term]) / targetSize})
		}
	}
	smoothing := 1 / min(sourceSize, targetSize)
	divergence := func(s Shift) float64 {
		return (s.Source - s.Target) * math.Log((s.Source+smoothing)/(s.Target+smoothing))
	}
	slices.SortStableFunc(shifts, func(a, b Shift) int { return cmp.Compare(divergence(b), divergence(a)) })
	return slices.Clone(shifts[:min(most, len(shifts))])
}

// addPruning describes the source's topics and the pruner's weights.
func (d *Diagnostics) addPruning(data *dataset.Dataset, comparison *topic.Comparison, weights []float32) {
	spellings := data.Spellings()
	spell := func(terms []uint32) (words []string) {
		for _, term := range terms {
			words = append(words, spellings[term])
		}
		return words
	}
	for i, terms := range comparison.SourceWords {
		shares := comparison.Mapping.Row(i)
		match := TopicMatch{Source: spell(terms), Share: slices.Max(shares)}
		if match.Share > 0 {
			match.Target = spell(comparison.TargetWords[slices.Index(shares, match.Share)])
		}
		d.Topics = append(d.Topics, match)
	}
	for i, document := range data.Source() {
		verdict := Verdict{ID: document.ID, Weight: weights[i]}
		if _, distances := comparison.Source.Nearest.Row(i); len(distances) > 0 {
			verdict.Distance = slices.Min(distances)
		}
		d.Documents = append(d.Documents, verdict)
	}
}
