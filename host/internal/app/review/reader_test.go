package review

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/report/reporttest"
)

const (
	shift = chromedp.ModifierShift
	ctrl  = chromedp.ModifierCtrl
	alt   = chromedp.ModifierAlt
)

// selected is the text of the current annotation.
const selected = ".summary blockquote"

func TestTheReaderInABrowser(t *testing.T) {
	browser := reporttest.NewBrowser(t)
	for name, test := range map[string]func(*testing.T, reporttest.Browser){
		"keyboard": readByKeyboard, "mouse": readByMouse, "scripts": selectInAnyScript, "learning": learnWhileReading,
		"long document": readLongDocument, "many labels": pickAmongManyLabels, "faults": surviveFaults, "two tabs": shareBetweenTabs,
		"slow server": outpaceTheServer,
		"coded":       readCodedDocument, "keys": keepLabelKeys,
	} {
		t.Run(name, func(t *testing.T) { test(t, browser) })
	}
}

func readByKeyboard(t *testing.T, b reporttest.Browser) {
	more := suggestingParis("From Paris by train. Then Paris Hilton spoke of Paris and Paris again.", "Another text.")
	more.Targets[0].Labels = []corpus.DocumentLabel{{Label: "travel", Score: 0.6, Suggested: true}}
	p := newSite(t, more, false).open(b, "read?doc=1", ".band")
	p.shows(selected, "The whole document")
	p.press("xal")
	p.pick("person")
	p.stores(1, "+place:Paris +person:Paris -travel: -place:Paris")

	p.press("k")
	p.press(kb.ArrowRight, shift)
	p.press(kb.ArrowLeft, ctrl, shift)
	p.stores(1, "+place:Paris +person:Then Paris Hilton -travel: -place:Paris")
	p.press("z")
	p.stores(1, "+place:Paris +person:Paris Hilton -travel: -place:Paris")
	p.press("zZ")
	p.stores(1, "+place:Paris +person:Paris Hilton -travel: -place:Paris")

	p.press("/by\r" + kb.ArrowRight)
	p.shows(selected, "train")
	p.press("s")
	p.shows(selected, "From Paris by train.")
	p.press("2d")
	p.pick("news")
	const decided = "+travel:From Paris by train. +place:Paris +person:Paris Hilton"
	p.stores(1, decided+" +news: -travel: -place:Paris")

	p.press("\r")
	p.shows(".paper h1", "2")
	p.stores(1, decided+" +place:Paris +place:Paris +news: -travel: -place:Paris checked")
	p.press("z")
	p.shows(".paper h1, .status", "1|2 suggested")
	p.press("n")
	p.shows(".paper h1", "2")
	p.press("\r")
	p.shows(".paper h1", "1")
	p.press("\r")
	p.shows(".blank h2", "Everything is checked")
}

func readByMouse(t *testing.T, b reporttest.Browser) {
	more := suggestingParis("The mayor of Paris opened a bridge over the river")
	more.Targets[0].Spans = append(more.Targets[0].Spans, suggestion(4, 18, "role"))
	more.Targets[0].Spans[0].Alternatives = []corpus.Alternative{{Label: "role", Score: 0.1}}
	p := newSite(t, more, false).open(b, "read", ".band")
	before := p.in("river", 0)
	p.clickAt(p.in("Paris", 0.5))
	p.shows(".summary h2, .details .chip", "place|role")
	p.clickAt(p.in("Paris", 0.5))
	p.shows(".summary h2", "role")
	p.hover(p.on(".tag", "place"))
	p.click(".tag:hover .reject", "")
	p.click(".tag", "role")
	p.click(".buttons button", "Accept")
	p.stores(1, "+role:mayor of Paris -place:Paris")

	p.drag(p.on(".handle.start", ""), p.in("The", 0.3))
	p.drag(p.in("bridge", 0.5), p.in("river", 0.5))
	p.click(".picker li", "place")
	p.stores(1, "+role:The mayor of Paris +place:bridge over the river -place:Paris")
	if after := p.in("river", 0); after != before {
		t.Errorf("the text moved from %v to %v", before, after)
	}
}

func selectInAnyScript(t *testing.T, b reporttest.Browser) {
	const family, accented = "👨‍👩‍👧", "cafe\u0301"
	p := newSite(t, texts("😀😀 a "+family+" at the "+accented+" 𝒜 now\r\n\r\n我们明天去北京大学开会\n\nالغرفة نَظِيفَة جدا اليوم"), false).open(b, "read", ".block")
	p.drag(p.in(family, 0.1), p.in(accented, 0.5))
	p.pick("a")
	p.drag(p.in("北", 0.1), p.in("京", 0.9))
	p.pick("b")
	p.drag(p.in("نَظِيفَة", 0.6), p.in("جدا", 0.4))
	p.pick("c")
	p.stores(1, "+a:"+family+" at the "+accented+" +b:北京 +c:نَظِيفَة جدا")

	p.press(kb.ArrowLeft, shift)
	p.press("k")
	p.press(kb.ArrowRight, shift)
	p.press("k")
	p.press(kb.ArrowLeft, shift, alt)
	p.press(kb.ArrowRight, ctrl, shift, alt)
	p.stores(1, "+a:at the caf +b:北京大 +c:نَظِيفَة جدا اليوم")
	if band, word := p.locate(`all(".band").at(-1)`, 1), p.in("نَظِيفَة", 1); band.x < word.x-1 || band.x > word.x+1 {
		t.Errorf("the band starts at %v, and its word at %v", band, word)
	}
}

func learnWhileReading(t *testing.T, b reporttest.Browser) {
	s := newSite(t, example(t), true)
	p := s.open(b, "read", ".band")
	p.waitFor(".why .words bdi")
	p.waitFor(".details .line .chip")
	const drawn = `all(".band").map((band) => band.dataset.key)`
	before := p.Eval(drawn)

	// Without this label, the next model must suggest otherwise.
	label := p.Eval(`all(".band")[0].dataset.key.split(" ")[2]`)
	call[actionView](s.session, "POST /api/labels/rename", `{"label": "`+label+`", "to": "renamed"}`)
	s.settle()
	p.until(`all(".band, .news:not([hidden])").some((e) => e.matches(".news") || e.dataset.key.endsWith("renamed"))`, "true")
	p.Expect("no suggestion appears unasked", drawn+`.every((key) => `+quoted(before)+`.includes(key))`, "true")
	// The news may be that of a quick update, with the full fit's still to come.
	p.until(`(dispatchEvent(new KeyboardEvent("keydown", {key: "r"})), all('.band[data-key$="renamed"]').length > 0)`, "true")
}

func readLongDocument(t *testing.T, b reporttest.Browser) {
	text := "Paris " + strings.Repeat("One more sentence with ten words in it, no more. ", 10_000) + "Paris ends"
	p := newSite(t, suggestingParis(text), false).open(b, "read", ".band")
	p.press("\r")
	p.shows("dialog h2", "Check without reading to the end?")
	p.click("dialog button", "Cancel")
	p.press("a")
	p.until(`((r) => r.top > 0 && r.bottom < innerHeight)(all(".band.current")[0].getBoundingClientRect())`, "true")
	p.until(`all(".band").length`, "1")
	p.press(kb.ArrowRight, shift)
	p.stores(1, "+place:Paris +place:Paris ends -place:Paris")
}

func pickAmongManyLabels(t *testing.T, b reporttest.Browser) {
	s := newSite(t, texts("Fever"), false)
	rows := []string{"id,name"}
	for i := range 30_000 {
		rows = append(rows, fmt.Sprintf("%05d,Disease %d", i, i))
	}
	s.upload("labels", map[string]string{"labels.csv": strings.Join(rows, "\n")})
	p := s.open(b, "read", ".legend button")
	p.press(kb.ArrowRight + "l")
	p.shows(".picker > p", "30,000 labels. Type to narrow them down.")
	p.pick("29876")
	p.stores(1, "+29876:Fever")
	p.shows(".tag bdi", "Disease 29876")
}

func surviveFaults(t *testing.T, b reporttest.Browser) {
	s := newSite(t, suggestingParis("Paris and Paris and Paris", "More"), false)
	p := s.open(b, "read?doc=1", ".band")
	const alarm = ".alarm:popover-open strong, #saving"
	s.fault.Store(diskFull)
	p.press("\r")
	p.shows(alarm, "Not saved|The disk is full")
	p.shows(".paper h1, .status", "1|3 suggested")

	s.fault.Store(answerLost)
	p.press("a")
	p.waitFor(".offline")
	s.fault.Store(healthy)
	p.shows(alarm, "Saved")
	p.stores(1, "+place:Paris")
	if n := len(call[historyView](s.session, "GET /api/actions", "").Actions); n != 1 {
		t.Errorf("one decision made %d actions", n)
	}

	s.fault.Store(gone)
	s.listener.CloseClientConnections()
	p.shows(alarm, "Saved|Postil is not answering")
	p.press("x")
	p.shows(".status", "2 suggested")
	s.fault.Store(healthy)
	p.shows(alarm, "Saved")
	p.press("x")
	p.stores(1, "+place:Paris -place:Paris")
}

func outpaceTheServer(t *testing.T, b reporttest.Browser) {
	s := newSite(t, texts("Fever and a cough"), false)
	p := s.open(b, "read", ".block")
	s.fault.Store(stalled)
	defer s.fault.Store(healthy)
	p.press(kb.ArrowRight + "lsign\rj")
	p.clickAt(p.on(".paper h1", ""))
	s.fault.Store(healthy)
	p.shows(".tag bdi", "sign")
	p.stores(1, "+sign:Fever")
}

func shareBetweenTabs(t *testing.T, b reporttest.Browser) {
	s := newSite(t, suggestingParis("Paris and Paris"), false)
	first, second := s.open(b, "read", ".band"), s.open(reporttest.NewBrowser(t), "read", ".band")
	first.press("a")
	second.shows(".tag.accepted bdi", "place")

	// A hidden tab hears no news, so this one still shows the suggestion that the other rejects.
	second.Eval(`Object.defineProperty(document, "hidden", {value: true}).dispatchEvent(new Event("visibilitychange"))`)
	second.press("j")
	first.press("x")
	first.stores(1, "+place:Paris -place:Paris")
	second.press("a")
	second.shows(".tag.rejected bdi", "place")
	second.stores(1, "+place:Paris -place:Paris")
}
