package host

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/task/transfer"
)

type (
	// Label is a label's ID with its Name and Synonyms.
	Label = corpus.Label
	// Options say how documents are annotated.
	//
	//	Given   bool // label the places of a document's spans, and find no others
	//	Fresh   bool // drop the document's own spans
	//	Explain bool // give each suggestion its words and the nearest example
	Options = transfer.Options
)

// Documents returns a corpus of the given documents. As in a file, one without an id gets its position, from 1.
func Documents(documents ...Document) Corpus {
	documents = slices.Clone(documents)
	for i := range documents {
		documents[i].ID = cmp.Or(documents[i].ID, strconv.Itoa(i+1))
	}
	return corpus.Of(documents)
}

// ReadReviewed is ReadCorpus for documents that a person has checked. It skips
// those that a tool records as not submitted, and takes leftover suggestions as accepted.
func ReadReviewed(path string, options Format) Corpus { return format.ReadReviewed(path, options) }

// Training is what a model learns from. Only Source is required.
type Training struct {
	Source Corpus
	// Target is the corpus to adapt to. Its labels are never read.
	Target Corpus
	// Reviewed holds target documents that a person has checked, as ReadReviewed gives them.
	Reviewed Corpus
	// Labels adds names and synonyms as examples.
	Labels []Label
}

// Model annotates documents. It is safe for concurrent use.
type Model struct {
	fitted  *transfer.Model
	version string
}

// Train returns a model that can both find places and label given ones. The caller must close it.
func Train(ctx context.Context, cfg *Config, t Training) (*Model, error) {
	return t.fit(ctx, cfg, transfer.Inputs{Given: true, Find: true, Explain: true})
}

// fit returns a model with the abilities that in asks for.
func (t Training) fit(ctx context.Context, cfg *Config, in transfer.Inputs) (*Model, error) {
	if t.Source == nil {
		return nil, errors.New("there is nothing to learn from: Training.Source is required")
	}
	in.Source, in.Target, in.Reviewed, in.Labels = t.Source, t.Target, t.Reviewed, t.Labels
	fitted, err := transfer.Fit(ctx, config.Part[transfer.Config](cfg), in)
	if err != nil {
		return nil, err
	}
	return &Model{fitted: fitted}, nil
}

// fitFor returns a model that can do what the options need and no more, which is quicker.
func (t Training) fitFor(ctx context.Context, cfg *Config, options Options) (*Model, error) {
	return t.fit(ctx, cfg, transfer.Inputs{Given: options.Given, Find: !options.Given, Explain: options.Explain})
}

// Transfer trains, adapts and annotates t.Target in one step. It gives what
// Train and then Annotate give, in less time.
func Transfer(ctx context.Context, cfg *Config, t Training, options Options) ([]Document, error) {
	model, err := t.fitFor(ctx, cfg, options)
	if err != nil {
		return nil, err
	}
	defer model.Close()
	if t.Target == nil {
		return nil, nil
	}
	return corpus.Collect(model.Annotate(ctx, t.Target, options))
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

// Save writes the model to a file, whole or not at all.
func (m *Model) Save(ctx context.Context, path string) error {
	return files.Write(ctx, path, m.fitted.Save)
}

// AnnotateOne returns a document with its suggestions.
func (m *Model) AnnotateOne(ctx context.Context, document Document, options Options) (Document, error) {
	return m.fitted.AnnotateOne(ctx, document, options)
}

// Annotate returns the documents with their suggestions, in order. It works on
// all threads as the result is ranged over, and holds few documents at a time.
func (m *Model) Annotate(ctx context.Context, documents Corpus, options Options) Corpus {
	return m.fitted.Annotate(ctx, documents, options)
}

// Version identifies the content of the file that the model was loaded from, if any.
func (m *Model) Version() string { return m.version }

// Close frees the model's plugins. No call may be under way.
func (m *Model) Close() { m.fitted.Close() }
