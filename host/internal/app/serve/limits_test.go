package serve

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/iotest"
)

func TestRequestsAreTakenUpToTheirLimits(t *testing.T) {
	h := newHandler(logging(t, io.Discard), finder{}, "v1", "")
	if status, body := call(h, "POST", "/setup", strings.Repeat(" ", MaxBody)); status != http.StatusOK {
		t.Errorf("the largest body: got %d %s", status, body)
	}
	const tasks = 20_000
	status, body := call(h, "POST", "/predict", `{"tasks":[`+strings.Repeat("{},", tasks-1)+`{}]}`)
	if answered := strings.Count(body, `"result":`); status != http.StatusOK || answered != tasks {
		t.Errorf("a large project: got %d with %d results", status, answered)
	}
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "http://127.0.0.1/predict", nil)
	r.ContentLength = MaxBatch + 1
	h.ServeHTTP(w, r)
	if w.Code != http.StatusRequestEntityTooLarge || !strings.Contains(w.Body.String(), "512 MiB") {
		t.Errorf("a batch past the limit: got %d %s", w.Code, w.Body)
	}
}

func TestTasksPastTheLimitAreNotDecoded(t *testing.T) {
	h := newHandler(logging(t, io.Discard), finder{}, "v1", "")
	if status, body := call(h, "POST", "/predict", `{"tasks":[`+strings.Repeat("{},", MaxTasks+2)+"no JSON"); status != http.StatusRequestEntityTooLarge {
		t.Errorf("got %d %s", status, body)
	}
}

func TestASlowBodyIsToldSo(t *testing.T) {
	w := httptest.NewRecorder()
	newHandler(logging(t, io.Discard), finder{}, "v1", "").ServeHTTP(w, httptest.NewRequest(http.MethodPost, "http://127.0.0.1/setup", iotest.ErrReader(os.ErrDeadlineExceeded)))
	if w.Code != http.StatusRequestTimeout {
		t.Errorf("got %d %s", w.Code, w.Body)
	}
}
