package hub

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Remove deletes the named files of the snapshot, and any unfinished downloads of
// the model, and returns the bytes that this frees. The cache is shared, so other
// files, other commits and the blobs that they use stay.
func (s *Snapshot) Remove(names []string) (freed int64, err error) {
	var unwanted []string
	for _, name := range names {
		path := filepath.Join(s.Dir(), name)
		if _, err := os.Lstat(path); s.Commit == "" || err != nil {
			continue
		}
		if target, err := os.Readlink(path); err == nil {
			unwanted = append(unwanted, filepath.Base(target))
		}
		if err := Delete(path, &freed); err != nil {
			return freed, err
		}
	}
	used, left := s.linkedBlobs()
	blobs, _ := os.ReadDir(s.within("blobs"))
	for _, blob := range blobs {
		name := blob.Name()
		if strings.HasSuffix(name, partialSuffix) || slices.Contains(unwanted, name) && !used[name] {
			if err := Delete(s.within("blobs", name), &freed); err != nil {
				return freed, err
			}
		}
	}
	if remaining, _ := os.ReadDir(s.within("blobs")); left == 0 && len(remaining) == 0 {
		return freed, os.RemoveAll(s.within())
	}
	return freed, nil
}

// linkedBlobs returns the blobs that any snapshot of the model uses, and the number of files in all snapshots.
func (s *Snapshot) linkedBlobs() (used map[string]bool, count int) {
	used = map[string]bool{}
	_ = filepath.WalkDir(s.within("snapshots"), func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && !entry.IsDir() {
			target, _ := os.Readlink(path)
			used[filepath.Base(target)] = true
			count++
		}
		return nil
	})
	return used, count
}

// Delete removes a file, and adds its size to freed.
func Delete(path string, freed *int64) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	*freed += info.Size()
	return os.Remove(path)
}
