package encoder

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/nlp/encoder/bert"
	"github.com/postil/postil/host/internal/nlp/encoder/hub"
	"github.com/postil/postil/host/internal/platform/files"
)

// The files of a model that are read.
const (
	configFile          = "config.json"
	weightsFile         = "model.safetensors"
	tokenizerFile       = "tokenizer.json"
	vocabularyFile      = "vocab.txt"             // if there is no tokenizerFile
	tokenizerConfigFile = "tokenizer_config.json" // with vocabularyFile
	modulesFile         = "modules.json"
	poolingFile         = "1_Pooling/config.json"
)

// maxSmallFile is the most bytes in any of them but the weights.
const maxSmallFile = 64 << 20

// ErrUnavailable is matched by Open's error if a named model is neither in the
// cache nor to be had from the hub.
var ErrUnavailable = hub.ErrUnavailable

// source is a model's files, in a folder or on the hub.
type source struct {
	name     string
	dir      string
	snapshot *hub.Snapshot // nil for a folder
	pinned   *PinnedModel  // or nil
	config   bert.Config
	present  []string // the files that are read
	// poolingUnknown is set if the hub could not say whether the model has pooling files.
	poolingUnknown bool
}

// identify returns the hub's name for use and its pin, or "" if use is a folder.
// A pinned model may be named without its owner.
func identify(use string) (name string, pin hub.Pin, err error) {
	for _, p := range Pinned() {
		// A folder cannot stand in for a pinned model's full name, but may have its short one.
		if strings.EqualFold(use, p.Name) || strings.EqualFold(use, path.Base(p.Name)) && !isFolder(use) {
			return p.Name, p.Pin, nil
		}
	}
	switch {
	case isFolder(use):
		return "", pin, nil
	case use == Auto || use == None:
		return "", pin, fmt.Errorf("%q names no one encoder: give a name from `postil encoder list`, or a folder", use)
	case hub.ValidName(use) && !present(use):
		return use, pin, nil
	}
	return "", pin, fmt.Errorf("the encoder %q is neither a folder nor a name such as %s", use, MiniLM)
}

// IsFolder reports whether Open would read use as a folder.
func IsFolder(use string) bool {
	name, _, err := identify(use)
	return err == nil && name == ""
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func present(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// locate finds the files of a model, and downloads those that the cache lacks. The
// small ones come first, so that a model that cannot be run is refused early.
func locate(ctx context.Context, use string) (*source, error) {
	name, pin, err := identify(use)
	if err != nil {
		return nil, err
	}
	if name == "" {
		dir, err := filepath.Abs(use)
		if err != nil {
			return nil, err
		}
		s := &source{name: filepath.Base(dir), dir: dir}
		return s, s.gather(ctx)
	}
	s, err := fromHub(ctx, hub.FromEnvironment(), name, pin)
	if err != nil {
		return nil, fmt.Errorf("the encoder %s: %w", name, err)
	}
	return s, nil
}

func fromHub(ctx context.Context, client *hub.Client, name string, pin hub.Pin) (*source, error) {
	snapshot, err := client.Snapshot(ctx, name, pin)
	if err != nil {
		return nil, err
	}
	s := &source{name: name, dir: snapshot.Dir(), snapshot: snapshot, pinned: pinnedAs(name)}
	return s, s.gather(ctx)
}

func (s *source) gather(ctx context.Context) error {
	if err := s.need(ctx, configFile); err != nil {
		return err
	}
	err := s.parse(configFile, func(data []byte) (err error) {
		s.config, err = bert.ParseConfig(data)
		return err
	})
	if err != nil {
		return err
	}
	if err := s.need(ctx, tokenizerFile, vocabularyFile); err != nil {
		return err
	}
	// Hugging Face's transformers leaves the pooling files out of the cache. Where it has
	// fetched a pinned model, they are not needed.
	if s.pinned == nil || !present(s.path(weightsFile)) {
		if err := s.fetchOptional(ctx); err != nil {
			return err
		}
	}
	return s.need(ctx, weightsFile)
}

func (s *source) fetchOptional(ctx context.Context) error {
	optional := []string{modulesFile, poolingFile}
	if s.has(vocabularyFile) {
		optional = append(optional, tokenizerConfigFile)
	}
	for _, file := range optional {
		err := s.fetch(ctx, file)
		switch {
		case errors.Is(err, ErrUnavailable) && file != tokenizerConfigFile:
			s.poolingUnknown = true
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return err
		}
	}
	return nil
}

// need fetches the first of the files that the model has.
func (s *source) need(ctx context.Context, choices ...string) error {
	failure := fmt.Errorf("there is no %s", choices[0])
	if s.snapshot == nil {
		failure = fmt.Errorf("%s: there is no %s: an encoder's folder holds %s, %s and %s", s.dir, choices[0], configFile, tokenizerFile, weightsFile)
	}
	for _, file := range choices {
		err := s.fetch(ctx, file)
		switch {
		case errors.Is(err, ErrUnavailable):
			failure = err
		case !errors.Is(err, fs.ErrNotExist):
			return err
		}
	}
	return failure
}

func (s *source) fetch(ctx context.Context, file string) (err error) {
	if s.snapshot != nil {
		_, err = s.snapshot.Fetch(ctx, file)
	} else {
		_, err = os.Stat(s.path(file))
	}
	if err == nil {
		s.present = append(s.present, file)
	}
	return err
}

func (s *source) has(file string) bool { return slices.Contains(s.present, file) }

func (s *source) path(file string) string { return filepath.Join(s.dir, file) }

// verify checks a file from the hub against its hash.
func (s *source) verify(file string) error {
	if s.snapshot == nil {
		return nil
	}
	if err := s.snapshot.Verify(file); err != nil {
		return fmt.Errorf("%w; after `postil encoder remove %s` it is downloaded again", err, s.name)
	}
	return nil
}

// parse gives read the content of a small file, if the model has it, and names the file in any error.
func (s *source) parse(file string, read func(data []byte) error) error {
	if !s.has(file) {
		return nil
	}
	if err := s.verify(file); err != nil {
		return err
	}
	in, err := files.Open(s.path(file), "")
	if err != nil {
		return err
	}
	defer in.Close()
	data, err := files.ReadAll(in, s.path(file), maxSmallFile)
	if err != nil {
		return err
	}
	err = read(data)
	line := 0
	if fault, ok := errors.AsType[*json.SyntaxError](err); ok {
		line = 1 + bytes.Count(data[:fault.Offset], []byte("\n"))
	}
	return files.At(s.path(file), line, err)
}
