package library

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/plugin/wasm"
)

// downloadTime is the longest that a download may take. It lets the largest plugin through at 1 Mbit/s.
const downloadTime = 10 * time.Minute

// unversioned stands for the version of a plugin whose manifest has none.
const unversioned = "0"

var hexHash = regexp.MustCompile(`^[0-9a-fA-F]{64}$`)

// Install adds the plugin at a path or URL to the library. A URL needs the pin, which is
// the file's SHA-256. Other code under the same name and version is replaced only by force.
func Install(ctx context.Context, from, pin string, guards wasm.Guards) (Entry, error) {
	code, err := fetch(ctx, from, pin)
	if err != nil {
		return Entry{}, err
	}
	entry := Entry{SHA256: fmt.Sprintf("%x", sha256.Sum256(code))}
	if pin != "" && !strings.EqualFold(pin, entry.SHA256) {
		return Entry{}, fmt.Errorf("%s has the sha256 %s, not %s, so nothing was installed", shown(from), entry.SHA256, pin)
	}
	module, err := wasm.Load(ctx, code, guards)
	if err != nil {
		return Entry{}, fmt.Errorf("%s: %w", shown(from), err)
	}
	module.Close()
	entry.Manifest = module.Manifest
	entry.Use = entry.Manifest.Name + "@" + cmp.Or(entry.Manifest.Version, unversioned)
	if !reference.MatchString(entry.Use) {
		return Entry{}, fmt.Errorf("%s: to be installed, it needs a version of up to 64 letters, digits, '.', '-' and '+', such as 1.2.0, not %q",
			shown(from), entry.Manifest.Version)
	}
	return store(ctx, entry, code)
}

func store(ctx context.Context, entry Entry, code []byte) (Entry, error) {
	dir, err := root()
	if err != nil {
		return Entry{}, err
	}
	folder := filepath.Join(dir, entry.Use)
	if old, err := read(folder); err == nil && old.SHA256 != entry.SHA256 && !files.Forced(ctx) {
		return Entry{}, fmt.Errorf("%s is installed already, with other code: give the plugin a new version, or replace it with --force", entry.Use)
	}
	entry.Path = filepath.Join(folder, codeFile)
	return entry, files.WriteFolder(files.WithForce(ctx), folder, func(staged string) error {
		return cmp.Or(os.WriteFile(filepath.Join(staged, codeFile), code, 0o666), files.WriteJSON(ctx, filepath.Join(staged, entryFile), entry))
	})
}

func isURL(from string) bool { return strings.Contains(from, "://") }

// shown returns a path, or a URL without its user, password, query and fragment, any of which may be a token.
func shown(from string) string {
	if !isURL(from) {
		return from
	}
	address, err := url.Parse(from)
	if err != nil {
		return "the URL"
	}
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}

func fetch(ctx context.Context, from, pin string) ([]byte, error) {
	switch {
	case pin != "" && !hexHash.MatchString(pin):
		return nil, fmt.Errorf("--sha256 takes 64 hexadecimal digits, not %q", pin)
	case isURL(from) && pin == "":
		return nil, errors.New("a URL needs --sha256, with the hash that the plugin's author published")
	case isURL(from):
		return download(ctx, from)
	}
	file, err := files.OpenBinary(from)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return files.ReadAll(file, from, wasm.MaxFile)
}

func download(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.New("the URL is not one such as https://example.org/mine.wasm")
	}
	request.Header.Set("Referer", shown(address)) // A redirect would otherwise pass the query to the next host.
	response, err := (&http.Client{Timeout: downloadTime}).Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("%s: %w", shown(address), failure.Err) // The failure itself quotes the whole URL.
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: the server answered %d %s", shown(address), response.StatusCode, http.StatusText(response.StatusCode))
	}
	return files.ReadAll(response.Body, shown(address), wasm.MaxFile)
}
