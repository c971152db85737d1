package corpus

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"
)

const sharedFormats = "../../../../shared/data/formats/"

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	_ = flag.Set("rapid.checks", "40")
	hclog.SetDefault(hclog.NewNullLogger())
	m.Run()
}

// put writes pairs of name and content into a new folder, and returns the path of
// the only file, or else of the folder.
func put(t testing.TB, pairs ...string) string {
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

func collect(t *testing.T, stream Stream) []Document {
	t.Helper()
	documents, err := Collect(stream)
	if err != nil {
		t.Fatal(err)
	}
	return documents
}

func load(t *testing.T, path string) []Document {
	t.Helper()
	return collect(t, Read(path, Options{}))
}

// save writes documents to a new path of the given name, and returns that and the log.
func save(t *testing.T, name string, options Options, documents ...Document) (path, log string) {
	t.Helper()
	var logged bytes.Buffer
	path = filepath.Join(t.TempDir(), name)
	if err := Write(hclog.WithContext(t.Context(), hclog.New(&hclog.LoggerOptions{Output: &logged})), path, options, Of(documents)); err != nil {
		t.Fatal(err)
	}
	return path, logged.String()
}

func content(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// show spells documents as `id "text" 0-4:A 5-9:B?`, where ? marks a suggestion.
func show(documents []Document) string {
	var lines []string
	for _, d := range documents {
		line := fmt.Appendf(nil, "%s %q", d.ID, d.Text)
		for _, s := range sorted(d.Spans) {
			if line = fmt.Appendf(line, " %d-%d:%s", s.Start, s.End, s.Label); s.Suggested {
				line = append(line, '?')
			}
		}
		lines = append(lines, string(line))
	}
	return strings.Join(lines, " | ")
}

func sorted(spans []Span) []Span {
	return slices.SortedFunc(slices.Values(spans), func(a, b Span) int {
		return cmp.Or(a.Start-b.Start, a.End-b.End, strings.Compare(a.Label, b.Label))
	})
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func contains(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, ok := strings.CutPrefix(part, "!"); ok == strings.Contains(got, absent) {
			t.Errorf("want %q in\n%s", part, got)
		}
	}
}

func suggestion(start, end int, label string) Span {
	return Span{Start: start, End: end, Label: label, Score: 0.5, Suggested: true}
}

// given does to a document what annotating with given places does.
func given(document Document, labels ...string) Document {
	spans := slices.CompactFunc(sorted(document.Spans), func(a, b Span) bool { return a.Start == b.Start && a.End == b.End })
	for i := range spans {
		spans[i].Label, spans[i].Name, spans[i].Score, spans[i].Suggested = labels[i], "", 0.5, true
	}
	document.Spans = spans
	return document
}

// again does to a document what a second run does.
func again(document Document, suggestions ...Span) Document {
	document.Spans = append(slices.DeleteFunc(slices.Clone(document.Spans), func(s Span) bool { return s.Suggested }), suggestions...)
	return document
}
