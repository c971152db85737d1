package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/postil/postil/host"
)

func init() { suites["localise"] = localiseSuite }

func localiseSuite(l *lab) {
	data, cfg := l.corpus("localise"), must(host.LoadConfig(""))
	both := func(name string, j host.LocaliseJob, peerName string, peer timing) {
		j.From, j.To, j.Output = "en", "es", l.scratch("localised.nt")
		args := []string{"localise", j.Ontology, "--from", j.From, "--to", j.To, "--force", "-o", j.Output, "--system=" + j.System, "--save=" + j.Save}
		for _, path := range j.Parallel {
			args = append(args, "--parallel", path)
		}
		for _, path := range j.Lexicons {
			args = append(args, "--lexicon", path)
		}
		l.each(name, job{args: args, api: func(ctx context.Context) error { return failure(host.Localise(ctx, cfg, j)) }}, peerName, peer)
	}

	source, target := l.scale(1)
	script, system := l.script("paper", "find", source, target), l.scratch("en-es.system")
	training := host.LocaliseJob{
		Parallel: must(filepath.Glob(filepath.Join(data, "parallel/*.en-es.tsv.gz"))),
		Lexicons: must(filepath.Glob(filepath.Join(data, "lexicon/*.en-es.tsv.gz"))),
	}
	training.Ontology = filepath.Join(data, "unesco/half.ttl.gz")
	both("train, tune and translate half of unesco", training, "peer.py paper find", script)
	training.Ontology, training.Save = filepath.Join(data, "unesco/english.ttl.gz"), system
	both("train, save and translate unesco", training, "peer.py paper find", script)

	hpo := host.LocaliseJob{Ontology: filepath.Join(data, "hpo/english.ttl.gz"), From: "en", To: "es", System: system}
	labels := must(host.Localise(host.Runtime{}.Context(context.Background()), cfg, hpo))
	for _, n := range []int{100, len(labels), 10 * len(labels)} {
		// Apertium gets a sentence for each label, or it would move words from one to the next.
		list, lines := []byte("label\n"), []byte{}
		for i := range n {
			text := labels[i%len(labels)].Text
			list, lines = fmt.Appendf(list, "\"%s\"\n", strings.ReplaceAll(text, `"`, `""`)), fmt.Appendf(lines, "%s .\n", text)
		}
		job, plain := hpo, l.scratch("labels.txt")
		if n != len(labels) {
			job.Ontology = l.scratch("labels.csv")
			check(os.WriteFile(job.Ontology, list, 0o666))
		}
		check(os.WriteFile(plain, lines, 0o666))
		both(fmt.Sprintf("%d of hpo's labels, with a saved system", n), job, "Apertium", l.peer("apertium", "-u", "eng-spa", plain, l.scratch("labels.es.txt")))
	}
}
