package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/postil/postil/host"
)

// These suites measure accuracy, by `postil eval`, and not time.
func init() {
	suites["accuracy"], suites["accuracy-ablation"] = accuracySuite, ablationSuite
	suites["accuracy-reversed"], suites["accuracy-review"] = reversedSuite, reviewSuite
}

// labelled lists the pairs, and foundBy the protocol that scores found spans on each.
var (
	labelled = []string{"disease", "senses", "attack", "contracts", "triples"}
	foundBy  = map[string]string{"disease": "exact", "senses": "exact", "attack": "sentence", "contracts": "sentence", "triples": "sentence"}
)

// pairRun is one pair of corpora under one protocol: with its spans given, or to be found.
type pairRun struct {
	*lab
	source, target, protocol string
}

// compare adds a row with a cell for each pair.
func (l *lab) compare(name string, given, reversed bool, cell func(pairRun) string) {
	cells := []string{map[bool]string{true: "given", false: "found"}[given], name}
	for _, pair := range labelled {
		t := pairRun{lab: l, protocol: foundBy[pair]}
		t.source, t.target = l.pair(pair)
		if reversed {
			t.source, t.target = t.target, t.source
		}
		if given {
			t.protocol = "given"
		}
		cells = append(cells, cell(t))
	}
	l.results.AppendRow(row(cells))
}

func (l *lab) beginAccuracy() { l.begin(append([]string{"places", "system"}, labelled...)...) }

func (t pairRun) predictions() string { return t.scratch("predicted.jsonl") }

// run annotates the target, and returns the documents to review next.
func (t pairRun) run(flags ...string) []string {
	args := []string{"transfer", t.source, t.target, "--force", "-o", t.predictions(), "--fresh", "--json", fmt.Sprint("--given=", t.protocol == "given")}
	var summary host.Summary
	check(json.Unmarshal(must(exec.Command(t.postil, append(args, flags...)...).Output()), &summary))
	return summary.ReviewNext
}

// figures is what `postil eval` gives for one protocol, which has either PPV or F1.
type figures struct {
	PPV              float64 `json:"ppv@1"`
	F1               float64 `json:"f1"`
	CalibrationError float64 `json:"calibration_error"`
}

func (f figures) String() string { return fmt.Sprintf("%.3f", f.PPV+f.F1) }

// evaluate scores the last predictions.
func (t pairRun) evaluate(gold string) (f figures) {
	var protocols map[string]json.RawMessage
	check(json.Unmarshal(must(exec.Command(t.postil, "eval", gold, t.predictions(), "--source", t.source, "--json").Output()), &protocols))
	check(json.Unmarshal(protocols[t.protocol], &f))
	return f
}

// score returns the PPV@1 or the F1 of the last predictions.
func (t pairRun) score(gold string) string { return t.evaluate(gold).String() }

func scoreWith(flags ...string) func(pairRun) string {
	return func(t pairRun) string {
		t.run(flags...)
		return t.score(t.target)
	}
}

func accuracySuite(l *lab) {
	l.beginAccuracy()
	for _, given := range []bool{true, false} {
		l.compare("no-adaptation", given, false, scoreWith("-c", noAdaptation))
		l.compare("default (calibration error)", given, false, func(t pairRun) string {
			t.run()
			f := t.evaluate(t.target)
			return fmt.Sprintf("%s (%.3f)", f, f.CalibrationError)
		})
	}
	l.compare("paper-baseline", true, false, scoreWith("-c", published))
}

func ablationSuite(l *lab) {
	l.beginAccuracy()
	vectors := "columns.vectors=" + l.corpus("vectors/glove-10k.vec.gz")
	for _, setting := range []string{"adapter=[]", "columns.abbreviations=false", "columns.groups=[word]", "training.enabled=false", "suggest.calibrate=false", vectors} {
		l.compare(setting, true, false, scoreWith("--set", setting))
	}
	for _, setting := range []string{"columns.groups=[word]", "training.enabled=false", vectors} {
		l.compare(setting, false, false, scoreWith("--set", setting))
	}
}

func reversedSuite(l *lab) {
	l.beginAccuracy()
	for _, given := range []bool{true, false} {
		for _, method := range []string{"strings", "svm"} {
			l.compare(method, given, true, func(t pairRun) string {
				if senses, _ := l.pair("senses"); method == "svm" && t.target == senses {
					return "" // it does not end within ten minutes
				}
				mode := map[bool]string{true: "given", false: "find"}[given]
				if _, err := execute(t.python, "-B", t.peerScript("peer.py"), method, mode, t.source, t.target, t.scratch("peer.jsonl")); err != nil {
					fmt.Fprintln(os.Stderr, "bench: no peer:", err)
					return ""
				}
				check(os.Rename(t.scratch("peer.jsonl"), t.predictions()))
				return t.score(t.target)
			})
		}
		l.compare("no-adaptation", given, true, scoreWith("-c", noAdaptation))
		l.compare("default", given, true, scoreWith())
	}
}

// reviewSuite reviews the first documents that Postil asks for, and scores all but the first twenty.
func reviewSuite(l *lab) {
	l.beginAccuracy()
	l.compare("0, 5 and 20 reviewed documents", false, false, func(t pairRun) string {
		asked, gold := t.run(), readAll(t.target)
		among := func(ids []string, yes bool) []host.Document {
			return slices.DeleteFunc(slices.Clone(gold), func(d host.Document) bool { return slices.Contains(ids, d.ID) != yes })
		}
		rest, reviewed := l.scratch("rest.jsonl"), l.scratch("reviewed.jsonl")
		writeAll(rest, among(asked, false))
		curve := []string{t.score(rest)}
		for _, n := range []int{5, 20} {
			writeAll(reviewed, among(asked[:n], true))
			t.run("--reviewed", reviewed)
			curve = append(curve, t.score(rest))
		}
		return strings.Join(curve, ", ")
	})
}
