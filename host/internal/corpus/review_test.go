package corpus_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
)

// marked returns a document with a span of the label A on each passage in brackets.
func marked(id, text string) corpus.Document {
	d := corpus.Document{ID: id}
	var runes []rune
	for _, r := range text {
		switch r {
		case '[':
			d.Spans = append(d.Spans, corpus.Span{Start: len(runes), Label: "A"})
		case ']':
			d.Spans[len(d.Spans)-1].End = len(runes)
		default:
			runes = append(runes, r)
		}
	}
	d.Text = string(runes)
	return d
}

func bracketed(d corpus.Document) string {
	runes := []rune(d.Text)
	for _, span := range slices.Backward(d.Spans) {
		runes = slices.Insert(slices.Insert(runes, span.End, ']'), span.Start, '[')
	}
	return string(runes)
}

func gather(t *testing.T, target, reviewed []corpus.Document, fresh bool) corpus.Review {
	t.Helper()
	review, err := corpus.Gather(corpus.Of(target), corpus.Of(reviewed), fresh)
	if err != nil {
		t.Fatal(err)
	}
	return review
}

func outline(review corpus.Review) string {
	var parts []string
	for _, d := range review.Documents {
		parts = append(parts, fmt.Sprint(d.ID, " ", bracketed(d.WithoutPrior()), " ", d.Checked, d.Rejected))
	}
	return strings.Join(parts, "; ")
}

func TestSpansMoveOnlyWhereTheirWordsStand(t *testing.T) {
	for _, c := range [][2]string{
		{"[Ann] met [Bo]\r\nin [New  York]", "[Ann] met [Bo]\nin [New York]"},
		{"[Ann Lee] met [Bo] at [noon]", "XXX met [Bo] at [noon] today"},
		{"[Smith] met Smith", "XXXXX met Smith"},
		{"[Ann] is here", "Anna is here"},
		{"a [very good] room, a [bad] bed", "So, a very very good room, and a [bad] bed!"},
		{"[東京]から[大阪]へ", "京都から[大阪]へ"},
		{"x [서울]에서 y", "z [서울]에서 y"},
	} {
		want := marked("d", c[1])
		moved := marked("d", c[0]).MovedTo(want.Text)
		// An insertion beside a span's first word may be aligned on either side of it.
		if got := bracketed(moved); strings.Replace(got, "[very good]", "very good", 1) != c[1] {
			t.Errorf("got %q, want %q", got, c[1])
		}
	}
}

func TestEachFormLetterKeepsItsOwnText(t *testing.T) {
	const letter = "Dear %s, [your room] is ready and we look forward to your stay with us."
	target := []corpus.Document{marked("1", fmt.Sprintf(letter, "Bo")).Fresh(), marked("2", fmt.Sprintf(letter, "Al")).Fresh()}
	review := gather(t, target, []corpus.Document{marked("1", fmt.Sprintf(letter, "Al"))}, false)
	if got, want := outline(review), "2 "+fmt.Sprintf(letter, "Al")+" true []"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}

	// With only the other letter, the id pairs them, unless it is a mere position.
	reviewed := marked("1", fmt.Sprintf(letter, "Al"))
	review = gather(t, target[:1], []corpus.Document{reviewed}, false)
	if !strings.HasSuffix(outline(review), "1 "+fmt.Sprintf(letter, "Bo")+" false []") || len(review.Changed) != 1 {
		t.Errorf("got %q", outline(review))
	}
	reviewed.Origin.Numbered = true
	review = gather(t, target[:1], []corpus.Document{reviewed}, false)
	if strings.Contains(outline(review), "Bo") || len(review.Unmatched) != 1 {
		t.Errorf("got %q", outline(review))
	}
}

// output returns n documents as Postil writes them, each with one suggestion.
func output(n int) (target, annotated []corpus.Document) {
	for i := range n {
		d := corpus.Document{ID: strconv.Itoa(i), Text: "text " + strconv.Itoa(i)}
		target, annotated = append(target, d), append(annotated, d.WithSuggestions([]corpus.Span{{End: 4, Label: "A", Suggested: true}}, nil))
	}
	annotated[n-1].Origin.OutputSize = n
	return target, annotated
}

func TestOnlyAChoiceOfDocumentsCountsAsChecked(t *testing.T) {
	target, annotated := output(30)
	older := slices.Clone(annotated)
	older[29].Origin.OutputSize = 0
	for name, c := range map[string]struct {
		target, reviewed []corpus.Document
		checked          int
	}{
		"the whole output":            {target, annotated, 0},
		"without a target":            {nil, annotated, 0},
		"less a bad document":         {nil, annotated[1:], 0},
		"without the size":            {target, older, 0},
		"the same file as the target": {annotated[:5], annotated[:5], 0},
		"the first five":              {target, annotated[:5], 5},
		"the last five":               {annotated, annotated[25:], 5},
		"plain annotations":           {target, target, 30},
	} {
		if got := gather(t, c.target, c.reviewed, false).Documents; len(got) != c.checked {
			t.Errorf("%s: %d documents are checked, want %d", name, len(got), c.checked)
		}
	}
}

func TestACopyWithoutItsRecordIsComparedWithTheOutput(t *testing.T) {
	_, annotated := output(2)
	got := outline(gather(t, annotated, []corpus.Document{marked("0", "[text] 0"), marked("1", "text [1]")}, false))
	if want := "1 text [1] false [{0 4 A}]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATargetsOwnLabelsAreNoDecisions(t *testing.T) {
	gold := marked("d", "[one] two")
	annotated := gold.WithSuggestions([]corpus.Span{{Start: 4, End: 7, Label: "A", Suggested: true}}, nil)
	if got := outline(gather(t, []corpus.Document{gold}, nil, false)) + outline(gather(t, []corpus.Document{annotated}, nil, false)); got != "" {
		t.Errorf("got %q", got)
	}
	annotated.Spans[1].Accept()
	if got := outline(gather(t, []corpus.Document{annotated}, nil, false)); got != "d one [two] false []" {
		t.Errorf("got %q", got)
	}
	if got := outline(gather(t, []corpus.Document{annotated}, nil, true)); got != "" {
		t.Errorf("with fresh, got %q", got)
	}
}

func TestTheLaterEditWinsOverAnOldReview(t *testing.T) {
	review := marked("d", "[one] two")
	review.Checked = true
	edited := marked("d", "one [two]")
	edited.Checked, edited.Rejected, edited.Origin.Edited = true, []corpus.Rejection{{End: 3, Label: "A"}}, true
	if got := bracketed(edited.WithReview(review)); got != "one [two]" {
		t.Errorf("got %q", got)
	}
}

func TestARejectionIsNotSuggestedAgain(t *testing.T) {
	d := corpus.Document{Text: "one two six", Rejected: []corpus.Rejection{{Label: "W"}, {Start: 4, End: 7, Label: "A"}}}
	d = d.WithSuggestions([]corpus.Span{
		{End: 7, Label: "A", Suggested: true}, {Start: 8, End: 11, Label: "A", Suggested: true},
		{Start: 4, End: 7, Label: "B", Suggested: true, Alternatives: []corpus.Alternative{{Label: "A"}, {Label: "C"}}},
	}, []corpus.DocumentLabel{{Label: "W", Suggested: true}, {Label: "A", Suggested: true}})
	if len(d.Spans) != 2 || d.Spans[0].Start != 8 || fmt.Sprint(d.Spans[1].Alternatives, d.Labels) != "[{C  0}] [{A  0 true}]" {
		t.Errorf("got %+v", d)
	}
}

func TestAPassageThatAPersonHasIsNotSuggestedWithOtherEdges(t *testing.T) {
	d := marked("d", "one [two] three").WithSuggestions([]corpus.Span{
		{End: 3, Label: "A", Suggested: true}, {Start: 4, End: 13, Label: "A", Suggested: true}, {Start: 4, End: 13, Label: "B", Suggested: true},
	}, nil)
	var got []string
	for _, span := range d.Spans {
		got = append(got, d.Text[span.Start:span.End]+":"+span.Label)
	}
	if want := []string{"two:A", "one:A", "two three:B"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
