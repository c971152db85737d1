package host

import (
	"context"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/files"
	"github.com/postil/postil/host/internal/work"
)

type (
	// Document is a text with its annotations.
	Document = corpus.Document
	// Span is one annotation. Offsets count Unicode code points, End exclusive.
	Span = corpus.Span
	// Corpus yields documents and ends at the first error. It can be ranged over again.
	Corpus = corpus.Stream
	// Format says how a corpus is read or written. The zero value goes by the
	// file's name and content. docs/formats.md describes the formats.
	Format = corpus.Options
)

// Formats returns the names of the formats that can be read, and of those that can be written.
func Formats() (readable, writable []string) { return corpus.Formats() }

// ReadCorpus returns the documents of a file or a folder, or of standard input if path is "-".
func ReadCorpus(path string, format Format) Corpus { return corpus.Read(path, format) }

// WriteCorpus stores documents, whole or not at all, and logs what the format cannot hold.
func WriteCorpus(ctx context.Context, path string, format Format, documents Corpus) error {
	return corpus.Write(ctx, path, format, documents)
}

// Convert writes the corpus at in to out, which must be another path.
func Convert(ctx context.Context, in string, from Format, out string, to Format) error {
	if err := files.Distinct(out, in, from.LabelConfig, to.LabelConfig); err != nil {
		return err
	}
	progress := work.Start(ctx, "converting documents", 0)
	defer progress.Done()
	return corpus.Write(ctx, out, to, func(yield func(Document, error) bool) {
		empty := true
		for document, err := range corpus.ReadAndWarn(ctx, in, from) {
			progress.Add(1)
			if empty = false; !yield(document, err) {
				return
			}
		}
		if empty {
			yield(Document{}, files.Errorf(in, 0, "holds no documents"))
		}
	})
}
