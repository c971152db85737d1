// Package library keeps the plugins that a user has installed, each version in a
// folder of its own, NAME@VERSION.
package library

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/sdk"
)

// Variable is the environment variable that moves the library.
const Variable = "POSTIL_PLUGINS"

// The files of one installed version.
const (
	codeFile  = "plugin.wasm"
	entryFile = "plugin.json"
)

// ErrNotInstalled is the error for a name of which no version is installed.
var ErrNotInstalled = errors.New("is not installed")

// reference matches NAME@VERSION. Neither part can hold a separator, so a reference is safe as a folder's name.
var reference = regexp.MustCompile(`^[\w-]{1,64}@\w([\w.+-]{0,62}\w)?$`)

// Entry describes an installed version.
type Entry struct {
	// Use is NAME@VERSION, by which a config names it.
	Use      string       `json:"use"`
	SHA256   string       `json:"sha256"`
	Manifest sdk.Manifest `json:"manifest"`
	// Path is that of its WebAssembly file.
	Path string `json:"-"`
}

// root returns the library's folder. No config can move it, so a name means only what the user has installed.
func root() (string, error) {
	if dir := os.Getenv(Variable); dir != "" {
		return dir, nil
	}
	base, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for installed plugins, so set %s: %w", Variable, err)
	}
	return filepath.Join(base, "postil", "plugins"), nil
}

// folders returns the paths of the versions of a name, or of all plugins if the name is empty, oldest version first.
func folders(name string) ([]string, error) {
	dir, err := root()
	if err != nil {
		return nil, nil //nolint:nilerr // Without a folder, nothing has been installed.
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var paths []string
	for _, entry := range entries {
		if reference.MatchString(entry.Name()) && (name == "" || strings.HasPrefix(entry.Name(), name+"@")) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	slices.SortFunc(paths, func(a, b string) int { return cmp.Compare(padNumbers(a), padNumbers(b)) })
	return paths, nil
}

var number = regexp.MustCompile(`\d+`)

// padNumbers makes version 1.10 sort after 1.9.
func padNumbers(s string) string {
	return number.ReplaceAllStringFunc(s, func(digits string) string { return fmt.Sprintf("%020s", digits) })
}

// matching returns the folders that NAME or NAME@VERSION stands for, of which there is at least one.
func matching(use string) ([]string, error) {
	name, _, versioned := strings.Cut(use, "@")
	paths, err := folders(name)
	switch at := slices.IndexFunc(paths, func(path string) bool { return filepath.Base(path) == use }); {
	case err != nil:
		return nil, err
	case len(paths) == 0 || name == "":
		return nil, fmt.Errorf("plugin %q %w; see `postil plugin list` and `postil plugin install`", use, ErrNotInstalled)
	case !versioned:
		return paths, nil
	case at < 0:
		return nil, fmt.Errorf("plugin %q is not installed, only %s; see `postil plugin install`", use, describe(paths))
	default:
		return paths[at : at+1], nil
	}
}

func describe(paths []string) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = filepath.Base(path)
	}
	return strings.Join(names, ", ")
}

func read(folder string) (Entry, error) {
	entry := Entry{Path: filepath.Join(folder, codeFile)}
	if err := files.ReadJSON(filepath.Join(folder, entryFile), &entry); err != nil {
		return entry, fmt.Errorf("plugin %s is damaged, so remove it and install it again: %w", filepath.Base(folder), err)
	}
	return entry, nil
}

// List returns all installed versions, by name and then by version.
func List() ([]Entry, error) {
	paths, err := folders("")
	entries := make([]Entry, len(paths))
	for i := 0; err == nil && i < len(paths); i++ {
		entries[i], err = read(paths[i])
	}
	return entries, err
}

// Find returns the version that NAME@VERSION names. A bare name serves while only one
// version is installed, so that installing another never changes a result unnoticed.
func Find(use string) (Entry, error) {
	paths, err := matching(use)
	if err != nil {
		return Entry{}, err
	}
	if len(paths) > 1 {
		return Entry{}, fmt.Errorf("plugin %q is installed in several versions; name one of %s", use, describe(paths))
	}
	return read(paths[0])
}

// Remove removes NAME@VERSION, or every version of NAME, and returns what it removed.
func Remove(use string) (removed []string, err error) {
	paths, err := matching(use)
	for _, path := range paths {
		if err := os.RemoveAll(path); err != nil {
			return removed, err
		}
		removed = append(removed, filepath.Base(path))
	}
	return removed, err
}
