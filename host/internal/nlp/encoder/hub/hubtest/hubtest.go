// Package hubtest is a model hub on the loopback interface, for tests.
package hubtest

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Commit is the revision of the main branch.
const Commit = "0123456789abcdef0123456789abcdef01234567"

// Server serves one model at any revision. Like the real hub, it sends small files
// itself, and redirects to another host for the weights.
type Server struct {
	URL string
	// Deliver, if it is set, may answer a request for the weights in the storage's place.
	Deliver func(w http.ResponseWriter, r *http.Request, content []byte) (answered bool)

	mutex    sync.Mutex
	requests []string
}

// New starts a server for the duration of a test.
func New(t testing.TB, name string, model fs.FS) *Server {
	s := new(Server)
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.note("storage", r)
		content, _ := fs.ReadFile(model, r.URL.Path[1:]) // the hub has found it
		if s.Deliver == nil || !s.Deliver(w, r, content) {
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
		}
	}))
	routes := http.NewServeMux()
	routes.HandleFunc("/"+name+"/resolve/{revision}/{file...}", func(w http.ResponseWriter, r *http.Request) {
		s.note("hub", r)
		file := r.PathValue("file")
		content, err := fs.ReadFile(model, file)
		w.Header().Set("X-Repo-Commit", Commit)
		switch {
		case err != nil:
			http.NotFound(w, r)
		case strings.HasSuffix(file, ".safetensors"):
			w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
			w.Header().Set("X-Linked-Size", fmt.Sprint(len(content)))
			http.Redirect(w, r, storage.URL+"/"+file, http.StatusFound)
		default:
			w.Header().Set("Etag", fmt.Sprintf(`"%x"`, sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content))))
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
		}
	})
	hub := httptest.NewServer(routes)
	t.Cleanup(hub.Close)
	t.Cleanup(storage.Close)
	s.URL = hub.URL
	return s
}

func (s *Server) note(host string, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	fields := []string{host, r.Method, r.Header.Get("Range"), r.Header.Get("Authorization")}
	s.requests = append(s.requests, strings.Join(slices.DeleteFunc(fields, func(f string) bool { return f == "" }), " "))
}

// Requests returns the host ("hub" or "storage"), method, range and authorisation of each request so far.
func (s *Server) Requests() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.requests)
}
