package partial

import (
	"cmp"
	"slices"

	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/model"
)

// comparedLabels is how many of the commonest labels say whether documents without one are untouched.
const comparedLabels = 5

// hasNoLabel reports whether a source document has no sign that anyone has classified it.
func hasNoLabel(doc *dataset.Document) bool {
	return doc.Origin == dataset.Source && !doc.Checked && len(doc.Labels)+len(doc.RejectedLabels) == 0
}

// classified keeps the documents whose labels are known, and returns the kind of head that suits them.
func (c *Completer) classified(s *trainingSet) *model.Kind {
	untouched := c.judge(s.Inputs, "a document label", hasNoLabel, func() float32 { return labelLikeness(s.Data) })
	s.documents = slices.DeleteFunc(s.documents, func(doc document) bool {
		undecided := doc.HasOnlyDecisions() && len(doc.Labels)+len(doc.RejectedLabels) == 0
		return undecided || untouched && hasNoLabel(&doc.Document)
	})
	kind := model.Classes
	for i := range s.documents {
		doc := &s.documents[i]
		doc.Unlabelled = nil // What is open of its spans says nothing of its labels.
		onlyRejected := doc.HasOnlyDecisions() && len(doc.Labels) == 0
		if doc.Origin != dataset.LabelName && !onlyRejected && len(doc.Labels) != 1 {
			kind = model.Documents
		}
	}
	return kind
}

// labelLikeness is the likeness of the documents without a label: 0 if each label's cues are as rare in
// them as under the other labels. Where there is only one label, they are what it is told from.
func labelLikeness(data *dataset.Dataset) float32 {
	counts := make([]int, len(data.Labels))
	var labels []uint32
	for _, doc := range data.Source() {
		for _, label := range doc.Labels {
			if counts[label] == 0 {
				labels = append(labels, label)
			}
			counts[label]++
		}
	}
	if len(labels) == 1 {
		return 0
	}
	slices.SortStableFunc(labels, func(a, b uint32) int { return cmp.Compare(counts[b], counts[a]) })
	var sum densities
	for _, label := range labels[:min(len(labels), comparedLabels)] {
		d := cueDensities(data, hasNoLabel, func(doc *dataset.Document) []window.Run {
			if slices.Contains(doc.Labels, label) {
				return []window.Run{{Hi: len(doc.Words)}}
			}
			return nil
		})
		sum = densities{sum.empty + d.empty, sum.between + d.between, sum.annotated + d.annotated}
	}
	return sum.likeness()
}
