// Package files is how Postil touches the disk. It reads compressed files, pipes
// and any encoding as valid UTF-8, and writes outputs whole or not at all.
package files

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// Standard is the path of standard input or standard output.
const Standard = "-"

const (
	// MaxLine is the most bytes in one line.
	MaxLine = 128 << 20
	// MaxWhole is the most bytes, after decompression, in a file that is read at once.
	MaxWhole = 1 << 30

	bufferSize = 256 << 10
)

// Ext returns the extension that tells a file's format, in lower case: ".csv" for "A.CSV.gz".
func Ext(path string) string {
	return strings.ToLower(filepath.Ext(Uncompressed(path)))
}

// Uncompressed returns path without a final .gz or .zst.
func Uncompressed(path string) string {
	return path[:len(path)-len(compression(path))]
}

func compression(path string) string {
	if ext := strings.ToLower(filepath.Ext(path)); ext == ".gz" || ext == ".zst" {
		return ext
	}
	return ""
}

// Input is a file to be read.
type Input struct {
	Path string
	// Encoding is a name such as "windows-1252", or empty for UTF-8. It may
	// name encodings file by file, as Choose describes. A byte order mark overrides
	// it, and UTF-8 is read as another encoding only if the file is named.
	Encoding string
	spool    *spool
}

// Rereadable returns an input that can be opened many times, even if it is a pipe.
func Rereadable(path, encoding string) Input {
	input := Input{Path: path, Encoding: encoding}
	if path == Standard || isDevice(path) {
		input.spool = &spool{path: path}
	}
	return input
}

// Open is Input.Open for a file that is read once.
func Open(path, encoding string) (io.ReadCloser, error) {
	return Input{Path: path, Encoding: encoding}.Open()
}

// OpenBinary is Input.OpenBinary for a file that is read once.
func OpenBinary(path string) (io.ReadCloser, error) { return Input{Path: path}.OpenBinary() }

// Lines is Input.Lines for a file that is read once.
func Lines(path, encoding string) iter.Seq2[Line, error] {
	return Input{Path: path, Encoding: encoding}.Lines()
}

// OpenBinary returns the file's bytes, decompressed if its name ends in .gz or
// .zst. The reader's errors name the file.
func (in Input) OpenBinary() (io.ReadCloser, error) {
	file, err := in.openRaw()
	if err != nil {
		return nil, At(in.Path, 0, err)
	}
	opened := &reader{Reader: file, path: in.Path, close: file.Close}
	switch compression(in.Path) {
	case ".gz":
		opened.Reader, err = gzip.NewReader(bufio.NewReaderSize(file, bufferSize))
	case ".zst":
		var decoder *zstd.Decoder
		decoder, err = zstd.NewReader(file, zstd.WithDecoderConcurrency(1))
		opened.Reader = decoder
	}
	if err != nil {
		return nil, errors.Join(Errorf(in.Path, 0, "not a %s file: %w", compression(in.Path), cause(err)), file.Close())
	}
	return opened, nil
}

func (in Input) openRaw() (io.ReadCloser, error) {
	switch {
	case in.spool != nil:
		return io.NopCloser(&replay{spool: in.spool}), nil
	case in.Path == Standard:
		return io.NopCloser(os.Stdin), nil
	}
	return os.Open(in.Path)
}

// Open returns the file's text as valid UTF-8 without a byte order mark. Line
// ends are left as they are. The reader's errors name the file.
func (in Input) Open() (io.ReadCloser, error) {
	file, err := in.OpenBinary()
	if err != nil {
		return nil, err
	}
	text, err := in.Decode(file, in.Path)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &reader{Reader: text, path: in.Path, close: file.Close}, nil
}

// ReadFile returns all that Open would read, up to MaxWhole bytes.
func (in Input) ReadFile() ([]byte, error) { return in.whole(in.Open) }

// ReadBinary returns all that OpenBinary would read, up to MaxWhole bytes.
func (in Input) ReadBinary() ([]byte, error) { return in.whole(in.OpenBinary) }

func (in Input) whole(open func() (io.ReadCloser, error)) ([]byte, error) {
	if info, err := os.Stat(in.Path); err == nil && info.Size() > MaxWhole {
		return nil, tooLarge(in.Path, MaxWhole)
	}
	file, err := open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(file, in.Path, MaxWhole)
}

// ReadAll reads r, which errors call path, and refuses more than limit bytes.
func ReadAll(r io.Reader, path string, limit int64) ([]byte, error) {
	const partSize = 32 << 20
	var parts [][]byte // joined only once they are known to fit
	for rest := (&io.LimitedReader{R: r, N: limit + 1}); rest.N > 0; {
		part, err := io.ReadAll(io.LimitReader(rest, partSize))
		if err != nil {
			return nil, At(path, 0, err)
		}
		parts = append(parts, part)
		if len(part) < partSize && rest.N > 0 {
			return bytes.Join(parts, nil), nil
		}
	}
	return nil, tooLarge(path, limit)
}

func tooLarge(path string, limit int64) error {
	return Errorf(path, 0, "larger than the limit of %d MiB", limit>>20)
}

// Line is a line of text without its line end.
type Line struct {
	Number int // from 1
	Text   string
}

// Lines yields every line, empty ones too, and ends at the first error.
func (in Input) Lines() iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		file, err := in.Open()
		if err != nil {
			yield(Line{}, err)
			return
		}
		defer file.Close()
		buffer := bufio.NewReaderSize(file, textBufferSize)
		end, err := lineEnd(buffer)
		if err != nil && !errors.Is(err, io.EOF) {
			yield(Line{}, err)
			return
		}
		for number := 1; ; number++ {
			text, err := readLine(buffer, end)
			if errors.Is(err, io.EOF) || !yield(Line{number, text}, At(in.Path, number, err)) || err != nil {
				return
			}
		}
	}
}

// lineEnd returns CR for a file that starts with lines ended by CR alone, and else LF.
func lineEnd(buffer *bufio.Reader) (byte, error) {
	_, err := buffer.Peek(1)
	start, _ := buffer.Peek(buffer.Buffered())
	if bytes.IndexByte(start, '\n') < 0 && bytes.Count(start, []byte{'\r'}) > 1 {
		return '\r', err
	}
	return '\n', err
}

// readLine returns io.EOF only when no byte is left, and never a part of a line
// that an error cut short.
func readLine(buffer *bufio.Reader, end byte) (string, error) {
	var (
		parts [][]byte
		size  int
	)
	last, err := buffer.ReadSlice(end)
	for ; errors.Is(err, bufio.ErrBufferFull); last, err = buffer.ReadSlice(end) {
		size += len(last)
		if size > MaxLine {
			return "", fmt.Errorf("the line is longer than the limit of %d MiB", MaxLine>>20)
		}
		parts = append(parts, bytes.Clone(last))
	}
	size += len(last)
	if err != nil && (size == 0 || !errors.Is(err, io.EOF)) {
		return "", err
	}
	var line strings.Builder
	line.Grow(size)
	for _, part := range parts {
		line.Write(part)
	}
	line.Write(last)
	return strings.TrimSuffix(strings.TrimSuffix(line.String(), "\n"), "\r"), nil
}

// reader names its file in errors.
type reader struct {
	io.Reader
	path  string
	close func() error
}

func (r *reader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	switch {
	case err == nil || err == io.EOF: //nolint:errorlint // io.Reader returns io.EOF itself
		return n, err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return n, Errorf(r.path, 0, "the file is cut short")
	}
	return n, At(r.path, 0, err)
}

func (r *reader) Close() error { return r.close() }

// isDevice reports whether path is a pipe, a terminal or the like.
func isDevice(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}
