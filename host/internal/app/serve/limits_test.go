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
	status, body := call(h, "POST", "/predict", `{"tasks":[`+strings.Repeat("{},", MaxTasks-1)+`{}]}`)
	if answered := strings.Count(body, `"result":`); status != http.StatusOK || answered != MaxTasks {
		t.Errorf("the most tasks: got %d with %d results", status, answered)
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
