package dataset

import (
	"math"
	"slices"
	"sort"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/window"
)

// Undecided is the label of a span that a person has marked without saying what it is. It is never learned.
const Undecided = "?"

// undecided stands for Undecided among the numbers of labels.
const undecided = math.MaxUint32

// Knowledge is what is known of a training document beside its annotations. The zero
// value says that they are complete, so that all other text is a negative example.
type Knowledge struct {
	// Rejections are the labels that a person has turned down at a span, sorted like annotations.
	Rejections []Annotation
	// Labels are on the whole document, and RejectedLabels were turned down for it. Both are sorted.
	Labels, RejectedLabels []uint32
	// Checked says that a person has vouched for the whole document.
	Checked bool

	// Unlabelled lists the words that may or may not have a label, in sorted runs that do
	// not overlap. Outside its annotations, a learner must learn nothing from them.
	Unlabelled []window.Run
	// Missing is the estimated share of its true annotations that the document lacks.
	Missing float32
}

// NegativeWeight returns how much words without an annotation count as a negative example, from 0 to 1.
func (k *Knowledge) NegativeWeight(run window.Run) float32 {
	if len(k.Unlabelled) > 0 && Overlaps(k.Unlabelled, run) {
		return 0
	}
	return 1 - k.Missing
}

// HasOnlyDecisions reports whether a person has decided on single spans or labels of a
// reviewed document, and has said nothing of the rest.
func (d *Document) HasOnlyDecisions() bool { return d.Origin == Reviewed && !d.Checked }

// Overlaps reports whether a run shares a word with any of some sorted runs that do not overlap each other.
func Overlaps(runs []window.Run, run window.Run) bool {
	i := sort.Search(len(runs), func(i int) bool { return runs[i].Hi > run.Lo })
	return i < len(runs) && runs[i].Lo < run.Hi
}

// Union returns the words of some runs, in sorted runs that do not overlap. It reuses the slice.
func Union(runs []window.Run) []window.Run {
	slices.SortFunc(runs, window.Run.Compare)
	union := runs[:0]
	for _, run := range runs {
		if last := len(union) - 1; last >= 0 && run.Lo <= union[last].Hi {
			union[last].Hi = max(union[last].Hi, run.Hi)
		} else if run.Len() > 0 {
			union = append(union, run)
		}
	}
	return union
}

// Runs returns the words of each annotation.
func Runs(annotations []Annotation) []window.Run {
	runs := make([]window.Run, len(annotations))
	for i, a := range annotations {
		runs[i] = a.Run
	}
	return runs
}

// undecide returns a document with Undecided as the label of each of its suggestions, and their number.
func undecide(document corpus.Document) (_ corpus.Document, suggestions int) {
	if slices.ContainsFunc(document.Spans, func(s corpus.Span) bool { return s.Suggested }) {
		document.Spans = slices.Clone(document.Spans)
	}
	document.Labels = slices.Clone(document.Labels)
	for i := range document.Spans {
		if document.Spans[i].Suggested {
			document.Spans[i].Label = Undecided
			suggestions++
		}
	}
	for i := range document.Labels {
		if document.Labels[i].Suggested {
			document.Labels[i].Label = Undecided
			suggestions++
		}
	}
	return document, suggestions
}

// learn fills in the Knowledge of a training document, whose Annotations are located, from the document as it was read.
func (d *Dataset) learn(doc *Document, read corpus.Document) {
	doc.Checked = read.Checked
	doc.Annotations = slices.DeleteFunc(doc.Annotations, func(a Annotation) bool {
		if a.Label == undecided {
			doc.Unlabelled = append(doc.Unlabelled, a.Run)
		}
		return a.Label == undecided
	})
	doc.Unlabelled = Union(doc.Unlabelled)
	for _, label := range read.Labels {
		if number, known := slices.BinarySearch(d.Labels, label.Label); known {
			doc.Labels = append(doc.Labels, uint32(number))
		}
	}
	var spans []corpus.Span
	var labels []uint32
	for _, rejection := range read.Rejected {
		number, known := slices.BinarySearch(d.Labels, rejection.Label)
		if known && rejection.End == 0 {
			doc.RejectedLabels = append(doc.RejectedLabels, uint32(number))
		} else if known {
			spans = append(spans, corpus.Span{Start: rejection.Start, End: rejection.End})
			labels = append(labels, uint32(number))
		}
	}
	if len(spans) > 0 {
		doc.Rejections = Locate(doc.Document, spans, labels)
	}
	slices.Sort(doc.Labels)
	slices.Sort(doc.RejectedLabels)
	doc.Labels = slices.Compact(doc.Labels)
}

// WithTraining returns the dataset with other training documents, which come in the order of
// their origins and use its Words. how tells it from other such datasets in an experiment's cache.
func (d *Dataset) WithTraining(training []Document, how ...any) *Dataset {
	other := *d
	other.Key, other.Training, other.sourceDocuments = d.Key.With(how...), training, 0
	for other.sourceDocuments < len(training) && training[other.sourceDocuments].Origin == Source {
		other.sourceDocuments++
	}
	return &other
}
