// Package review serves the page on which a person checks suggestions, and learns from their
// decisions in the background. docs/guides/review.md describes its HTTP API.
package review

import (
	"cmp"
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/app/serve"
	"github.com/postil/postil/host/internal/format/project"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// DefaultAddress has a free port, so that several projects can be open at once.
const DefaultAddress = "127.0.0.1:0"

//go:embed page
var page embed.FS

// Run serves the page for a learner's project until ctx ends. Without a token in the options it
// makes one, since other users of a machine reach its loopback. ready, if set, gets the page's URL.
func Run(ctx context.Context, learner *Learner, options serve.Options, ready func(url string)) error {
	options.Listen, options.Token = cmp.Or(options.Listen, DefaultAddress), cmp.Or(options.Token, rand.Text())
	listening := options.Ready
	options.Ready = func(address string) {
		if listening != nil {
			listening(address)
		}
		if host, port, _ := net.SplitHostPort(address); net.ParseIP(host).IsUnspecified() {
			address = net.JoinHostPort("127.0.0.1", port)
		}
		if ready != nil {
			ready("http://" + address + "/?token=" + url.QueryEscape(options.Token))
		}
	}
	return serve.Listen(ctx, newServer(ctx, learner, options.Token), options)
}

type server struct {
	learner *Learner
	project *project.Project
	token   string
	log     hclog.Logger
	routes  *http.ServeMux
	// stopping ends the requests that wait for news.
	stopping <-chan struct{}
}

func newServer(ctx context.Context, learner *Learner, token string) *server {
	s := &server{learner: learner, project: learner.project, token: token, log: hclog.FromContext(ctx), routes: http.NewServeMux(), stopping: ctx.Done()}
	static, _ := fs.Sub(page, "page") // The folder is embedded, so it is there.
	s.routes.Handle("GET /static/", http.StripPrefix("/static/", http.FileServerFS(static)))
	s.routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, static, "index.html") })
	for pattern, handle := range map[string]handler{
		"GET /api/state":                  get(s.state),
		"GET /api/documents":              get(s.documents),
		"POST /api/documents":             post(s.paste),
		"GET /api/documents/{doc}":        get(s.document),
		"DELETE /api/documents/{doc}":     get(s.remove),
		"GET /api/documents/{doc}/why":    get(s.why),
		"GET /api/next":                   get(s.next),
		"GET /api/actions":                get(s.history),
		"POST /api/actions":               post(s.decide),
		"POST /api/actions/{action}/undo": get(s.setUndone(true)),
		"POST /api/actions/{action}/redo": get(s.setUndone(false)),
		"GET /api/occurrences":            get(s.occurrences),
		"GET /api/similar":                get(s.similar),
		"GET /api/annotations":            get(s.annotations),
		"GET /api/labels":                 get(s.labels),
		"POST /api/labels":                post(s.addLabel),
		"POST /api/labels/edit":           post(s.defineLabel),
		"POST /api/labels/rename":         post(s.renameLabel),
		"POST /api/labels/delete":         post(s.deleteLabel),
		"GET /api/progress":               get(s.progress),
		"POST /api/upload":                s.upload,
		"GET /api/export":                 s.export,
		"GET /api/codebook":               s.exportCodebook,
		"GET /api/model":                  s.exportModel,
		"/": func(http.ResponseWriter, *http.Request) error {
			return project.Errorf(project.ErrNotFound, "there is no such request: see docs/guides/review.md")
		},
	} {
		s.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.report(w, handle(w, r)) })
	}
	return s
}

// ServeHTTP sets no cookie, since a browser would send it to every other port of the machine.
// The page's own code holds nothing of the project, and is all that needs no token.
func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-store")
	_, pattern := s.routes.Handler(r)
	switch {
	case pattern == "GET /static/", serve.IsToken(cmp.Or(r.URL.Query().Get("token"), serve.Credential(r)), s.token):
		s.routes.ServeHTTP(w, r)
	case strings.HasPrefix(r.URL.Path, "/api/"):
		writeJSON(w, http.StatusUnauthorized, failure{needsToken})
	default:
		http.Error(w, needsToken, http.StatusUnauthorized)
	}
}

const needsToken = "Open the link that Postil printed when it started: it holds the token for this project."

// handler answers a request, unless it returns an error.
type handler func(w http.ResponseWriter, r *http.Request) error

type failure struct {
	Error string `json:"error"`
}

func (s *server) report(w http.ResponseWriter, err error) {
	if err == nil {
		return
	}
	status := serve.StatusOf(err)
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		status, err = http.StatusRequestEntityTooLarge, fmt.Errorf("the request is larger than the limit of %d MiB", tooLarge.Limit>>20)
	}
	if status == http.StatusInternalServerError || status == http.StatusInsufficientStorage {
		s.log.Error("a request failed", "error", err)
	}
	writeJSON(w, status, failure{err.Error()})
}

func writeJSON[T any](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, value, jsontext.AllowInvalidUTF8(true)) // A client that has gone needs no answer.
}

// get makes a handler of a function that reads no body.
func get[Out any](answer func(q *query) (Out, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		q := &query{request: r, Values: r.URL.Query()}
		out, err := answer(q)
		if err := cmp.Or(q.err, err); err != nil {
			return err
		}
		writeJSON(w, http.StatusOK, out)
		return nil
	}
}

// post makes a handler of a function that takes a JSON body.
func post[In, Out any](answer func(in In) (Out, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		var in In
		if err := json.UnmarshalRead(http.MaxBytesReader(w, r.Body, serve.MaxBody), &in, rawjson.Lenient()); err != nil {
			return fmt.Errorf("%w: %w", project.Errorf(project.ErrInvalid, "the request is not the JSON that is expected"), err)
		}
		return get(func(*query) (Out, error) { return answer(in) })(w, r)
	}
}
