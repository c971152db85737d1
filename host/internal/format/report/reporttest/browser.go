// Package reporttest opens a report in Chromium, and compiles its tables with pdflatex.
// A test skips where the program is missing.
package reporttest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// Browser is one tab of a headless Chromium.
type Browser struct {
	t   *testing.T
	ctx context.Context
}

// NewBrowser starts Chromium, which ends with the test.
func NewBrowser(t *testing.T) Browser {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("no chromium")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, expire := context.WithTimeout(context.Background(), 8*time.Minute)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); quit(); expire() })
	b := Browser{t, ctx}
	b.Do()
	return b
}

// For returns the same tab for a subtest.
func (b Browser) For(t *testing.T) Browser { return Browser{t, b.ctx} }

// Do runs actions, and ends the test if one fails.
func (b Browser) Do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.t.Fatal(err)
	}
}

// Open loads a file.
func (b Browser) Open(path string) {
	b.t.Helper()
	b.Do(chromedp.Navigate("file://" + filepath.ToSlash(path)))
}

// prelude holds what every script can call. It waits until the page has drawn its blocks.
const prelude = `
	const all = (selector, root = document) => [...root.querySelectorAll(selector)];
	const texts = (selector) => all(selector).map((node) => node.textContent).join("|");
	const pause = () => new Promise((done) => setTimeout(done, 10));
	// moved does something that changes the address's fragment, and waits for the page to follow.
	const moved = (action) => new Promise((done) => { addEventListener("hashchange", done, { once: true }); action(); });
	// saved returns the name and the content of the file that a button downloads.
	const saved = async (button) => {
		let name, blob;
		URL.createObjectURL = (content) => { blob = content; return ""; };
		const click = HTMLAnchorElement.prototype.click;
		HTMLAnchorElement.prototype.click = function () { name = this.download; };
		button.click();
		HTMLAnchorElement.prototype.click = click;
		return [name, await blob.text()];
	};
	const filter = (block, values) => {
		const form = document.querySelector(block + " form");
		form.reset();
		for (const [name, value] of Object.entries(values)) form.elements[name].value = value;
		form.dispatchEvent(new Event("input"));
	};
	// overflowing counts the tables that are wider than their place, and the page if it is wider than the window.
	const overflowing = () => [document.documentElement, ...all(".scroll")].filter((node) => node.scrollWidth > node.clientWidth + 1).length;
	for (let i = 0; document.querySelector("[aria-busy]"); i++) {
		if (i === 6000) throw new Error("a block was never drawn");
		await pause();
	}`

// Eval returns the value of a JavaScript expression as a string. The expression may await.
func (b Browser) Eval(expression string) string {
	b.t.Helper()
	script := "(async () => {" + prelude + "; return String(await (" + expression + ")); })()"
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatalf("%s: %v", expression, err)
	}
	return got
}

// Expect fails the test unless an expression has the wanted value.
func (b Browser) Expect(what, expression, want string) {
	b.t.Helper()
	if got := b.Eval(expression); got != want {
		b.t.Errorf("%s: got %.500q, want %.500q", what, got, want)
	}
}

// a4Width is that of A4 within the page's margins, in CSS pixels.
const a4Width = 680

// ExpectFit fails the test if a table is too wide for a window of 1280 pixels, or for A4.
func (b Browser) ExpectFit() {
	b.t.Helper()
	b.Do(chromedp.EmulateViewport(1280, 900))
	b.Expect("too wide on screen", `(all("details").forEach((d) => (d.open = true)), overflowing())`, "0")
	b.Do(chromedp.EmulateViewport(a4Width, 900), b.media("print"))
	b.Expect("too wide in print", `[matchMedia("print").matches, overflowing()]`, "true,0")
	b.Do(chromedp.EmulateViewport(1280, 900), b.media("screen"))
}

func (Browser) media(name string) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: name})
		return err
	})
}
