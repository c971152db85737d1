package encoder

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/postil/postil/host/internal/nlp/encoder/hub"
	"github.com/postil/postil/host/internal/nlp/encoder/vectorcache"
)

// Get downloads and quantises a model, so that later runs need neither the network nor the wait.
func Get(ctx context.Context, use string) error {
	e, unsaved, err := open(ctx, use)
	if err != nil {
		return err
	}
	if unsaved != nil {
		return fmt.Errorf("the quantised encoder cannot be kept: %w", unsaved)
	}
	return e.Close()
}

// Download fetches the files of a model that the cache lacks.
func Download(ctx context.Context, use string) error {
	_, err := locate(ctx, use)
	return err
}

// Entry is a model that is pinned, or that is in the cache.
type Entry struct {
	PinnedModel // only the name, if it is not pinned
	// Downloaded reports that it can be used without the network.
	Downloaded bool
	// Bytes is the size on disk of its downloaded files and its quantised forms.
	Bytes int64
}

// List returns the pinned models, and then the others in the cache that can be run. It uses no network.
func List(ctx context.Context) []Entry {
	client := hub.FromEnvironment()
	client.Offline = true
	models := Pinned()
	for _, name := range client.Names() {
		if pinnedAs(name) == nil {
			models = append(models, PinnedModel{Name: name})
		}
	}
	var entries []Entry
	for _, model := range models {
		s, err := fromHub(ctx, client, model.Name, model.Pin)
		entry := Entry{PinnedModel: model, Downloaded: err == nil}
		paths := packedForms(model.Name)
		if entry.Downloaded {
			for _, file := range s.present {
				paths = append(paths, s.path(file))
			}
		}
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil {
				entry.Bytes += info.Size()
			}
		}
		if entry.Downloaded || model.Pin.Commit != "" {
			entries = append(entries, entry)
		}
	}
	return entries
}

// packedForms returns the paths of the quantised forms of a model's name or folder.
func packedForms(origin string) (paths []string) {
	prefix, err := packedPrefix(origin)
	if err != nil {
		return nil
	}
	dir, start := filepath.Split(prefix)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), start) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// Remove deletes a model's quantised forms, and those of its downloaded files that
// Postil reads. A folder itself is never touched. It returns the bytes that it frees.
func Remove(use string) (freed int64, err error) {
	origin, pin, err := identify(use)
	if err != nil {
		return 0, err
	}
	if origin == "" {
		origin, err = filepath.Abs(use)
	} else {
		read := []string{configFile, weightsFile, tokenizerFile, vocabularyFile, tokenizerConfigFile, modulesFile, poolingFile}
		freed, err = hub.FromEnvironment().Cached(origin, pin).Remove(read)
	}
	if err != nil {
		return freed, err
	}
	for _, path := range packedForms(origin) {
		if err := hub.Delete(path, &freed); err != nil {
			return freed, err
		}
	}
	if freed == 0 {
		return 0, fmt.Errorf("the cache holds nothing of %s: see `postil encoder list`", use)
	}
	return freed, nil
}

// ClearVectors empties the cache of vectors, and returns the bytes that it held.
func ClearVectors() (freed int64, err error) {
	dir, err := vectorsDir()
	if err != nil {
		return 0, err
	}
	return vectorcache.Size(dir), vectorcache.Clear(dir)
}
