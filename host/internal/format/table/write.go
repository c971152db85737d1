package table

import (
	"context"
	"io"
	"iter"

	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/work"
)

// Write stores a header of the names of options.Columns, and then the rows, whole
// or not at all. No cell becomes a formula: in CSV and TSV, one that looks like a
// formula gets a leading apostrophe, which Read takes off again.
func Write(ctx context.Context, path string, options Options, rows iter.Seq2[[]string, error]) error {
	header := make([]string, len(options.Columns))
	for i, column := range options.Columns {
		header[i] = column.Name
	}
	all := func(yield func([]string, error) bool) {
		if len(header) == 0 || yield(header, nil) {
			rows(yield)
		}
	}
	return files.Write(ctx, path, func(w io.Writer) error {
		switch options.format(path) {
		case "xlsx":
			return writeWorkbook(w, path, options.Columns, all)
		case "csv":
			return writeText(w, ',', all)
		}
		return writeText(w, '\t', all)
	})
}

// Of returns rows for Write.
func Of(rows [][]string) iter.Seq2[[]string, error] { return work.Items(rows) }

func writeText(w io.Writer, separator byte, rows iter.Seq2[[]string, error]) error {
	var line []byte
	for cells, err := range rows {
		if err != nil {
			return err
		}
		line = appendRow(line[:0], cells, separator)
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return nil
}
