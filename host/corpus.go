package host

import (
	"context"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/work"
)

type (
	// Document is a text with its annotations. Its fields are ID, Text and Spans.
	Document = corpus.Document
	// Span is one annotation. Offsets count Unicode code points, End exclusive.
	//
	//	Start, End   int
	//	Label        string
	//	Name         string        // the label's readable name, if a table of labels gives one
	//	Score        float32
	//	Alternatives []Alternative // the next best labels, each with Label, Name and Score
	//	Suggested    bool          // Postil made it, and no person has checked it
	//	Explanation  *Explanation  // Words that drove it, and the nearest Example
	//	Fragments    []Fragment    // the Start and End of each piece, if it has gaps
	Span = corpus.Span
	// Corpus yields documents and ends at the first error. It can be ranged over again.
	// A call that is cancelled does not wait for it to stop.
	Corpus = corpus.Stream
	// Format says how a corpus is read or written. The zero value goes by the
	// file's name and content. Its fields are Format, Encoding, LabelFrom, TextColumn,
	// LabelColumn and LabelConfig, as the flags in docs/formats.md.
	Format = format.Options
)

// Formats returns the names of the formats that can be read, and of those that can be written.
func Formats() (readable, writable []string) { return format.Names() }

// ReadCorpus returns the documents of a file or a folder, or of standard input if path is "-".
func ReadCorpus(path string, options Format) Corpus { return format.Read(path, options) }

// WriteCorpus stores documents, whole or not at all, and logs what the format cannot hold.
func WriteCorpus(ctx context.Context, path string, options Format, documents Corpus) error {
	return format.Write(ctx, path, options, documents)
}

// Convert writes the corpus at in to out, which must be another path.
func Convert(ctx context.Context, in string, from Format, out string, to Format) error {
	if err := files.Distinct(out, in, from.LabelConfig, to.LabelConfig); err != nil {
		return err
	}
	documents := format.ReadAndWarn(ctx, in, from)
	if earlier := correctionsIn(out, to); earlier.underReview {
		if err := earlier.spare(documents, nil); err != nil {
			return err
		}
	}
	progress := work.Start(ctx, "converting documents", 0)
	defer progress.Done()
	return format.Write(ctx, out, to, func(yield func(Document, error) bool) {
		empty := true
		for document, err := range documents {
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
