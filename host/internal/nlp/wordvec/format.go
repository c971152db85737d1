package wordvec

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/work"
)

const (
	// MaxDimensions is the most numbers in one vector.
	MaxDimensions = 1 << 16
	// MaxRow is the most bytes in one line of a text file, or one word of a binary file.
	MaxRow = 4 << 20
	// MaxMagnitude bounds every number, so that a vector's length fits a float32.
	MaxMagnitude = 1e15
)

// Format names a layout of a vectors file. The empty format follows the file's
// extension: .bin is Binary, .glove is GloVe, and all else is Word2Vec, whose
// header may then be missing from a file that is read.
type Format string

// The formats.
const (
	Word2Vec Format = "word2vec"        // "WORDS DIMENSIONS", then a word and its numbers on each line
	FastText Format = "fasttext"        // the same layout, as in fastText's .vec
	GloVe    Format = "glove"           // the same without the header
	Binary   Format = "word2vec-binary" // the header, then each word, a space and little-endian float32s
)

// For returns the format to use for path, or an error if f is unknown.
func (f Format) For(path string) (Format, error) {
	switch f {
	case Word2Vec, FastText, GloVe, Binary:
		return f, nil
	case "":
		return map[string]Format{".bin": Binary, ".glove": GloVe}[files.Ext(path)], nil
	}
	return "", fmt.Errorf("unknown format of vectors %q: use %s, %s, %s or %s", f, Word2Vec, Binary, GloVe, FastText)
}

// Options says how a file is read. The zero value follows the file's name and expects UTF-8.
type Options struct {
	Format   Format
	Encoding string
}

// Read loads a vectors file. Of a repeated word it keeps the first vector, and logs a warning.
func Read(ctx context.Context, path string, options Options) (*Space, error) {
	format, err := options.Format.For(path)
	if err != nil {
		return nil, err
	}
	l := &loader{path: path, progress: work.Start(ctx, "reading vectors", 0)}
	defer l.progress.Done()
	if format == Binary {
		err = l.readBinary(ctx)
	} else {
		err = l.readText(ctx, format, options.Encoding)
	}
	switch {
	case err != nil:
		return nil, err
	case l.rows != l.promised && l.header > 0:
		return nil, files.Errorf(path, l.header, "the header promises %d words, but the file has %d", l.promised, l.rows)
	case l.rows == 0:
		return nil, files.Errorf(path, 0, "the file has no vectors")
	case l.rows > l.space.Len():
		hclog.FromContext(ctx).Warn("repeated words keep their first vector",
			"file", path, "repeats", l.rows-l.space.Len(), "first", l.firstRepeat)
	}
	return l.space, nil
}

// loader holds what the readers of all formats learn about a file.
type loader struct {
	path        string
	progress    *work.Progress
	space       *Space
	header      int // its line, or 0 if there is none
	promised    int // rows, by the header
	rows        int
	firstRepeat string
}

func (l *loader) add(word string, vector []float32) {
	if !l.space.add(word, vector) && l.firstRepeat == "" {
		l.firstRepeat = word
	}
	l.rows++
	l.progress.Add(1)
}

// parseHeader reads "WORDS DIMENSIONS".
func parseHeader(line []byte) (words, dimensions int, ok bool) {
	first, rest := field(line)
	second, rest := field(rest)
	third, _ := field(rest)
	words, badWords := strconv.Atoi(string(first))
	dimensions, badDimensions := strconv.Atoi(string(second))
	return words, dimensions, badWords == nil && badDimensions == nil && len(third) == 0
}

func (l *loader) begin(line, dimensions int) error {
	if dimensions < 1 || dimensions > MaxDimensions {
		return files.Errorf(l.path, line, "vectors must have 1 to %d numbers, not %d", MaxDimensions, dimensions)
	}
	l.space = newSpace(dimensions)
	return nil
}

func (l *loader) noHeader(line int) error {
	return files.Errorf(l.path, line, `expected a header such as "400000 300": the numbers of words and of dimensions`)
}

// usable reports whether x is within MaxMagnitude, which NaN is not.
func usable(x float32) bool { return x >= -MaxMagnitude && x <= MaxMagnitude }

// rowsPerBlock is how many vectors are formatted, or allocated, at once.
const rowsPerBlock = 256

// Write saves s. Text holds the shortest decimals that read back as the same numbers.
func (s *Space) Write(ctx context.Context, path string, format Format) error {
	format, err := format.For(path)
	if err != nil {
		return err
	}
	words, appendVector := s.words, appendText
	if format == Binary {
		appendVector = appendBinary
		words, err = s.binaryWords(ctx)
		if err != nil {
			return files.At(path, 0, err)
		}
	}
	var starts []int
	for lo := 0; lo < s.Len(); lo += rowsPerBlock {
		starts = append(starts, lo)
	}
	blocks := work.Map(ctx, work.Items(starts), func(_, lo int) ([]byte, error) {
		block := takeBuffer()
		for i := lo; i < min(s.Len(), lo+rowsPerBlock); i++ {
			separator := len(block) + len(words[i])
			block = append(appendVector(append(block, words[i]...), s.rows[i]), '\n')
			if needsTab(words[i]) {
				block[separator] = '\t'
			}
		}
		return block, nil
	})
	progress := work.Start(ctx, "writing vectors", len(starts))
	defer progress.Done()
	return files.Write(ctx, path, func(w io.Writer) error {
		if format != GloVe {
			fmt.Fprintln(w, s.Len(), s.dimensions)
		}
		for block, err := range blocks {
			if err != nil {
				return err
			}
			if _, err := w.Write(block); err != nil {
				return err
			}
			buffers.Put(&block)
			progress.Add(1)
		}
		return nil
	})
}

// buffers recycles blocks of bytes. Left to the collector, they would let the
// heap grow to twice the size of the vectors.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

func takeBuffer() []byte { return (*buffers.Get().(*[]byte))[:0] }
