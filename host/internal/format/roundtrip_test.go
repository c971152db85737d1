package format_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/hashicorp/go-hclog"
	"pgregory.net/rapid"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/formattest"
	"github.com/postil/postil/host/internal/format/jsonl"
	"github.com/postil/postil/host/internal/format/offsetmap"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	_ = flag.Set("rapid.checks", "40")
	hclog.SetDefault(hclog.NewNullLogger())
	m.Run()
}

func awkward(least, most int, parts ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), least, most), func(p []string) string { return strings.Join(p, "") })
}

// corpora draws documents whose spans start and end on something visible.
func corpora(t *rapid.T, lineBreaks bool) []corpus.Document {
	parts := []string{"Fever", "x", " ", ". ", "é", "🙂", "ض", `"`, ",", "<&", "=", "'", `\n`, "|", "\ufeff", "1"}
	if lineBreaks {
		parts = append(parts, "\n", "\r\n", "\t")
	}
	name := awkward(1, 4, "A", "b", ":", "../", "=1+1", "é", "a b", "_x", "41_", `"`, "-", "%2F", ";", "<").Filter(func(s string) bool { return s != "-" })
	var documents []corpus.Document
	for _, id := range rapid.SliceOfNDistinct(name, 1, 3, strings.ToLower).Draw(t, "ids") {
		document := corpus.Document{ID: id, Text: awkward(0, 12, parts...).Draw(t, "text")}
		runes := []rune(document.Text)
		for range min(len(runes), rapid.IntRange(0, 4).Draw(t, "spans")) {
			span := corpus.Span{Start: rapid.IntRange(0, len(runes)-1).Draw(t, "start"), Label: name.Draw(t, "label")}
			span.End = rapid.IntRange(span.Start+1, len(runes)).Draw(t, "end")
			span.Suggested = rapid.Bool().Draw(t, "suggested")
			if span.Suggested {
				span.Score, span.Name = rapid.Float32Range(0, 1).Draw(t, "score"), name.Draw(t, "name")
				span.Alternatives = []corpus.Alternative{{Label: name.Draw(t, "next"), Score: 1e-7}}
			}
			if !unicode.IsSpace(runes[span.Start]) && !unicode.IsSpace(runes[span.End-1]) {
				document.Spans = corpus.Distinct(append(document.Spans, span))
			}
		}
		documents = append(documents, document)
	}
	return documents
}

func through(t *rapid.T, path string, options codec.Options, documents []corpus.Document) []corpus.Document {
	_ = os.RemoveAll(path)
	if err := format.Write(t.Context(), path, options, corpus.Of(documents)); err != nil {
		t.Fatal(err)
	}
	read, err := corpus.Collect(format.Read(path, codec.Options{LabelFrom: options.LabelFrom}))
	if err != nil {
		t.Fatal(err)
	}
	return read
}

func TestRoundTrips(t *testing.T) {
	for name, options := range map[string]codec.Options{
		"a.jsonl.gz": {}, "doccano.jsonl": {Format: "doccano"}, "a.json": {}, "brat": {}, "normalised": {LabelFrom: "id"},
		"a.pubtator": {}, "a.csv": {}, "a.tsv": {}, "a.xlsx": {}, "a.qdpx": {}, "docx": {Format: "docx"},
		"a.xml": {}, "bioc.json": {Format: "bioc"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), name)
			rapid.Check(t, func(t *rapid.T) {
				want := corpora(t, name != "a.pubtator")
				got := want
				for range 2 { // from another format, and then from its own
					got = through(t, path, options, got)
					if !reflect.DeepEqual(formattest.Plain(got), formattest.Plain(want)) {
						t.Fatalf("got\n%+v\nwant\n%+v", formattest.Plain(got), formattest.Plain(want))
					}
				}
			})
		})
	}
}

// CoNLL keeps the characters of a text and of each span, but not the space between them.
func TestCoNLLRoundTrip(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.conll")
	outline := func(d corpus.Document) string {
		line := []byte(d.Text)
		for _, s := range d.Spans {
			line = fmt.Appendf(line, "/%s/%s", s.Label, offsetmap.New(d.Text).Slice(s.Start, s.End))
		}
		return strings.Join(strings.Fields(string(line)), "")
	}
	rapid.Check(t, func(t *rapid.T) {
		want := corpora(t, true)[0]
		want.Text, want.Spans = want.Text+" end", formattest.Sorted(want.Spans)
		end := 0
		want.Spans = slices.DeleteFunc(want.Spans, func(s corpus.Span) bool {
			overlaps := s.Start < end
			end = max(end, s.End)
			return overlaps
		})
		if got := through(t, path, codec.Options{}, []corpus.Document{want}); len(got) != 1 || outline(got[0]) != outline(want) {
			t.Fatalf("got %s, want %s", formattest.Show(got), formattest.Show([]corpus.Document{want}))
		}
	})
}

func TestLongTextInASheet(t *testing.T) {
	want := []corpus.Document{{ID: "d", Text: strings.Repeat("🙂 é\r\n", 20_000), Spans: []corpus.Span{{Start: 2, End: 90_000, Label: "A"}}}}
	for _, name := range []string{"a.xlsx", "a.csv"} {
		if path, _ := formattest.Save(t, name, codec.Options{}, want...); formattest.Show(formattest.Load(t, path)) != formattest.Show(want) {
			t.Errorf("%s changed the document", name)
		}
	}
}

// FuzzRead checks that whatever a reader accepts can be written in every format,
// and read again from the native one.
func FuzzRead(f *testing.F) {
	names := []string{"a.jsonl", "a.json", "a.txt", "a.conll", "a.csv", "a.tsv", "d.ann", "a.qdpx"}
	for _, s := range samples() {
		for pair := range slices.Chunk(s.files, 2) {
			if i := slices.Index(names, pair[0]); i >= 0 {
				f.Add(uint8(i), uint8(len(pair[1])), pair[1])
			}
		}
	}
	f.Add(uint8(6), uint8(5), formattest.LinkedStandoff)
	f.Add(uint8(7), uint8(11), formattest.CodedProject)
	dir := formattest.Put(f, "d.txt", "neck and back pain\r\n🙂 Fever again", "d.ann", "")
	_, writable := format.Names()
	f.Fuzz(func(t *testing.T, in, out uint8, data string) {
		path, output := filepath.Join(dir, names[int(in)%len(names)]), filepath.Join(dir, "out")
		if strings.HasSuffix(path, ".qdpx") {
			data = formattest.Zipped("project.qde", data)
		}
		_ = os.WriteFile(path, []byte(data), 0o666)
		documents, err := corpus.Collect(format.Read(path, codec.Options{}))
		if err != nil {
			return
		}
		for _, document := range documents {
			line := jsonl.Append(nil, document)
			back, err := format.ParseJSON(line)
			if err != nil || back.Text != strings.ToValidUTF8(document.Text, "\ufffd") || bytes.Count(line, []byte("\n")) != 1 {
				t.Fatalf("%s: %v", line, err)
			}
		}
		_ = os.RemoveAll(output)
		err = format.Write(t.Context(), output, codec.Options{Format: writable[int(out)%len(writable)]}, corpus.Of(documents))
		if err != nil && !slices.ContainsFunc([]string{"cannot hold an id", "too long", "longer than"}, func(s string) bool { return strings.Contains(fmt.Sprint(err), s) }) {
			t.Fatal(err)
		}
	})
}
