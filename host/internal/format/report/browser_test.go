package report

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/postil/postil/host/internal/format/report/reporttest"
)

const hostile = `</script><script>window.hacked=1</script><img src=x onerror="window.hacked=1">`

func samplePage() Page {
	plot := Plot{Title: hostile, Series: []Series{{Name: hostile, Points: []Point{{1, 2, hostile}, {X: 2, Y: 3}}}}}
	documents := []Document{
		{ID: hostile, Note: hostile, Text: "😀 one two three " + hostile, Plot: &plot, Marks: []Mark{
			{Start: 2, End: 5, Label: hostile, Score: 0.9, Verdict: Right, Details: []Detail{{hostile, hostile}}},
			{Start: 6, End: 9, Label: "B", Score: 0.3, Verdict: Wrong, Instead: "C"},
			{Start: 6, End: 15, Label: "C", Verdict: Missed},
		}},
		{ID: "arabic", Text: "الغرفة نظيفة جدا", Marks: []Mark{{Start: 0, End: 6, Label: "غرفة", Score: 0.6}, {Start: 7, End: 12, Label: "B", Score: 0.8, Verdict: Right}}},
		{ID: "long", Text: strings.Repeat("word ", 2000), Marks: []Mark{{Start: 5000, End: 5004, Label: "D", Score: 0.1}}},
	}
	for i := range 12 {
		documents = append(documents, Document{ID: fmt.Sprint(i), Text: "unmarked"})
	}
	cases := Cases{ID: "cases", Header: []string{hostile, "n"}, Filters: []string{hostile}}
	for i := range 30 {
		cases.Cases = append(cases.Cases, Case{Cells(fmt.Sprint("case ", i), i), []string{fmt.Sprint(i % 2)}, []Block{Facts{{"why", hostile}}}})
	}
	links := Table{Title: hostile, Header: []string{hostile, "n"}, Legend: []Cell{{Text: "bold is best", Strong: true}}, Rows: [][]Cell{
		Cells(Cell{Text: "a", Note: hostile, Link: LinkTo("docs", "label", "B", "verdict", "errors")}, 9),
		Cells(Cell{Text: hostile, Link: LinkTo("docs", "label", hostile)}, Count(10, LinkTo("cases", hostile, "1"))),
	}}
	return Page{Title: hostile, Subtitle: hostile, Chapters: []Section{{Title: hostile, Blocks: []Block{
		Text(hostile), links, Files{{hostile, hostile}}, Listing{"listing", hostile},
		Row{plot, Bars{Bars: []Bar{{hostile, 0.5, 0.4, 0.6}}}},
		Matrix{Rows: []string{hostile}, Columns: []string{hostile}, Values: [][]float64{{0}}},
		FromCorpus{Section{Title: "Texts", Blocks: []Block{Documents{ID: "docs", Documents: documents}, cases}}},
	}}}}
}

func open(t *testing.T, b reporttest.Browser, page Page) (reporttest.Browser, string) {
	t.Helper()
	var content strings.Builder
	path := filepath.Join(t.TempDir(), "report.html")
	if err := page.Write(&content); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	b = b.For(t)
	b.Open(path)
	return b, path
}

func pageOf(blocks ...Block) Page { return Page{Chapters: []Section{{Title: "All", Blocks: blocks}}} }

func TestInABrowser(t *testing.T) {
	tab := reporttest.NewBrowser(t)

	t.Run("documents", func(t *testing.T) {
		b, _ := open(t, tab, samplePage())
		b.Expect("offsets count code points", `texts("mark")`, "one|two| three|الغرفة|نظيفة|word")
		b.Expect("a click explains", `(all("mark")[1].click(), texts("aside h4"))`, "C · missed|B · wrong")
		b.Expect("a label stays text", `(all("mark")[0].click(), texts("aside h4"))`, hostile+" · right")
		b.Expect("a document stays text", `all(".text")[0].lastChild.textContent`, " "+hostile)
		b.Expect("Arabic starts on the right", `all("mark")[3].getBoundingClientRect().left > all("mark")[4].getBoundingClientRect().right`, "true")
		b.Expect("a long text unfolds", `[all(".text")[2].textContent.length < 500, (all(".document button")[0].click(), all(".text")[2].textContent.length)]`, "true,10001")
		b.Expect("more documents", `[all(".document").length, (all(".list .more")[0].click(), all(".document").length)]`, "10,15")
		for values, want := range map[string]string{
			`label: "B"`: "two|نظيفة", `verdict: "right"`: "one|نظيفة", `verdict: "errors"`: "two| three", `score: 60`: "one|الغرفة|نظيفة",
			`instead: "C"`: "two", `_search: "ARABIC"`: "الغرفة|نظيفة", `label: "B", verdict: "wrong", score: 60`: "",
		} {
			b.Expect(values, `(filter(".documents", {`+values+`}), texts("mark"))`, want)
		}
		b.Expect("a case's details stay text", `(all(".open")[0].click(), texts(".details dd"))`, hostile)
		b.Expect("nothing ran or loaded", `[window.hacked, all("img").length, performance.getEntriesByType("resource").length]`, ",0,0")
	})

	t.Run("links and Back", func(t *testing.T) {
		b, path := open(t, tab, samplePage())
		const state = `[...all(".documents select").map((s) => s.value), texts("mark")]`
		b.Expect("a link sets the filters", `(await moved(() => all("td a")[0].click()), `+state+`)`, "B,errors,,two")
		b.Expect("another replaces them", `(await moved(() => all("td a")[1].click()), `+state+`)`, hostile+",,,one")
		b.Expect("Back restores them", `(await moved(() => history.back()), `+state+`)`, "B,errors,,two")
		b.Expect("a link to rows", `(await moved(() => all("td a")[2].click()), texts(".cases .count"))`, "15 of 30 rows")
		b.Eval(`filter(".documents", { verdict: "right" })`)
		open(t, tab, pageOf())
		b.Do(chromedp.NavigateBack())
		b.Expect("after Back from another page", state, ",right,,one|نظيفة")
		b.Expect("each menu shows what is applied", `all(".cases select")[0].value === "1" === (texts(".cases .count") === "15 of 30 rows")`, "true")
		b.Do(chromedp.Reload())
		b.Expect("after a reload", state, ",right,,one|نظيفة")
		b.Open(path)
		b.Expect("a fresh page", state, ",,,one|two| three|الغرفة|نظيفة|word")
	})

	t.Run("keyboard", func(t *testing.T) {
		b, _ := open(t, tab, samplePage())
		press := func(focus, keys string) {
			b.Eval(`all("` + focus + `")[0].focus()`)
			b.Do(chromedp.KeyEvent(keys))
		}
		press(".sortable th button", kb.Tab+kb.Enter)
		b.Expect("sorting", `texts(".sortable td.number")`, "10|9")
		press(".documents .clear", kb.Tab+kb.ArrowRight+kb.ArrowRight+"j"+kb.ArrowLeft)
		b.Expect("browsing highlights", `[texts(".chosen"), texts("aside h4")]`, " three,C · missed")
		press(".cases th.number button", kb.Enter+kb.Tab+strings.Repeat(kb.ArrowDown, 26)+kb.Enter)
		b.Expect("sorting, browsing and opening rows", `[texts(".cases [aria-expanded=true]"), all(".details").length]`, "case 3,1")
	})

	t.Run("a narrow window has a menu", func(t *testing.T) {
		b, _ := open(t, tab, samplePage())
		b.Do(chromedp.EmulateViewport(700, 900))
		defer b.Do(chromedp.EmulateViewport(1280, 900))
		const visible = `all("nav a").filter((a) => a.checkVisibility()).length`
		b.Expect("folded", visible, "0")
		b.Do(chromedp.Click(chromedp.CSS("nav button")))
		b.Expect("unfolded", visible, "2")
		b.Expect("a choice folds it", `(await moved(() => all("nav a")[1].click()), [`+visible+`, scrollY > 0])`, "0,true")
	})

	t.Run("files", func(t *testing.T) {
		b, _ := open(t, tab, samplePage())
		b.Expect("the legend", `texts(".key b")`, "bold is best")
		b.Expect("a download", `saved(all(".files [data-action=download]")[0])`, hostile+","+hostile)
		b.Expect("a copy", `new Promise((done) => { navigator.clipboard.writeText = async (text) => done(text); all(".listing button")[0].click(); })`, hostile)
		bare := b.Eval(`(await saved(all(".notice button")[0]))[1]`)
		if !strings.Contains(bare, "bold is best") || strings.Contains(bare, "unmarked") || strings.Contains(bare, "holds text from") {
			t.Error("the copy with the tables alone lacks a table, or has a document or the notice")
		}
	})

	t.Run("filters reach past the limit", func(t *testing.T) {
		var documents []Document
		for i := range 4 {
			text := strings.Repeat("x ", MaxDocumentBytes/6) + "before error after"
			documents = append(documents, Document{ID: fmt.Sprint(i), Text: text, Marks: []Mark{{Start: len(text) - 11, End: len(text) - 6, Label: "A", Verdict: Wrong}}})
		}
		b, _ := open(t, tab, pageOf(Documents{Documents: documents}))
		b.Expect("all cases", `(filter(".documents", { verdict: "wrong" }), texts("mark"))`, "error|error|error|error")
		b.Expect("in context", `all(".text")[3].textContent.endsWith("x before errorA after")`, "true")
		b.Expect("whole documents keep their limit", `texts("figcaption").includes("holds 2 of the 4 documents whole")`, "true")
	})

	t.Run("plots", func(t *testing.T) {
		var bars Bars
		var crowd Series
		for i := range 16 {
			bars.Bars = append(bars.Bars, Bar{Name: fmt.Sprint(i), Value: 1})
			crowd.Points = append(crowd.Points, Point{0.5 + float64(i%4)/40, 0.5 + float64(i/4)/40, fmt.Sprint("word", i)})
		}
		crowd.Scatter = true
		b, _ := open(t, tab, pageOf(bars, Plot{X: Axis{Max: 1}, Y: Axis{Max: 1}, Series: []Series{crowd}}))
		b.Expect("colours of bars", `new Set(all(".bar").map((bar) => getComputedStyle(bar).backgroundColor)).size`, "16")
		b.Expect("labels that cover another", `all(".label").map((l) => l.getBBox()).filter((a, i, boxes) => boxes.some((o, j) =>
			j < i && Math.abs(a.y - o.y) < 11 && a.x < o.x + o.width && o.x < a.x + a.width)).length`, "0")
		b.Expect("labels that a line joins to their own dot", `all(".label").filter((label, i) => {
			const leader = all(".leader")[i], from = leader.getPointAtLength(0), to = leader.getPointAtLength(1000), box = label.getBBox();
			const dot = all(".dot").find((d) => d.textContent.startsWith(label.textContent + " ")).getPointAtLength(0);
			return Math.hypot(dot.x - to.x, dot.y - to.y) < 1 && from.x > box.x - 8 && from.x < box.x + box.width + 8 && Math.abs(from.y - box.y - 7) < 9;
		}).length`, "16")
	})

	t.Run("wide tables fit", func(t *testing.T) {
		table := Table{Header: []string{"data", "system"}, Grouped: true, Rows: [][]Cell{Cells(strings.Repeat("d", 200), strings.Repeat("W", 200))}}
		plain := Table{Header: []string{"system"}, Rows: [][]Cell{Cells("baseline")}}
		for i := range 20 {
			table.Header, plain.Header = append(table.Header, "sentence-precision"), append(plain.Header, strings.Repeat("n", 3*i))
			table.Rows[0] = append(table.Rows[0], Cell{Text: "0.530", Note: "+0.021 p=0.0005\n[+0.010, +0.031]", Numeric: true})
			plain.Rows[0] = append(plain.Rows[0], Cell{Text: "100.00", Mark: "*†", Numeric: true, Strong: true})
		}
		b, _ := open(t, tab, pageOf(table, plain))
		b.ExpectFit()
		b.Expect("no figure is lost", `all("td.figure, td.number").length`, "40")
	})
}
