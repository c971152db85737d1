package main

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
	json "github.com/go-json-experiment/json/v1"
)

func init() { suites["page"] = pageSuite }

const (
	pageDocuments, longWords = 10_000, 100_000
	// pageSamples is the fewest that have a 99th percentile below their maximum.
	pageSamples = 100
	// keyPause is the time from a key's result to the next key.
	keyPause = 30 * time.Millisecond
)

//go:embed page.js
var pageTimers string

// writePageCorpus repeats a corpus's texts, and puts one long document first.
func writePageCorpus(from, path string) {
	var texts, words []string
	for _, document := range readAll(from) {
		texts = append(texts, document.Text)
	}
	for i := 0; len(words) < longWords; i++ {
		words = append(words, strings.Split(texts[i%len(texts)]+"\n\n", " ")...)
	}
	var lines []byte
	for i := range pageDocuments {
		id, text := fmt.Sprint("d", i), fmt.Sprintf("%s (%d)", texts[i%len(texts)], i)
		if i == 0 {
			id, text = "longest-document", strings.Join(words, " ")
		}
		lines = fmt.Appendf(lines, "%s\n", must(json.Marshal(map[string]string{"id": id, "text": text})))
	}
	check(os.WriteFile(path, lines, 0o600))
}

// pageSuite times the review page in Chromium, with real key events.
func pageSuite(l *lab) {
	l.begin("in Chromium, in ms", "samples", "median", "99th percentile", "most")
	source, target := l.pair("science")
	r := l.startReview(source, l.generated("page-corpus.jsonl", func(path string) { writePageCorpus(target, path) }), *reviewEncoder)
	defer r.stop()
	r.settle()
	long := fetch[struct{ Documents []listedDocument }](r, "documents?order=added&q=longest-document").Documents[0].Number
	suggestions := len(fetch[shownDocument](r, fmt.Sprint("documents/", long)).Suggestions)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1280, 900), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, quit := chromedp.NewExecAllocator(context.Background(), options...)
	defer quit()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()
	run := func(script string) bool {
		return must(chromedp.Run(ctx, chromedp.Evaluate[bool]("(async () => Boolean(await "+script+"))()", chromedp.EvalAwaitPromise)))
	}
	edits := fetch[reviewState](r, "state").Edits
	press := func(key, name string) {
		check(chromedp.Do(ctx, chromedp.KeyEvent(key)))
		run(fmt.Sprintf("timeKey(%q)", name))
		before := edits
		edits = fetch[reviewState](r, "state").Edits
		if name != "" && edits == before {
			check(fmt.Errorf("the key %q stored nothing", key))
		}
		time.Sleep(keyPause)
	}
	page := strings.TrimSuffix(r.address, "api/") + "?token=" + r.token + "#documents"
	check(chromedp.Do(ctx, chromedp.Navigate(page)))
	run("(() => {" + pageTimers + "})()")

	run(fmt.Sprintf("timeOpening('open 100,000 words with %d suggestions', 'read?doc=%d')", suggestions, long))
	run("timeScrolling('a frame while scrolling them')")
	press("j", "")
	for range pageSamples {
		press("x", "decide in them")
	}
	press("n", "")
	for range pageSamples {
		if run("document.querySelector('.band.current.suggested')") {
			press("a", "decide")
		}
		press("\r", "check, and open the next")
	}
	times := must(chromedp.Run(ctx, chromedp.Evaluate[map[string][]float64]("times")))
	for _, name := range slices.Sorted(maps.Keys(times)) {
		sorted := slices.Sorted(slices.Values(times[name]))
		at := func(percent int) string { return fmt.Sprintf("%.0f", sorted[(len(sorted)*percent+99)/100-1]) }
		l.results.AppendRow(row([]string{name, fmt.Sprint(len(sorted)), at(50), at(99), at(100)}))
	}
}
