package codec

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/postil/postil/host/internal/platform/files"
)

// RecordExtension ends the name of a file that holds the records of the documents in another.
const RecordExtension = ".postil-record"

// IsFolder reports whether path is a directory.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// ListFiles returns the files below a folder that are not hidden, in order, with slashes.
func ListFiles(folder string) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return files.At(filepath.Join(folder, name), 0, err)
		case name != "." && (strings.HasPrefix(entry.Name(), ".") || strings.HasPrefix(entry.Name(), "~$") || entry.Name() == "__MACOSX"):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir():
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

// Stem returns a path without its extensions of format and compression.
func Stem(path string) string {
	path = files.Uncompressed(path)
	return strings.TrimSuffix(path, filepath.Ext(path))
}
