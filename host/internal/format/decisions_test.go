package format_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/formattest"
)

// reviewFormats returns every format that can be written and read again.
func reviewFormats() []string {
	readable, writable := format.Names()
	return slices.DeleteFunc(writable, func(name string) bool { return !slices.Contains(readable, name) })
}

// loop is a review loop under test, with what the person has decided so far.
type loop struct {
	folder, path, format string
	files                int
	originals            []corpus.Document
	// verdicts has, for each document, true for what was accepted and false for what was rejected.
	verdicts []map[corpus.Annotation]bool
	checked  []bool
}

// wordsPerText is how many words of four characters each text has. Spans are single words, so that every format can hold them.
const wordsPerText = 5

func newLoop(t *rapid.T, folder, name string) *loop {
	l := &loop{folder: folder, format: name}
	for i := range rapid.IntRange(1, 3).Draw(t, "documents") {
		words := rapid.SliceOfN(rapid.SampledFrom([]string{"rash", "café", "𝒜𝒜ab", "жара"}), wordsPerText-1, wordsPerText-1).Draw(t, "words")
		l.originals = append(l.originals, corpus.Document{ID: "d" + strconv.Itoa(i), Text: fmt.Sprintf("doc%d %s", i, strings.Join(words, " "))})
		l.verdicts, l.checked = append(l.verdicts, map[corpus.Annotation]bool{}), append(l.checked, false)
	}
	return l
}

func wordAt(i int, label string) corpus.Span {
	return corpus.Span{Start: 5 * i, End: 5*i + 4, Label: label}
}

func (l *loop) write(t *rapid.T, documents []corpus.Document) {
	l.files++
	l.path = filepath.Join(l.folder, strconv.Itoa(l.files))
	if err := format.Write(t.Context(), l.path, codec.Options{Format: l.format}, corpus.Of(documents)); err != nil {
		t.Fatal(err)
	}
}

func (l *loop) stream() corpus.Stream { return format.Read(l.path, codec.Options{Format: l.format}) }

func (l *loop) read(t *rapid.T) []corpus.Document {
	documents, err := corpus.Collect(l.stream())
	if err != nil {
		t.Fatal(err)
	}
	return documents
}

// suggest annotates the documents as a model does, with any suggestions at all.
func (l *loop) suggest(t *rapid.T, documents []corpus.Document) {
	labels := rapid.SampledFrom([]string{"", "A", "B"})
	for i := range documents {
		var spans []corpus.Span
		var whole []corpus.DocumentLabel
		for word := range wordsPerText {
			if label := labels.Draw(t, "label"); label != "" {
				spans = append(spans, formattest.Suggestion(5*word, 5*word+4, label))
			}
		}
		if label := labels.Draw(t, "label"); label != "" {
			whole = append(whole, corpus.DocumentLabel{Label: label, Score: 0.5, Suggested: true})
		}
		documents[i] = documents[i].WithSuggestions(spans, whole)
	}
	documents[len(documents)-1].Origin.OutputSize = len(documents)
	l.write(t, documents)
}

// rerunWithReview annotates the original target, with the whole file as its review.
func (l *loop) rerunWithReview(t *rapid.T) {
	review, err := corpus.Gather(corpus.Of(l.originals), l.stream(), false)
	if err != nil {
		t.Fatal(err)
	}
	documents, _ := corpus.Collect(review.WithNotes(corpus.Of(l.originals)))
	for _, decided := range review.Documents {
		i := slices.IndexFunc(documents, func(d corpus.Document) bool { return d.ID == decided.ID })
		documents[i] = documents[i].WithReview(decided)
	}
	l.suggest(t, documents)
}

var recordPattern = regexp.MustCompile(`postil1 (\w+)/[\w /.=%+]*\w`)

// eachFile replaces the content of each file at path, of its sidecar, and of each member of an archive.
func eachFile(t *rapid.T, path string, change func([]byte) []byte) {
	for _, root := range []string{path, format.RecordPath(path)} {
		_ = filepath.WalkDir(root, func(name string, _ fs.DirEntry, _ error) error {
			if data, err := os.ReadFile(name); err == nil {
				if err := os.WriteFile(name, eachMember(data, change), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			return nil
		})
	}
}

func eachMember(data []byte, change func([]byte) []byte) []byte {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return change(data)
	}
	var pairs []string
	for _, member := range archive.File {
		opened, _ := member.Open()
		content, _ := io.ReadAll(opened)
		pairs = append(pairs, member.Name, string(change(content)))
	}
	return []byte(formattest.Zipped(pairs...))
}

// edit changes each document as a tool would: the file gets other annotations, and keeps its old records.
func (l *loop) edit(t *rapid.T) {
	l.write(t, l.read(t)) // A file that is written anew has earlier edits in its records.
	records := map[string][]byte{}
	eachFile(t, l.path, func(data []byte) []byte {
		for _, match := range recordPattern.FindAllSubmatch(data, -1) {
			records[string(match[1])] = match[0]
		}
		return data
	})
	all := string(bytes.Join(slices.Collect(maps.Values(records)), nil))
	documents := l.read(t)
	marked, labelled := !regexp.MustCompile(` u/\d+/[1-9]`).MatchString(all), regexp.MustCompile(` [asu]/0/0/`).MatchString(all)
	for i := range documents {
		l.change(t, i, &documents[i], marked, labelled)
	}
	l.write(t, documents)
	eachFile(t, l.path, func(data []byte) []byte {
		return recordPattern.ReplaceAllFunc(data, func(record []byte) []byte { return records[string(recordPattern.FindSubmatch(record)[1])] })
	})
}

// change makes one decision. marked and labelled say whether the file shows the marks of suggestions, and labels on documents.
func (l *loop) change(t *rapid.T, i int, d *corpus.Document, marked, labelled bool) {
	word, verdicts := rapid.IntRange(0, wordsPerText-1).Draw(t, "word"), l.verdicts[i]
	here := func(s corpus.Span) bool { return s.Start == 5*word }
	at := slices.IndexFunc(d.Spans, here)
	remove := func() {
		for _, span := range d.Spans {
			if here(span) {
				verdicts[span.Annotation()] = false
			}
		}
		d.Spans = slices.DeleteFunc(d.Spans, here)
	}
	switch rapid.SampledFrom([]string{"delete", "label", "accept", "unlabel", "check"}).Draw(t, "edit") {
	case "delete":
		remove()
	case "label":
		span := wordAt(word, rapid.SampledFrom([]string{"A", "B", "C"}).Draw(t, "label"))
		if !slices.ContainsFunc(d.Spans, func(s corpus.Span) bool { return s.Annotation() == span.Annotation() }) {
			remove()
			d.Spans, verdicts[span.Annotation()] = append(d.Spans, span), true
			d.Rejected = slices.DeleteFunc(d.Rejected, func(r corpus.Rejection) bool { return r == span.Annotation() })
		}
	case "accept":
		if at >= 0 && marked && !slices.ContainsFunc(corpus.ByPeople(d.Spans), here) {
			d.Spans[at].Accept()
			verdicts[d.Spans[at].Annotation()] = true
		}
	case "unlabel":
		if len(d.Labels) > 0 && labelled {
			verdicts[d.Labels[0].Annotation()], d.Labels = false, d.Labels[1:]
		}
	case "check":
		starts := map[int]bool{}
		for _, span := range d.Spans {
			starts[span.Start] = true
		}
		if at < 0 && len(starts) == len(d.Spans) { // Not every format can hold two labels on a word.
			for annotation := range d.Annotations {
				verdicts[annotation] = true
			}
			d.Spans, l.checked[i] = append(d.Spans, wordAt(word, corpus.CheckedLabel)), true
		}
	}
}

// verify checks that the file has every decision and no other, and every text.
func (l *loop) verify(t *rapid.T) {
	documents := l.read(t)
	if len(documents) != len(l.originals) {
		t.Fatalf("%s has %d documents", l.format, len(documents))
	}
	for i, d := range documents {
		got := map[corpus.Annotation]bool{}
		for _, rejection := range d.Rejected {
			got[rejection] = false
		}
		for annotation, suggested := range d.Annotations {
			if _, decided := l.verdicts[i][annotation]; suggested && (decided || l.checked[i]) {
				t.Fatalf("%s suggests %v, which was decided", l.format, annotation)
			}
			if !suggested {
				got[annotation] = true
			}
		}
		if d.Text != l.originals[i].Text || d.Checked != l.checked[i] || !maps.Equal(got, l.verdicts[i]) {
			t.Fatalf("%s has %q, checked %v, %v; want %q, checked %v, %v", l.format, d.Text, d.Checked, got, l.originals[i].Text, l.checked[i], l.verdicts[i])
		}
	}
}

func TestDecisionsAndTextsSurviveAnySequence(t *testing.T) {
	for _, name := range reviewFormats() {
		t.Run(name, func(t *testing.T) {
			rapid.Check(t, func(check *rapid.T) {
				l := newLoop(check, t.TempDir(), name)
				l.suggest(check, slices.Clone(l.originals))
				for _, step := range rapid.SliceOfN(rapid.SampledFrom([]string{"edit", "rerun", "review", "convert"}), 2, 6).Draw(check, "steps") {
					switch step {
					case "edit":
						l.edit(check)
					case "rerun":
						l.suggest(check, l.read(check))
					case "review":
						l.rerunWithReview(check)
					case "convert":
						documents := l.read(check)
						l.format = rapid.SampledFrom(reviewFormats()).Draw(check, "format")
						l.write(check, documents)
					}
					l.verify(check)
				}
			})
		})
	}
}
