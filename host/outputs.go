package host

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/platform/files"
)

// WithForce returns a context under which a job replaces its outputs whatever they
// hold, as --force does. An output that is also an input is still refused.
//
// Without it, a job replaces an existing file only if that is empty, or if the same kind
// of job wrote exactly these bytes and every person's decision in them is in its inputs.
func WithForce(ctx context.Context) context.Context { return files.WithForce(ctx) }

// claimFiles starts a job whose outputs are single files that hold no person's decisions.
// Beside inputs, it reads the config and the files that it names.
func claimFiles(ctx context.Context, command string, cfg *Config, inputs []string, outputs ...string) (context.Context, error) {
	return files.Claim(ctx, files.Job{Command: command, Inputs: slices.Concat(inputs, cfg.Files()), Outputs: files.Outputs(outputs...)})
}

// watch replaces a stream, which may be nil, by one that notes people's decisions as it is
// read. The result gives those, and reads the stream itself only if no one has read it all.
func watch(stream *corpus.Stream, of func(corpus.Document) []files.Fingerprint) files.Decisions {
	documents := *stream
	if documents == nil {
		return func() ([]files.Fingerprint, error) { return nil, nil }
	}
	var noted atomic.Pointer[[]files.Fingerprint]
	watched := func(yield func(corpus.Document, error) bool) {
		var all []files.Fingerprint
		first := noted.Load() == nil
		for document, err := range documents {
			if first {
				all = append(all, of(document)...)
			}
			if !yield(document, err) || err != nil {
				return
			}
		}
		noted.CompareAndSwap(nil, &all)
	}
	*stream = watched
	return func() ([]files.Fingerprint, error) {
		if noted.Load() == nil {
			for _, err := range watched {
				if err != nil {
					return nil, err
				}
			}
		}
		return *noted.Load(), nil
	}
}

// decisionsIn is watch for an input whose decisions are seldom needed: it reads the stream only when asked.
func decisionsIn(stream corpus.Stream) files.Decisions { return watch(&stream, decisions) }

// decisions returns a fingerprint of each person's decision on a document. A document is
// known by its text, since ids are often only positions. Offsets are taken as they are:
// counting them without white space would double the time that convert takes.
func decisions(document corpus.Document) []files.Fingerprint {
	const accepted, rejected, checked = 0, 1, 2
	var all []files.Fingerprint
	var text files.Fingerprint
	note := func(verdict int, a corpus.Annotation) {
		if all == nil {
			text = text.With(document.Text)
			all = make([]files.Fingerprint, 0, len(document.Spans)+1)
		}
		all = append(all, text.With(a.Label).WithNumbers(verdict, a.Start, a.End))
	}
	for annotation, suggested := range document.Annotations {
		if !suggested {
			note(accepted, annotation)
		}
	}
	for _, rejection := range document.Rejected {
		note(rejected, rejection)
	}
	if document.Checked {
		note(checked, corpus.Annotation{})
	}
	return all
}
