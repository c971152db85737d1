package review

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/postil/postil/host/internal/format/project"
	"github.com/postil/postil/host/internal/format/report/reporttest"
)

func TestTheScreensInABrowser(t *testing.T) {
	browser := reporttest.NewBrowser(t)
	for name, test := range map[string]func(*testing.T, reporttest.Browser){
		"start and export": startAndExport, "elsewhere": decideElsewhere, "bulk": decideInBulk,
		"documents": filterDocuments, "labels": editLabels, "markup": keepMarkupAsText,
	} {
		t.Run(name, func(t *testing.T) { test(t, browser) })
	}
}

func startAndExport(t *testing.T, b reporttest.Browser) {
	p := newSite(t, project.Additions{}, true).open(b, "", ".welcome")
	p.drop(".target", "bad.jsonl", "{\"id\": \"a\", \"text\": \"fine\"}\n{")
	p.until(`texts(".target .problem").startsWith("bad.jsonl:2")`, "true")
	p.drop(".target", "trip.txt", "The soup was cold.")
	p.drop(".labels", "codes.csv", "id,name\nfood,Food\n")
	p.drop(".source", "source.jsonl", `{"id": "s", "text": "The soup was hot.", "spans": [{"start": 4, "end": 8, "label": "food"}]}`)
	p.until(`all(".success").length`, "3")
	p.click("button", "Paste")
	p.press("note\tA pasted text.\t\t\r")
	p.shows(".held", "2 documents in the project|1 document in the project|1 label in the project")
	p.click("button", "Start reading")
	p.waitFor(".block")

	p.click("nav a", "Files")
	p.Eval(`(URL.createObjectURL = (blob) => (window.blob = blob, "#"), HTMLAnchorElement.prototype.click = () => {})`)
	p.click(".corpus button", "Download")
	p.shows(".corpus .success", "Downloaded test.xlsx.")
	p.Expect("a workbook is a ZIP file", `blob.slice(0, 2).text()`, "PK")
	p.click(".codebook button", "Download")
	p.shows(".codebook .success", "Downloaded test-codebook.xlsx.")
	p.click(".model button", "Download")
	p.shows(".model .success", "Downloaded test.model.")
}

func decideElsewhere(t *testing.T, b reporttest.Browser) {
	p := newSite(t, texts("Aspirin eases a headache.", "She took aspirin twice.", "No ASPIRIN here.", "A headache lasted. It rained."), false).open(b, "read?doc=1", ".block")
	p.press(kb.ArrowRight + "l")
	p.pick("drug")
	p.shows(".details .total", "2")
	p.press("o")
	p.shows(".hits mark", "aspirin|ASPIRIN")
	p.click(".bulk button", "Accept all")
	p.shows(".hits .accepted mark", "aspirin|ASPIRIN")
	p.stores(3, "+drug:ASPIRIN")
	p.press("z")
	p.stores(2, "")
	p.stores(3, "")

	p.press(kb.Escape + "sl")
	p.pick("claim")
	p.press("m")
	p.shows(".hits li:first-child mark", "A headache lasted.")
	p.press("a")
	p.stores(4, "+claim:A headache lasted.")
}

func decideInBulk(t *testing.T, b reporttest.Browser) {
	p := newSite(t, suggestingParis(slices.Repeat([]string{"In Paris now"}, 120)...), false).open(b, "passages?label=place", ".hits li")
	p.press("x j l")
	p.pick("city")
	p.shows(".hits li:is(.rejected, .accepted) .chip", "place|city|city")
	p.stores(1, "-place:Paris")
	p.stores(3, "+city:Paris -place:Paris")
	p.click(".bulk button", "Accept all")
	p.shows("dialog h2", "Accept 117 passages?")
	p.press("\r")
	p.shows(".blank h2", "No passage matches")
	p.stores(120, "+place:Paris")
	p.stores(1, "-place:Paris")

	p.click("nav a", "Progress")
	p.shows(".figure strong", "0 of 120|98%|–")
	p.click(".history button", "Undo")
	p.shows(".figure strong", "0 of 120|0%|–")
	p.stores(120, "")
}

func filterDocuments(t *testing.T, b reporttest.Browser) {
	s := newSite(t, suggestingParis("Rain in Paris", "Rain in Rome", "Sun"), false)
	call[actionView](s.session, "POST /api/actions", `{"checks": [{"doc": 2, "checked": true}]}`)
	p := s.open(b, "documents", ".documents li")
	const names = ".documents strong"
	p.press("/rain\r")
	p.shows(names+", .documents mark", "1|Rain|2|Rain")
	p.click(".segments label", "Checked")
	p.shows(names, "2")
	p.click(".documents .remove", "")
	p.click("dialog button", "Remove")
	p.shows(".blank h2", "No document matches")
	p.click(".segments label", "All")
	p.click(".label-filter button", "Any label")
	p.pick("pla")
	p.click(".documents a", "Paris")
	p.shows(".block p", "Rain in Paris")
}

func editLabels(t *testing.T, b reporttest.Browser) {
	s := newSite(t, texts("Rome"), false)
	s.mark(1, 0, 4, "town", "accepted")
	p := s.open(b, "labels", ".labels .chip")
	const rows = ".labels :is(.chip, .definition, td:nth-child(2))"
	p.click("button", "New label")
	p.press("place\tPlace\tAny spot\t\t\r")
	p.shows(rows, "town|1|Place|Any spot|0")

	p.click(".labels button", "Edit")
	p.press("a", ctrl)
	p.press("place\r")
	p.until(`texts("dialog .problem").includes("already")`, "true")
	p.press("a", ctrl)
	p.press("city\r")
	p.shows(rows, "city|1|Place|Any spot|0")
	p.click(".labels button", "Merge")
	p.pick("pla")
	p.press("\r")
	p.shows(rows, "Place|Any spot|1")
	p.stores(1, "+place:Rome")
	p.click(".labels .remove", "")
	p.click("dialog button", "Delete")
	p.shows(".blank h2", "No labels yet")
	p.press("z")
	p.stores(1, "+place:Rome")
}

func keepMarkupAsText(t *testing.T, b reporttest.Browser) {
	const markup = `<img class=injected src=x onerror="window.hacked=1">`
	more := texts(markup + strings.Repeat("w", 200))
	more.Targets[0].ID = markup + strings.Repeat("w", 200)
	more.Targets[0].Spans = append(more.Targets[0].Spans, suggestion(0, 4, markup))
	p := newSite(t, more, false).open(b, "read", ".band")
	p.Do(chromedp.EmulateViewport(700, 800))
	defer p.Do(chromedp.EmulateViewport(1280, 900))
	for screen, selector := range map[string]string{"Read": ".tag", "Documents": ".documents p", "Passages": ".hits li", "Labels": ".labels .chip", "Progress": "td .chip"} {
		p.click("nav a", screen)
		p.until(`texts(`+quoted(selector)+`).includes(`+quoted(markup)+`)`, "true")
		p.Expect(screen+" has no injected element, and fits 700 pixels", `[all(".injected").length, all(".screen, .bar, nav").some((e) => e.scrollWidth > e.clientWidth)]`, "0,false")
	}
	p.click("nav a", "Files")
	p.waitFor(".drop")
	p.drop(".target", markup+".jsonl", "{")
	p.until(`[texts(".problem").includes("<img class=injected"), all(".injected").length]`, "true,0")
}
