package embed

import (
	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/task/transfer/dataset"
)

const (
	// A small target's mean says what its few texts are about, so it is shrunk toward the source's as if that had been seen in priorWords more.
	priorWords = 1000
	// Two halves of one corpus lie about 0.001 apart. So small a shift costs no recall.
	minDistance = 0.01
)

// Shift is how the mean of the target's word vectors differs from the source's.
type Shift struct {
	// Distance is the mean square of the difference, in standard deviations.
	Distance float32
	// MentionRatio is the share of the target's words that seem annotated, over that share in the
	// source. It is the method of moments: the target's mean is read as a mixture of the
	// source's annotated words and its others.
	MentionRatio float32

	mean []float32
}

// LosesRecall reports whether a tagger would miss many of the target's mentions. No real share
// of mentions is negative, so such a ratio says that all words have moved away from them.
func (s Shift) LosesRecall() bool { return s.Distance >= minDistance && s.MentionRatio < 0 }

// MeasureShift compares the target of a sample with its training documents. It needs Fit.
func (e *Embedder) MeasureShift(s Sample) Shift {
	target := e.wordMoments(s.target)
	mean := target.standardiser().mean
	f32.Sub(mean, mean, e.source.mean)
	f32.Scale(mean, mean, float32(target.count/(target.count+priorWords)))
	shift := make([]float32, len(mean))
	f32.Mul(shift, mean, e.source.scale)
	f32.Add(mean, mean, e.source.mean)

	// The source's mean is 0, so it moves by (1 - ratio) × share / (1 - share) away from the mentions.
	mentions, share := e.meanOfMentions(s.training)
	towardMentions := f32.DotProduct(shift, mentions) / (f32.DotProduct(mentions, mentions) + 1e-9)
	return Shift{Distance: f32.DotProduct(shift, shift) / float32(len(shift)), MentionRatio: 1 + towardMentions*(1-share)/(share+1e-9), mean: mean}
}

// meanOfMentions returns the mean standardised vector of the annotated words, and their share of all words.
func (e *Embedder) meanOfMentions(documents []*dataset.Document) (mean []float32, share float32) {
	mean, word, count := make([]float32, e.WordWidth()), make([]float32, e.WordWidth()), 0
	for _, doc := range documents {
		for _, run := range dataset.Union(dataset.Runs(doc.Annotations)) {
			for i := run.Lo; i < run.Hi; i++ {
				e.Word(word, doc, i)
				f32.Add(mean, mean, word)
				count++
			}
		}
	}
	f32.Scale(mean, mean, 1/float32(max(1, count)))
	return mean, float32(count) / float32(max(1, countWords(documents)))
}

// Centre standardises the target's words around their own mean, which
// removes the part of a shift of domain that all words share.
func (e *Embedder) Centre(shift Shift) { e.target.mean = shift.mean }
