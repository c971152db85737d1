package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/files"
)

// sampleSize is how many bytes the separator is chosen by.
const sampleSize = 256 << 10

// text splits a CSV or TSV file. Unlike encoding/csv it keeps the CRLF inside a
// cell, on which offsets into that cell depend.
type text struct {
	path      string
	file      io.Closer
	scanner   *bufio.Scanner
	separator byte
	plain     bool
	spaced    bool // a space follows each separator
	line      int  // of the next row
	cells     []string
}

func openText(in files.Input, options Options) (source, error) {
	if ext := files.Ext(in.Path); ext == ".xls" || ext == ".ods" || ext == ".numbers" {
		return nil, files.Errorf(in.Path, 0, "%s files cannot be read: save it as .xlsx or .csv", ext)
	}
	file, err := in.Open()
	if err != nil {
		return nil, err
	}
	buffer := bufio.NewReaderSize(file, sampleSize)
	sample, err := buffer.Peek(sampleSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.Join(err, file.Close())
	}
	separator, declared := declaredSeparator(sample)
	if !declared {
		separator = options.chooseSeparator(sample, options.format(in.Path) == "csv")
	}
	t := newText(buffer, separator, options.Plain)
	t.spaced = options.isSpaced(sample, separator)
	if t.path, t.file = in.Path, file; declared {
		_, err = t.next()
		return t, err
	}
	return t, nil
}

func newText(r io.Reader, separator byte, plain bool) *text {
	t := &text{scanner: bufio.NewScanner(filling{r}), separator: separator, plain: plain && separator == '\t', line: 1}
	t.scanner.Buffer(make([]byte, 64<<10), files.MaxLine)
	t.scanner.Split(t.split)
	return t
}

// filling fills the buffer at each read. A scanner splits a row afresh after every
// read, so short ones would make its time grow with the square of a row's length.
type filling struct{ from io.Reader }

func (f filling) Read(p []byte) (int, error) {
	n, err := io.ReadFull(f.from, p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}

// declaredSeparator reads the line "sep=;" that Excel understands.
func declaredSeparator(sample []byte) (byte, bool) {
	if rest, ok := bytes.CutPrefix(sample, []byte("sep=")); ok && len(rest) > 1 && (rest[1] == '\r' || rest[1] == '\n') {
		return rest[0], true
	}
	return 0, false
}

// chooseSeparator prefers the separator under which the header names the most
// columns, then one that splits most rows of a CSV file alike, then the format's own.
func (o Options) chooseSeparator(sample []byte, csv bool) byte {
	candidates := "\t,;|"
	if csv {
		candidates = ",\t;|"
	}
	best, bestScore := candidates[0], 0
	for i := range len(candidates) {
		rows, _ := head(newText(bytes.NewReader(sample), candidates[i], o.Plain)) // the sample may end within a row
		score := 0
		if layout, _ := o.findHeader(rows); layout.header != nil {
			_, named := o.match(layout.header)
			score = named * (headRows + 1)
		}
		if alike := splitAlike(rows); 2*alike > len(rows) && (csv || i == 0) {
			score += alike
		}
		if score > bestScore {
			best, bestScore = candidates[i], score
		}
	}
	return best
}

// isSpaced reports whether the header is typed as "id, name", so that the space is no part of a cell.
func (o Options) isSpaced(sample []byte, separator byte) bool {
	rows, _ := head(newText(bytes.NewReader(sample), separator, o.Plain))
	layout, _ := o.findHeader(rows)
	return len(layout.header) > 1 && !slices.ContainsFunc(layout.header[1:], func(name string) bool { return !strings.HasPrefix(name, " ") })
}

// splitAlike returns the most rows that have the same number of cells, above one.
func splitAlike(rows []Row) (most int) {
	count := map[int]int{}
	for _, row := range rows {
		if width := len(row.Cells); width > 1 {
			count[width]++
			most = max(most, count[width])
		}
	}
	return most
}

func (t *text) close() { _ = t.file.Close() }

func (t *text) next() (Row, error) {
	if !t.scanner.Scan() {
		err := t.scanner.Err()
		if errors.Is(err, bufio.ErrTooLong) {
			err = fmt.Errorf("the row is longer than the limit of %d MiB: is a quote left open?", files.MaxLine>>20)
		}
		return Row{}, files.At(t.path, t.line, err)
	}
	row := Row{Line: t.line, Cells: t.cells}
	t.line += max(1, bytes.Count(t.scanner.Bytes(), []byte{'\n'}))
	return row, nil
}

// split is a bufio.SplitFunc that finds one row, and leaves its cells in t.cells.
func (t *text) split(data []byte, atEOF bool) (int, []byte, error) {
	if len(data) == 0 {
		return 0, nil, nil
	}
	cells := make([]string, 0, len(t.cells))
	for at := 0; ; {
		cell, size, err := t.cell(data[at:], atEOF)
		at += size
		if err != nil || !atEOF && (size < 0 || at == len(data) || at == len(data)-1 && data[at] == '\r') {
			return 0, nil, err
		}
		if cells = append(cells, cell); !t.plain {
			cells[len(cells)-1] = unguard(cell)
		}
		if at < len(data) && data[at] == t.separator {
			if at++; t.spaced && at < len(data) && data[at] == ' ' {
				at++
			}
			continue
		}
		if bytes.HasPrefix(data[at:], []byte("\r\n")) {
			at++
		}
		at = min(at+1, len(data))
		t.cells = cells
		return at, data[:at], nil
	}
}

// cell returns the first cell of data and its size, which is -1 if more data is needed.
func (t *text) cell(data []byte, atEOF bool) (string, int, error) {
	if start := len(data) - len(bytes.TrimLeft(data, " ")); !t.plain && start < len(data) && data[start] == '"' {
		quoted := data[start+1:]
		end := closingQuote(quoted)
		switch after := bytes.TrimLeft(quoted[end+1:], " "); {
		case end < 0 && !atEOF:
			return "", -1, nil
		case end >= 0 && (len(after) == 0 || t.ends(after[0])):
			return strings.ReplaceAll(string(quoted[:end]), `""`, `"`), len(data) - len(after), nil
		case t.separator != '\t' && (end < 0 || bytes.ContainsAny(quoted[:end], "\n"+string(t.separator))):
			return "", 0, errors.New(`a quote is left open: close it, and double each quote inside the cell ("")`)
		}
	}
	end := 0
	for end < len(data) && !t.ends(data[end]) {
		end++
	}
	return string(data[:end]), end, nil
}

func (t *text) ends(b byte) bool { return b == t.separator || b == '\n' || b == '\r' }

// closingQuote returns where the first quote that is not doubled is, or -1.
func closingQuote(data []byte) int {
	for at := 0; ; at += 2 {
		next := bytes.IndexByte(data[at:], '"')
		if next < 0 {
			return -1
		}
		if at += next; at+1 == len(data) || data[at+1] != '"' {
			return at
		}
	}
}

// looksLikeFormula reports whether a spreadsheet would compute the cell, once
// any leading apostrophes are gone.
func looksLikeFormula(cell string) bool {
	cell = strings.TrimLeft(cell, "'")
	if cell == "" || strings.IndexByte("=+-@\t\r", cell[0]) < 0 {
		return false
	}
	_, isNumber := number(cell)
	return !isNumber && cell != "-"
}

func number(cell string) (float64, bool) {
	value, err := strconv.ParseFloat(cell, 64)
	return value, err == nil && strings.Trim(cell, "+-.0123456789eE") == ""
}

// unguard removes the apostrophe that keeps a cell from being a formula.
func unguard(cell string) string {
	if strings.HasPrefix(cell, "'") && looksLikeFormula(cell) {
		return cell[1:]
	}
	return cell
}

func appendRow(line []byte, cells []string, separator byte) []byte {
	special := "\"\r\n" + string(separator)
	if separator == ',' {
		special += ";\t" // where these part cells, what follows one could be a formula
	}
	for i, cell := range cells {
		if i > 0 {
			line = append(line, separator)
		}
		if looksLikeFormula(cell) {
			cell = "'" + cell
		}
		if strings.ContainsAny(cell, special) {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		line = append(line, cell...)
	}
	return append(line, '\n')
}
