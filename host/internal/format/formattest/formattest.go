// Package formattest has the helpers that the tests of all corpus formats share.
package formattest

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/codec"
)

// Shared is the folder of other tools' files, as seen from a format's package. It may be absent.
const Shared = "../../../../../shared/data/formats/"

// Put writes pairs of name and content into a new folder, and returns the path of
// the only file, or else of the folder.
func Put(t testing.TB, pairs ...string) string {
	t.Helper()
	dir := t.TempDir()
	for pair := range slices.Chunk(pairs, 2) {
		path := filepath.Join(dir, pair[0])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(pair[1]), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	if len(pairs) == 2 {
		return filepath.Join(dir, pairs[0])
	}
	return dir
}

// Collect reads a stream, and fails the test on an error.
func Collect(t *testing.T, stream corpus.Stream) []corpus.Document {
	t.Helper()
	documents, err := corpus.Collect(stream)
	if err != nil {
		t.Fatal(err)
	}
	return documents
}

// Load reads a corpus with the default options.
func Load(t *testing.T, path string) []corpus.Document {
	t.Helper()
	return Collect(t, format.Read(path, codec.Options{}))
}

// Save writes documents to a new path of the given name, and returns that and the log.
func Save(t *testing.T, name string, options codec.Options, documents ...corpus.Document) (path, log string) {
	t.Helper()
	var logged bytes.Buffer
	path = filepath.Join(t.TempDir(), name)
	if err := format.Write(hclog.WithContext(t.Context(), hclog.New(&hclog.LoggerOptions{Output: &logged})), path, options, corpus.Of(documents)); err != nil {
		t.Fatal(err)
	}
	return path, logged.String()
}

// Content returns a file's text.
func Content(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// Show spells documents as `id "text" 0-4:A 5-9:B? [C]`, where ? marks a suggestion and C is on the whole.
func Show(documents []corpus.Document) string {
	var lines []string
	for _, d := range documents {
		line := fmt.Appendf(nil, "%s %q", d.ID, d.Text)
		for _, s := range Sorted(d.Spans) {
			line = fmt.Appendf(line, " %d-%d:%s", s.Start, s.End, s.Label)
			if s.Suggested {
				line = append(line, '?')
			}
		}
		for _, label := range d.Labels {
			if label.Suggested {
				label.Label += "?"
			}
			line = fmt.Appendf(line, " [%s]", label.Label)
		}
		lines = append(lines, string(line))
	}
	return strings.Join(lines, " | ")
}

// Sorted returns the spans by offsets and label.
func Sorted(spans []corpus.Span) []corpus.Span {
	return slices.SortedFunc(slices.Values(spans), func(a, b corpus.Span) int {
		return cmp.Or(a.Start-b.Start, a.End-b.End, strings.Compare(a.Label, b.Label))
	})
}

// Equal reports an error if two strings differ.
func Equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// Contains checks that got holds each part. A part that starts with "!" must be absent.
func Contains(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, ok := strings.CutPrefix(part, "!"); ok == strings.Contains(got, absent) {
			t.Errorf("want %q in\n%s", part, got)
		}
	}
}

// Suggestion returns a suggested span with the score 0.5.
func Suggestion(start, end int, label string) corpus.Span {
	return corpus.Span{Start: start, End: end, Label: label, Score: 0.5, Suggested: true}
}

// Relabel suggests a label for each span, as annotating with --given does.
func Relabel(document corpus.Document, labels ...string) corpus.Document {
	spans := slices.CompactFunc(Sorted(document.Spans), func(a, b corpus.Span) bool { return a.Start == b.Start && a.End == b.End })
	for i := range spans {
		spans[i].Label, spans[i].Name, spans[i].Score, spans[i].Suggested = labels[i], "", 0.5, true
	}
	document.Spans = spans
	return document
}

// Rerun does to a document what a second run does.
func Rerun(document corpus.Document, suggestions ...corpus.Span) corpus.Document {
	document.Spans = append(slices.DeleteFunc(slices.Clone(document.Spans), func(s corpus.Span) bool { return s.Suggested }), suggestions...)
	return document
}

// Zipped returns a zip archive of pairs of name and content.
func Zipped(pairs ...string) string {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for pair := range slices.Chunk(pairs, 2) {
		entry, _ := archive.Create(pair[0])
		_, _ = io.WriteString(entry, pair[1])
	}
	_ = archive.Close()
	return data.String()
}

// Plain returns the documents in one order, without their origins.
func Plain(documents []corpus.Document) (bare []corpus.Document) {
	for _, d := range documents {
		spans := Sorted(d.Spans)
		for i := range spans {
			s := spans[i]
			spans[i] = corpus.Span{
				Start: s.Start, End: s.End, Label: s.Label, Name: s.Name, Score: s.Score,
				Alternatives: s.Alternatives, Suggested: s.Suggested, Explanation: s.Explanation, Fragments: s.Fragments,
			}
		}
		bare = append(bare, corpus.Document{ID: d.ID, Text: d.Text, Spans: spans})
	}
	slices.SortFunc(bare, func(a, b corpus.Document) int { return strings.Compare(a.ID, b.ID) })
	return bare
}
