package review

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/encoder/encodertest"
	"github.com/postil/postil/host/internal/nlp/encoder/hub/hubtest"
)

func TestThePageTellsOfADownload(t *testing.T) {
	folder := encodertest.Folder(t)
	if err := os.Truncate(filepath.Join(folder, "model.safetensors"), 21e6); err != nil {
		t.Fatal(err)
	}
	hub, asked, seen := hubtest.New(t, "test/large", os.DirFS(folder)), make(chan struct{}), make(chan struct{})
	hub.Deliver = func(http.ResponseWriter, *http.Request, []byte) bool {
		close(asked)
		<-seen
		return false
	}
	t.Setenv("HF_ENDPOINT", hub.URL)
	t.Setenv("HF_HUB_OFFLINE", "")
	s := start(t, example(t), `encoder.use="test/large"`)
	<-asked
	during := call[stateView](s, "GET /api/state", "").Learning
	close(seen)
	s.settle()
	if after, _ := s.learner.watch(); during.Downloading != "test/large (21 MB)" || after.Downloading != "" {
		t.Errorf("the status was %+v, and is %+v", during, after)
	}
}

func TestThePageTellsOfALostEncoder(t *testing.T) {
	encodertest.Isolate(t)
	s := start(t, example(t))
	s.settle()
	s.learner.Close()
	s.learner.status.Encoder = "an earlier one"
	auto := *s.learner.cfg
	auto.Encoder.Use = "auto"
	later := s.learner.fullFit(t.Context(), &auto, s.project.Snapshot())
	defer later.model.release()
	(&follower{Learner: s.learner, settings: &auto}).show(t.Context(), later)
	if now, _ := s.learner.watch(); now.Message != noEncoder || now.Encoder != "none" {
		t.Errorf("the status is %+v", now)
	}
}

func TestBatchesThatAreShownTogetherAllArrive(t *testing.T) {
	all := make([]string, 4*showings)
	for i := range all {
		all[i] = "She took aspirin."
		if i >= len(all)-3 {
			all[i] += strings.Repeat(" ", batchBytes)
		}
	}
	s := start(t, texts(all...))
	s.mark(1, 9, 16, "Drug", "accepted")
	s.settle()
	now, _ := s.learner.watch()
	for _, d := range s.project.Snapshot().Targets {
		if d.Model != now.model || now.Done != len(all) {
			t.Fatalf("document %d has model %d at %+v", d.Number, d.Model, now)
		}
	}
}

func TestAutoRefusesWhereItNeedsAnEncoder(t *testing.T) {
	encodertest.Isolate(t)
	refused := func(s session, reason string) {
		t.Helper()
		if state := s.settle(); !strings.HasPrefix(state, failed) || !strings.Contains(state, reason) || !strings.Contains(state, "postil encoder get") {
			t.Errorf("the state is %q", state)
		}
		if model := s.learner.current(); model != nil {
			t.Error("a model without an encoder goes on suggesting")
		}
	}
	codebook := texts("We waited eight months for an assessment.")
	codebook.Labels = []corpus.Label{{ID: "services", Definition: "Experiences of an assessment by health services"}}
	refused(start(t, codebook, "encoder.use=auto"), "codebook")

	english := example(t)
	english.Targets = nil
	s := start(t, english, "encoder.use=auto")
	for now, changed := s.learner.watch(); now.Message != noEncoder || now.State != ready; now, changed = s.learner.watch() {
		<-changed
	}
	if _, err := s.project.Add(texts(strings.Repeat("Das Zimmer war nicht sauber, und wir haben in der Nacht auch nicht geschlafen. ", 20))); err != nil {
		t.Fatal(err)
	}
	refused(s, "multilingual")
}
