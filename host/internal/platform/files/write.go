package files

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// Write makes the file at path from what write writes, compressed if the name
// ends in .gz or .zst. The writer is buffered, and keeps its first error for
// Write to return.
//
// Whatever happens, path holds its old content or all of the new. A replaced
// file keeps its permissions, a link is followed, and missing folders are made.
// Standard output, devices and pipes are written to directly. Under a context
// from Claim, it refuses to replace what the rule on outputs protects.
func Write(ctx context.Context, path string, write func(io.Writer) error) error {
	switch {
	case path == "":
		return errors.New("the output's path is empty")
	case path == Standard:
		return fill(ctx, os.Stdout, "standard output", write)
	case IsStream(path):
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return At(path, 0, err)
		}
		return errors.Join(fill(ctx, file, path, write), At(path, 0, file.Close()))
	}
	return replace(ctx, path, write)
}

// IsStream reports whether path is written to directly, so that nothing is replaced.
func IsStream(path string) bool { return path == Standard || isDevice(path) || isDescriptor(path) }

// isDescriptor reports whether path names a file that this process has open.
// Replacing it would undo the shell's redirection.
func isDescriptor(path string) bool {
	return path == "/dev/stdout" || path == "/dev/stderr" ||
		strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
}

func replace(ctx context.Context, path string, write func(io.Writer) error) error {
	target := destination(path)
	old, err := os.Stat(target)
	if err == nil && old.IsDir() {
		return wrongKind(path, old)
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return At(path, 0, err)
	}
	file, err := os.OpenFile(temporary(filepath.Dir(target)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return At(path, 0, err)
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if old != nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	hash, synced := xxhash.New(), &syncer{file: file}
	if err := fill(ctx, io.MultiWriter(synced, hash), path, write); err != nil {
		return err
	}
	if err := errors.Join(cause(synced.finish()), cause(file.Close())); err != nil {
		return At(path, 0, err)
	}
	return claimOf(ctx).commit(path, []change{{path, Fingerprint(hash.Sum64())}}, func() error {
		return At(path, 0, os.Rename(file.Name(), target))
	})
}

// maxLinks is how many links in a row are followed, as on Linux.
const maxLinks = 40

// destination is resolve for a path to be written, so it also follows a link to a file that is not there yet.
func destination(path string) string {
	path = resolve(path)
	for range maxLinks {
		link, err := os.Readlink(path)
		if err != nil {
			break
		}
		path = resolve(From(filepath.Dir(path), link))
	}
	return path
}

// temporary returns a new hidden name in a folder.
func temporary(folder string) string {
	return filepath.Join(folder, temporaryPrefix+rand.Text()[:12])
}

const temporaryPrefix = ".postil-unfinished-"

// resolve returns the absolute path without links, as far as the path exists.
func resolve(path string) string {
	if found, err := filepath.EvalSymlinks(path); err == nil {
		path = found
	} else if parent := filepath.Dir(filepath.Clean(path)); parent != path {
		path = filepath.Join(resolve(parent), filepath.Base(path))
	}
	if here, err := os.Getwd(); err == nil && isRelative(path) {
		return filepath.Join(resolve(here), path)
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

func fill(ctx context.Context, file io.Writer, path string, write func(io.Writer) error) error {
	var (
		out    io.Writer = &writer{ctx: ctx, to: file, path: path}
		finish           = func() error { return nil }
	)
	switch compression(path) {
	case ".gz":
		packer := gzip.NewWriter(out)
		out, finish = packer, packer.Close
	case ".zst":
		packer, err := zstd.NewWriter(out, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
		if err != nil {
			return err
		}
		out, finish = packer, packer.Close
	}
	buffer := bufio.NewWriterSize(out, bufferSize)
	if err := write(buffer); err != nil {
		return err
	}
	if err := buffer.Flush(); err != nil {
		return err
	}
	if err := finish(); err != nil {
		return err
	}
	return context.Cause(ctx)
}

// writer names its file in errors, and stops when its context does.
type writer struct {
	ctx  context.Context
	to   io.Writer
	path string
}

func (w *writer) Write(p []byte) (int, error) {
	if err := context.Cause(w.ctx); err != nil {
		return 0, err
	}
	n, err := w.to.Write(p)
	return n, At(w.path, 0, err)
}

// distinct refuses an output that is one of the inputs under any name, lies in
// an input folder, or is a folder that holds an input. Empty paths are skipped.
func distinct(output string, inputs ...string) error {
	if output == "" || output == Standard || isDevice(output) {
		return nil
	}
	for _, input := range inputs {
		if input == "" || input == Standard {
			continue
		}
		switch in, around := within(output, input), within(input, output); {
		case in && around:
			return Errorf(output, 0, "the output is also an input: choose another path")
		case in:
			return Errorf(output, 0, "the output lies in the input folder %s: choose another path", input)
		case around:
			return Errorf(output, 0, "the output folder holds the input %s: choose another path", input)
		}
	}
	return nil
}

// allDistinct is distinct for several outputs, and also refuses two that are one.
// Empty paths are passed over.
func allDistinct(outputs []string, inputs ...string) error {
	inputs = slices.Clone(inputs)
	taken := map[string]bool{}
	for _, output := range outputs {
		if output == "" {
			continue
		}
		absolute := output
		if !IsStream(output) {
			absolute = destination(output)
		}
		if taken[absolute] {
			return Errorf(output, 0, "two outputs have this name")
		}
		if err := distinct(output, inputs...); err != nil {
			return err
		}
		taken[absolute], inputs = true, append(inputs, output)
	}
	return nil
}

// Foreign reports whether path's extension is that of a well-known format in which
// no corpus or table is read or written.
func Foreign(path string) bool {
	return slices.Contains([]string{".pdf", ".doc", ".docx", ".odt", ".rtf", ".xls", ".ods", ".zip", ".xml", ".nvp", ".nvpx", ".qde"}, Ext(path))
}

// within reports whether path is outer, which exists, or lies below it.
func within(path, outer string) bool {
	wanted, err := os.Stat(outer)
	if err != nil {
		return false
	}
	for path = resolve(path); ; path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, wanted) {
			return true
		}
		if path == filepath.Dir(path) {
			return false
		}
	}
}
