package files

import (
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
// each whole. A file that write does not make is never removed, and one that is
// replaced keeps its permissions. Under a context from Claim, the folder is left
// as it was if the rule on outputs protects any file that would be replaced.
func WriteFolder(ctx context.Context, path string, write func(dir string) error) error {
	if path == "" || path == Standard {
		return Errorf("", 0, "the output is a folder: name one with -o")
	}
	target := destination(path)
	old, err := os.Stat(target)
	home := filepath.Dir(target)
	if err == nil {
		if !old.IsDir() {
			return wrongKind(path, old)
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
	changes, err := prepare(staged, path)
	if err != nil {
		return At(path, 0, err)
	}
	return claimOf(ctx).commit(path, changes, func() error { return At(path, 0, publish(staged, target)) })
}

// prepare lists the staged files as changes to the folder at path, and gives each
// file and folder the permissions of the one that it will replace.
func prepare(staged, path string) (changes []change, err error) {
	err = fs.WalkDir(os.DirFS(staged), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		from, to := filepath.Join(staged, name), filepath.Join(path, name)
		if !entry.IsDir() {
			content, err := fingerprintFile(from)
			if err != nil {
				return err
			}
			changes = append(changes, change{to, content})
		}
		if old, err := os.Stat(to); err == nil {
			if old.IsDir() != entry.IsDir() {
				return wrongKind(to, old)
			}
			_ = os.Chmod(from, old.Mode()) // some file systems have no permissions
		}
		return nil
	})
	return changes, err
}

// publish moves the staged files to target.
func publish(staged, target string) error {
	old, err := os.Stat(target)
	if err != nil {
		return os.Rename(staged, target)
	}
	if beside := temporary(filepath.Dir(target)); covers(staged, target) && !within(".", target) && os.Rename(staged, beside) == nil {
		defer os.RemoveAll(beside)
		staged = beside
		if os.Chmod(staged, old.Mode()) == nil && exchange(staged, target) == nil {
			return nil
		}
	}
	return merge(staged, target)
}

// WriteBundle is a whole job of the named command: a folder of files that are held by their relative paths.
func WriteBundle(ctx context.Context, command, path string, bundle map[string][]byte) error {
	// No file is named in advance. There is no work to save, and a file that would stay the same is no obstacle.
	ctx, err := Claim(ctx, Job{Command: command, Outputs: []Output{{Path: path, Files: Names(nil)}}})
	if err != nil {
		return err
	}
	return WriteFolder(ctx, path, func(dir string) error {
		for _, name := range slices.Sorted(maps.Keys(bundle)) {
			final, staged := filepath.Join(path, name), filepath.Join(dir, name)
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

// covers reports whether each file in old has a successor in staged, and none is a link, which a swap would cut.
func covers(staged, old string) bool {
	return fs.WalkDir(os.DirFS(old), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && strings.HasPrefix(entry.Name(), temporaryPrefix):
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			return fs.ErrExist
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
		to := filepath.Join(target, name)
		if info, err := os.Lstat(to); err == nil && info.Mode().Type() == fs.ModeSymlink {
			to = destination(to)
		}
		return os.Rename(filepath.Join(staged, name), to)
	})
}
