package wordvec

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/platform/files"
)

// fastTextMagic starts fastText's own model files, which also end in .bin.
const fastTextMagic = "\xba\x16\x4f\x2f"

func (l *loader) readBinary(ctx context.Context) error {
	file, err := files.OpenBinary(l.path)
	if err != nil {
		return err
	}
	defer file.Close()
	r := bufio.NewReaderSize(file, MaxRow)
	line, err := r.ReadSlice('\n')
	words, dimensions, isHeader := parseHeader(line)
	switch {
	case bytes.HasPrefix(line, []byte(fastTextMagic)):
		return files.Errorf(l.path, 0, "this is a fastText model: give its .vec file")
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull):
		return err
	case !isHeader:
		return l.noHeader(1)
	}
	l.header, l.promised = 1, words
	if err := l.begin(1, dimensions); err != nil {
		return err
	}
	if looksLikeText(r, dimensions) {
		return files.Errorf(l.path, 2, "the vectors are text, not binary: name the file .vec, or give the format %s", Word2Vec)
	}
	var free []float32
	for ctx.Err() == nil {
		if len(free) == 0 {
			free = make([]float32, rowsPerBlock*dimensions)
		}
		vector := free[:dimensions:dimensions]
		word, err := readRecord(r, vector)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return files.At(l.path, 0, fmt.Errorf("word %d: %w", l.rows+1, err))
		}
		l.add(word, vector)
		free = free[dimensions:]
	}
	return context.Cause(ctx)
}

// looksLikeText reports whether the next line is a word and a whole vector in
// decimals, which could otherwise be misread as binary without any error.
func looksLikeText(r *bufio.Reader, dimensions int) bool {
	ahead, _ := r.Peek(MaxRow) // a shorter file is not an error
	line, _, _ := bytes.Cut(ahead, []byte{'\n'})
	_, numbers := field(line)
	_, err := parseRow(make([]float32, dimensions), line)
	return len(numbers) > 3 && err == nil
}

var errCutShort = errors.New("the file is cut short, or its header is wrong")

// readRecord returns io.EOF only where a record could start.
func readRecord(r *bufio.Reader, vector []float32) (string, error) {
	raw, err := r.ReadSlice(' ')
	word := string(bytes.TrimLeft(bytes.TrimSuffix(raw, []byte{' '}), "\n"))
	switch {
	case errors.Is(err, io.EOF) && word != "":
		return "", errCutShort
	case errors.Is(err, bufio.ErrBufferFull):
		return "", fmt.Errorf("a word is longer than the limit of %d MiB, or the header is wrong", MaxRow>>20)
	case err != nil:
		return "", err
	case word == "" || !utf8.ValidString(word) || bytes.ContainsAny([]byte(word), "\x00\t\r\n"):
		return "", fmt.Errorf("%.40q is not a word in UTF-8: the header may have the wrong dimensions", word)
	}
	raw, err = r.Peek(4 * len(vector))
	if errors.Is(err, io.EOF) {
		return "", errCutShort
	} else if err != nil {
		return "", err
	}
	for i := range vector {
		vector[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
		if !usable(vector[i]) {
			return "", fmt.Errorf("%.40q: %w", word, unusable(fmt.Sprint(vector[i])))
		}
	}
	_, err = r.Discard(len(raw))
	return word, err
}

func appendBinary(to []byte, vector []float32) []byte {
	to = append(to, ' ')
	for _, x := range vector {
		to = binary.LittleEndian.AppendUint32(to, math.Float32bits(x))
	}
	return to
}
