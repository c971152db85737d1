package marker_test

import (
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/marker"
)

// FuzzRecord checks that any record which parses can be written again, and puts nothing outside a text.
func FuzzRecord(f *testing.F) {
	document := corpus.Document{
		Text: "🙂 Fever\r\nagain", Checked: true, Rejected: []corpus.Rejection{{Start: 9, End: 14, Label: "a/b c"}},
		Spans: []corpus.Span{{Start: 2, End: 7, Label: "é", Score: 0.5, Suggested: true}}, Labels: []corpus.DocumentLabel{{Label: "L"}},
	}
	line := marker.NewRecord(document, marker.Fields{}).String()
	f.Add(line, document.Text)
	f.Add(line, "No Fever at all again")
	f.Fuzz(func(t *testing.T, line, text string) {
		record, err := marker.ParseRecord(line)
		if err != nil {
			return
		}
		again, err := marker.ParseRecord(record.String())
		if err != nil || again.String() != record.String() {
			t.Fatalf("%q came back as %q: %v", record, again, err)
		}
		edited := corpus.Document{Text: text}
		record.Compare(&edited)
		if err := edited.Check(); err != nil {
			t.Fatal(err)
		}
	})
}
