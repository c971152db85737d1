package propose

import (
	"slices"

	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/sdk"
)

// Annotated returns the distinct spans of sorted annotations as candidates, with their labels as the gold.
func Annotated(doc *dataset.Document, annotations []dataset.Annotation) Batch {
	n := len(annotations)
	b := Batch{Doc: doc, Spans: make([]window.Span, 0, n)}
	b.Gold = sdk.Matrix{Offsets: make([]uint32, 1, n+1), Columns: make([]uint32, n), Values: ones(n)}
	for i, annotation := range annotations {
		b.Gold.Columns[i] = annotation.Label
		if i+1 == n || annotations[i+1].Range != annotation.Range {
			b.Spans = append(b.Spans, annotation.Span)
			b.Gold.Offsets = append(b.Gold.Offsets, uint32(i+1))
		}
	}
	return b
}

// SpanExamples is Annotated, followed by the document's rejections as negative examples that serve only for training.
func SpanExamples(doc *dataset.Document, annotations []dataset.Annotation) Batch {
	b := Annotated(doc, annotations)
	if len(doc.Rejections) == 0 {
		return b
	}
	annotated := dataset.Union(dataset.Runs(annotations))
	for _, rejection := range doc.Rejections {
		// Where a person chose another label or moved an edge, the annotation says it all.
		if rejection.Len() > 0 && !dataset.Overlaps(annotated, rejection.Run) {
			b.Spans = append(b.Spans, rejection.Span)
			b.Gold.Append(nil, nil)
			b.Rationales++
		}
	}
	return b
}

// Weight returns how much a candidate of a training document counts as an example, from 0 to 1.
func (b Batch) Weight(candidate int) float32 {
	if b.Gold.Offsets[candidate] < b.Gold.Offsets[candidate+1] || candidate >= len(b.Spans)-b.Rationales {
		return 1
	}
	return b.Doc.NegativeWeight(b.Spans[candidate].Run)
}

// WithExactGold gives each candidate the labels of the annotations on the same words.
func (b Batch) WithExactGold(annotations []dataset.Annotation) Batch {
	labels := make([][]uint32, len(b.Spans))
	for _, a := range annotations {
		i, found := slices.BinarySearchFunc(b.Spans, a.Run, func(s window.Span, run window.Run) int { return s.Compare(run) })
		if found {
			labels[i] = append(labels[i], a.Label)
		}
	}
	b.Gold = labelMatrix(labels)
	return b
}

// rationaleShare is the share of its sentence's words below which an annotation is learned on its own too.
const rationaleShare = 0.7

// SentenceExamples returns a document's sentences for training. A sentence has the
// labels of the annotations that overlap it by half of the shorter of the two.
//
// An annotation that is a small part of its sentence is a rationale: it shows which
// words earned the label. Rationales follow the sentences, as further examples.
func SentenceExamples(doc *dataset.Document, annotations []dataset.Annotation) Batch {
	annotated := Annotated(doc, annotations)
	if doc.Origin == dataset.LabelName {
		return annotated
	}
	sentences := doc.Sentences()
	firstSentence := func(span window.Span) int {
		i, _ := slices.BinarySearchFunc(sentences, span.Start+1, func(s window.Span, at int) int { return s.End - at })
		return i
	}
	labels := make([][]uint32, len(sentences))
	for _, a := range annotations {
		for i := firstSentence(a.Span); i < len(sentences) && sentences[i].Start < a.End; i++ {
			s := sentences[i]
			overlap := min(s.End, a.End) - max(s.Start, a.Start)
			if s.Run == a.Run || 2*overlap >= min(s.End-s.Start, a.End-a.Start) {
				labels[i] = append(labels[i], a.Label)
			}
		}
	}
	b := Batch{Doc: doc, Spans: sentences, Gold: labelMatrix(labels)}
	for i, span := range annotated.Spans {
		if at := firstSentence(span); at < len(sentences) && float64(span.Len()) < rationaleShare*float64(sentences[at].Len()) {
			b.Spans = append(b.Spans, span)
			b.Gold.Append(annotated.Gold.Row(i))
			b.Rationales++
		}
	}
	return b
}

// IsGold reports whether people gave a label to a candidate.
func (b Batch) IsGold(candidate int, label uint32) bool {
	labels, _ := b.Gold.Row(candidate)
	return slices.Contains(labels, label)
}

func labelMatrix(rows [][]uint32) (m sdk.Matrix) {
	for _, row := range rows {
		slices.Sort(row)
		row = slices.Compact(row)
		m.Append(row, ones(len(row)))
	}
	return m
}

func ones(n int) []float32 { return slices.Repeat([]float32{1}, n) }
