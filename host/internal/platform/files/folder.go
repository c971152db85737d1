package files

import (
	"bytes"
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// WriteFolder makes the folder at path from the files that write puts in dir,
// an empty hidden folder. If write fails, path is left as it was.
//
// A new folder appears at once, and so does one whose every file is replaced,
// where the system can swap folders. Otherwise the files move in one by one,
// each whole. A file that write does not make is never removed.
func WriteFolder(ctx context.Context, path string, write func(dir string) error) error {
	if path == "" || path == Standard {
		return Errorf("", 0, "the output is a folder: name one with -o")
	}
	target := resolve(path)
	old, err := os.Stat(target)
	home := filepath.Dir(target)
	if err == nil {
		if !old.IsDir() {
			return Errorf(path, 0, "is a file, and the output is a folder")
		}
		home = target // its parent may be read-only, or on another disk
	}
	staged := temporary(home)
	if err := os.MkdirAll(staged, 0o777); err != nil {
		return At(path, 0, err)
	}
	defer os.RemoveAll(staged)
	if err := write(staged); err != nil {
		return err
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if old == nil {
		return At(path, 0, os.Rename(staged, target))
	}
	if beside := temporary(filepath.Dir(target)); covers(staged, target) && !within(".", target) && os.Rename(staged, beside) == nil {
		defer os.RemoveAll(beside)
		staged = beside
		if os.Chmod(staged, old.Mode()) == nil && exchange(staged, target) == nil {
			return nil
		}
	}
	return At(path, 0, merge(staged, target))
}

// WriteBundle is WriteFolder for files that are held by their relative paths. If one
// of them is there with other content, it writes nothing.
func WriteBundle(ctx context.Context, path string, bundle map[string][]byte) error {
	return WriteFolder(ctx, path, func(dir string) error {
		for _, name := range slices.Sorted(maps.Keys(bundle)) {
			final, staged := filepath.Join(path, name), filepath.Join(dir, name)
			if _, err := os.Lstat(final); err == nil {
				if old, err := os.ReadFile(final); err != nil || !bytes.Equal(old, bundle[name]) {
					return Errorf(final, 0, "this file would be overwritten: move it, or choose another folder")
				}
			}
			if err := os.MkdirAll(filepath.Dir(staged), 0o777); err != nil {
				return At(final, 0, err)
			}
			if err := os.WriteFile(staged, bundle[name], 0o666); err != nil {
				return At(final, 0, err)
			}
		}
		return nil
	})
}

// covers reports whether each file in old has a successor in staged.
func covers(staged, old string) bool {
	return fs.WalkDir(os.DirFS(old), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && strings.HasPrefix(entry.Name(), temporaryPrefix):
			return fs.SkipDir
		}
		_, err = os.Lstat(filepath.Join(staged, name))
		return err
	}) == nil
}

func merge(staged, target string) error {
	return fs.WalkDir(os.DirFS(staged), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(target, name), 0o777)
		}
		return os.Rename(filepath.Join(staged, name), filepath.Join(target, name))
	})
}
