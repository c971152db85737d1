package files

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"path"
)

const (
	// MaxEntries is the most files in an archive.
	MaxEntries = 100_000
	// MaxUnpacked is the most bytes that the files of an archive may unpack to.
	MaxUnpacked = 1 << 30
)

// Unzip opens a zip archive, which errors call name, if it is within the limits.
// No entry gives more bytes than it declares.
func Unzip(data []byte, name string) (*zip.Reader, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // entries are never written to disk
		return nil, Errorf(name, 0, "cannot be opened: it is no zip archive, or is cut short or locked by a password")
	}
	if len(archive.File) > MaxEntries {
		return nil, Errorf(name, 0, "holds more files than the limit of %d", MaxEntries)
	}
	var size uint64
	for _, entry := range archive.File {
		size += min(entry.UncompressedSize64, MaxUnpacked+1)
		if size > MaxUnpacked {
			return nil, Errorf(name, 0, "unpacks to more than the limit of %d MiB", MaxUnpacked>>20)
		}
	}
	return archive, nil
}

// ReadEntry returns the content of an entry of the archive that errors call name.
func ReadEntry(entry *zip.File, name string) ([]byte, error) {
	file, err := entry.Open()
	if err != nil {
		return nil, At(path.Join(name, entry.Name), 0, err)
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	return data, At(path.Join(name, entry.Name), 0, err)
}
