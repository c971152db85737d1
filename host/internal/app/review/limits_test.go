package review

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/app/serve"
	"github.com/postil/postil/host/internal/format/formattest"
	"github.com/postil/postil/host/internal/format/project"
)

func TestWhatIsPastALimitIsRefused(t *testing.T) {
	s := start(t, texts(strings.Repeat("a ", MaxLimit+1)))
	const check = `{"doc": 1}`
	checks := func(n int) string { return `{"checks": [` + strings.Repeat(check+",", n-1) + check + "]}" }
	label := func(n int) string { return fmt.Sprintf(`{"label": %q}`, strings.Repeat("x", n)) }
	for _, c := range []struct {
		request, body string
		want          int
	}{
		{"POST /api/actions", checks(MaxChanges), http.StatusOK},
		{"POST /api/actions", checks(MaxChanges + 1), http.StatusBadRequest},
		{"POST /api/labels", label(project.MaxLabel + 1), http.StatusBadRequest},
		{"POST /api/labels", label(serve.MaxBody), http.StatusRequestEntityTooLarge},
	} {
		if w := s.send(c.request, "", c.body); w.Code != c.want || c.want != http.StatusOK && !strings.Contains(w.Body.String(), "limit") {
			t.Errorf("%s of %d bytes: got %d %s", c.request, len(c.body), w.Code, w.Body)
		}
	}
	if hits := call[hitsView](s, "GET /api/occurrences?text=a&limit=20000", ""); len(hits.Hits) != MaxLimit || hits.Total != MaxLimit+1 {
		t.Errorf("got %d of %d hits", len(hits.Hits), hits.Total)
	}
	const mebibyte = 1 << 20
	tooMuch := texts(slices.Repeat([]string{strings.Repeat("x", mebibyte)}, project.MaxText/mebibyte+1)...)
	if _, err := s.project.Add(tooMuch); !errors.Is(err, project.ErrInvalid) || len(s.project.Snapshot().Targets) != 1 {
		t.Errorf("too much text: got %v", err)
	}
}

func TestAFileIsReadNoFurtherThanAProjectHolds(t *testing.T) {
	var size project.Size
	for range project.MaxDocuments - 1 {
		_ = size.Add("")
	}
	path := formattest.Put(t, "in.jsonl", strings.Repeat(`{"text": "Yes."}`+"\n", 2)+"damaged\n")
	_, err := Files{}.documents(t.Context(), []string{path}, &size)
	formattest.Contains(t, fmt.Sprint(err), "in.jsonl: the project would pass its limit")
}
