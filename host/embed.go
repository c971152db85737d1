package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/work"
)

// EmbedJob is the command embed: its files, each by its path, and its options.
type EmbedJob struct {
	Input, Output string
	// Encoder is a model's name or folder. Empty or "auto" chooses by the corpus's language.
	Encoder string
	// In says how the corpus is read.
	In Format
}

// Embed writes a JSON line of "id" and "embedding" for each document. It keeps the vectors
// of a file, but not of a pipe, in the user's cache, so that an interrupted job goes on where it stopped.
func (j EmbedJob) Embed(ctx context.Context) error {
	if extension := files.Ext(j.Output); extension != "" && extension != ".jsonl" && extension != ".ndjson" {
		return files.Errorf(j.Output, 0, "embeddings are written as JSON lines, so the output must end in .jsonl")
	}
	inputs := []string{j.Input, j.In.LabelConfig}
	if encoder.IsFolder(j.Encoder) {
		inputs = append(inputs, j.Encoder)
	}
	ctx, err := files.Claim(ctx, files.Job{Command: "embed", Inputs: inputs, Outputs: files.Outputs(j.Output)})
	if err != nil {
		return err
	}
	documents := format.ReadAndWarn(ctx, j.Input, j.In.internal())
	size, sample, err := survey(ctx, documents)
	if err != nil {
		return err
	}
	if len(sample) == 0 {
		return files.Errorf(j.Input, 0, "holds no documents")
	}
	name := j.Encoder
	if name == "" || name == encoder.Auto {
		name = encoder.ForPassages(sample)
	}
	e, err := OpenEncoder(ctx, name)
	if errors.Is(err, encoder.ErrUnavailable) {
		return fmt.Errorf("%w; run `postil encoder get %s` where the hub can be reached, or give --encoder a folder", err, name)
	}
	if err != nil {
		return err
	}
	defer e.Close()
	request := encoder.Request{Pooled: true, Cache: encoder.OpenCache(ctx), Progress: work.Start(ctx, "embedding", size)}
	defer request.Cache.Close()
	err = files.Write(ctx, j.Output, func(out io.Writer) error { return e.writeEmbeddings(ctx, out, documents, request) })
	request.Progress.Done()
	if err != nil {
		return err
	}
	facts := []any{"encoder", e.opened.Name()}
	if request.Cache != nil {
		cached, encoded := request.Cache.Counts()
		facts = append(facts, "encoded", encoded, "cached", cached)
	}
	hclog.FromContext(ctx).Info("embedded", facts...)
	return nil
}

// survey reads a corpus through, so that a fault in it shows before the long work.
// It returns the bytes of text, and the openings of documents from all parts of it.
func survey(ctx context.Context, documents corpus.Stream) (size int, sample []string, err error) {
	const mostOpenings, openingBytes = 256, 1024
	number, every := 0, 1
	for document, err := range documents {
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return 0, nil, err
		}
		size += len(document.Text)
		if number%every == 0 {
			sample = append(sample, strings.Clone(document.Text[:min(len(document.Text), openingBytes)]))
		}
		number++
		if len(sample) == mostOpenings {
			for i := range mostOpenings / 2 {
				sample[i] = sample[2*i]
			}
			sample = sample[:mostOpenings/2]
			every *= 2
		}
	}
	return size, sample, nil
}

func (e *Encoder) writeEmbeddings(ctx context.Context, out io.Writer, documents corpus.Stream, request encoder.Request) error {
	// A batch keeps all threads busy, and its embeddings small.
	const textsPerThread, bytesPerThread = 512, 256 << 10
	var ids, texts []string
	size, threads := 0, work.Threads(ctx)
	flush := func() error {
		embeddings, err := e.embed(ctx, texts, request)
		if err != nil {
			return err
		}
		lines := make([][]byte, len(texts))
		err = work.For(ctx, len(lines), func(_, i int) (err error) {
			lines[i], err = json.Marshal(embeddedDocument{ids[i], embeddings[i]})
			return err
		})
		if err != nil {
			return err
		}
		for _, line := range lines {
			if _, err := out.Write(append(line, '\n')); err != nil {
				return err
			}
		}
		ids, texts, size = nil, nil, 0
		return nil
	}
	for document, err := range documents {
		if err != nil {
			return err
		}
		ids, texts = append(ids, document.ID), append(texts, document.Text)
		size += len(document.Text)
		if len(texts) < textsPerThread*threads && size < bytesPerThread*threads {
			continue
		}
		if err := flush(); err != nil {
			return err
		}
	}
	return flush()
}

type embeddedDocument struct {
	ID        string    `json:"id"`
	Embedding []float32 `json:"embedding"`
}
