package report

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTableFormats(t *testing.T) {
	table := Table{Header: []string{"data", "system", "f1"}, Grouped: true, Caption: "95% sure", Rows: [][]Cell{
		Cells("a", "x|y_\x1b<b>", 0.5),
		Cells("a", Cell{Text: `\input{z}`, Note: "wf=1", Strong: true}, 12.345),
		Cells("[b]", "&", 3),
	}}
	for _, format := range []struct{ got, want string }{{table.String(), `
╭──────┬───────────┬───────╮
│ data │ system    │    f1 │
├──────┼───────────┼───────┤
│ a    │ x|y_ <b>  │ 0.500 │
│      │ \input{z} │ 12.35 │
│      │ wf=1      │       │
├──────┼───────────┼───────┤
│ [b]  │ &         │     3 │
╰──────┴───────────┴───────╯
95% sure
`}, {table.Markdown(), `
| data | system | f1 |
|---|---|--:|
| a | x\|y\_ \<b> | 0.500 |
|  | **\\input{z}** (wf=1) | 12.35 |
| [b] | \& | 3 |

95% sure
`}} {
		if "\n"+format.got != format.want {
			t.Errorf("got\n%swant%s", format.got, format.want)
		}
	}
}

func TestTicks(t *testing.T) {
	for _, test := range []struct {
		axis   Axis
		values []float64
		want   string
	}{
		{Axis{}, []float64{0.12, 0.57}, "0.1 0.2 0.3 0.4 0.5 0.6"},
		{Axis{}, []float64{-0.9, 0.5, math.NaN()}, "-1 -0.5 0 0.5"},
		{Axis{Max: 1}, []float64{0.5}, "0 0.2 0.4 0.6 0.8 1"},
		{Axis{Log: true}, []float64{0, 3, 1000}, "1 10 100 1000"},
		{Axis{}, []float64{0, 0}, "-0.01 -0.005 0 0.005 0.01"},
	} {
		_, ticks := test.axis.scale(test.values, 0, 100)
		var got []string
		for _, tick := range ticks {
			got = append(got, tick.Text)
		}
		if !reflect.DeepEqual(got, strings.Fields(test.want)) {
			t.Errorf("%v: got %v, want %s", test.values, got, test.want)
		}
	}
}

func TestPastTheLimitEveryCaseKeepsItsPassage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		characters := []rune(rapid.StringOfN(rapid.RuneFrom([]rune("ab é😀")), 1, 2000, -1).Draw(t, "text"))
		document := Document{Text: string(characters)}
		for range rapid.IntRange(1, 8).Draw(t, "marks") {
			start := rapid.IntRange(0, len(characters)-1).Draw(t, "start")
			end := rapid.IntRange(start+1, len(characters)).Draw(t, "end")
			document.Marks = append(document.Marks, Mark{Start: start, End: end, Label: string(characters[start:end]), Verdict: Wrong})
		}
		excerpt := document.excerpt()
		for _, mark := range excerpt.Marks {
			if got := string([]rune(excerpt.Text)[mark.Start:mark.End]); got != mark.Label {
				t.Fatalf("a mark on %q moved to %q", mark.Label, got)
			}
		}
		if len(excerpt.Marks) != len(document.Marks) {
			t.Fatalf("%d of %d marks are left", len(excerpt.Marks), len(document.Marks))
		}
	})
}

func TestDiff(t *testing.T) {
	html, err := render(templates(), Diff{
		Old:      []string{"One.", "Two.", "Three.", "Four.", "The town has 900 people.", "Six.", "This goes."},
		New:      []string{"One.", "Two.", "Three.", "Four.", "The town has <950> people.", "Six.", "Quite another sentence."},
		MaxBytes: 1000,
	})
	want := "One.<small>2 sentences are unchanged</small>Four. The town has <del>900 </del><ins>&lt;950&gt; </ins>people. " +
		"Six. <del>This goes. </del><ins>Quite another sentence. </ins></div>"
	if err != nil || !strings.Contains(string(html), want) {
		t.Errorf("got %s, %v", html, err)
	}
	html, _ = render(templates(), Diff{Old: []string{"Same.", "Gone."}, New: []string{strings.Repeat("é", 50), "Same."}, MaxBytes: 11})
	if want := "<ins>ééééé…</ins><small>The diff is cut here. 1 more sentence changed."; !strings.Contains(string(html), want) {
		t.Errorf("got %s", html)
	}
}
