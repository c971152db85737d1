package format

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/platform/files"
)

// Write stores the documents at path, or on standard output if it is "-", whole
// or not at all. What the format cannot hold is reported to the context's logger.
func Write(ctx context.Context, path string, options Options, documents corpus.Stream) error {
	f, err := writerFor(path, options)
	if err != nil {
		return err
	}
	out := &codec.Output{Path: path, Options: options}
	err = writeAs(ctx, f, out, func(yield func(corpus.Document, error) bool) {
		for document, err := range documents {
			err = cmp.Or(err, context.Cause(ctx), document.Check())
			// Whoever reads the mark accepts the suggestions, and nobody has seen these.
			document.Checked = document.Checked && !document.HasSuggestions()
			if !yield(document, err) || err != nil {
				return
			}
		}
	})
	if err != nil {
		return err
	}
	for what, count := range out.Losses {
		hclog.FromContext(ctx).Warn(fmt.Sprintf("the %s output cannot hold %s", f.Name, what), "left_out", count)
	}
	return nil
}

// writeAs writes the documents, with their records in the file or, if it cannot hold them, beside it.
func writeAs(ctx context.Context, f codec.Format, out *codec.Output, documents corpus.Stream) error {
	if files.IsStream(out.Path) {
		out.Recorded = f.InlineRecord
		return f.Write(ctx, out, documents)
	}
	out.Recorded = true
	if f.Readable() && !f.InlineRecord {
		return writeWithSidecar(ctx, f, out, documents)
	}
	if err := f.Write(ctx, out, documents); err != nil || f.Name == likeInput {
		return err
	}
	return files.Remove(ctx, RecordPath(out.Path))
}

// likeInput names the writer of a .txt file, which hands the documents to another.
const likeInput = ".txt"

func writerFor(path string, options Options) (codec.Format, error) {
	if options.Format == "" && files.Ext(path) == ".txt" {
		return codec.Format{Name: likeInput, Write: writeLikeInput}, nil
	}
	f, err := choose(options, func() (codec.Format, error) { return detectOutput(path) })
	if err == nil && f.Write == nil {
		_, names := Names()
		err = fmt.Errorf("the %s format is read only: write one of %s", f.Name, strings.Join(names, ", "))
	}
	return f, err
}

// writeLikeInput writes a .txt file in the format that the first document came from.
func writeLikeInput(ctx context.Context, out *codec.Output, documents corpus.Stream) error {
	next, stop := iter.Pull2(documents)
	defer stop()
	first, err, more := next()
	if err != nil {
		return err
	}
	for _, extra := range []corpus.Extra{first.Origin.TargetExtra, first.Origin.Extra} {
		if f := find(func(f codec.Format) bool { return f.KeepsTxt != nil && f.KeepsTxt(extra) }); f.Name != "" {
			return writeAs(ctx, f, out, func(yield func(corpus.Document, error) bool) {
				for more && yield(first, err) {
					first, err, more = next()
				}
			})
		}
	}
	names := namesWhere(func(f codec.Format) bool { return f.KeepsTxt != nil })
	return files.Errorf(out.Path, 0, "plain text cannot hold annotations: end the name in .jsonl, or give --output-format %s", strings.Join(names, " or "))
}
