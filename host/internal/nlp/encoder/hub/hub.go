// Package hub fetches the files of a model from Hugging Face into the cache that
// its own libraries use, in their layout and under their locks:
//
//	models--OWNER--NAME/blobs/HASH                    the content of a file
//	models--OWNER--NAME/snapshots/COMMIT/FILE         a link to it
//	models--OWNER--NAME/.no_exist/COMMIT/FILE         a file that the commit lacks
//	models--OWNER--NAME/refs/main                     the commit last seen
//
// What is in the cache is used without the network.
package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/postil/postil/host/internal/platform/files"
)

// ErrUnavailable is matched by the error for a file that is neither in the cache
// nor to be had from the hub.
var ErrUnavailable = errors.New("not in the cache")

// Client is a hub and its cache. It serves one goroutine.
type Client struct {
	Cache    string
	Endpoint string
	Token    string
	Offline  bool
	// AskTimeout bounds a question about a file, and StallTimeout a pause in a download.
	AskTimeout, StallTimeout time.Duration

	unreachable error // so that a dead network is waited for only once
}

// FromEnvironment reads the variables that Hugging Face's libraries read.
func FromEnvironment() *Client {
	user, err := os.UserHomeDir()
	if err != nil {
		user = "."
	}
	path := func(variable string) string {
		if rest, ok := strings.CutPrefix(os.Getenv(variable), "~/"); ok {
			return filepath.Join(user, rest)
		}
		return os.Getenv(variable)
	}
	home := cmp.Or(path("HF_HOME"), filepath.Join(cmp.Or(path("XDG_CACHE_HOME"), filepath.Join(user, ".cache")), "huggingface"))
	return &Client{
		Cache:        cmp.Or(path("HF_HUB_CACHE"), filepath.Join(home, "hub")),
		Endpoint:     strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/"),
		Token:        strings.TrimSpace(os.Getenv("HF_TOKEN")),
		Offline:      slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(os.Getenv("HF_HUB_OFFLINE"))),
		AskTimeout:   seconds("HF_HUB_ETAG_TIMEOUT", 10*time.Second),
		StallTimeout: seconds("HF_HUB_DOWNLOAD_TIMEOUT", 30*time.Second),
	}
}

func seconds(variable string, otherwise time.Duration) time.Duration {
	if n, err := strconv.ParseInt(os.Getenv(variable), 10, 32); err == nil && n > 0 {
		return time.Duration(n) * time.Second
	}
	return otherwise
}

// ValidName reports whether name has the form NAME or OWNER/NAME.
func ValidName(name string) bool {
	matches, _ := regexp.MatchString(`^(\w[\w.-]*/)?\w[\w.-]*$`, name)
	return matches && !strings.Contains(name, "--") && !strings.Contains(name, "..")
}

// Pin fixes what a model's name stands for. The zero value stands for the main
// branch as it was when first fetched.
type Pin struct {
	Commit string
	// SHA256 has the hash of each file, in hexadecimal. Files that it lacks count as absent.
	SHA256 map[string]string
}

// Snapshot is a model's files at one commit.
type Snapshot struct {
	Name string
	Pin

	client *Client
}

// Snapshot returns the files of a model, whose name must be valid. It asks the hub
// only if neither the pin nor the cache has the commit.
func (c *Client) Snapshot(ctx context.Context, name string, pin Pin) (*Snapshot, error) {
	s := c.Cached(name, pin)
	if s.Commit != "" {
		return s, nil
	}
	about, err := c.ask(ctx, s.url("main", "config.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w, and %s has no such model", ErrUnavailable, c.host())
	}
	if err != nil {
		return nil, err
	}
	if !isHex(about.commit, sha1Digits) {
		return nil, fmt.Errorf("%w, and %s does not name the model's commit", ErrUnavailable, c.host())
	}
	s.Commit = about.commit
	if err := writeText(ctx, s.ref(), s.Commit); err != nil {
		return nil, cmp.Or(context.Cause(ctx), unwritable(err))
	}
	return s, nil
}

// Cached is Snapshot without the network. The commit may then be empty.
func (c *Client) Cached(name string, pin Pin) *Snapshot {
	s := &Snapshot{Name: name, Pin: pin, client: c}
	if s.Commit == "" {
		if ref, err := os.ReadFile(s.ref()); err == nil && isHex(strings.TrimSpace(string(ref)), sha1Digits) {
			s.Commit = strings.TrimSpace(string(ref))
		}
	}
	return s
}

// Names returns the models that have a folder in the cache.
func (c *Client) Names() (names []string) {
	entries, _ := os.ReadDir(c.Cache)
	for _, entry := range entries {
		if rest, ok := strings.CutPrefix(entry.Name(), folderPrefix); ok {
			names = append(names, strings.ReplaceAll(rest, "--", "/"))
		}
	}
	return names
}

const folderPrefix = "models--"

func (s *Snapshot) folderName() string { return folderPrefix + strings.ReplaceAll(s.Name, "/", "--") }

func (s *Snapshot) within(parts ...string) string {
	return filepath.Join(s.client.Cache, s.folderName(), filepath.Join(parts...))
}

func (s *Snapshot) ref() string { return s.within("refs", "main") }

func (s *Snapshot) url(revision, file string) string {
	return s.client.Endpoint + "/" + s.Name + "/resolve/" + revision + "/" + file
}

// Dir returns the folder of the files that have been fetched.
func (s *Snapshot) Dir() string { return s.within("snapshots", s.Commit) }

// Fetch returns the path of a file, which it downloads if the cache lacks it. If
// the model has no such file, the error matches fs.ErrNotExist.
func (s *Snapshot) Fetch(ctx context.Context, file string) (string, error) {
	path, absent := filepath.Join(s.Dir(), file), s.within(".no_exist", s.Commit, file)
	pinned := s.SHA256 != nil
	switch {
	case pinned && s.SHA256[file] == "":
		return "", fs.ErrNotExist
	case exists(path):
		return path, nil
	case !pinned && exists(absent):
		return "", fs.ErrNotExist
	}
	about, err := s.client.ask(ctx, s.url(s.Commit, file))
	switch {
	case errors.Is(err, fs.ErrNotExist) && pinned:
		return "", fmt.Errorf("%w, and %s lacks its %s at commit %s", ErrUnavailable, s.client.host(), file, s.Commit)
	case errors.Is(err, fs.ErrNotExist):
		_ = writeText(ctx, absent, "") // without it, the hub is only asked again
		return "", fs.ErrNotExist
	case err != nil:
		return "", err
	}
	return path, s.download(ctx, file, about)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func writeText(ctx context.Context, path, text string) error {
	return files.Write(files.Unclaimed(ctx), path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}
