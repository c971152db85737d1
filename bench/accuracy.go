package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"github.com/postil/postil/host"
)

// These suites measure accuracy, by `postil eval`, and not time.
func init() {
	suites["accuracy"], suites["accuracy-ablation"] = accuracySuite, ablationSuite
	suites["accuracy-reversed"], suites["accuracy-few"] = reversedSuite, fewShotSuite
}

// labelled lists the pairs. Found spans are scored by sentence on those of bySentence, and elsewhere exactly.
var (
	labelled   = []string{"entities", "aspects", "science", "german", "disease", "senses", "attack", "contracts", "triples"}
	bySentence = []string{"attack", "contracts", "triples"}
)

// pairRun is one pair of corpora under one protocol: with its spans given, or to be found.
type pairRun struct {
	*lab
	source, target, protocol string
}

// compare adds a row with a cell for each pair.
func (l *lab) compare(name string, pairs []string, given, reversed bool, cell func(pairRun) string) {
	cells := []string{map[bool]string{true: "given", false: "found"}[given], name}
	for _, pair := range pairs {
		t := pairRun{lab: l, protocol: "exact"}
		if slices.Contains(bySentence, pair) {
			t.protocol = "sentence"
		}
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

func (l *lab) beginAccuracy(pairs []string) {
	l.begin(append([]string{"places", "system"}, pairs...)...)
}

func (t pairRun) predictions() string { return t.scratch("predicted.jsonl") }

// run annotates the target.
func (t pairRun) run(flags ...string) {
	args := []string{"transfer", t.source, t.target, "--force", "-o", t.predictions(), "--fresh", fmt.Sprint("--given=", t.protocol == "given")}
	must(execute(t.postil, append(args, flags...)...))
}

// figures is what `postil eval` gives for one protocol, which has either PPV or F1.
type figures struct {
	PPV              float64 `json:"ppv@1"`
	F1               float64 `json:"f1"`
	CalibrationError float64 `json:"calibration_error"`
}

func (f figures) String() string { return fmt.Sprintf("%.3f", f.PPV+f.F1) }

// evaluate scores the last predictions.
func (t pairRun) evaluate() (f figures) {
	var protocols map[string]json.RawMessage
	check(json.Unmarshal(must(exec.Command(t.postil, "eval", t.target, t.predictions(), "--source", t.source, "--json").Output()), &protocols))
	check(json.Unmarshal(protocols[t.protocol], &f))
	return f
}

func scoreWith(flags ...string) func(pairRun) string {
	return func(t pairRun) string {
		t.run(flags...)
		return t.evaluate().String()
	}
}

func accuracySuite(l *lab) {
	l.beginAccuracy(labelled)
	for _, given := range []bool{true, false} {
		l.compare("no encoder", labelled, given, false, scoreWith("--encoder", "none"))
		l.compare("no-adaptation", labelled, given, false, scoreWith("-c", noAdaptation))
		l.compare("default (calibration error)", labelled, given, false, func(t pairRun) string {
			t.run()
			f := t.evaluate()
			return fmt.Sprintf("%s (%.3f)", f, f.CalibrationError)
		})
	}
}

func ablationSuite(l *lab) {
	pairs := []string{"aspects", "science", "disease", "attack"}
	l.beginAccuracy(pairs)
	for _, setting := range []string{"adapter=[]", "adaptation.centre=false", "columns.abbreviations=false", "columns.groups=[word]", "suggest.calibrate=false"} {
		l.compare(setting, pairs, true, false, scoreWith("--set", setting))
	}
	for _, setting := range []string{"adaptation.centre=false", "columns.abbreviations=false", "columns.groups=[word]", "encoder.use=sentence-transformers/all-MiniLM-L6-v2"} {
		l.compare(setting, pairs, false, false, scoreWith("--set", setting))
	}
}

// fewShotSuite learns from five spans of each label, in the mean of three draws, and from a codebook alone.
func fewShotSuite(l *lab) {
	const draws = 3
	pairs := []string{"attack", "contracts"}
	l.beginAccuracy(pairs)
	for _, encoder := range []string{"none", "auto"} {
		l.compare("five spans a label, encoder "+encoder, pairs, true, false, func(t pairRun) string {
			var mean figures
			for seed := range uint64(draws) {
				few := t
				few.source = l.scratch("few.jsonl")
				writeAll(few.source, drawSpans(readAll(t.source), 5, seed))
				few.run("--encoder", encoder)
				mean.PPV += t.evaluate().PPV / draws
			}
			return mean.String()
		})
	}
	for _, given := range []bool{true, false} {
		l.compare("codebook alone", pairs, given, false, func(t pairRun) string {
			codebook := t
			codebook.source = filepath.Join(filepath.Dir(t.source), "codebook.csv")
			if _, err := os.Stat(codebook.source); err != nil {
				return ""
			}
			codebook.run()
			return t.evaluate().String()
		})
	}
}

// drawSpans returns the documents with n random spans of each label, and leaves out those that then have none.
func drawSpans(documents []host.Document, n int, seed uint64) []host.Document {
	type located struct {
		document int
		span     host.Span
	}
	var all []located
	for i := range documents {
		for _, span := range documents[i].Spans {
			all = append(all, located{i, span})
		}
		documents[i].Spans = nil
	}
	drawn := map[string]int{}
	for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(all)) {
		if one := all[i]; drawn[one.span.Label] < n {
			drawn[one.span.Label]++
			documents[one.document].Spans = append(documents[one.document].Spans, one.span)
		}
	}
	return slices.DeleteFunc(documents, func(d host.Document) bool { return len(d.Spans) == 0 })
}

func reversedSuite(l *lab) {
	pairs := []string{"disease", "senses", "attack", "contracts", "triples"}
	l.beginAccuracy(pairs)
	for _, given := range []bool{true, false} {
		for _, method := range []string{"strings", "svm"} {
			l.compare(method, pairs, given, true, func(t pairRun) string {
				if senses, _ := l.pair("senses"); method == "svm" && t.target == senses {
					return "" // it does not end within ten minutes
				}
				mode := map[bool]string{true: "given", false: "find"}[given]
				if _, err := execute(t.python, "-B", t.peerScript("peer.py"), method, mode, t.source, t.target, t.scratch("peer.jsonl")); err != nil {
					fmt.Fprintln(os.Stderr, "bench: no peer:", err)
					return ""
				}
				check(os.Rename(t.scratch("peer.jsonl"), t.predictions()))
				return t.evaluate().String()
			})
		}
		l.compare("no encoder", pairs, given, true, scoreWith("--encoder", "none"))
	}
}
