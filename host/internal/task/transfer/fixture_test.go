package transfer

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/jsonl"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
)

const (
	baseline = "../../../../configs/paper-baseline.toml"
	bundled  = "../../../../examples/transfer/"
)

var markup = regexp.MustCompile(`\[([^|\]]*)\|([^\]]*)\]`)

// documents returns documents whose spans are written [text|label].
func documents(texts ...string) []corpus.Document {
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

// found lists a document's spans as "text|label".
func found(d corpus.Document) string {
	var spans []string
	for _, s := range d.Spans {
		spans = append(spans, string([]rune(d.Text)[s.Start:s.End])+"|"+s.Label)
	}
	return strings.Join(spans, "; ")
}

func quiet(t *testing.T) context.Context {
	return hclog.WithContext(t.Context(), hclog.NewNullLogger())
}

func settings(t *testing.T, path string, sets ...string) *Config {
	t.Helper()
	cfg, err := config.Load[Config](path, sets)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func read(t *testing.T, path string) []corpus.Document {
	t.Helper()
	all, err := corpus.Collect(format.Read(path, format.Options{}))
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// pair returns inputs for a model that can do everything.
func pair(source, target []corpus.Document) Inputs {
	return Inputs{Inputs: dataset.Inputs{Source: corpus.Of(source), Target: corpus.Of(target)}, Given: true, Find: true, Explain: true}
}

func bundledPair(t *testing.T) Inputs {
	return pair(read(t, bundled+"source.jsonl"), read(t, bundled+"target.jsonl"))
}

func fit(t *testing.T, cfg *Config, in Inputs) *Model {
	t.Helper()
	m, err := Fit(quiet(t), cfg, in)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.Close)
	return m
}

func annotate(t *testing.T, m *Model, target corpus.Stream, options Options) []corpus.Document {
	t.Helper()
	all, err := corpus.Collect(m.Annotate(quiet(t), target, options))
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// suggest returns what a model fitted to the source suggests on one marked text.
func suggest(t *testing.T, cfg *Config, source []corpus.Document, target string, options Options) corpus.Document {
	t.Helper()
	in := pair(source, documents(target))
	return annotate(t, fit(t, cfg, in), in.Target, options)[0]
}

func encoded(all []corpus.Document) (lines []byte) {
	for _, d := range all {
		lines = jsonl.Append(lines, d)
	}
	return lines
}
