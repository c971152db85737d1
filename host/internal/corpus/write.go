package corpus

import (
	"context"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/platform/files"
)

// Write stores the documents at path, or on standard output if it is "-", whole
// or not at all. What the format cannot hold is reported to the context's logger.
func Write(ctx context.Context, path string, options Options, documents Stream) error {
	f, err := writable(path, options)
	if err != nil {
		return err
	}
	out := &output{path: path, options: options, lost: map[string]int{}}
	err = f.write(ctx, out, func(yield func(Document, error) bool) {
		for document, err := range documents {
			if err == nil {
				err = context.Cause(ctx)
			}
			if err == nil {
				err = document.Check()
			}
			if !yield(document, err) || err != nil {
				return
			}
		}
	})
	if err != nil {
		return err
	}
	for _, what := range slices.Sorted(maps.Keys(out.lost)) {
		hclog.FromContext(ctx).Warn(fmt.Sprintf("the %s output cannot hold %s", f.name, what), "left_out", out.lost[what])
	}
	return nil
}

// CheckOutput returns the error that Write would give for its path and options,
// so that a long job can fail before it starts.
func CheckOutput(path string, options Options) error {
	_, err := writable(path, options)
	return err
}

func writable(path string, options Options) (format, error) {
	if options.Format == "" && files.Ext(path) == ".txt" {
		return format{name: ".txt", write: writeLikeInput}, nil
	}
	f, err := options.choose(func() (string, error) { return guessOutput(path) })
	if err == nil && f.write == nil {
		_, names := Formats()
		err = fmt.Errorf("the %s format is read only: write one of %s", f.name, strings.Join(names, ", "))
	}
	return f, err
}

// writeLikeInput serves .txt, which both PubTator and CoNLL files end in.
func writeLikeInput(ctx context.Context, out *output, documents Stream) error {
	next, stop := iter.Pull2(documents)
	defer stop()
	first, err, more := next()
	if err != nil {
		return err
	}
	again := func(yield func(Document, error) bool) {
		for more && yield(first, err) {
			first, err, more = next()
		}
	}
	for _, c := range []carried{first.beneath, first.carried} {
		switch c.(type) {
		case *conllDocument:
			return writeCoNLL(ctx, out, again)
		case *pubtatorDocument:
			return writePubTator(ctx, out, again)
		}
	}
	return files.Errorf(out.path, 0, "plain text cannot hold annotations: end the name in .jsonl, or give --output-format pubtator or conll")
}

// output is where a writer writes, and its count of what it leaves out.
type output struct {
	path    string
	options Options
	lost    map[string]int
}

// each writes one file, to which add appends each document in turn.
func (o *output) each(ctx context.Context, documents Stream, add func([]byte, Document) ([]byte, error)) error {
	return files.Write(ctx, o.path, func(w io.Writer) error { return appendEach(w, documents, add) })
}

func appendEach(w io.Writer, documents Stream, add func([]byte, Document) ([]byte, error)) error {
	var buffer []byte
	for document, err := range documents {
		if err != nil {
			return err
		}
		if buffer, err = add(buffer[:0], document); err != nil {
			return err
		}
		if _, err := w.Write(buffer); err != nil {
			return err
		}
	}
	return nil
}

func (o *output) lose(what string) { o.lost[what]++ }

// loseIf counts what as left out if it is there.
func (o *output) loseIf(there bool, what string) {
	if there {
		o.lose(what)
	}
}

// holds is a set of the things that only some formats can hold.
type holds uint8

const (
	holdsMeta  holds = 1 << iota // the members of JSON records
	holdsMarks                   // what a mark says of a suggestion
	holdsGaps
	holdsScores // of spans that are not suggestions, too
	holdsNames  // likewise
	holdsExamples

	holdsAll = holdsExamples<<1 - 1
)

// own returns what the document carries if it came from the writer's own format,
// whose documents carry a D and spans an S. It counts all that the format will
// leave out.
func own[D, S carried](o *output, document Document, can holds) D {
	for _, c := range [...]carried{document.carried, document.beneath} {
		if _, ok := c.(D); !ok && c != nil {
			o.loseAll(c.extras())
		}
	}
	if can&holdsMeta == 0 {
		o.loseAll(document.meta.extras())
	}
	for _, span := range document.Spans {
		if c, ok := unchanged[carried](span); ok {
			if _, ok := c.(S); !ok {
				o.loseAll(c.extras())
			}
		}
		marked := span.Suggested && can&holdsMarks != 0
		o.loseIf(span.Suggested && !marked, "the mark of a suggestion")
		o.loseIf(can&holdsGaps == 0 && len(span.Fragments) > 1, "gaps in spans")
		o.loseIf(can&holdsScores == 0 && !marked && (span.Score != 0 || len(span.Alternatives) > 0), "scores and alternatives")
		o.loseIf(can&holdsNames == 0 && !marked && span.Name != "", "names of labels")
		o.loseIf(can&holdsExamples == 0 && span.Explanation != nil && (!marked || span.Explanation.Example != nil), "explanations")
	}
	mine, _ := carriedBy[D](document)
	return mine
}

func (o *output) loseAll(kinds []string) {
	for _, what := range kinds {
		o.lose(what)
	}
}

// nothing is what a format carries if it holds no more than a Document or a Span.
type nothing struct{}

func (nothing) extras() []string { return nil }

// named is a carried thing's list of extras.
type named []string

func (n named) extras() []string { return n }

// with adds a kind, once, if it is there.
func (n named) with(there bool, kind string) named {
	if there && !slices.Contains(n, kind) {
		return append(n, kind)
	}
	return n
}
