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
	return files.Write(ctx, path, func(w io.Writer) error {
		switch options.format(path) {
		case "xlsx":
			return writeWorkbook(w, path, nil, Sheet{Name: "Sheet1", Columns: options.Columns, Rows: rows})
		case "csv":
			return writeText(w, ',', headed(options.Columns, rows))
		}
		return writeText(w, '\t', headed(options.Columns, rows))
	})
}

// headed returns the names of the columns, if there are any, and then the rows.
func headed(columns []Column, rows iter.Seq2[[]string, error]) iter.Seq2[[]string, error] {
	header := make([]string, len(columns))
	for i, column := range columns {
		header[i] = column.Name
	}
	return func(yield func([]string, error) bool) {
		if len(header) == 0 || yield(header, nil) {
			rows(yield)
		}
	}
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
