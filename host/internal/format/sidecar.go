package format

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/platform/files"
)

// A format that has no place for its documents' records keeps them in a sidecar file,
// with a line for each document: its quoted id, a tab and its record.

// RecordPath returns the path of an output's sidecar.
func RecordPath(output string) string { return filepath.Clean(output) + codec.RecordExtension }

// writeWithSidecar writes the documents and then, if any needs a record, their sidecar.
func writeWithSidecar(ctx context.Context, f codec.Format, out *codec.Output, documents corpus.Stream) error {
	var records []*marker.Record // nil for a document that needs none
	err := f.Write(ctx, out, func(yield func(corpus.Document, error) bool) {
		records = nil
		for document, err := range documents {
			var record *marker.Record
			if err == nil && marker.Needed(document, marker.Fields{}) {
				record = new(marker.NewRecord(document, marker.AllInFile()))
			}
			records = append(records, record)
			if !yield(document, err) {
				return
			}
		}
	})
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(records, func(r *marker.Record) bool { return r != nil }) {
		return files.Remove(ctx, RecordPath(out.Path))
	}
	// The output is in place, and must not be left without its sidecar.
	return files.Write(context.WithoutCancel(ctx), RecordPath(out.Path), func(w io.Writer) error {
		return writeSidecar(w, f, out, records)
	})
}

// writeSidecar reads the output back, since a record must say what the file holds and not what it was meant to.
func writeSidecar(w io.Writer, f codec.Format, out *codec.Output, records []*marker.Record) error {
	unread := map[uint64][]*marker.Record{}
	for _, record := range records {
		if record != nil {
			unread[record.Text] = append(unread[record.Text], record)
		}
	}
	position := 0
	return readFile(f, files.Input{Path: out.Path}, Options{LabelFrom: out.Options.LabelFrom}, func(document corpus.Document) error {
		position++
		var record *marker.Record
		text := marker.TextHash(document.Text)
		if same := unread[text]; len(same) > 0 {
			record, unread[text] = same[0], same[1:]
		} else if position <= len(records) {
			record = records[position-1]
		}
		if record == nil {
			return nil
		}
		_, err := fmt.Fprintf(w, "%q\t%s\n", idOrPosition(document, position), record.AsRead(document))
		return err
	})
}

func idOrPosition(document corpus.Document, position int) string {
	if document.ID == "" {
		return strconv.Itoa(position)
	}
	return document.ID
}

// sidecar holds the records that no document has taken yet.
type sidecar struct {
	byID   map[string]*sidecarLine
	byText map[uint64][]*sidecarLine
}

type sidecarLine struct {
	marker.Record
	taken bool
}

// withSidecar returns an Emit that gives each document of an input its record from the sidecar, if there is one.
func withSidecar(input string, emit codec.Emit) (codec.Emit, error) {
	path := RecordPath(input)
	if _, missing := os.Stat(path); missing != nil {
		return emit, nil //nolint:nilerr // Most files have none.
	}
	s := sidecar{map[string]*sidecarLine{}, map[uint64][]*sidecarLine{}}
	for line, err := range (files.Input{Path: path}).Lines() {
		if err != nil {
			return nil, err
		}
		if strings.TrimSpace(line.Text) == "" {
			continue
		}
		quoted, text, _ := strings.Cut(line.Text, "\t")
		record, err := marker.ParseRecord(text)
		if err != nil {
			return nil, files.At(path, line.Number, err)
		}
		id, _ := strconv.Unquote(quoted) // The id is only a hint.
		s.byID[id] = &sidecarLine{Record: record}
		s.byText[record.Text] = append(s.byText[record.Text], s.byID[id])
	}
	position := 0
	return func(document corpus.Document) error {
		position++
		if line := s.find(idOrPosition(document, position), document.Text); line != nil && document.Origin.Record == "" {
			line.taken, document.Origin.Record = true, line.String()
		}
		return emit(document)
	}, nil
}

// find returns the record of a text or, since a person may have mended that, of the id.
func (s sidecar) find(id, text string) *sidecarLine {
	hash, named := marker.TextHash(text), s.byID[id]
	if named != nil && !named.taken && named.Text == hash {
		return named
	}
	for len(s.byText[hash]) > 0 {
		line := s.byText[hash][0]
		s.byText[hash] = s.byText[hash][1:]
		if !line.taken {
			return line
		}
	}
	if named != nil && !named.taken && named.Resembles(text) {
		return named
	}
	return nil
}
