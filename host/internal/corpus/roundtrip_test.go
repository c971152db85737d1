package corpus

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

func awkward(least, most int, parts ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), least, most), func(p []string) string { return strings.Join(p, "") })
}

// corpora draws documents whose spans start and end on something visible.
func corpora(t *rapid.T, lineBreaks bool) []Document {
	parts := []string{"Fever", "x", " ", ". ", "é", "🙂", "ض", `"`, ",", "<&", "=", "'", `\n`, "|", "\ufeff", "1"}
	if lineBreaks {
		parts = append(parts, "\n", "\r\n", "\t")
	}
	name := awkward(1, 4, "A", "b", ":", "../", "=1+1", "é", "a b", "_x", "41_", `"`, "-", "%2F", ";", "<").Filter(func(s string) bool { return s != "-" })
	var documents []Document
	for _, id := range rapid.SliceOfNDistinct(name, 1, 3, strings.ToLower).Draw(t, "ids") {
		document := Document{ID: id, Text: awkward(0, 12, parts...).Draw(t, "text")}
		runes := []rune(document.Text)
		for range min(len(runes), rapid.IntRange(0, 4).Draw(t, "spans")) {
			span := Span{Start: rapid.IntRange(0, len(runes)-1).Draw(t, "start"), Label: name.Draw(t, "label")}
			span.End = rapid.IntRange(span.Start+1, len(runes)).Draw(t, "end")
			if span.Suggested = rapid.Bool().Draw(t, "suggested"); span.Suggested {
				span.Score, span.Name = rapid.Float32Range(0, 1).Draw(t, "score"), name.Draw(t, "name")
				span.Alternatives = []Alternative{{Label: name.Draw(t, "next"), Score: 1e-7}}
			}
			if !unicode.IsSpace(runes[span.Start]) && !unicode.IsSpace(runes[span.End-1]) {
				document.Spans = distinct(append(document.Spans, span))
			}
		}
		documents = append(documents, document)
	}
	return documents
}

// plain returns the documents in one order, without what their format carried.
func plain(documents []Document) (bare []Document) {
	for _, d := range documents {
		spans := sorted(d.Spans)
		for i := range spans {
			spans[i].past = nil
		}
		bare = append(bare, Document{ID: d.ID, Text: d.Text, Spans: spans})
	}
	slices.SortFunc(bare, func(a, b Document) int { return strings.Compare(a.ID, b.ID) })
	return bare
}

func through(t *rapid.T, path string, options Options, documents []Document) []Document {
	_ = os.RemoveAll(path)
	if err := Write(t.Context(), path, options, Of(documents)); err != nil {
		t.Fatal(err)
	}
	read, err := Collect(Read(path, Options{LabelFrom: options.LabelFrom}))
	if err != nil {
		t.Fatal(err)
	}
	return read
}

func TestRoundTrips(t *testing.T) {
	for name, options := range map[string]Options{
		"a.jsonl.gz": {}, "doccano.jsonl": {Format: "doccano"}, "a.json": {}, "brat": {}, "normalised": {LabelFrom: "id"},
		"a.pubtator": {}, "a.csv": {}, "a.tsv": {}, "a.xlsx": {}, "a.qdpx": {},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), name)
			rapid.Check(t, func(t *rapid.T) {
				want := corpora(t, name != "a.pubtator")
				got := want
				for range 2 { // from another format, and then from its own
					if got = through(t, path, options, got); !reflect.DeepEqual(plain(got), plain(want)) {
						t.Fatalf("got\n%+v\nwant\n%+v", plain(got), plain(want))
					}
				}
			})
		})
	}
}

// CoNLL keeps the characters of a text and of each span, but not the space between them.
func TestCoNLLRoundTrip(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.conll")
	outline := func(d Document) string {
		line := []byte(d.Text)
		for _, s := range d.Spans {
			line = fmt.Appendf(line, "/%s/%s", s.Label, newRuler(d.Text).cut(s.Start, s.End))
		}
		return strings.Join(strings.Fields(string(line)), "")
	}
	rapid.Check(t, func(t *rapid.T) {
		want := corpora(t, true)[0]
		want.Text, want.Spans = want.Text+" end", sorted(want.Spans)
		end := 0
		want.Spans = slices.DeleteFunc(want.Spans, func(s Span) bool {
			overlaps := s.Start < end
			end = max(end, s.End)
			return overlaps
		})
		if got := through(t, path, Options{}, []Document{want}); len(got) != 1 || outline(got[0]) != outline(want) {
			t.Fatalf("got %s, want %s", show(got), show([]Document{want}))
		}
	})
}

func TestLongTextInASheet(t *testing.T) {
	want := []Document{{ID: "d", Text: strings.Repeat("🙂 é\r\n", 20_000), Spans: []Span{{Start: 2, End: 90_000, Label: "A"}}}}
	for _, name := range []string{"a.xlsx", "a.csv"} {
		if path, _ := save(t, name, Options{}, want...); show(load(t, path)) != show(want) {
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
	f.Add(uint8(6), uint8(5), linked)
	f.Add(uint8(7), uint8(11), coded)
	dir := put(f, "d.txt", "neck and back pain\r\n🙂 Fever again", "d.ann", "")
	_, writable := Formats()
	f.Fuzz(func(t *testing.T, in, out uint8, data string) {
		path, output := filepath.Join(dir, names[int(in)%len(names)]), filepath.Join(dir, "out")
		if strings.HasSuffix(path, ".qdpx") {
			data = zipped("project.qde", data)
		}
		_ = os.WriteFile(path, []byte(data), 0o666)
		documents, err := Collect(Read(path, Options{}))
		if err != nil {
			return
		}
		for _, document := range documents {
			line := AppendJSON(nil, document)
			back, err := ParseJSON(line)
			if err != nil || back.Text != strings.ToValidUTF8(document.Text, "\ufffd") || bytes.Count(line, []byte("\n")) != 1 {
				t.Fatalf("%s: %v", line, err)
			}
		}
		_ = os.RemoveAll(output)
		err = Write(t.Context(), output, Options{Format: writable[int(out)%len(writable)]}, Of(documents))
		if err != nil && !slices.ContainsFunc([]string{"cannot hold an id", "too long", "longer than"}, func(s string) bool { return strings.Contains(fmt.Sprint(err), s) }) {
			t.Fatal(err)
		}
	})
}
