package serve

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/hashicorp/go-hclog"
	"golang.org/x/sync/semaphore"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/jsonl"
	"github.com/postil/postil/host/internal/format/labelstudio"
	"github.com/postil/postil/host/internal/format/project"
	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/transfer"
)

// Model is what a server needs of a model. It must be safe for concurrent use.
type Model interface {
	AnnotateOne(ctx context.Context, document corpus.Document, options transfer.Options) (corpus.Document, error)
	HasEncoder() bool
}

// An encoder is faster on a batch than on a sentence. So up to sharedThread requests are
// worked on for each thread, where a body counts once more for each shortBody bytes.
const sharedThread, shortBody = 16, 1024

// failure is an error with the status that it is answered by.
type failure struct {
	status int
	error
}

func badRequest(err error) error { return failure{http.StatusBadRequest, err} }

// slots is a counting semaphore.
type slots chan struct{}

func (s slots) take(ctx context.Context) error {
	select {
	case s <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s slots) give() { <-s }

// endpoint serves one path.
type endpoint struct {
	method string
	// maxBody is the most bytes in a body. Where it is 0, the body is discarded.
	maxBody int64
	// usesModel makes a request wait for a thread. No other may, since Label Studio
	// gives up on a webhook within seconds and never sends its annotation again.
	usesModel bool
	// serve appends the answer to a request, whose body has been read, to a buffer.
	serve func(answer []byte, r *http.Request, body []byte) ([]byte, error)
}

type handler struct {
	model          Model
	learner        Learner // It is nil for a saved model.
	version, token string
	log            hclog.Logger
	timeout        time.Duration
	reading        slots
	// working has sharedThread units for each thread. Without an encoder, a request takes a whole thread.
	working   *semaphore.Weighted
	capacity  int64
	batcher   *encoder.Batcher
	batch     slots     // for the one body past MaxBody that may be in memory
	buffers   sync.Pool // of *[]byte, for answers
	endpoints map[string]endpoint
}

func newHandler(ctx context.Context, model Model, version, token string) *handler {
	capacity := int64(sharedThread * work.Threads(ctx))
	h := &handler{
		model: model, version: labelstudio.ModelVersion(version), token: token, log: hclog.FromContext(ctx), timeout: MaxRequestTime,
		reading: make(slots, MaxRequests), batch: make(slots, 1),
		working: semaphore.NewWeighted(capacity), capacity: capacity, batcher: encoder.NewBatcher(work.Threads(ctx)),
		buffers: sync.Pool{New: func() any { return new([]byte) }},
	}
	h.endpoints = map[string]endpoint{
		"/annotate": {http.MethodPost, MaxBody, true, h.annotate},
		"/setup":    {http.MethodPost, MaxBody, false, h.setup},
		"/validate": {http.MethodPost, MaxBody, false, h.setup},
		"/predict":  {http.MethodPost, MaxBatch, true, h.predict},
		"/train":    {http.MethodPost, 0, false, h.acknowledge},
		"/webhook":  {http.MethodPost, 0, false, h.acknowledge},
		"/versions": {http.MethodGet, 0, false, h.versions},
	}
	if learner, ok := model.(Learner); ok {
		h.learner = learner
		h.endpoints["/webhook"] = endpoint{http.MethodPost, MaxBody, false, h.webhook}
	}
	return h
}

// drain waits for the work under way, and lets no more begin.
func (h *handler) drain() {
	_ = h.working.Acquire(context.Background(), h.capacity) // It fails only if its context ends.
}

// ServeHTTP logs nothing that a request holds: Label Studio sends its user's API token.
func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	buffer := h.buffers.Get().(*[]byte)
	defer h.buffers.Put(buffer)
	answer, err := h.answer((*buffer)[:0], w, r)
	status := StatusOf(err)
	if err != nil {
		answer, _ = json.Marshal(map[string]string{"error": err.Error()}, jsontext.AllowInvalidUTF8(true)) // A map of strings always encodes.
		h.log.Warn("refused a request", "status", status)
	} else if cap(answer) <= MaxBody {
		*buffer = answer
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(answer)))
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Basic realm="postil"`)
	}
	w.WriteHeader(status)
	_, _ = w.Write(answer) // A client that has gone needs no answer.
}

// StatusOf returns the HTTP status that answers an error, which may be nil.
func StatusOf(err error) int {
	if known, ok := errors.AsType[failure](err); ok {
		return known.status
	}
	switch {
	case err == nil:
		return http.StatusOK
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return http.StatusServiceUnavailable
	case errors.Is(err, project.ErrInvalid):
		return http.StatusBadRequest
	case errors.Is(err, project.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, project.ErrConflict):
		return http.StatusConflict
	case errors.Is(err, project.ErrDiskFull), errors.Is(err, syscall.ENOSPC):
		return http.StatusInsufficientStorage
	}
	return http.StatusInternalServerError
}

func (h *handler) answer(answer []byte, w http.ResponseWriter, r *http.Request) ([]byte, error) {
	path := strings.TrimSuffix(r.URL.Path, "/")
	if (path == "/health" || path == "") && (r.Method == http.MethodGet || r.Method == http.MethodHead) {
		return append(answer, `{"status":"UP"}`...), nil
	}
	if err := h.admit(r); err != nil {
		return nil, err
	}
	endpoint, ok := h.endpoints[path]
	if !ok {
		return nil, failure{http.StatusNotFound, errors.New("there are GET /health, and POST /annotate, /setup and /predict")}
	}
	if r.Method != endpoint.method {
		w.Header().Set("Allow", endpoint.method)
		return nil, failure{http.StatusMethodNotAllowed, errors.New("use " + endpoint.method)}
	}
	if endpoint.maxBody == 0 {
		_, _ = io.Copy(io.Discard, r.Body) // A client that cannot finish sending takes that for a failure.
		return endpoint.serve(answer, r, nil)
	}
	ctx, cancel := context.WithTimeout(r.Context(), h.timeout)
	defer cancel()
	if err := h.reading.take(ctx); err != nil {
		return nil, err
	}
	defer h.reading.give()
	limit := int64(MaxBody)
	if r.ContentLength > limit && endpoint.maxBody > limit {
		if err := h.batch.take(ctx); err != nil {
			return nil, err
		}
		defer h.batch.give()
		limit = endpoint.maxBody
	}
	body, err := readBody(w, r, limit)
	if err != nil {
		return nil, err
	}
	if !endpoint.usesModel {
		return endpoint.serve(answer, r, body)
	}
	units := int64(sharedThread)
	if h.model.HasEncoder() {
		ctx = h.batcher.Join(ctx)
		units = min(units, int64(1+len(body)/shortBody))
	}
	if err := h.working.Acquire(ctx, units); err != nil {
		return nil, err
	}
	defer h.working.Release(units)
	return endpoint.serve(answer, r.WithContext(ctx), body)
}

func readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	tooLarge := func() error {
		return failure{http.StatusRequestEntityTooLarge, fmt.Errorf("the body is larger than the limit of %d MiB", limit>>20)}
	}
	if r.ContentLength > limit {
		return nil, tooLarge()
	}
	body := bytes.NewBuffer(make([]byte, 0, min(r.ContentLength, 1<<20)+bytes.MinRead))
	_, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, limit))
	_, overLimit := errors.AsType[*http.MaxBytesError](err)
	switch {
	case overLimit:
		return nil, tooLarge()
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, failure{http.StatusRequestTimeout, fmt.Errorf("the body took longer than the limit of %v", MaxRequestTime)}
	case err != nil:
		return nil, badRequest(err)
	case !utf8.Valid(body.Bytes()):
		return nil, badRequest(errors.New("the body is not UTF-8"))
	}
	return bytes.TrimPrefix(body.Bytes(), []byte("\ufeff")), nil
}

func (h *handler) annotate(answer []byte, r *http.Request, body []byte) ([]byte, error) {
	var options transfer.Options
	switches := map[string]*bool{"given": &options.Given, "fresh": &options.Fresh, "explain": &options.Explain}
	for name, values := range r.URL.Query() {
		on, err := strconv.ParseBool(values[0])
		if switches[name] == nil || err != nil && values[0] != "" {
			return nil, badRequest(errors.New("the parameters are given, fresh and explain, each true or false"))
		}
		*switches[name] = on || values[0] == ""
	}
	document, err := format.ParseJSON(body)
	if err != nil {
		return nil, badRequest(err)
	}
	document, err = h.model.AnnotateOne(r.Context(), document, options)
	if err != nil {
		return nil, err
	}
	return jsonl.Append(answer, document), nil
}
