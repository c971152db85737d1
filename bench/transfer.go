package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/postil/postil/host"
)

func init() { suites["transfer"] = transferSuite }

const (
	published    = "configs/paper-baseline.toml"
	noAdaptation = "configs/no-adaptation.toml"
)

func transferSuite(l *lab) {
	source, target := l.scale(1)
	_, large := l.scale(10)
	l.transfer("paper-baseline, speed workload", published, source, target, false, "paper find", l.script("paper", "find", source, target))
	l.transfer("paper-baseline, ten copies of the target", published, source, large, false, "", timing{})

	source, target = "examples/transfer/source.jsonl", "examples/transfer/target.jsonl"
	l.transfer("default, bundled example", "", source, target, false, "svm find", l.script("svm", "find", source, target))
	for _, name := range []string{"disease", "contracts"} {
		source, target = l.pair(name)
		peer := l.script("svm", "find", source, target)
		l.transfer("no-adaptation, "+name, noAdaptation, source, target, false, "svm find", peer)
		l.transfer("default, "+name, "", source, target, false, "svm find", peer)
	}
	source, target = l.pair("senses")
	l.transfer("default, senses, places given", "", source, target, true, "paper given", l.script("paper", "given", source, target))
	l.report("default, senses with ten copies of the source, places given", "command",
		l.command("transfer", l.copies("senses", source, 10), target, "--given", "--encoder", "none", "--force", "-o", l.scratch("out.jsonl")), "", timing{})

	short := l.scratch("short.jsonl")
	check(os.WriteFile(short, []byte(`{"id": "a", "text": "The patient had a long history of asthma, and was found to have breast cancer."}`), 0o666))
	quick := *l
	quick.runs = 21
	version := quick.command("--version")
	for _, name := range []string{"disease", "senses"} {
		model := l.scratch(name + ".model")
		source, target = l.pair(name)
		l.report("train on "+name, "command", must(execute(l.postil, "train", source, "--target", target, "--fresh", "--encoder", "none", "--force", "-o", model)), "", timing{})
		l.report(fmt.Sprintf("annotate one short document, %s, model of %s", name, mebibytes(must(os.Stat(model)).Size())), "command",
			quick.command("annotate", model, short, "--force", "-o", l.scratch("out.jsonl")), "postil --version", version)
	}
}

// transfer reports one run through the command and through the Go API, without an encoder.
func (l *lab) transfer(name, config, source, target string, given bool, peerName string, peer timing) {
	job := host.TransferJob{Source: source, Target: target, Output: l.scratch("out.jsonl"), Options: host.Options{Given: given, Fresh: true}}
	l.report(name, "command", l.command("transfer", source, target, "--force", "-o", job.Output, "--fresh", "--encoder", "none", "--config="+config, fmt.Sprint("--given=", given)), peerName, peer)
	l.report(name, "Go API", l.api(func(ctx context.Context) error {
		_, err := job.Transfer(ctx, must(host.LoadConfig(config, "encoder.use=none")))
		return err
	}), peerName, peer)
}

// copies returns the path of a corpus repeated under new ids.
func (l *lab) copies(name, path string, n int) string {
	return l.generated(fmt.Sprintf("%s-%d.jsonl", name, n), func(out string) {
		documents := slices.Repeat(readAll(path), n)
		for i := range documents {
			documents[i].ID = fmt.Sprint(i)
		}
		writeAll(out, documents)
	})
}

func readAll(path string) (documents []host.Document) {
	for document, err := range host.ReadCorpus(path, host.Format{}) {
		documents = append(documents, must(document, err))
	}
	return documents
}

func writeAll(path string, documents []host.Document) {
	check(host.WriteCorpus(context.Background(), path, host.Format{}, host.Documents(documents...)))
}
