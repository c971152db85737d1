package host

import (
	"context"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/work"
)

// Format says how a corpus is read or written, as the flags in docs/reference/formats.md do.
// The zero value goes by the file's name and content.
type Format struct {
	// Format is one of [Formats]. For reading, it and Encoding may hold lines of the form FILE=NAME.
	Format string
	// Encoding is that of the text files that are read, or empty for UTF-8. Outputs are UTF-8.
	Encoding string
	// LabelFrom is "type" or "id", for annotations that have both a type and a concept id.
	LabelFrom string
	// TextColumn and LabelColumn name the columns or JSON keys of the text and the label.
	TextColumn, LabelColumn string
	// LabelConfig is the path of a Label Studio labelling config.
	LabelConfig string
}

func (f Format) internal() format.Options { return format.Options(f) }

// Formats returns the names of the formats that can be read, and of those that can be written.
func Formats() (readable, writable []string) { return format.Names() }

// ReadCorpus returns the documents of a file or a folder, or of standard input if path is "-".
func ReadCorpus(path string, options Format) Corpus {
	return publicCorpus(format.Read(path, options.internal()))
}

// ReadReviewed is ReadCorpus for the documents that have a person's decisions, as --reviewed
// reads them. One is checked if it has the mark or, unless the corpus is Postil's whole
// output or its tool says otherwise, since a person chose it.
func ReadReviewed(path string, options Format) Corpus {
	return publicCorpus(format.ReadReviewed(path, options.internal()))
}

// WriteCorpus stores documents, whole or not at all, and logs what the format cannot hold.
// It replaces a file only if that is empty, if WriteCorpus wrote exactly those bytes, or under [WithForce].
func WriteCorpus(ctx context.Context, path string, options Format, documents Corpus) error {
	// No documents are given, since the caller's may be costly to range over twice.
	outputs, err := format.Outputs(path, options.internal(), corpus.Of(nil), decisionsIn(nil))
	if err == nil {
		ctx, err = files.Claim(ctx, files.Job{Command: "WriteCorpus", Outputs: outputs})
	}
	if err != nil {
		return err
	}
	return format.Write(ctx, path, options.internal(), internalCorpus(documents))
}

// Convert writes the corpus at in to out, which must be another path.
func Convert(ctx context.Context, in string, from Format, out string, to Format) error {
	return ConvertJob{Input: in, Output: out, In: from, Out: to}.Convert(ctx)
}

// ConvertJob is the command convert: its files, each by its path, and its options.
type ConvertJob struct {
	Input, Output string
	// Map is a table of from and to, which renames, merges and drops labels.
	Map string
	// Documents is a folder with the full texts, if the input is coded segments.
	Documents string
	// In and Out say how the corpus is read and written.
	In, Out Format
}

// Convert writes the input in the output's format.
func (j ConvertJob) Convert(ctx context.Context) error {
	in, from, out, to := j.Input, j.In, j.Output, j.Out
	documents := inFullTexts(ctx, format.ReadAndWarn(ctx, in, from.internal()), j.Documents, from)
	held := watch(&documents, decisions)
	outputs, err := format.Outputs(out, to.internal(), documents, held)
	if err != nil {
		return err
	}
	ctx, err = files.Claim(ctx, files.Job{Command: "convert", Inputs: []string{in, j.Map, j.Documents, from.LabelConfig, to.LabelConfig}, Outputs: outputs})
	if err != nil {
		return err
	}
	documents, _, err = mapLabels(ctx, j.Map, from.Encoding, documents, nil)
	if err != nil {
		return err
	}
	progress := work.Start(ctx, "converting documents", 0)
	defer progress.Done()
	return format.Write(ctx, out, to.internal(), func(yield func(corpus.Document, error) bool) {
		for document, err := range nonEmpty(documents, in) {
			progress.Add(1)
			if !yield(document, err) {
				return
			}
		}
	})
}

// nonEmpty returns the documents read from path, or an error if there are none.
func nonEmpty(documents corpus.Stream, path string) corpus.Stream {
	return func(yield func(corpus.Document, error) bool) {
		empty := true
		for document, err := range documents {
			empty = false
			if !yield(document, err) {
				return
			}
		}
		if empty {
			yield(corpus.Document{}, files.Errorf(path, 0, "holds no documents"))
		}
	}
}
