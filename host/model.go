package host

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/task/transfer"
)

// Label is a row of a table of labels.
type Label struct {
	ID, Name string
	Synonyms []string
	// Definition and Examples are a codebook's: what the label means, and passages that have it.
	Definition string
	Examples   []string
}

// Options say how documents are annotated.
type Options struct {
	// Given labels the offsets of a document's spans, and finds no others.
	// Otherwise earlier suggestions are replaced, and people's spans stay.
	Given bool
	// Fresh drops people's spans too. With it or with Given, no decision is read from the target.
	Fresh bool
	// Explain gives each suggestion the words that drove it and the nearest example. A saved
	// model has examples, which are source text, only if it was trained with Explain.
	Explain bool
}

// Training is what a model learns from. Only Source is required.
type Training struct {
	Source Corpus
	// Target is the corpus to adapt to. People's decisions in it are learned, and its other labels are never read.
	Target Corpus
	// Reviewed holds target documents that a person has chosen as checked, or what ReadReviewed gives.
	Reviewed Corpus
	// Labels adds names and synonyms as examples.
	Labels []Label
	// Fresh reads no decision from Target. Explain keeps passages of the source, for explanations to show.
	Fresh, Explain bool
}

// Model annotates documents. It is safe for concurrent use.
type Model struct {
	fitted  *transfer.Model
	version string
}

// Train returns a model that can both find spans and label given ones. The caller must close it.
func Train(ctx context.Context, cfg *Config, t Training) (*Model, error) {
	in := t.internal()
	in.Given, in.Find, in.Explain = true, true, t.Explain
	if err := gatherDecisions(ctx, &in, t.Fresh); err != nil {
		return nil, err
	}
	model, err := fit(ctx, cfg, in)
	if err == nil {
		// Like a loaded model, it stores no vectors, even where the user has named a cache for training.
		model.fitted.Embedder.StopCaching()
	}
	return model, err
}

func (t Training) internal() (in transfer.Inputs) {
	in.Source, in.Target, in.Reviewed = internalCorpus(t.Source), internalCorpus(t.Target), internalCorpus(t.Reviewed)
	in.Labels = convertAll(t.Labels, func(l Label) corpus.Label { return corpus.Label(l) })
	return in
}

// only asks for a model that can do what the options need and no more, which is quicker to fit.
func (o Options) only(in transfer.Inputs) transfer.Inputs {
	in.Given, in.Find, in.Explain = o.Given, !o.Given, o.Explain
	return in
}

func fit(ctx context.Context, cfg *Config, in transfer.Inputs) (*Model, error) {
	if in.Source == nil {
		return nil, errors.New("there is nothing to learn from: Training.Source is required")
	}
	fitted, err := transfer.Fit(ctx, config.Part[transfer.Config](cfg), in)
	if err != nil {
		return nil, err
	}
	return &Model{fitted: fitted}, nil
}

// Transfer trains, adapts and annotates t.Target in one step. It gives what
// Train and then Annotate give, in less time.
func Transfer(ctx context.Context, cfg *Config, t Training, options Options) ([]Document, error) {
	documents, err := transferAll(ctx, cfg, t.internal(), t.Fresh, options)
	return convertAll(documents, publicDocument), err
}

func transferAll(ctx context.Context, cfg *Config, in transfer.Inputs, fresh bool, options Options) ([]corpus.Document, error) {
	in = options.only(in)
	if err := gatherDecisions(ctx, &in, fresh || options.ignoresDecisions()); err != nil {
		return nil, err
	}
	model, err := fit(ctx, cfg, in)
	if err != nil {
		return nil, err
	}
	defer model.Close()
	if in.Target == nil {
		return nil, nil
	}
	return corpus.Collect(markEnd(model.fitted.Annotate(ctx, in.Target, transfer.Options(options))))
}

// LoadModel reads a model file into memory. The caller must close the model. Of
// cfg it takes the guards on plugins, suggest.threshold and suggest.top.
func LoadModel(ctx context.Context, cfg *Config, path string) (*Model, error) {
	if err := refuseFolder(path); err != nil {
		return nil, err
	}
	file, err := files.OpenBinary(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	hash := sha256.New()
	fitted, err := transfer.Read(ctx, path, io.TeeReader(file, hash), config.Part[transfer.Config](cfg))
	if err != nil {
		return nil, err
	}
	return &Model{fitted, hex.EncodeToString(hash.Sum(nil)[:8])}, nil
}

// refuseFolder explains a folder in a model's place, as when two arguments are swapped.
func refuseFolder(model string) error {
	if info, err := os.Stat(model); err == nil && info.IsDir() {
		return files.Errorf(model, 0, "this is a folder, but a model file from `postil train` is expected: the model comes first")
	}
	return nil
}

// Save writes the model, whole or not at all. It replaces only what `postil train` would: see [WithForce].
func (m *Model) Save(ctx context.Context, path string) error {
	ctx, err := files.Claim(ctx, files.Job{Command: "train", Outputs: files.Outputs(path)})
	if err != nil {
		return err
	}
	if size := m.fitted.SavedBytes(); size > 0 {
		hclog.FromContext(ctx).Warn("the model holds bytes that a scorer plugin saved, which may be text of the source", "bytes", size)
	}
	return files.Write(ctx, path, m.fitted.Save)
}

// AnnotateOne returns a document with its suggestions.
func (m *Model) AnnotateOne(ctx context.Context, document Document, options Options) (Document, error) {
	annotated, err := m.fitted.AnnotateOne(ctx, document.internal(), transfer.Options(options))
	return publicDocument(annotated), err
}

// Annotate returns the documents with their suggestions, in order. It works on
// all threads as the result is ranged over, and holds few documents at a time.
func (m *Model) Annotate(ctx context.Context, documents Corpus, options Options) Corpus {
	return publicCorpus(m.fitted.Annotate(ctx, internalCorpus(documents), transfer.Options(options)))
}

// Version identifies the content of the file that the model was loaded from, if any.
func (m *Model) Version() string { return m.version }

// Close frees the model's plugins. No call may be under way.
func (m *Model) Close() { m.fitted.Close() }
