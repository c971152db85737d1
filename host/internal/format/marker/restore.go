package marker

import "github.com/postil/postil/host/internal/corpus"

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
