package corpus

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/files"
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
	f, err := options.choose(func() (string, error) { return guessOutput(path) })
	if err == nil && f.write == nil {
		_, names := Formats()
		err = fmt.Errorf("the %s format is read only: write one of %s", f.name, strings.Join(names, ", "))
	}
	return f, err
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

// own returns what the document carries if it came from the writer's own format,
// whose documents carry a D and spans an S. All else that it carries is counted
// as left out.
func own[D, S carried](o *output, document Document) D {
	mine, ok := document.carried.(D)
	if !ok && document.carried != nil {
		for _, what := range document.carried.extras() {
			o.lose(what)
		}
	}
	for _, span := range document.Spans {
		if c, ok := unchanged[carried](span); ok {
			if _, ok := c.(S); !ok {
				for _, what := range c.extras() {
					o.lose(what)
				}
			}
		}
	}
	return mine
}
