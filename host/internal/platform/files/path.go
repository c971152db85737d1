package files

import (
	"os"
	"path/filepath"
)

// From returns the path that name means to a file in dir. No name stays none.
func From(dir, name string) string {
	if name == "" || !isRelative(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// isRelative reports whether a path can follow a folder's. On Windows, \data and
// D:data cannot, though they are not absolute either.
func isRelative(path string) bool {
	return filepath.VolumeName(path) == "" && (path == "" || !os.IsPathSeparator(path[0]))
}
