package transfer

import (
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
)

const (
	baseline = "../../../../configs/paper-baseline.toml"
	bundled  = "../../../../examples/transfer/"
)

func settings(t *testing.T, path string, sets ...string) *Config {
	t.Helper()
	cfg, err := config.Load[Config](path, sets)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

// pair returns inputs for a model that can do everything.
func pair(source, target []corpus.Document) Inputs {
	return Inputs{Inputs: dataset.Inputs{Source: corpus.Of(source), Target: corpus.Of(target)}, Given: true, Find: true, Explain: true}
}

func bundledPair(t *testing.T) Inputs {
	return pair(transfertest.Read(t, bundled+"source.jsonl"), transfertest.Read(t, bundled+"target.jsonl"))
}

func fit(t *testing.T, cfg *Config, in Inputs) *Model {
	t.Helper()
	m, err := Fit(transfertest.Quiet(t), cfg, in)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.Close)
	return m
}

func annotate(t *testing.T, m *Model, target corpus.Stream, options Options) []corpus.Document {
	t.Helper()
	all, err := corpus.Collect(m.Annotate(transfertest.Quiet(t), target, options))
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// suggest returns what a model fitted to the source suggests on one marked text.
func suggest(t *testing.T, cfg *Config, source []corpus.Document, target string, options Options) corpus.Document {
	t.Helper()
	in := pair(source, transfertest.Documents(target))
	return annotate(t, fit(t, cfg, in), in.Target, options)[0]
}
