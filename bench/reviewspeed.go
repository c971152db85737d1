package main

import (
	"fmt"
	"os"
	"slices"
	"time"

	json "github.com/go-json-experiment/json/v1"
)

func init() {
	suites["review-updates"] = reviewUpdatesSuite
	suites["review-latency"] = func(l *lab) { l.reviewLatency(10_000) }
	suites["review-scale"] = func(l *lab) { l.reviewLatency(10_000, 100_000) }
}

const (
	timedChecks, timedDecisions = 10, 300
	// decisionPause is the time between a simulated person's decisions.
	decisionPause = 20 * time.Millisecond
)

func (l *lab) reportTimes(name string, times []time.Duration) {
	slices.Sort(times)
	l.results.AppendRow(row([]string{name, seconds(times[len(times)/2]), seconds(times[len(times)*99/100])}))
}

// reviewUpdatesSuite times new suggestions on science. Each check follows the last one's suggestions at once, so a full fit is mostly under way.
func reviewUpdatesSuite(l *lab) {
	l.begin("from a check to new suggestions", "median", "slowest")
	s := l.newSimulation("science")
	r := l.startReview(s.source, s.target, *reviewEncoder)
	defer r.stop()
	r.settle()
	var first, all []time.Duration
	for range timedChecks {
		var a action
		d := r.unchecked()[0]
		r.correct(&a, d.Number, s.gold[d.ID])
		start := time.Now()
		r.send(a)
		r.await(func(now reviewState) bool { return now.Learning.Learned == now.Edits && now.Learning.Done > 0 })
		first = append(first, time.Since(start))
		r.await(reviewState.suggested)
		all = append(all, time.Since(start))
	}
	l.reportTimes("for the head of the queue", first)
	l.reportTimes("for every document", all)
}

// reviewLatency times projects with that many documents, which are copies of science's target.
func (l *lab) reviewLatency(sizes ...int) {
	l.begin("case", "median", "99th percentile")
	source, target := l.pair("science")
	documents := readAll(target)
	for _, size := range sizes {
		var lines []byte
		for i := range size {
			lines = append(append(lines, must(json.Marshal(map[string]string{"text": documents[i%len(documents)].Text}))...), '\n')
		}
		check(os.WriteFile(l.scratch("review-large.jsonl"), lines, 0o666))
		name := func(what string) string { return fmt.Sprint(size, " documents: ", what) }
		once := func(what, value string) { l.results.AppendRow(row([]string{name(what), value})) }

		start := time.Now()
		r := l.startReview(source, l.scratch("review-large.jsonl"), *reviewEncoder)
		once("until the link is printed", seconds(time.Since(start)))
		r.await(func(now reviewState) bool { return now.Model > 0 })
		once("until the first suggestions", seconds(time.Since(start)))
		if len(sizes) > 1 {
			r.settle()
			once("until all suggestions", seconds(time.Since(start)))
		}
		decisions, openings := r.checkQuickly()
		l.reportTimes(name("a check, while training"), decisions)
		l.reportTimes(name("the next document, while training"), openings)
		r.stop()
		once("peak memory", mebibytes(peakMemory(r.server.ProcessState)))
	}
}

// checkQuickly accepts all in the queue's first documents, faster than they can be learned.
func (r *reviewer) checkQuickly() (decisions, openings []time.Duration) {
	for range timedDecisions {
		start := time.Now()
		d := fetch[struct{ Document shownDocument }](r, "next").Document
		openings = append(openings, time.Since(start))
		a := action{Checks: []checkMark{{d.Number, true}}}
		for _, suggestion := range d.Suggestions {
			a.Changes = append(a.Changes, change{d.Number, suggestion, "accepted"})
		}
		start = time.Now()
		r.send(a)
		decisions = append(decisions, time.Since(start))
		time.Sleep(decisionPause)
	}
	return decisions, openings
}
