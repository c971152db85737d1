package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/postil/postil/host"
)

func init() { suites["triage"] = triageSuite }

func triageSuite(l *lab) {
	out := l.scratch("verdicts.jsonl")
	measure := func(name, corpus, candidates, encoder, peerName string, peer timing) {
		l.each(name, job{args: []string{"triage", corpus, candidates, "--encoder", encoder, "--force", "-o", out}, api: func(ctx context.Context) error {
			return failure(host.TriageJob{Corpus: corpus, Candidates: candidates, Output: out}.Triage(ctx, withEncoder(encoder)))
		}}, peerName, peer)
	}
	corpus, candidates := l.corpus("triage/factbook/corpus.jsonl.gz"), l.corpus("triage/factbook/candidates.jsonl.gz")
	measure("factbook", corpus, candidates, "none", "", timing{})
	l.uncached(smallEncoder, func() {
		measure("factbook, "+smallEncoder+", no vectors cached", corpus, candidates, smallEncoder, "", timing{})
		source, target := l.pair("disease")
		l.report("disease's target beside its source, likewise", "command",
			l.command("triage", source, target, "--encoder", smallEncoder, "--force", "-o", out), "", timing{})
	})
	source, target := l.scale(1)
	measure("the speed workload", source, target, "none", "paper find", l.script("paper", "find", source, target))
	large := l.generated("corpus10.jsonl", func(path string) { writeCorpusCopies(source, path, 10) })
	measure("the same with ten times the corpus", large, target, "none", "", timing{})
}

// writeCorpusCopies repeats a corpus under new ids and labels. Triage indexes equal
// sentences once, so in each further copy a tenth of the spaces become a letter,
// which joins two words into a new one and moves no offset.
func writeCorpusCopies(from, to string, copies int) {
	check(host.WriteCorpus(context.Background(), to, host.Format{}, func(yield func(host.Document, error) bool) {
		for n := range copies {
			for document, err := range host.ReadCorpus(from, host.Format{}) {
				var text strings.Builder
				spaces := 0
				for _, r := range document.Text {
					if r == ' ' {
						spaces++
						if n > 0 && spaces%10 == n%10 {
							r = 'x'
						}
					}
					text.WriteRune(r)
				}
				document.ID, document.Text = fmt.Sprint(document.ID, "-", n), text.String()
				for i := range document.Spans {
					document.Spans[i].Label += fmt.Sprint("-", n)
				}
				if !yield(document, err) {
					return
				}
			}
		}
	}))
}
