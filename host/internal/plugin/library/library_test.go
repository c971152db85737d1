package library

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/plugin/wasm"
)

var guards = wasm.Guards{Timeout: 60, Memory: 64}

// fixture gives the test an empty library, and returns the plugin echo@v.
func fixture(t *testing.T) []byte {
	t.Setenv(Variable, t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	code, err := os.ReadFile("../wasm/testdata/abi1.wasm")
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestADownloadNeedsItsHash(t *testing.T) {
	code, requests := fixture(t), 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests++
		switch r.URL.Path {
		case "/echo.wasm":
			_, _ = w.Write(code)
		case "/large.wasm":
			_, _ = w.Write(make([]byte, wasm.MaxFile+1))
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	pin := fmt.Sprintf("%X", sha256.Sum256(code))
	install := func(name, pin string) error {
		_, err := Install(t.Context(), server.URL+"/"+name, pin, guards)
		return err
	}
	wantError(t, install("echo.wasm", ""), "a URL needs --sha256")
	wantError(t, install("echo.wasm", "abc"), "64 hexadecimal digits")
	if requests > 0 {
		t.Error("it downloaded without a hash")
	}
	wantError(t, install("echo.wasm", strings.Repeat("0", 64)), "nothing was installed")
	wantError(t, install("gone.wasm", pin), "404 Not Found")
	wantError(t, install("large.wasm", pin), "64 MiB")
	if entries, err := List(); len(entries) > 0 || err != nil {
		t.Fatalf("failed downloads left %v, %v", entries, err)
	}
	wantError(t, install("echo.wasm", pin), "<nil>")
	entry, err := Find("echo")
	if stored, _ := os.ReadFile(entry.Path); err != nil || entry.Use != "echo@v" || !bytes.Equal(stored, code) {
		t.Errorf("got %v, %v", entry, err)
	}
}

func TestAFailedDownloadShowsNoToken(t *testing.T) {
	fixture(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.Referer(), "SECRET") {
			t.Errorf("a redirect was sent the referrer %s", r.Referer())
		}
		switch r.URL.Path {
		case "/moved.wasm":
			http.Redirect(w, r, "/cut.wasm?signature=SECRET", http.StatusFound)
		case "/cut.wasm":
			panic(http.ErrAbortHandler)
		case "/gone.wasm":
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	for path, want := range map[string]string{
		"/moved.wasm": "/moved.wasm: EOF", "/gone.wasm": "/gone.wasm: the server answered 404", "/other.wasm": "/other.wasm has the sha256", "/%zz": "the URL is not",
	} {
		address := "http://SECRET:SECRET@" + server.Listener.Addr().String() + path + "?token=SECRET#SECRET"
		_, err := Install(t.Context(), address, strings.Repeat("0", 64), guards)
		wantError(t, err, want)
		if strings.Contains(fmt.Sprint(err), "SECRET") {
			t.Error(err)
		}
	}
}

func TestAVersionIsReplacedOnlyByForce(t *testing.T) {
	code, path := fixture(t), filepath.Join(t.TempDir(), "plugin.wasm")
	for _, step := range []struct {
		code  []byte
		force bool
		want  string
	}{
		{code, false, "<nil>"},
		{code, false, "<nil>"},
		{append(slices.Clip(code), "\x00\x02\x01x"...), false, "echo@v is installed already"},
		{append(slices.Clip(code), "\x00\x02\x01x"...), true, "<nil>"},
		{[]byte("notes"), true, "not a WebAssembly module"},
	} {
		ctx := t.Context()
		if step.force {
			ctx = files.WithForce(ctx)
		}
		wantError(t, os.WriteFile(path, step.code, 0o666), "<nil>")
		_, err := Install(ctx, path, "", guards)
		wantError(t, err, step.want)
	}
}

func TestVersionsStandSideBySide(t *testing.T) {
	fixture(t)
	for _, use := range []string{"a@1.10.0", "a@1.9.0", "a-b@1"} {
		_, err := store(t.Context(), Entry{Use: use}, nil)
		wantError(t, err, "<nil>")
	}
	for use, want := range map[string]string{
		"a": "name one of a@1.9.0, a@1.10.0", "a@2": "only a@1.9.0, a@1.10.0", "a@1.9.0": "<nil>", "a-b": "<nil>",
		"": "not installed", "@1": "not installed", "..": "not installed", "a@1.9.0/..": "not installed",
	} {
		_, err := Find(use)
		wantError(t, err, want)
	}
	if removed, err := Remove("a"); err != nil || len(removed) != 2 {
		t.Errorf("removed %v, %v", removed, err)
	}
	if left, _ := List(); len(left) != 1 || left[0].Use != "a-b@1" {
		t.Errorf("%v is left", left)
	}
}
