package corpus

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/files"
)

// errStop ends a reader whose consumer wants no more.
var errStop = errors.New("stopped")

// Read returns the documents of a file or folder, or of standard input if path
// is "-". Nothing is opened until the stream is ranged over.
//
// Every document has an id of its own, which is its position from 1 if the file
// gives none. Every span lies within its text, and is listed once.
func Read(path string, options Options) Stream {
	in := files.Rereadable(path, options.Encoding)
	return func(yield func(Document, error) bool) {
		f, err := options.reader(in)
		if err == nil {
			seen := map[string]place{}
			err = f.readAll(in, options, func(document Document) error {
				if err := admit(&document, seen); err != nil {
					return err
				}
				if !yield(document, nil) {
					return errStop
				}
				return nil
			})
		}
		if err != nil && !errors.Is(err, errStop) {
			yield(Document{}, err)
		}
	}
}

// ReadAndWarn is Read, and logs at once how many files a folder of texts holds that are not read.
func ReadAndWarn(ctx context.Context, path string, options Options) Stream {
	if skipped := options.skipped(path); len(skipped) > 0 {
		hclog.FromContext(ctx).Warn("files that are not .txt are skipped", "folder", path, "files", len(skipped), "first", skipped[0])
	}
	return Read(path, options)
}

// skipped lists what is passed over in a folder of texts, with or without standoff
// files. It leaves errors for the reading to report.
func (o Options) skipped(folder string) []string {
	if !isFolder(folder) {
		return nil
	}
	if f, _ := o.reader(files.Input{Path: folder, Encoding: o.Encoding}); f.name != "text" && f.name != "brat" {
		return nil
	}
	names, _ := list(folder)
	return slices.DeleteFunc(names, func(name string) bool {
		return slices.Contains([]string{".txt", ".ann", ".conf"}, files.Ext(name))
	})
}

// reader returns the format in which to read an input.
func (o Options) reader(in files.Input) (f format, err error) {
	if o.Format, _, err = files.Choose(o.Format, in.Path); err != nil {
		return f, err
	}
	if f, err = o.choose(func() (string, error) { return guessInput(in) }); err == nil && f.read == nil {
		err = fmt.Errorf("the %s format cannot be read", f.name)
	}
	return f, err
}

// readAll reads a file, or each file of the format in a folder.
func (f format) readAll(in files.Input, options Options, emit emit) error {
	if f.name == "brat" || f.name == "text" || !isFolder(in.Path) {
		return f.read(in, options, emit)
	}
	names, err := list(in.Path)
	if err != nil {
		return err
	}
	found := false
	for _, name := range names {
		file := files.Input{Path: filepath.Join(in.Path, name), Encoding: in.Encoding}
		if kind, _ := guessInput(file); kind == f.name || isJSON(kind) && (isJSON(f.name) || f.name == "openie") {
			if found, err = true, f.read(file, options, emit); err != nil {
				return err
			}
		}
	}
	if !found {
		return files.Errorf(in.Path, 0, "the folder holds no %s file", f.name)
	}
	return nil
}

func admit(document *Document, seen map[string]place) error {
	if document.ID == "" {
		document.ID = strconv.Itoa(len(seen) + 1)
	}
	if first, ok := seen[document.ID]; ok {
		return document.Errorf("two documents have this id: the first is at %s:%d", first.path, first.line)
	}
	seen[strings.Clone(document.ID)] = document.origin
	return document.tidy()
}

// tidy checks the spans against the text, and drops repeats.
func (d *Document) tidy() error {
	if err := d.Check(); err != nil {
		return err
	}
	d.Spans = distinct(d.Spans)
	return nil
}

// Check returns an error if a span is empty or does not lie within the text.
func (d Document) Check() error {
	if len(d.Spans) == 0 {
		return nil
	}
	length := text.CountPoints(d.Text)
	for _, span := range d.Spans {
		if err := span.check(length); err != nil {
			return d.Errorf("%w", err)
		}
	}
	return nil
}

func (s Span) check(length int) error {
	fault := ""
	switch {
	case s.Start < 0:
		fault = "starts before the text"
	case s.End <= s.Start:
		fault = "does not end after its start"
	case s.End > length:
		fault = fmt.Sprintf("ends past the text, which has %d characters (Unicode code points)", length)
	case len(s.Fragments) > 0 && !s.fragmentsFit():
		fault = "has fragments that do not run in order from its start to its end"
	default:
		return nil
	}
	return fmt.Errorf("the span %d..%d %s", s.Start, s.End, fault)
}

func (s Span) fragmentsFit() bool {
	at := s.Start
	for _, f := range s.Fragments {
		if f.Start < at || f.End <= f.Start {
			return false
		}
		at = f.End
	}
	return s.Fragments[0].Start == s.Start && at == s.End
}

// extent tells places apart.
type extent struct {
	start, end int
	gaps       string
}

func (s Span) extent() extent {
	if len(s.Fragments) < 2 {
		return extent{s.Start, s.End, ""}
	}
	return extent{s.Start, s.End, fmt.Sprint(s.Fragments)}
}

// identity tells spans apart.
type identity struct {
	extent
	label string
}

func (s Span) identity() identity { return identity{s.extent(), s.Label} }

// distinct keeps the first of equal spans, or a person's before a suggestion.
func distinct(spans []Span) []Span {
	rising := true
	for i := 1; i < len(spans) && rising; i++ {
		rising = spans[i-1].Start < spans[i].Start
	}
	if rising {
		return slices.Clip(spans)
	}
	first := make(map[identity]int, len(spans))
	kept := spans[:0]
	for _, span := range spans {
		if i, ok := first[span.identity()]; !ok {
			first[span.identity()] = len(kept)
			kept = append(kept, span)
		} else if kept[i].Suggested && !span.Suggested {
			kept[i] = span
		}
	}
	return slices.Clip(kept)
}
