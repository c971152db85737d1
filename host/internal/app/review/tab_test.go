package review

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/go-json-experiment/json"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/project"
	"github.com/postil/postil/host/internal/format/report/reporttest"
)

// The faults that a site can show.
const (
	healthy int32 = iota
	gone
	diskFull
	answerLost
	stalled
)

// site serves a session to a browser.
type site struct {
	session
	listener *httptest.Server
	fault    *atomic.Int32
}

// newSite stops learning unless it is asked for, so that the given suggestions stay.
func newSite(t *testing.T, more project.Additions, learns bool) site {
	s := site{session: start(t, more), fault: new(atomic.Int32)}
	s.settle()
	if !learns {
		s.learner.Close()
	}
	s.listener = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for s.fault.Load() == stalled && r.Context().Err() == nil {
			time.Sleep(time.Millisecond)
		}
		switch fault := s.fault.Load(); {
		case fault == gone:
			panic(http.ErrAbortHandler)
		case fault == diskFull && r.Method == http.MethodPost:
			writeJSON(w, http.StatusInsufficientStorage, failure{"the disk is full"})
		case fault == answerLost && r.Method == http.MethodPost:
			s.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		default:
			s.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(s.listener.Close)
	return s
}

// suggestingParis returns documents in which each word "Paris" is suggested as a place.
func suggestingParis(all ...string) project.Additions {
	more := texts(all...)
	for i, text := range all {
		at := 0
		for word := range strings.SplitSeq(text, " ") {
			if word == "Paris" {
				more.Targets[i].Spans = append(more.Targets[i].Spans, suggestion(at, at+len(word), "place"))
			}
			at += len([]rune(word)) + 1
		}
	}
	return more
}

func suggestion(start, end int, label string) corpus.Span {
	return corpus.Span{Start: start, End: end, Label: label, Score: 0.8, Suggested: true}
}

// tab is a browser's tab on a site.
type tab struct {
	reporttest.Browser
	t    *testing.T
	site site
}

// open loads a screen, and waits for an element of it.
func (s site) open(b reporttest.Browser, fragment, selector string) tab {
	s.Helper()
	page := tab{b.For(s.T), s.T, s}
	page.Do(chromedp.Navigate(s.listener.URL + "/?token=secret#" + fragment))
	page.Eval(`["error", "unhandledrejection"].forEach((type) => addEventListener(type, (e) => e.defaultPrevented || (window.failure = e.message ?? e.reason)))`)
	s.Cleanup(func() {
		page.Expect("an error in the page", `window.failure ?? window.hacked ?? "none"`, "none")
		page.Do(chromedp.Navigate("about:blank"))
		s.listener.CloseClientConnections()
	})
	page.waitFor(selector)
	// Chromium may drop input until it has painted the page.
	page.until(`performance.getEntriesByName("first-contentful-paint").length`, "1")
	return page
}

// until ends the test unless an expression comes to have the wanted value. It may throw until then.
func (p tab) until(expression, want string) {
	p.t.Helper()
	got := p.Eval(fmt.Sprintf(`(async () => {
		for (const end = Date.now() + 15000; ; await pause()) {
			const value = await (async () => %s)().then(String, String);
			if (value === %s || Date.now() > end) return value;
		}
	})()`, expression, quoted(want)))
	if got != want {
		p.t.Fatalf("%s: got %.500q, want %.500q", expression, got, want)
	}
}

func quoted(s string) string {
	encoded, _ := json.Marshal(s)
	return string(encoded)
}

func (p tab) waitFor(selector string) {
	p.t.Helper()
	p.until(`all(`+quoted(selector)+`).length > 0`, "true")
}

// shows waits until the elements have these texts, with bars between them.
func (p tab) shows(selector, want string) {
	p.t.Helper()
	p.until(`texts(`+quoted(selector)+`).replace(/[\u2068\u2069]/g, "")`, want)
}

// stores waits until the page says that all is saved, and compares a document's decisions.
func (p tab) stores(doc int, want string) {
	p.t.Helper()
	p.shows("#saving", "Saved")
	view := call[documentView](p.site.session, "GET /api/documents/"+strconv.Itoa(doc), "")
	var got []string
	for sign, marks := range [][]markView{view.Marks, view.Rejected} {
		for _, m := range marks {
			got = append(got, fmt.Sprintf("%c%s:%s", "+-"[sign], m.Label, string([]rune(*view.Text)[m.Start:m.End])))
		}
	}
	if view.Checked {
		got = append(got, "checked")
	}
	if got := strings.Join(got, " "); got != want {
		p.t.Fatalf("document %d: got %q, want %q", doc, got, want)
	}
}

func (p tab) press(keys string, modifiers ...chromedp.Modifier) {
	p.t.Helper()
	// As with a real keyboard, a raw key that the page takes types no character.
	raw := func(event *input.DispatchKeyEventParams) {
		if event.Type == "keyDown" {
			event.Type = "rawKeyDown"
		}
	}
	p.Do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...), raw))
}

// pick types a label into the open picker.
func (p tab) pick(label string) {
	p.t.Helper()
	p.waitFor(".picker")
	p.press(label + "\r")
	p.until(`all(".picker").length`, "0")
}

type point struct{ x, y float64 }

// locate returns a point in a rectangle: 0 is its left edge, and 1 its right.
func (p tab) locate(rectangle string, across float64) (at point) {
	p.t.Helper()
	found := p.Eval(fmt.Sprintf(`((r) => [r.left + %v * r.width, r.top + r.height / 2].join(" "))(%s.getBoundingClientRect())`, across, rectangle))
	if _, err := fmt.Sscan(found, &at.x, &at.y); err != nil {
		p.t.Fatal(err)
	}
	return at
}

// in returns a point in the first occurrence of a phrase of the text.
func (p tab) in(phrase string, across float64) point {
	p.t.Helper()
	return p.locate(fmt.Sprintf(`((phrase, range) => {
		const node = all(".block p").find((block) => block.textContent.includes(phrase)).firstChild;
		range.setStart(node, node.data.indexOf(phrase));
		range.setEnd(node, node.data.indexOf(phrase) + phrase.length);
		return range;
	})(%s, new Range())`, quoted(phrase)), across)
}

// on returns the middle of the first element that has the text in it, once nothing covers it and no answer is due that would redraw it.
func (p tab) on(selector, text string) point {
	p.t.Helper()
	element := fmt.Sprintf(`all(%s).find((e) => e.textContent.includes(%s) && !e.disabled && e.checkVisibility())`, quoted(selector), quoted(text))
	p.until(`((e) => {
		e.scrollIntoView({block: "nearest"});
		const r = e.getBoundingClientRect();
		return e.contains(document.elementFromPoint(r.left + r.width / 2, r.top + r.height / 2)) && all("#saving.busy, [aria-busy]").length === 0;
	})(`+element+`)`, "true")
	return p.locate(element, 0.5)
}

func (p tab) clickAt(at point) {
	p.t.Helper()
	p.Do(chromedp.MouseClickXY(at.x, at.y))
}

func (p tab) click(selector, text string) {
	p.t.Helper()
	p.clickAt(p.on(selector, text))
}

func (p tab) hover(at point) {
	p.t.Helper()
	p.Do(chromedp.MouseEvent(chromedp.MouseMoved, at.x, at.y))
}

func (p tab) drag(from, to point) {
	p.t.Helper()
	p.Do(chromedp.MouseEvent(chromedp.MousePressed, from.x, from.y, chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent(chromedp.MouseMoved, (from.x+to.x)/2, (from.y+to.y)/2, chromedp.ButtonLeft),
		chromedp.MouseEvent(chromedp.MouseMoved, to.x, to.y, chromedp.ButtonLeft),
		chromedp.MouseEvent(chromedp.MouseReleased, to.x, to.y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

// drop lets a file fall on a drop zone.
func (p tab) drop(zone, name, content string) {
	p.t.Helper()
	p.Eval(fmt.Sprintf(`((dataTransfer) => {
		dataTransfer.items.add(new File([%s], %s));
		all(%s)[0].dispatchEvent(new DragEvent("drop", {dataTransfer}));
	})(new DataTransfer())`, quoted(content), quoted(name), quoted(zone)))
}
