package hub

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/postil/postil/host/internal/nlp/encoder/hub/hubtest"
)

const (
	name    = "someone/model"
	weights = "model.safetensors"
)

var (
	content     = bytes.Repeat([]byte("0123456789"), 10_000)
	contentHash = fmt.Sprintf("%x", sha256.Sum256(content))
)

func start(t *testing.T) (*hubtest.Server, Client) {
	server := hubtest.New(t, name, fstest.MapFS{weights: {Data: content}, "config.json": {Data: []byte("{}")}})
	return server, Client{Cache: t.TempDir(), Endpoint: server.URL, AskTimeout: time.Minute, StallTimeout: time.Minute}
}

func fetch(ctx context.Context, c Client, file string) ([]byte, error) {
	s, err := c.Snapshot(ctx, name, Pin{})
	if err != nil {
		return nil, err
	}
	path, err := s.Fetch(ctx, file)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

func mustFetch(t *testing.T, c Client) {
	t.Helper()
	if got, err := fetch(t.Context(), c, weights); err != nil || !bytes.Equal(got, content) {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}

func blobs(c Client) (names []string) {
	entries, _ := os.ReadDir(c.Cached(name, Pin{}).within("blobs"))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestTheTokenGoesOnlyToTheHubAndTheCacheServesOffline(t *testing.T) {
	server, c := start(t)
	c.Token = "secret"
	mustFetch(t, c)
	if got := strings.Join(server.Requests(), ", "); got != "hub HEAD Bearer secret, hub HEAD Bearer secret, hub GET Bearer secret, storage GET" {
		t.Errorf("the requests are %s", got)
	}
	for _, offline := range []bool{false, true} {
		c.Offline = offline
		mustFetch(t, c)
		if _, err := fetch(t.Context(), c, "absent.json"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("an absent file gives %v", err)
		}
	}
	if _, err := fetch(t.Context(), c, "config.json"); !errors.Is(err, ErrUnavailable) || len(server.Requests()) != 5 {
		t.Errorf("got %v after %v", err, server.Requests())
	}
	if _, err := os.Stat(filepath.Join(c.Cache, "models--someone--model", "snapshots", hubtest.Commit, weights)); err != nil {
		t.Error(err)
	}
}

// sendPart answers with the next 1,000 bytes, and promises more.
func sendPart(w http.ResponseWriter, r *http.Request, content []byte) {
	from := 0
	_, err := fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-", &from)
	w.Header().Set("Content-Length", fmt.Sprint(len(content)-from))
	if err == nil {
		w.WriteHeader(http.StatusPartialContent)
	}
	_, _ = w.Write(content[from : from+1000])
	_ = http.NewResponseController(w).Flush()
}

func TestABrokenDownloadGoesOnWhereItStopped(t *testing.T) {
	for _, stalls := range []bool{false, true} {
		server, c := start(t)
		server.Deliver = func(w http.ResponseWriter, r *http.Request, content []byte) bool {
			if r.Header.Get("Range") == fmt.Sprintf("bytes=%d-", attempts*1000) {
				return false
			}
			sendPart(w, r, content)
			if stalls {
				<-r.Context().Done()
			}
			return true
		}
		impatient := c
		if stalls {
			impatient.StallTimeout = 500 * time.Millisecond
		}
		_, err := fetch(t.Context(), impatient, weights)
		if !errors.Is(err, ErrUnavailable) || !slices.Equal(blobs(c), []string{contentHash + partialSuffix}) {
			t.Fatalf("got %v, and the blobs %v", err, blobs(c))
		}
		mustFetch(t, c)
	}
}

func TestAWrongHashLeavesNothing(t *testing.T) {
	server, c := start(t)
	server.Deliver = func(w http.ResponseWriter, _ *http.Request, content []byte) bool {
		_, _ = w.Write(bytes.ToUpper(append([]byte("x"), content[1:]...)))
		return true
	}
	if _, err := fetch(t.Context(), c, weights); err == nil || !strings.Contains(err.Error(), "should be "+contentHash) || len(blobs(c)) > 0 {
		t.Errorf("got %v, and the blobs %v", err, blobs(c))
	}
}

// partial returns where an unfinished download of the weights lies.
func partial(t *testing.T, c Client) string {
	path := c.Cached(name, Pin{}).within("blobs", contentHash+partialSuffix)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestADamagedPartIsFetchedAgain(t *testing.T) {
	for _, size := range []int{10, len(content), 2 * len(content)} {
		_, c := start(t)
		if err := os.WriteFile(partial(t, c), make([]byte, size), 0o666); err != nil {
			t.Fatal(err)
		}
		mustFetch(t, c)
	}
}

func TestAFullDiskIsNamed(t *testing.T) {
	_, c := start(t)
	if !exists("/dev/full") || os.Symlink("/dev/full", partial(t, c)) != nil {
		t.Skip("no /dev/full")
	}
	if _, err := fetch(t.Context(), c, weights); err == nil || errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), "no space left") {
		t.Errorf("got %v", err)
	}
	mustFetch(t, c)
}

func TestACacheThatCannotBeWrittenIsUnavailable(t *testing.T) {
	_, c := start(t)
	c.Cache = filepath.Join(c.Cache, "a file")
	if err := os.WriteFile(c.Cache, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	_, unpinned := fetch(t.Context(), c, weights)
	_, pinned := c.Cached(name, Pin{Commit: hubtest.Commit}).Fetch(t.Context(), weights)
	for _, err := range []error{unpinned, pinned} {
		if !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), "HF_HOME") {
			t.Errorf("got %v", err)
		}
	}
}

func TestRunsAtOnceDownloadOnce(t *testing.T) {
	server, c := start(t)
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() { mustFetch(t, c) })
	}
	runs.Wait()
	if got := strings.Join(server.Requests(), ", "); strings.Count(got, "storage GET") != 1 {
		t.Errorf("the requests are %s", got)
	}
}

func TestAHubThatFailsIsUnavailable(t *testing.T) {
	for status, want := range map[int]string{http.StatusUnauthorized: "HF_TOKEN", http.StatusNotFound: "no such model", http.StatusBadGateway: "502", http.StatusOK: "does not name"} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		_, err := fetch(t.Context(), Client{Cache: t.TempDir(), Endpoint: server.URL, AskTimeout: time.Minute}, weights)
		server.Close()
		if !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), want) {
			t.Errorf("%d: got %v", status, err)
		}
	}
}

func TestRemoveSparesWhatOthersUse(t *testing.T) {
	_, c := start(t)
	mustFetch(t, c)
	older := c.Cached(name, Pin{Commit: strings.Repeat("a", sha1Digits)})
	path, err := older.Fetch(t.Context(), weights)
	if _, removal := c.Cached(name, Pin{}).Remove([]string{weights}); err != nil || removal != nil || !exists(path) {
		t.Fatalf("another commit lost its file: %v, %v", err, removal)
	}
	if freed, err := older.Remove([]string{weights}); err != nil || freed < int64(len(content)) || len(c.Names()) > 0 {
		t.Errorf("freed %d, left %v, %v", freed, c.Names(), err)
	}
}

func TestTheEnvironmentIsHonoured(t *testing.T) {
	for variable, value := range map[string]string{"HF_HOME": "home", "HF_HUB_CACHE": "", "HF_ENDPOINT": "http://mirror.test/", "HF_TOKEN": "t\n", "HF_HUB_OFFLINE": "true"} {
		t.Setenv(variable, value)
	}
	if c := FromEnvironment(); c.Cache != filepath.Join("home", "hub") || c.Endpoint != "http://mirror.test" || c.Token != "t" || !c.Offline {
		t.Errorf("got %+v", c)
	}
	for _, bad := range []string{"", "../x", "a/b/c", "/a", "a--b", "a/..", "a b", "a?b"} {
		if ValidName(bad) {
			t.Errorf("%q is accepted", bad)
		}
	}
}
