package wordvec

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"

	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/work"
)

// blockSize is how many bytes of a text file one job parses.
const blockSize = 256 << 10

// block is a run of whole lines.
type block struct {
	line int // the number of the first
	text []byte
}

// parsed holds the rows of a block, with their vectors end to end.
type parsed struct {
	words  []string
	values []float32
}

// readText parses blocks of lines on all threads.
func (l *loader) readText(ctx context.Context, format Format, encoding string) error {
	file, err := files.Open(l.path, encoding)
	if err != nil {
		return err
	}
	defer file.Close()
	body := func(yield func(block, error) bool) {
		for b, err := range l.blocks(file) {
			if err == nil && l.space == nil {
				b, err = l.readFirstLine(b, format)
				if err == nil && l.space == nil {
					continue
				}
			}
			if !yield(b, err) {
				return
			}
		}
	}
	for rows, err := range work.Map(ctx, body, func(_ int, b block) (parsed, error) {
		defer buffers.Put(&b.text)
		return l.parse(b)
	}) {
		if err != nil {
			return err
		}
		for i, word := range rows.words {
			d := l.space.dimensions
			l.add(word, rows.values[i*d:(i+1)*d:(i+1)*d])
		}
	}
	return nil
}

func (l *loader) blocks(r io.Reader) iter.Seq2[block, error] {
	return func(yield func(block, error) bool) {
		scanner := bufio.NewScanner(r)
		scanner.Buffer(make([]byte, blockSize), MaxRow)
		scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
			end := len(data)
			if !atEOF && end >= blockSize {
				end = bytes.LastIndexByte(data, '\n') + 1
			}
			if end == 0 || !atEOF && len(data) < blockSize {
				return 0, nil, nil
			}
			return end, data[:end], nil
		})
		line := 1
		for scanner.Scan() && scanner.Err() == nil {
			if !yield(block{line, append(takeBuffer(), scanner.Bytes()...)}, nil) {
				return
			}
			line += bytes.Count(scanner.Bytes(), []byte{'\n'})
		}
		if err := scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(block{}, files.Errorf(l.path, line, "the line is longer than the limit of %d MiB", MaxRow>>20))
		} else if err != nil {
			yield(block{}, err)
		}
	}
}

// readFirstLine learns the dimensions from the first line that is not blank, if
// b has one, and returns b without any header.
func (l *loader) readFirstLine(b block, format Format) (block, error) {
	for line := range bytes.Lines(b.text) {
		words, dimensions, isHeader := parseHeader(line)
		after := block{b.line + 1, b.text[len(line):]}
		switch fields := countFields(line); {
		case fields == 0:
			b = after
		case bytes.ContainsRune(bytes.Trim(line, " \t\r\n"), '\r'):
			return b, files.Errorf(l.path, b.line, "lines end in CR alone: save the file with LF or CRLF")
		case isHeader && format != GloVe:
			l.header, l.promised = b.line, words
			return after, l.begin(b.line, dimensions)
		case format == Word2Vec || format == FastText || fields == 1:
			return b, l.noHeader(b.line)
		default:
			return b, l.begin(b.line, dimensionsOf(line))
		}
	}
	return b, nil
}

func (l *loader) parse(b block) (parsed, error) {
	d := l.space.dimensions
	// A row takes at least two bytes a number, however many blank lines there are.
	most := min(bytes.Count(b.text, []byte{'\n'}), len(b.text)/(2*d)) + 1
	rows := parsed{make([]string, 0, most), make([]float32, most*d)}
	number := b.line - 1
	for line := range bytes.Lines(b.text) {
		number++
		word, numbers := field(line)
		if len(word) == 0 {
			continue
		}
		word, err := parseRow(rows.values[len(rows.words)*d:][:d], line)
		if errors.Is(err, errRagged) && l.header > 0 {
			err = fmt.Errorf("the row has %d numbers, but the header promises %d", countFields(numbers), d)
		} else if errors.Is(err, errRagged) {
			err = fmt.Errorf("the row has %d numbers, but the first row has %d", countFields(numbers), d)
		}
		if err != nil {
			return rows, files.Errorf(l.path, number, "%.40q: %w", word, err)
		}
		rows.words = append(rows.words, string(word))
	}
	return rows, nil
}

var errRagged = errors.New("ragged row")

// parseRow fills vector from a line, and returns its word. Few words have spaces,
// so that is tried only when the first field alone does not fit.
func parseRow(vector []float32, line []byte) (word []byte, err error) {
	word, numbers := field(line)
	err = parseVector(vector, numbers)
	if err == nil {
		return word, nil
	}
	if phrase, numbers, ok := cutPhrase(line, len(vector)); ok {
		return phrase, parseVector(vector, numbers)
	}
	return word, err
}

// parseVector fills vector from text, which must hold exactly as many numbers.
func parseVector(vector []float32, text []byte) error {
	for i := range vector {
		x, size := plainDecimal(text)
		if size > 0 {
			vector[i], text = x, text[size:]
			continue
		}
		var number []byte
		number, text = field(text)
		if len(number) == 0 {
			return errRagged
		}
		wide, err := strconv.ParseFloat(string(number), 32)
		if errors.Is(err, strconv.ErrSyntax) {
			return fmt.Errorf("%.40q is not a number", number)
		}
		vector[i] = float32(wide)
		if !usable(vector[i]) {
			return unusable(string(number))
		}
	}
	if extra, _ := field(text); len(extra) > 0 {
		return errRagged
	}
	return nil
}

func unusable(number string) error {
	return fmt.Errorf("%.40s is not a finite number within ±%g", number, MaxMagnitude)
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// plainDecimal parses a short decimal such as " -0.2031" by Clinger's fast path:
// both the digits and the power of ten are exact in a float64. It halves the time
// that loading takes with strconv alone. size is 0 for anything else.
func plainDecimal(text []byte) (x float32, size int) {
	if len(text) < 2 || !blank(text[0]) {
		return 0, 0
	}
	negative := 0
	if text[1] == '-' {
		negative = 1
	}
	start := 1 + negative
	var digits int64
	i := start
	for ; i < len(text) && text[i]-'0' <= 9; i++ {
		digits = digits*10 + int64(text[i]-'0')
	}
	count, decimals := i-start, 0
	if i < len(text) && text[i] == '.' {
		for i++; i < len(text) && text[i]-'0' <= 9; i++ {
			digits = digits*10 + int64(text[i]-'0')
			decimals++
		}
	}
	count += decimals
	if count == 0 || count >= len(powersOfTen) || i < len(text) && !blank(text[i]) {
		return 0, 0
	}
	return float32(float64(digits) / powersOfTen[decimals] * float64(1-2*negative)), i
}

// blank reports whether c separates fields. A no-break space does not: it occurs inside words.
func blank(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

// field returns the first field of text, which is empty if there is none, and what follows it.
func field(text []byte) (first, rest []byte) {
	for len(text) > 0 && blank(text[0]) {
		text = text[1:]
	}
	end := 0
	for end < len(text) && !blank(text[end]) {
		end++
	}
	return text[:end], text[end:]
}

func countFields(text []byte) (n int) {
	for first, rest := field(text); len(first) > 0; first, rest = field(rest) {
		n++
	}
	return n
}

func appendText(to []byte, vector []float32) []byte {
	for _, x := range vector {
		to = strconv.AppendFloat(append(to, ' '), float64(x), 'g', -1, 32)
	}
	return to
}
