package wordvec

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/host/internal/platform/files"
)

// Result is vectors before and after their adaptation.
type Result struct {
	// Before and After are the same under the method "none".
	Before, After *Space
	// Contexts are the context vectors, if they were trained or needed.
	Contexts *Space
	// Pairs are all that were read or found, whether or not their words have vectors.
	Pairs []Pair
}

// Inputs reads the files that the settings name, other than those of vectors. It is
// an interface because their formats lie above this package.
type Inputs interface {
	Texts(path, format, encoding string) ([]string, error)
	Dictionary(path, encoding string, domain *Domain) (*Dictionary, error)
	Pairs(path, encoding string) ([]Pair, error)
}

// Build reads or trains the vectors that cfg names, and adapts them by its
// method. texts stand in for the corpus if cfg names none.
func Build(ctx context.Context, cfg *Config, inputs Inputs, texts []string) (*Result, error) {
	b := builder{cfg: cfg, settings: cfg.Vectors, inputs: inputs, texts: texts}
	if err := b.check(); err != nil {
		return nil, err
	}
	if b.settings.File == "" || b.extracts() {
		if err := b.readDomain(ctx); err != nil {
			return nil, err
		}
	}
	if err := b.readVectors(ctx); err != nil {
		return nil, err
	}
	b.After = b.Before
	if b.settings.Method == "none" {
		return &b.Result, nil
	}
	if err := b.findPairs(ctx); err != nil {
		return nil, err
	}
	return &b.Result, b.adapt(ctx)
}

type builder struct {
	Result
	cfg      *Config
	settings Settings
	inputs   Inputs
	texts    []string
	domain   *Domain
}

// extracts reports whether the pairs must be found in the corpus.
func (b *builder) extracts() bool { return b.settings.Method != "none" && b.settings.Pairs == "" }

func (b *builder) check() error {
	noText := b.settings.Corpus == "" && len(b.texts) == 0
	switch {
	case b.settings.File == "" && noText:
		return errors.New("there are no vectors: set vectors.file, or vectors.corpus to train them")
	case b.extracts() && (noText || b.settings.Terms == ""):
		return errors.New("adapting needs --pairs, or --corpus and --terms (in a config: vectors.pairs, vectors.corpus, vectors.terms)")
	case b.settings.Method == "average" && b.settings.File != "" && b.settings.Context == "":
		return errors.New(`the method "average" needs the context vectors too: give --context, or set vectors.context`)
	}
	return nil
}

func (b *builder) readDomain(ctx context.Context) (err error) {
	if b.settings.Corpus != "" {
		b.texts, err = b.inputs.Texts(string(b.settings.Corpus), b.settings.CorpusFormat, b.settings.Encoding)
		if err != nil {
			return err
		}
	}
	b.domain, err = NewSentences(ctx, b.cfg.Text, b.texts)
	return err
}

func (b *builder) readVectors(ctx context.Context) (err error) {
	if b.settings.File == "" {
		var key cache.Key
		if cache.Active(ctx) {
			key = cache.NewKey("eigenwords", b.texts, b.cfg.Text, b.settings.Train, b.cfg.Seed)
		}
		trained, err := cache.Get(ctx, key, func() (both [2]*Space, err error) {
			both[0], both[1], err = Train(ctx, b.domain, b.settings.Train, b.cfg.Seed)
			return both, err
		})
		b.Before, b.Contexts = trained[0], trained[1]
		return err
	}
	options := Options{Format: Format(b.settings.Format)}
	b.Before, err = Read(ctx, string(b.settings.File), options)
	if err != nil || b.settings.Method != "average" {
		return err
	}
	b.Contexts, err = Read(ctx, string(b.settings.Context), options)
	if err == nil && b.Contexts.dimensions != b.Before.dimensions {
		return files.Errorf(string(b.settings.Context), 0, "the context vectors have %d dimensions, but the word vectors have %d",
			b.Contexts.dimensions, b.Before.dimensions)
	}
	return err
}

func (b *builder) findPairs(ctx context.Context) (err error) {
	if !b.extracts() {
		b.Pairs, err = b.inputs.Pairs(string(b.settings.Pairs), b.settings.Encoding)
		return err
	}
	dictionary, err := b.inputs.Dictionary(string(b.settings.Terms), b.settings.Encoding, b.domain)
	if err != nil {
		return err
	}
	b.Pairs, err = dictionary.Pairs(ctx, b.Before, b.settings.MinPairs)
	if err == nil && len(b.Pairs) == 0 {
		return files.Errorf(string(b.settings.Terms), 0, "no term stands beside the same word %d times (vectors.min_pairs) in the corpus, whose language is taken to be %q",
			b.settings.MinPairs, b.domain.Analyzer.Settings().Language)
	}
	return err
}

func (b *builder) adapt(ctx context.Context) (err error) {
	partners := b.Before
	if b.settings.Method == "average" {
		partners = b.Contexts
	}
	rows := rowsOf(b.Pairs, b.Before, partners)
	if len(rows) == 0 {
		return fmt.Errorf("none of the %d pairs, such as %q and %q, has two words with vectors", len(b.Pairs), b.Pairs[0].Left, b.Pairs[0].Right)
	}
	hclog.FromContext(ctx).Info("adapting vectors", "method", b.settings.Method, "pairs", len(b.Pairs), "usable", len(rows))
	if b.settings.Method == "average" {
		b.After = b.Before.average(rows, b.Contexts)
		return nil
	}
	b.After, err = b.Before.attract(ctx, rows, b.settings.Attract, b.cfg.Seed)
	return err
}
