package review

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/project"
	"github.com/postil/postil/host/internal/format/report/reporttest"
)

// partlyCoded returns documents with one text, of which those at these indices come with a mark.
func partlyCoded(n int, coded ...int) project.Additions {
	more := texts(slices.Repeat([]string{"Rent is high."}, n)...)
	for _, i := range coded {
		more.Targets[i].Spans = []corpus.Span{{End: 4, Label: "money"}}
	}
	return more
}

func TestCodedDocumentsDoNotLowerWhatIsMissed(t *testing.T) {
	s := start(t, partlyCoded(10, 0, 1, 2))
	s.learner.Close()
	check := func(doc int) *int {
		call[actionView](s, "POST /api/actions", fmt.Sprintf(`{"checks": [{"doc": %d, "checked": true}]}`, doc))
		return call[progressView](s, "GET /api/progress", "").Missed
	}
	for doc := 1; doc <= 5; doc++ {
		if doc > 3 {
			s.mark(doc, 0, 4, "money", "accepted")
		}
		if missed := check(doc); missed != nil {
			t.Errorf("%d are said to be missed after document %d", *missed, doc)
		}
	}
	s.mark(6, 0, 4, "money", "accepted")
	if missed := check(6); missed == nil || *missed != 4 {
		t.Errorf("got %v, with one to add in each of four documents", missed)
	}
}

func TestCorrectionsAreExpectedOnlyOfSuggestions(t *testing.T) {
	more := partlyCoded(10)
	for i := range 5 {
		more.Targets[i].Spans = []corpus.Span{{End: 4, Label: "time", Score: 0.5, Suggested: true}}
	}
	s := start(t, more)
	s.learner.Close()
	for doc := 1; doc <= 3; doc++ {
		s.mark(doc, 0, 4, "time", "rejected")
		s.mark(doc, 0, 4, "money", "accepted")
		call[actionView](s, "POST /api/actions", fmt.Sprintf(`{"checks": [{"doc": %d, "checked": true}]}`, doc))
	}
	if missed := call[progressView](s, "GET /api/progress", "").Missed; missed == nil || *missed != 2 {
		t.Errorf("got %v, with two suggestions left in seven documents", missed)
	}
}

func TestCodedDocumentsLeadTheQueue(t *testing.T) {
	s := start(t, partlyCoded(4, 2))
	s.settle()
	if d := call[nextView](s, "GET /api/next", "").Document; d.Number != 3 || d.Prior != 1 {
		t.Errorf("the first is %+v", d)
	}
}

func readCodedDocument(t *testing.T, b reporttest.Browser) {
	more := partlyCoded(1, 0)
	more.Targets[0].Spans = append(more.Targets[0].Spans, suggestion(0, 7, "housing"))
	more.Targets[0].Origin.Prior = map[corpus.Annotation]bool{{End: 4, Label: "money"}: true}
	p := newSite(t, more, false).open(b, "read", ".band")
	p.shows(".summary h2", "It came with 1 mark")
	p.press("\r")
	p.shows("dialog h2", "Check it with only its marks?")
	p.press("\r")
	p.stores(1, "+money:Rent -housing:Rent is checked")

	p = newSite(t, more, false).open(b, "read", ".band")
	p.shows(".summary h2", "It came with 1 mark")
	p.press("\r")
	p.click("dialog button", "Accept and check")
	p.stores(1, "+money:Rent +housing:Rent is checked")
}

func keepLabelKeys(t *testing.T, b reporttest.Browser) {
	s := newSite(t, texts("Rent"), false)
	s.upload("labels", map[string]string{"labels.csv": "id\na\nb\nc\nd\ne\nf\ng\nh\ni\nj"})
	s.mark(1, 0, 4, "j", "accepted")
	p := s.open(b, "read", ".legend button")
	p.shows(".legend .chip", "a|b|c|d|e|f|g|h|i")
	merge := call[actionView](s.session, "POST /api/labels/rename", `{"label": "b", "to": "a", "merge": true}`)
	p.shows(".legend .chip", "a|c|d|e|f|g|h|i|j")
	call[actionView](s.session, fmt.Sprintf("POST /api/actions/%d/undo", merge.Action), "")
	p.shows(".legend .chip", "a|b|c|d|e|f|g|h|i")
}

func TestTheCodebookReadsBack(t *testing.T) {
	s := start(t, project.Additions{Labels: []corpus.Label{
		{ID: "money", Name: "Money worries", Definition: "=Costs; debt", Synonyms: []string{"cash", "pay"}, Examples: []string{"We are behind.", "I dread the bill."}},
		{ID: "007"},
	}})
	call[actionView](s, "POST /api/labels", `{"label": "faith", "definition": "Prayer"}`)
	w, path := s.send("GET /api/codebook", "", ""), filepath.Join(t.TempDir(), "codebook.xlsx")
	if err := os.WriteFile(path, w.Body.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	read, err := format.ReadLabels(path, "")
	want := slices.Insert(s.project.Snapshot().Table(), 1, corpus.Label{ID: "007"})
	if err != nil || fmt.Sprint(read) != fmt.Sprint(want) {
		t.Errorf("got %v and %v, want %v", read, err, want)
	}
}
