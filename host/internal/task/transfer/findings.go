package transfer

import (
	"cmp"
	"math"
	"slices"

	"github.com/postil/postil/host/internal/ml/topic"
)

// Findings is what fitting saw on its way, for a report. A model file does not keep it.
type Findings struct {
	Steps []Step
	// Shifts are the words whose frequency differs most between the corpora. They
	// are found only with Inputs.Findings.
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

// spellings returns for each term its shortest spelling that is no stop word.
func (s *study) spellings() []string {
	spellings := make([]string, len(s.words.Terms))
	for _, form := range s.words.Forms {
		if old := spellings[form.Term]; !form.Stop && (old == "" || cmp.Or(len(form.Spelling)-len(old), cmp.Compare(old, form.Spelling)) < 0) {
			spellings[form.Term] = form.Spelling
		}
	}
	return spellings
}

// shifts ranks words by their part in the symmetric divergence of the corpora, (p − q) ln(p / q).
func (s *study) shifts() []Shift {
	const most = 40
	source, target := s.usage(s.source[:s.documents], nil).Counts, s.usage(s.target, nil).Counts
	var sourceSize, targetSize float64
	for term := range source {
		sourceSize, targetSize = sourceSize+float64(source[term])/1e6, targetSize+float64(target[term])/1e6
	}
	if sourceSize == 0 || targetSize == 0 {
		return nil
	}
	var shifts []Shift
	for term, word := range s.spellings() {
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

func (f *fitter) findTopics(comparison *topic.Comparison) {
	spellings, findings := f.spellings(), &f.model.Findings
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
		findings.Topics = append(findings.Topics, match)
	}
	for i, l := range f.source[:f.documents] {
		verdict := Verdict{ID: l.id, Weight: f.weights[i]}
		if _, distances := comparison.Source.Nearest.Row(i); len(distances) > 0 {
			verdict.Distance = slices.Min(distances)
		}
		findings.Documents = append(findings.Documents, verdict)
	}
}
