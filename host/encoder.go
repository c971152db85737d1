package host

import (
	"context"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/nlp/encoder"
)

// Encoder is a pre-trained BERT, RoBERTa or XLM-R model. It is safe for concurrent use.
type Encoder struct{ opened *encoder.Encoder }

// OpenEncoder returns the model of that name on Hugging Face's hub, or in that folder.
// It downloads what the cache lacks, as docs/reference/encoder.md describes.
func OpenEncoder(ctx context.Context, name string) (*Encoder, error) {
	opened, err := encoder.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	return &Encoder{opened}, nil
}

// Embed returns a vector for each text. It writes none to disk.
func (e *Encoder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	return e.embed(ctx, texts, encoder.Request{Pooled: true})
}

func (e *Encoder) embed(ctx context.Context, texts []string, request encoder.Request) ([][]float32, error) {
	inputs := make([]encoder.Text, len(texts))
	for i, text := range texts {
		inputs[i].Text = text
	}
	results, err := e.opened.Encode(ctx, inputs, request)
	if err != nil {
		return nil, err
	}
	embeddings := make([][]float32, len(results))
	for i, result := range results {
		embeddings[i] = slices.Clone(result.Pooled) // Equal texts share their result.
	}
	return embeddings, nil
}

// Score returns a cross-encoder's logit for the query with each passage.
func (e *Encoder) Score(ctx context.Context, query string, passages []string) ([]float32, error) {
	pairs := make([]encoder.Pair, len(passages))
	for i, passage := range passages {
		pairs[i] = encoder.Pair{First: query, Second: passage}
	}
	return e.opened.Score(ctx, pairs)
}

// Tokens returns how many tokens the model cuts a text into, special ones included.
func (e *Encoder) Tokens(text string) int { return e.opened.Tokens(text) }

// Close releases the model's memory.
func (e *Encoder) Close() error { return e.opened.Close() }

// GetEncoders downloads and quantises models, so that later runs need no network.
// With no name or with "auto", it gets all those among which "auto" chooses.
func GetEncoders(ctx context.Context, names ...string) error {
	if len(names) == 0 || slices.Equal(names, []string{encoder.Auto}) {
		names = encoder.Defaults()
	}
	for _, name := range names {
		if err := encoder.Get(ctx, name); err != nil {
			return err
		}
		hclog.FromContext(ctx).Info("the encoder is ready", "model", name)
	}
	return nil
}

// EncoderInfo describes a model that is pinned or downloaded.
type EncoderInfo struct {
	Name string `json:"name"`
	// Commit, Purpose, Licence and Download, in megabytes, are known only for a pinned model.
	Commit   string `json:"commit,omitempty"`
	Purpose  string `json:"purpose,omitempty"`
	Licence  string `json:"licence,omitempty"`
	Download int    `json:"download_mb,omitempty"`
	// Downloaded reports that the model can be used without the network.
	Downloaded bool `json:"downloaded"`
	// Bytes is what it takes on disk.
	Bytes int64 `json:"bytes"`
}

// Encoders returns the pinned models, and then the others in the cache that can be run.
func Encoders(ctx context.Context) []EncoderInfo {
	var list []EncoderInfo
	for _, e := range encoder.List(ctx) {
		list = append(list, EncoderInfo{
			Name: e.Name, Commit: e.Pin.Commit, Purpose: e.Purpose, Licence: e.Licence, Download: e.Megabytes,
			Downloaded: e.Downloaded, Bytes: e.Bytes,
		})
	}
	return list
}

// RemoveEncoder deletes a model from the caches, and returns the bytes that this frees.
// Of a folder, it deletes only the quantised copy in the cache.
func RemoveEncoder(name string) (int64, error) { return encoder.Remove(name) }

// ClearEmbeddings empties the cache of the vectors of texts, and returns the bytes that it held.
func ClearEmbeddings() (int64, error) { return encoder.ClearVectors() }
