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
	measure := func(name, corpus, candidates string, peer timing) {
		peerName := ""
		if peer.wall > 0 {
			peerName = "peer.py paper find"
		}
		job := []string{"triage", corpus, candidates, "--force", "-o", out}
		l.report(name, "command, no vectors cached", l.commandAnew("all-MiniLM-L6-v2", job...), peerName, peer)
		l.report(name, "command, no encoder", l.command(append(job, "--encoder", "none")...), peerName, peer)
		l.report(name, "Go API, no encoder", l.api(func(ctx context.Context) error {
			_, err := host.TriageJob{Corpus: corpus, Candidates: candidates, Output: out}.Triage(ctx, must(host.LoadConfig("", "encoder.use=none")))
			return err
		}), peerName, peer)
	}
	measure("factbook", l.corpus("triage/factbook/corpus.jsonl.gz"), l.corpus("triage/factbook/candidates.jsonl.gz"), timing{})
	source, target := l.scale(1)
	measure("scale", source, target, l.script("paper", "find", source, target))
	large := l.generated("corpus10.jsonl", func(path string) { writeCorpusCopies(source, path, 10) })
	measure("scale, ten times the corpus", large, target, timing{})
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
