package report

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

const hostile = `</script><script>window.hacked=1</script><img src=x onerror="window.hacked=1">`

func samplePage() Page {
	plot := Plot{Title: hostile, Series: []Series{{Name: hostile, Points: []Point{{1, 2, hostile}, {X: 2, Y: 3}}}}}
	documents := []Document{
		{ID: hostile, Note: hostile, Text: "😀 one two three " + hostile, Plot: &plot, Marks: []Mark{
			{Start: 2, End: 5, Label: hostile, Score: 0.9, Verdict: Right, Details: []Detail{{hostile, hostile}}},
			{Start: 6, End: 9, Label: "B", Score: 0.3, Verdict: Wrong},
			{Start: 6, End: 15, Label: "C", Verdict: Missed},
		}},
		{ID: "arabic", Text: "الغرفة نظيفة جدا", Marks: []Mark{{Start: 0, End: 6, Label: "غرفة", Score: 0.6}, {Start: 7, End: 12, Label: "B", Score: 0.8, Verdict: Right}}},
		{ID: "long", Text: strings.Repeat("word ", 2000), Marks: []Mark{{Start: 5000, End: 5004, Label: "D", Score: 0.1}}},
	}
	for i := range 12 {
		documents = append(documents, Document{ID: fmt.Sprint(i), Text: "unmarked"})
	}
	return Page{Title: hostile, Subtitle: hostile, Chapters: []Section{{Title: hostile, Blocks: []Block{
		Text(hostile),
		Table{Title: hostile, Header: []string{hostile, "n"}, Rows: [][]Cell{Cells(Cell{Text: "a", Note: hostile}, 9), Cells(hostile, 10)}},
		Row{plot, Bars{Groups: []string{hostile}, Series: []BarSeries{{hostile, []Bar{{0.5, 0.4, 0.6}}}}}},
		Matrix{Rows: []string{hostile}, Columns: []string{hostile}, Values: [][]float64{{0}}},
		Section{Title: hostile, Blocks: []Block{Documents{Documents: documents}}},
	}}}}
}

func browser(t *testing.T) context.Context {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("no chromium")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, expire := context.WithTimeout(context.Background(), 3*time.Minute)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); quit(); expire() })
	return ctx
}

func TestInABrowser(t *testing.T) {
	ctx := browser(t)
	var page strings.Builder
	path := filepath.Join(t.TempDir(), "report.html")
	if err := samplePage().Write(&page); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(page.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	console := chromedp.Console(ctx)
	if err := chromedp.Do(ctx, chromedp.Navigate("file://"+filepath.ToSlash(path))); err != nil {
		t.Fatal(err)
	}
	const helpers = `
		const all = (selector) => [...document.querySelectorAll(selector)];
		const texts = (selector) => all(selector).map((node) => node.textContent).join("|");
		const filter = (values) => {
			const form = document.querySelector("form");
			for (const [name, value] of Object.entries({ label: "", verdict: "", score: 0, ...values })) form.elements[name].value = value;
			form.dispatchEvent(new Event("input"));
			return texts("mark");
		};`
	for _, step := range []struct{ what, script, want string }{
		{"offsets count code points", `texts("mark")`, "one|two| three|الغرفة|نظيفة|word"},
		{"a click explains", `(all("mark")[1].click(), texts("aside h4"))`, "C · missed|B · wrong"},
		{"a label stays text", `(all("mark")[0].click(), texts("aside h4"))`, hostile + " · right"},
		{"a document stays text", `all(".text")[0].lastChild.textContent`, " " + hostile},
		{"Arabic starts on the right", `all("mark")[3].getBoundingClientRect().left > all("mark")[4].getBoundingClientRect().right`, "true"},
		{"directions", `all(".text").slice(0, 2).map((node) => getComputedStyle(node).direction)`, "ltr,rtl"},
		{"a long text unfolds", `[all(".text")[2].textContent.length < 500, (all(".document button")[0].click(), all(".text")[2].textContent.length)]`, "true,10001"},
		{"more documents", `[all(".document").length, (all(".more")[0].click(), all(".document").length)]`, "10,15"},
		{"by label", `filter({ label: "B" })`, "two|نظيفة"},
		{"by verdict", `filter({ verdict: "right" })`, "one|نظيفة"},
		{"by score", `filter({ score: 60 })`, "one|الغرفة|نظيفة"},
		{"by all three", `filter({ label: "B", verdict: "wrong", score: 60 }) + texts(".list")`, "Nothing passes these filters."},
		{"sorting", `(all(".sortable th")[1].click(), texts(".sortable td.number"))`, "10|9"},
		{"nothing ran or loaded", `[window.hacked, all("img").length, all("script").length, performance.getEntriesByType("resource").length]`, ",0,2,0"},
		{"the console's end", `console.log("end")`, "undefined"},
	} {
		got, err := chromedp.Run(ctx, chromedp.Evaluate[string]("{"+helpers+"String("+step.script+")}"))
		if err != nil || got != step.want {
			t.Errorf("%s: got %q and %v, want %q", step.what, got, err, step.want)
		}
	}
	for message, err := range console {
		if err != nil || message.Text != "end" {
			t.Errorf("the console has %v, %v", message, err)
		}
		break
	}
}
