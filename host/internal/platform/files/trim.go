package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Trim removes the oldest of the files in dir that match a pattern, until the rest
// fit into limit bytes. The paths in keep stay in any case. What it cannot remove
// costs only space, so it reports nothing.
func Trim(dir, pattern string, limit int64, keep ...string) {
	type entry struct {
		fs.FileInfo
		path string
	}
	var entries []entry
	paths, _ := fs.Glob(os.DirFS(dir), pattern)
	for _, path := range paths {
		path = filepath.Join(dir, path)
		if info, err := os.Stat(path); err == nil {
			entries = append(entries, entry{info, path})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return b.ModTime().Compare(a.ModTime()) })
	for _, e := range entries {
		limit -= e.Size()
		if limit < 0 && !slices.Contains(keep, e.path) {
			os.Remove(e.path)
		}
	}
}
