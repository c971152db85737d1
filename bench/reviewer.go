package main

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/postil/postil/host"
)

var reviewEncoder = flag.String("review-encoder", "auto", "the encoder of the review suites")

// reviewer is a simulated person at the review page. It uses only the page's HTTP API.
type reviewer struct {
	server  *exec.Cmd
	project string
	address string
	token   string
	// actions counts what a person would have done: one for each suggestion that is rejected,
	// relabelled or moved, one for each mark that is added, and one for each check.
	actions int
}

type annotation struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Label string `json:"label"`
}

type listedDocument struct {
	Number int    `json:"doc"`
	ID     string `json:"id"`
	Words  int    `json:"words"`
}

type shownDocument struct {
	Number      int          `json:"doc"`
	Suggestions []annotation `json:"suggestions"`
}

type change struct {
	Number int `json:"doc"`
	annotation
	State string `json:"state"`
}

type checkMark struct {
	Number  int  `json:"doc"`
	Checked bool `json:"checked"`
}

type action struct {
	Changes []change    `json:"changes"`
	Checks  []checkMark `json:"checks"`
}

type reviewState struct {
	Revision, Model, Edits int
	Learning               struct {
		State, Message string
		Learned, Done  int
		Provisional    bool
	}
}

// suggested reports whether all is learned, by the encoder if there is one, and all documents have their suggestions.
func (s reviewState) suggested() bool {
	interim := strings.Contains(s.Learning.Message, "reading the corpus")
	return s.Learning.Learned == s.Edits && (s.Learning.State == "ready" && !interim || s.Learning.State == "waiting")
}

// startReview opens a new project. The source and the target may be empty.
func (l *lab) startReview(source, target, encoder string) *reviewer {
	r := &reviewer{project: must(os.MkdirTemp(l.dir, "review")) + "/bench.postil"}
	// All projects share the user's vectors, so that the encoder reads each corpus once.
	vectors := filepath.Join(must(os.UserCacheDir()), "postil", "vectors")
	check(errors.Join(os.MkdirAll(vectors, 0o700), os.Mkdir(r.project+"-vectors", 0o700), os.Symlink(vectors, r.project+"-vectors/0")))
	args := []string{"review", r.project, "--target=" + target, "--fresh", "--encoder", encoder, "--log-level", "warn"}
	if source != "" {
		args = append(args, "--source", source)
	}
	r.server = exec.Command(l.postil, args...)
	r.server.Stderr = os.Stderr
	printed := bufio.NewReader(must(r.server.StdoutPipe()))
	check(r.server.Start())
	link := must(url.Parse(strings.TrimSpace(must(printed.ReadString('\n')))))
	r.address, r.token = "http://"+link.Host+"/api/", link.Query().Get("token")
	return r
}

func (r *reviewer) stop() {
	stopServer(r.server)
	check(os.RemoveAll(filepath.Dir(r.project)))
}

func (r *reviewer) prepare(method, path string, body []byte) *http.Request {
	request := must(http.NewRequest(method, r.address+path, bytes.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+r.token)
	return request
}

func (r *reviewer) request(method, path string, body []byte) []byte {
	return answerTo(r.prepare(method, path, body))
}

func fetch[T any](r *reviewer, path string) (value T) {
	check(json.Unmarshal(r.request(http.MethodGet, path, nil), &value))
	return value
}

func (r *reviewer) send(a action) { r.request(http.MethodPost, "actions", must(json.Marshal(a))) }

// await waits until the state meets a condition.
func (r *reviewer) await(met func(reviewState) bool) reviewState {
	state := fetch[reviewState](r, "state")
	for !met(state) {
		if state.Learning.State == "failed" {
			check(errors.New(state.Learning.Message))
		}
		state = fetch[reviewState](r, fmt.Sprint("state?after=", state.Revision))
	}
	return state
}

// settle waits until all documents have the suggestions of a full fit.
func (r *reviewer) settle() {
	r.await(func(s reviewState) bool { return s.suggested() && !s.Learning.Provisional })
}

// export returns the path of a file with all documents.
func (r *reviewer) export() string {
	check(os.WriteFile(r.project+".jsonl", r.request(http.MethodGet, "export?format=jsonl", nil), 0o666))
	return r.project + ".jsonl"
}

// unchecked returns the unchecked documents in the queue's order.
func (r *reviewer) unchecked() []listedDocument {
	return fetch[struct{ Documents []listedDocument }](r, "documents?status=unchecked&limit=10000").Documents
}

// correct adds to an action what makes a document equal to the gold, and its check.
func (r *reviewer) correct(a *action, number int, gold host.Document) {
	shown := fetch[shownDocument](r, fmt.Sprint("documents/", number))
	var missing []annotation
	for _, span := range gold.Spans {
		right := annotation{span.Start, span.End, span.Label}
		a.Changes = append(a.Changes, change{number, right, "accepted"})
		if !slices.Contains(shown.Suggestions, right) {
			missing = append(missing, right)
		}
	}
	r.actions += len(missing) + 1
	for _, s := range shown.Suggestions {
		if slices.ContainsFunc(gold.Spans, func(span host.Span) bool { return s == annotation{span.Start, span.End, span.Label} }) {
			continue
		}
		a.Changes = append(a.Changes, change{number, s, "rejected"})
		// One relabelling, or one move of an edge, both rejects a suggestion and makes a missing mark.
		mended := slices.IndexFunc(missing, func(m annotation) bool {
			return m.Start == s.Start && m.End == s.End || m.Label == s.Label && (m.Start == s.Start || m.End == s.End)
		})
		if mended < 0 {
			r.actions++
		} else {
			missing = slices.Delete(missing, mended, mended+1)
		}
	}
	a.Checks = append(a.Checks, checkMark{number, true})
}
