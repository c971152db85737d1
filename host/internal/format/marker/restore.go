package marker

import (
	"slices"

	"github.com/postil/postil/host/internal/corpus"
)

// Restore gives a document the spans and labels that its record lists, for a file which has
// left them out, as an export from Label Studio does with predictions. A damaged record
// is left for the comparison to report.
func Restore(d *corpus.Document, record string) {
	r, err := ParseRecord(record)
	if err != nil {
		return
	}
	visible := corpus.NewVisible(d.Text)
	entries, _ := r.placedIn(visible)
	for _, e := range entries {
		suggested := e.Kind == marked || e.Kind == unmarked
		switch {
		case !e.Kind.inFile():
		case e.End == 0:
			d.Labels = append(d.Labels, corpus.DocumentLabel{Label: e.Label, Score: e.Score, Suggested: suggested})
		default:
			start, end := visible.Points(e.Start, e.End)
			d.Spans = append(d.Spans, corpus.Span{Start: start, End: end, Label: e.Label, Score: e.Score, Suggested: suggested})
		}
	}
}

// Forget takes spans out of a document's record, so that their absence from the file is no rejection.
func Forget(d *corpus.Document, spans []corpus.Span) {
	r, err := ParseRecord(d.Origin.Record)
	if err != nil {
		return
	}
	visible, gone := corpus.NewVisible(d.Text), map[corpus.Annotation]bool{}
	for _, span := range spans {
		gone[key(visible, span.Annotation())] = true
	}
	r.Entries = slices.DeleteFunc(r.Entries, func(e Entry) bool { return e.Kind.inFile() && gone[e.key()] })
	d.Origin.Record = r.String()
}
