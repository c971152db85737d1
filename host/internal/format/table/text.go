package table

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/postil/postil/host/internal/platform/files"
)

const (
	// sampleSize is how many bytes the separator is chosen by.
	sampleSize = 256 << 10
	// maxQuotedRow is how many bytes of a plain table are searched for the end of a quote.
	maxQuotedRow = 16 << 20
)

// text splits a CSV or TSV file. Unlike encoding/csv it keeps the CRLF inside a
// cell, on which offsets into that cell depend.
type text struct {
	path      string
	file      io.Closer
	scanner   *bufio.Scanner
	separator byte
	plain     bool
	width     int  // of a plain table's rows, if known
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
	rows, _ := head(newText(bytes.NewReader(sample), separator, options.Plain))
	layout, _ := options.findHeader(rows)
	width, _ := commonestWidth(rows)
	t.spaced, t.width = isSpaced(layout.header), cmp.Or(len(layout.header), width)
	t.path, t.file = in.Path, file
	if declared {
		_, err = t.next()
		return t, err
	}
	return t, nil
}

func newText(r io.Reader, separator byte, plain bool) *text {
	t := &text{scanner: bufio.NewScanner(fullReader{r}), separator: separator, plain: plain && separator == '\t', line: 1}
	t.scanner.Buffer(make([]byte, 64<<10), files.MaxLine)
	t.scanner.Split(t.split)
	return t
}

// fullReader fills the buffer at each read. A scanner splits a row afresh after every
// read, so short ones would make its time grow with the square of a row's length.
type fullReader struct{ from io.Reader }

func (f fullReader) Read(p []byte) (int, error) {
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
		if _, alike := commonestWidth(rows); 2*alike > len(rows) && (csv || i == 0) && (candidates[i] != ',' || !hasDecimalCommas(sample)) {
			score += alike
		}
		if score > bestScore {
			best, bestScore = candidates[i], score
		}
	}
	return best
}

// hasDecimalCommas reports whether a sample has semicolons, and commas only between digits.
func hasDecimalCommas(sample []byte) bool {
	isDigit := func(i int) bool { return 0 <= i && i < len(sample) && '0' <= sample[i] && sample[i] <= '9' }
	for i, b := range sample {
		if b == ',' && (!isDigit(i-1) || !isDigit(i+1)) {
			return false
		}
	}
	return bytes.IndexByte(sample, ';') >= 0
}

// isSpaced reports whether a header is typed as "id, name", so that the space is no part of a cell.
func isSpaced(header []string) bool {
	return len(header) > 1 && !slices.ContainsFunc(header[1:], func(name string) bool { return !strings.HasPrefix(name, " ") })
}

// commonestWidth returns the number of cells, above one, that the most rows have, and how many have it.
func commonestWidth(rows []Row) (width, most int) {
	count := map[int]int{}
	for _, row := range rows {
		if n := len(row.Cells); n > 1 {
			count[n]++
			if count[n] > most {
				width, most = n, count[n]
			}
		}
	}
	return width, most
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
	if len(row.Cells) == 1 && isFence(t.scanner.Bytes()) {
		row.Cells = nil
	}
	t.line += max(1, bytes.Count(t.scanner.Bytes(), []byte{'\n'}))
	return row, nil
}

// isFence reports whether a line opens or closes a block of Markdown, as "```csv" does.
func isFence(line []byte) bool {
	name, ok := bytes.CutPrefix(bytes.TrimSpace(line), []byte("```"))
	return ok && !bytes.ContainsFunc(bytes.TrimLeft(name, "` "), func(r rune) bool { return !unicode.IsLetter(r) })
}

// split is a bufio.SplitFunc that finds one row, and leaves its cells in t.cells.
func (t *text) split(data []byte, atEOF bool) (int, []byte, error) {
	size, line, err := t.row(data, atEOF)
	if !t.plain || t.width < 2 || line == nil || !slices.ContainsFunc(t.cells, func(cell string) bool { return strings.HasPrefix(cell, `"`) }) {
		return size, line, err
	}
	quoted := text{separator: t.separator}
	switch quotedSize, lines, _ := quoted.row(data[:min(len(data), maxQuotedRow)], atEOF && len(data) <= maxQuotedRow); { // tabs give no error
	case lines == nil && !atEOF && len(data) < maxQuotedRow:
		return 0, nil, nil
	case lines != nil && t.neededQuotes(quoted.cells, lines):
		t.cells = quoted.cells
		return quotedSize, lines, nil
	}
	return size, line, nil
}

// neededQuotes reports whether lines of a plain table are one row that a spreadsheet
// had to quote, rather than running text in which a quotation opens and closes.
func (t *text) neededQuotes(cells []string, lines []byte) bool {
	spansRows := func(cell string) bool { return strings.Contains(cell, "\t") && strings.Contains(cell, "\n") }
	if len(cells) != t.width || slices.ContainsFunc(cells, spansRows) {
		return false
	}
	doubled := func(cell string) bool {
		return strings.Contains(cell, `"`) && bytes.Contains(lines, []byte(quote(cell)))
	}
	lines = bytes.TrimRight(lines, "\r\n")
	return bytes.Count(lines, []byte{'\t'}) >= t.width || bytes.ContainsAny(lines, "\r\n") || slices.ContainsFunc(cells, doubled)
}

// row is split without a second look at the quotes of a plain table.
func (t *text) row(data []byte, atEOF bool) (int, []byte, error) {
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
		cells = append(cells, cell)
		if !t.plain {
			cells[len(cells)-1] = unescapeFormula(cell)
		}
		if at < len(data) && data[at] == t.separator {
			at++
			if t.spaced && at < len(data) && data[at] == ' ' {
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
		at += next
		if at+1 == len(data) || data[at+1] != '"' {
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

// unescapeFormula removes the apostrophe that keeps a cell from being a formula.
func unescapeFormula(cell string) string {
	if strings.HasPrefix(cell, "'") && looksLikeFormula(cell) {
		return cell[1:]
	}
	return cell
}

func quote(cell string) string { return `"` + strings.ReplaceAll(cell, `"`, `""`) + `"` }

func appendRow(line []byte, cells []string, separator byte) []byte {
	special := "\"\r\n" + string(separator)
	if separator == ',' {
		special += ";\t" // where these separate cells, what follows one could be a formula
	}
	for i, cell := range cells {
		if i > 0 {
			line = append(line, separator)
		}
		if looksLikeFormula(cell) {
			cell = "'" + cell
		}
		if strings.ContainsAny(cell, special) {
			cell = quote(cell)
		}
		line = append(line, cell...)
	}
	return append(line, '\n')
}
