package review

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/postil/postil/host/internal/app/serve"
	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/formattest"
	"github.com/postil/postil/host/internal/format/project"
	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/nlp/encoder/encodertest"
	"github.com/postil/postil/host/internal/nlp/encoder/vectorcache"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files/filestest"
	"github.com/postil/postil/host/internal/task/transfer"
)

func TestMain(m *testing.M) { os.Exit(filestest.Run(m.Run)) }

const examples = "../../../../examples/transfer/"

// session is a server on a new project.
type session struct {
	*testing.T
	*server
}

func start(t *testing.T, more project.Additions, settings ...string) session {
	t.Helper()
	cfg, err := config.Load[transfer.Config]("", append([]string{"encoder.use=none"}, settings...))
	if err != nil {
		t.Fatal(err)
	}
	p, err := project.Open(filepath.Join(t.TempDir(), "test.postil"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := p.Add(more); err != nil {
		t.Fatal(err)
	}
	learner := Start(t.Context(), p, cfg)
	t.Cleanup(func() {
		learner.Close()
		if err := p.Close(); err != nil {
			t.Error(err)
		}
	})
	return session{t, newServer(t.Context(), learner, "secret")}
}

func texts(all ...string) (more project.Additions) {
	for i, text := range all {
		more.Targets = append(more.Targets, corpus.Document{ID: strconv.Itoa(i + 1), Text: text})
	}
	return more
}

func example(t *testing.T) project.Additions {
	t.Helper()
	more, err := Files{Sources: []string{examples + "source.jsonl"}, Targets: []string{examples + "target.jsonl"}}.Read(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for i, d := range more.Targets {
		more.Targets[i] = d.Fresh()
	}
	return more
}

// send makes a request such as "GET /api/state".
func (s session) send(request, contentType, body string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(request, " ")
	r := httptest.NewRequestWithContext(s.Context(), method, path, strings.NewReader(body))
	r.Header.Set("Authorization", "Bearer secret")
	r.Header.Set("Content-Type", contentType)
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	return w
}

func call[T any](s session, request, body string) (answer T) {
	s.Helper()
	w := s.send(request, "application/json", body)
	if err := json.Unmarshal(w.Body.Bytes(), &answer); err != nil || w.Code != http.StatusOK {
		s.Errorf("%s: %d %s", request, w.Code, w.Body)
	}
	return answer
}

func (s session) mark(doc, start, end int, label, state string) actionView {
	s.Helper()
	return call[actionView](s, "POST /api/actions", fmt.Sprintf(`{"changes": [{"doc": %d, "start": %d, "end": %d, "label": %q, "state": %q}]}`, doc, start, end, label, state))
}

// settle waits until all is learned, and returns the state of learning.
func (s session) settle() string {
	s.Helper()
	for deadline := time.After(5 * time.Minute); ; {
		now, changed := s.learner.watch()
		if now.Learned == s.project.Snapshot().Edits && (now.State == ready && now.Message == "" && !now.Provisional || now.State == waiting || now.State == failed) {
			return now.State + now.Message
		}
		select {
		case <-changed:
		case <-deadline:
			s.Fatalf("learning stays at %+v", now)
		}
	}
}

func (s session) upload(role string, contents map[string]string) *httptest.ResponseRecorder {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for name, content := range contents {
		part, _ := form.CreateFormFile("file", name)
		_, _ = io.WriteString(part, content)
	}
	_ = form.Close()
	return s.send("POST /api/upload?role="+role, form.FormDataContentType(), body.String())
}

func TestOnlyThePagesCodeNeedsNoToken(t *testing.T) {
	s := start(t, texts("private"))
	for path, want := range map[string]int{
		"/": 401, "/api/state": 401, "/api/documents/1": 401, "/api/export?token=wrong": 401, "/api/documents/1?token=": 401,
		"/?token=secret": 200, "/api/documents/1?token=secret": 200, "/static/": 200,
	} {
		w := httptest.NewRecorder()
		s.ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
		if w.Code != want || !strings.Contains(w.Header().Get("Content-Security-Policy"), "default-src 'self'") {
			t.Errorf("%s: got %d with %v", path, w.Code, w.Header())
		}
	}
}

func TestBadRequestsStoreNothing(t *testing.T) {
	s := start(t, texts("short"))
	const good = `{"doc": 1, "end": 2, "label": "A", "state": "accepted"}`
	for bad, want := range map[string]int{
		`{"doc": 1, "end": 6, "label": "A", "state": "accepted"}`:              400,
		`{"doc": 1, "start": -1, "end": 2, "label": "A", "state": "accepted"}`: 400,
		`{"doc": 1, "end": 2, "label": " ", "state": "accepted"}`:              400,
		`{"doc": 1, "state": "accepted"}`:                                      400,
		`{"doc": 1, "end": 2, "label": "A", "state": "maybe"}`:                 400,
		`{"doc": 9, "end": 2, "label": "A", "state": "accepted"}`:              404,
		`{`: 400,
	} {
		if w := s.send("POST /api/actions", "", `{"changes": [`+good+", "+bad+"]}"); w.Code != want {
			t.Errorf("%s: got %d %s", bad, w.Code, w.Body)
		}
	}
	if snapshot := s.project.Snapshot(); len(snapshot.Labels)+len(snapshot.Targets[0].Decisions) > 0 {
		t.Error("part of a refused action is stored")
	}
}

func TestTwoTabsNeitherLoseNorDoubleADecision(t *testing.T) {
	s := start(t, texts("one two three"))
	s.mark(1, 0, 3, "A", "rejected")
	var tabs sync.WaitGroup
	for tab := range 4 {
		tabs.Go(func() {
			call[actionView](s, "POST /api/actions", fmt.Sprintf(`{"key": "%d", "checks": [{"doc": 1, "checked": true}], "changes": [
				{"doc": 1, "end": 3, "label": "A", "state": "accepted", "if_undecided": true},
				{"doc": 1, "start": 4, "end": 7, "label": "A", "state": "accepted", "if_undecided": true}]}`, tab/2))
		})
	}
	tabs.Wait()
	d, history := call[documentView](s, "GET /api/documents/1", ""), call[historyView](s, "GET /api/actions", "")
	if !d.Checked || len(d.Marks) != 1 || len(d.Rejected) != 1 || len(history.Actions) != 2 {
		t.Errorf("got %+v after %+v", d, history)
	}
}

func TestFirstMarksStartTheSuggestions(t *testing.T) {
	for _, checks := range []string{"", `{"doc": 1, "checked": true}`} {
		s := start(t, texts("She took aspirin for the pain.", "He was given aspirin at night.", "They sell aspirin and bread.", "Nothing happened."))
		if state := s.settle(); state != waiting {
			t.Fatal(state)
		}
		first := call[actionView](s, "POST /api/actions", `{"checks": [`+checks+`], "changes": [{"doc": 1, "start": 9, "end": 16, "label": "Drug", "state": "accepted"}]}`)
		state := s.settle()
		if hits := call[hitsView](s, "GET /api/annotations?label=Drug&q=aspirin", ""); state != ready || hits.Total != 2 {
			t.Errorf("with the checks [%s]: %s, with %+v", checks, state, hits)
		}
		call[actionView](s, fmt.Sprintf("POST /api/actions/%d/undo", first.Action), "")
		if state := s.settle(); state != waiting || call[hitsView](s, "GET /api/annotations", "").Total > 0 {
			t.Errorf("after the undo: %s", state)
		}
	}
}

func TestDecisionsOutliveNewModels(t *testing.T) {
	s := start(t, example(t))
	s.settle()
	d := call[nextView](s, "GET /api/next", "").Document
	first := d.Suggestions[0]
	why := call[corpus.Explanation](s, fmt.Sprintf("GET /api/documents/%d/why?start=%d&end=%d&label=%s", d.Number, first.Start, first.End, first.Label), "")
	if len(why.Words) == 0 || why.Example == nil {
		t.Errorf("the explanation is %+v", why)
	}
	rejection := s.mark(d.Number, first.Start, first.End, first.Label, "rejected")
	s.settle()
	suggests := func(d documentView) bool {
		return strings.Contains(fmt.Sprint(d.Suggestions), fmt.Sprint(first.Annotation))
	}
	if after := call[documentView](s, fmt.Sprint("GET /api/documents/", d.Number), ""); after.Model <= d.Model || suggests(after) || len(after.Rejected) != 1 {
		t.Errorf("after learning: %+v", after)
	}
	if progress := call[progressView](s, "GET /api/progress", ""); progress.Recent != (outcomes{Rejected: 1}) || progress.Missed != nil {
		t.Errorf("the progress is %+v", progress)
	}
	if undone := call[actionView](s, fmt.Sprintf("POST /api/actions/%d/undo", rejection.Action), ""); !suggests(undone.Documents[0]) {
		t.Error("the undo did not bring the suggestion back")
	}
}

func TestNamedSelectorOrdersTheQueue(t *testing.T) {
	var orders []string
	for _, settings := range [][]string{nil, {"selector.use=random"}} {
		s := start(t, example(t), settings...)
		s.settle()
		rows := call[rowsView](s, "GET /api/documents", "")
		if rows.Total != len(s.project.Snapshot().Targets) {
			t.Errorf("the queue has %d documents", rows.Total)
		}
		orders = append(orders, fmt.Sprint(rows))
	}
	if orders[0] == orders[1] {
		t.Error("the selector changed nothing")
	}
}

func TestVectorsStayWithTheProject(t *testing.T) {
	s := start(t, example(t), "encoder.use="+strconv.Quote(encodertest.Folder(t)))
	if state := s.settle(); state != ready {
		t.Fatal(state)
	}
	if name := call[stateView](s, "GET /api/state", "").Learning.Encoder; name == "" || name == "none" {
		t.Errorf("the encoder is said to be %q", name)
	}
	vectors := s.project.VectorsDir(s.project.Snapshot())
	own, _ := os.ReadDir(vectors)
	if users, _ := encoder.ClearVectors(); len(own) == 0 || users > 0 {
		t.Errorf("the project has %v, and the user's cache %d bytes", own, users)
	}
	s.learner.stop()
	s.learner.running.Wait()
	size := vectorcache.Size(vectors)
	// The sparse scorer leaves a text so near the source's to the encoder.
	other := corpus.Document{Text: strings.ReplaceAll(s.project.Snapshot().Sources[0].Text, " ", " so ")}
	if other, err := s.learner.AnnotateOne(t.Context(), other, transfer.Options{}); err != nil || len(other.Spans) == 0 {
		t.Fatal(other, err)
	}
	if vectorcache.Size(vectors) != size {
		t.Error("the vectors of a text that was only predicted are stored")
	}
	call[struct{}](s, fmt.Sprint("DELETE /api/documents/", s.project.Snapshot().Targets[0].Number), "")
	if left, _ := os.ReadDir(vectors); len(left) > 0 {
		t.Errorf("%v outlived the document", left)
	}
}

func TestANamedEncoderDoesNotFallBack(t *testing.T) {
	s := start(t, example(t), "encoder.use="+strconv.Quote(t.TempDir()))
	if state := s.settle(); !strings.HasPrefix(state, failed) || !strings.Contains(state, "config.json") {
		t.Error(state)
	}
}

func TestAStoppedLearnerLetsNoRequestWait(t *testing.T) {
	s := start(t, project.Additions{})
	stopped, stop := context.WithCancel(t.Context())
	stop()
	learner := Start(stopped, s.project, s.learner.cfg)
	defer learner.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if _, err := learner.AnnotateOne(ctx, corpus.Document{Text: "a"}, transfer.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestOccurrencesCountCodePoints(t *testing.T) {
	s := start(t, texts("İ 👩‍🔬 CAFE cafe\u0301 cafes cafe.", "他在北京大学", "שלום עולם"))
	s.mark(1, 23, 27, "A", "rejected")
	for phrase, want := range map[string]string{"Cafe": "[{6 10 A} CAFE]", "北京": "[{2 4 A} 北京]", "עולם": "[{5 9 A} עולם]"} {
		var got []string
		for _, h := range call[hitsView](s, "GET /api/occurrences?label=A&text="+phrase, "").Hits {
			got = append(got, fmt.Sprint(h.Annotation), h.Text)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%s: got %v", phrase, got)
		}
	}
}

func TestSimilarSentencesComeFirst(t *testing.T) {
	s := start(t, texts("The engine was loud at night.", "The food was fine. A loud engine woke us at night.", "The staff was kind."))
	if hits := call[hitsView](s, "GET /api/similar?doc=1&start=0&end=29", "").Hits; len(hits) != 1 || hits[0].Text != "A loud engine woke us at night." {
		t.Errorf("got %+v", hits)
	}
}

func TestMergingLabelsHoldsForTheSource(t *testing.T) {
	s := start(t, example(t))
	sourceCount := func(label string) int { return call[labelsView](s, "GET /api/labels?q="+label, "").Labels[0].Source }
	both := sourceCount("bed") + sourceCount("noise")
	if w := s.send("POST /api/labels/rename", "", `{"label": "bed", "to": "noise"}`); w.Code != http.StatusConflict {
		t.Errorf("a rename to a label in use got %d", w.Code)
	}
	call[actionView](s, "POST /api/labels/rename", `{"label": "bed", "to": "noise", "merge": true}`)
	s.settle()
	if left := call[hitsView](s, "GET /api/annotations?label=bed", "").Total; sourceCount("noise") != both || left > 0 {
		t.Errorf("%d examples of %d, and %d suggestions of the old label", sourceCount("noise"), both, left)
	}
}

func TestUploadIsWholeOrNothing(t *testing.T) {
	s := start(t, project.Additions{})
	w := s.upload("target", map[string]string{"good.txt": "Fine.", "bad.jsonl": "{\"text\": \"a\"}\n{oops\n"})
	if w.Code != http.StatusBadRequest || !strings.Contains(w.Body.String(), `"bad.jsonl:2`) || len(s.project.Snapshot().Targets) > 0 {
		t.Errorf("got %d %s", w.Code, w.Body)
	}
	s.upload("target", map[string]string{"<b>.txt": "Fine.", "more.csv": "id,text\na,One\nb,Two\n"})
	s.upload("source", map[string]string{"d.txt": "Take aspirin.", "d.ann": "T1\tDrug 5 12\taspirin\n"})
	s.upload("source", map[string]string{"codes.csv": "code,definition\nPain,Where it hurts\n"})
	if state := call[stateView](s, "GET /api/state", ""); state.Documents != 3 || state.Sources != 1 || state.Labels != 2 {
		t.Errorf("got %+v", state)
	}
}

func TestAnUploadsErrorSaysWhatToDoOnThePage(t *testing.T) {
	s := start(t, project.Additions{})
	for content, parts := range map[string][]string{
		"id,text\na,caf\xe9\n": {"in.csv:2: byte 0xE9 is not UTF-8: save the file as UTF-8", "!--"},
		"id,colour\na,b\n":     {"--text-column", "postil review PROJECT --target FILE"},
	} {
		formattest.Contains(t, s.upload("target", map[string]string{"in.csv": content}).Body.String(), parts...)
	}
}

func TestEveryExportReadsBack(t *testing.T) {
	s := start(t, texts("Take aspirin daily.", "Take aspirin now."))
	call[actionView](s, "POST /api/actions", `{"checks": [{"doc": 1, "checked": true}], "changes": [{"doc": 1, "start": 5, "end": 12, "label": "Drug", "state": "accepted"}]}`)
	for _, f := range exportFormats() {
		w := s.send("GET /api/export?only=checked&format="+f.Name, "", "")
		path := filepath.Join(t.TempDir(), "export"+strings.TrimSuffix(f.Extension, zipped))
		var err error
		if entries, _ := zip.NewReader(bytes.NewReader(w.Body.Bytes()), int64(w.Body.Len())); f.Extension == zipped && entries != nil {
			err = os.CopyFS(path, entries)
		} else {
			err = os.WriteFile(path, w.Body.Bytes(), 0o600)
		}
		if err != nil || w.Code != http.StatusOK {
			t.Fatalf("%s: %d, %v", f.Name, w.Code, err)
		}
		if f.Name == "labelconfig" {
			continue
		}
		read, err := corpus.Collect(format.Read(path, format.Options{}))
		if err != nil || len(read) != 1 || len(read[0].Spans) != 1 || read[0].Spans[0].Label != "Drug" {
			t.Errorf("%s: got %+v, %v", f.Name, read, err)
		}
	}
	model, err := transfer.Read(t.Context(), "model", s.send("GET /api/model", "", "").Body, s.learner.cfg)
	if err != nil {
		t.Fatal(err)
	}
	model.Close()
}

func TestExportSaysWhatItCannotHold(t *testing.T) {
	s := start(t, texts("Take aspirin daily.", "Take aspirin now."))
	s.mark(1, 5, 12, "Drug", "accepted")
	s.mark(1, 0, 12, "Advice", "accepted")
	s.settle()
	header := s.send("GET /api/export?format=conll", "", "").Header()
	if !strings.Contains(header.Get("Postil-Warnings"), "overlap") || !strings.Contains(header.Get("Content-Disposition"), "test.zip") {
		t.Errorf("got %v", header)
	}
}

func TestLabelStudiosAnnotationsAreLearned(t *testing.T) {
	s := start(t, project.Additions{})
	ctx, cancel := context.WithCancel(t.Context())
	address, done := make(chan string), make(chan error)
	go func() {
		done <- serve.Run(ctx, s.learner, "", serve.Options{Listen: "127.0.0.1:0", Ready: func(a string) { address <- a }})
	}()
	url := "http://" + <-address
	defer func() {
		cancel()
		<-done
	}()
	post := func(path, body string) string {
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, url+path, strings.NewReader(body))
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		answer, _ := io.ReadAll(response.Body)
		return fmt.Sprint(response.StatusCode, string(answer))
	}
	submit := func(action string, project, annotation int, label string) string {
		return post("/webhook", fmt.Sprintf(`{"action": %q, "project": {"id": %d}, "task": {"id": 7, "data": {"text": "She took aspirin for the pain."}},
			"annotation": {"id": %d, "result": [{"type": "labels", "from_name": "label", "to_name": "text", "value": {"start": 9, "end": 16, "labels": [%q]}}]}}`,
			action, project, annotation, label))
	}
	expect := func(label string) {
		t.Helper()
		s.settle()
		if got := post("/predict", `{"tasks": [{"data": {"text": "He was given aspirin at night."}}]}`); !strings.Contains(got, cmp.Or(label, `"result":[]`)) {
			t.Errorf("want %q in %s", label, got)
		}
	}
	expect("")
	submit("ANNOTATION_CREATED", 1, 1, "Drug")
	expect("Drug")
	submit("ANNOTATION_UPDATED", 1, 1, "Pill")
	submit("ANNOTATION_CREATED", 1, 2, "Medicine")
	expect("Medicine")
	if got := submit("ANNOTATION_CREATED", 2, 3, "Other"); !strings.HasPrefix(got, "409") {
		t.Errorf("another project got %s", got)
	}
	post("/webhook", `{"action": "ANNOTATIONS_DELETED", "project": {"id": 1}, "annotations": [{"id": 2}]}`)
	expect("Pill")
	post("/webhook", `{"action": "TASKS_DELETED", "project": {"id": 1}, "tasks": [{"id": 7}]}`)
	expect("")
}

func TestAnUpdateComesFirstAndTheFullFitLast(t *testing.T) {
	usual := quickFit
	quickFit = 0
	t.Cleanup(func() { quickFit = usual })
	s := start(t, example(t))
	s.settle()
	d := call[nextView](s, "GET /api/next", "").Document
	call[actionView](s, "POST /api/actions", fmt.Sprintf(`{"checks": [{"doc": %d, "checked": true}]}`, d.Number))
	s.settle()
	if models := call[stateView](s, "GET /api/state", "").Model - d.Model; models != 2 {
		t.Errorf("a check gave %d models", models)
	}
	snapshot := s.project.Snapshot()
	fresh := s.learner.fullFit(t.Context(), s.learner.cfg, snapshot)
	defer fresh.model.release()
	for _, d := range snapshot.Targets {
		want, err := fresh.model.AnnotateOne(t.Context(), bare(d), transfer.Options{})
		if err != nil || fmt.Sprint(d.Suggestions()) != fmt.Sprint(want.Spans) {
			t.Errorf("%s has %v, and a fresh fit gives %v, %v", d.ID, d.Suggestions(), want.Spans, err)
		}
	}
}
