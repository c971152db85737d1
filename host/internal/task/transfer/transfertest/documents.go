// Package transfertest holds what the tests of transfer and of its stages share: small
// corpora, the default inputs of each stage, and a scorer whose answers are known.
package transfertest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/jsonl"
)

var markup = regexp.MustCompile(`\[([^|\]]*)\|([^\]]*)\]`)

// Documents returns documents whose spans are written [text|label].
func Documents(texts ...string) []corpus.Document {
	var all []corpus.Document
	for i, marked := range texts {
		d := corpus.Document{ID: fmt.Sprint("d", i), Text: markup.ReplaceAllString(marked, "$1")}
		for _, at := range markup.FindAllStringSubmatchIndex(marked, -1) {
			start := utf8.RuneCountInString(markup.ReplaceAllString(marked[:at[0]], "$1"))
			d.Spans = append(d.Spans, corpus.Span{Start: start, End: start + utf8.RuneCountInString(marked[at[2]:at[3]]), Label: marked[at[4]:at[5]]})
		}
		all = append(all, d)
	}
	return all
}

// Found lists a document's spans as "text|label".
func Found(d corpus.Document) string {
	var spans []string
	for _, s := range d.Spans {
		spans = append(spans, string([]rune(d.Text)[s.Start:s.End])+"|"+s.Label)
	}
	return strings.Join(spans, "; ")
}

// Quiet returns a context that logs nothing.
func Quiet(t *testing.T) context.Context {
	return hclog.WithContext(t.Context(), hclog.NewNullLogger())
}

// Read returns the documents of a file.
func Read(t *testing.T, path string) []corpus.Document {
	t.Helper()
	all, err := corpus.Collect(format.Read(path, format.Options{}))
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// Encoded returns documents in the native format.
func Encoded(all []corpus.Document) (lines []byte) {
	for _, d := range all {
		lines = jsonl.Append(lines, d)
	}
	return lines
}

// Word returns the n-th made-up word. It has no vowels, so that no stemmer changes it.
func Word(n int) string {
	const letters = "bcdfghjklmnpqrtvwxz"
	random := rand.New(rand.NewPCG(uint64(n), 0))
	word := make([]byte, 7)
	for i := range word {
		word[i] = letters[random.IntN(len(letters))]
	}
	return string(word)
}

// Passages describes a made-up corpus. A document has four annotated sentences, each followed by
// one that is not. Half of an annotated sentence's words belong to its topic, and the rest to none.
type Passages struct {
	Seed              uint64
	Documents, Topics int
	// Noise is the share of the annotations that get a random label in place of their topic's.
	Noise float64
}

// Generate returns the corpus. Topic 7 has the label "L007", and so the label number 7.
func (p Passages) Generate() []corpus.Document {
	const commonWords, topicWords = 40, 5
	random := rand.New(rand.NewPCG(p.Seed, 0))
	three := func(first, count int) string {
		order := random.Perm(count)
		return Word(first+order[0]) + " " + Word(first+order[1]) + " " + Word(first+order[2])
	}
	texts := make([]string, p.Documents)
	for i := range 4 * p.Documents {
		topic, label := i%p.Topics, i%p.Topics
		if random.Float64() < p.Noise {
			label = random.IntN(p.Topics)
		}
		texts[i/4] += fmt.Sprintf("[The %s %s.|L%03d] The %s %s. ",
			three(commonWords+topic*topicWords, topicWords), three(0, commonWords), label, three(0, commonWords), three(0, commonWords))
	}
	return Documents(texts...)
}
