package format_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/formattest"
)

// drawTokenised returns documents with awkward texts and labels, numbered from 1. Their spans start
// and end on something visible, and some are suggestions.
func drawTokenised(t *rapid.T, overlaps bool) (documents []corpus.Document) {
	join := func(least, most int, parts ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), least, most), func(p []string) string { return strings.Join(p, "") })
	}
	texts := join(1, 14, "Fever", "x", " ", "  ", ". ", "é", "🙂", `"`, "<&", `\n`, `\`, "|", "_", "#", "1", "\n", "\r\n", "\t")
	labels := join(1, 3, "A", "b c", "[1]", "|", "_", "*", "->", ";", `\`, `"`, "é", "B-")
	for i := range rapid.IntRange(1, 3).Draw(t, "documents") {
		document := corpus.Document{ID: strconv.Itoa(i + 1), Text: "a" + texts.Draw(t, "text") + "z"}
		runes := []rune(document.Text)
		for range rapid.IntRange(0, 5).Draw(t, "spans") {
			span := corpus.Span{Start: rapid.IntRange(0, len(runes)-1).Draw(t, "start"), Label: labels.Draw(t, "label")}
			span.End = rapid.IntRange(span.Start+1, len(runes)).Draw(t, "end")
			span.Suggested = rapid.Bool().Draw(t, "suggested")
			clashes := !overlaps && slices.ContainsFunc(document.Spans, func(s corpus.Span) bool { return s.Start < span.End && span.Start < s.End })
			if !clashes && !unicode.IsSpace(runes[span.Start]) && !unicode.IsSpace(runes[span.End-1]) {
				document.Spans = corpus.Distinct(append(document.Spans, span))
			}
		}
		documents = append(documents, document)
	}
	return documents
}

// Formats with tokens keep the text, each span, which spans are suggestions, and the decisions.
// WebAnno keeps the length of the white space between sentences, but not its kind.
func TestRoundTripsThroughTokens(t *testing.T) {
	for name, output := range map[string]string{"huggingface": "a.jsonl", "spacy": "a.jsonl", "spacytraining": "a.json", "webanno": "a"} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), output)
			show := func(documents []corpus.Document) (shown string) {
				for _, d := range documents {
					if name == "webanno" {
						d.Text = codec.OneLine(d.Text)
					}
					shown += fmt.Sprintln(formattest.Show([]corpus.Document{d}), d.Labels, d.Rejected)
				}
				return shown
			}
			rapid.Check(t, func(t *rapid.T) {
				want := drawTokenised(t, name != "huggingface")
				want[0].Labels = []corpus.DocumentLabel{{Label: "travel", Suggested: rapid.Bool().Draw(t, "label is suggested")}}
				want[0].Rejected = []corpus.Rejection{{Start: 0, End: 1, Label: "wrong"}}
				got := want
				for range 2 { // from another format, and then from its own
					got = through(t, path, codec.Options{Format: name}, got)
					if show(got) != show(want) {
						t.Fatalf("got\n%s\nwant\n%s", show(got), show(want))
					}
				}
			})
		})
	}
}
