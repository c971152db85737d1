package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/postil/postil/host"
)

func init() {
	suites["transfer"] = transferSuite
	suites["transfer-published"] = publishedSuite
	suites["transfer-large"] = largeSuite
}

const (
	published    = "configs/paper-baseline.toml"
	noAdaptation = "configs/no-adaptation.toml"
)

// publishedSuite times the published method. Its runs alternate with the peer's, so that both meet the same machine.
func publishedSuite(l *lab) {
	source, target := l.scale(1)
	once := *l
	once.runs = 1
	var ours, peers []timing
	for range l.runs {
		peers = append(peers, once.script("paper", "find", source, target))
		ours = append(ours, once.sparse(source, target, "--config", published))
	}
	l.report("paper-baseline, speed workload, alternating", "command", middle(ours), "paper find", middle(peers))
	l.transfer("paper-baseline, speed workload", published, source, target, false, "paper find", middle(peers))
	_, large := l.scale(10)
	l.transfer("paper-baseline, ten copies of the target", published, source, large, false, "", timing{})
}

// largeSuite times the default on very many labels, annotations and names.
func largeSuite(l *lab) {
	source, target := l.scale(1)
	l.report("default, speed workload", "command", l.sparse(source, target), "", timing{})
	source, target = l.pair("senses")
	l.report("default, senses with ten copies of the source, places given", "command", l.sparse(l.copies("senses", source, 10), target, "--given"), "", timing{})
	source, target = l.pair("disease")
	l.report("default, disease with a table of 100,000 names", "command", l.sparse(source, target, "--labels", l.names(100_000)), "without the table", l.sparse(source, target))
}

func transferSuite(l *lab) {
	source, target := "examples/transfer/source.jsonl", "examples/transfer/target.jsonl"
	l.transfer("default, bundled example", "", source, target, false, "svm find", l.script("svm", "find", source, target))
	for _, name := range []string{"disease", "contracts"} {
		source, target = l.pair(name)
		peer := l.script("svm", "find", source, target)
		l.transfer("no-adaptation, "+name, noAdaptation, source, target, false, "svm find", peer)
		l.transfer("default, "+name, "", source, target, false, "svm find", peer)
	}
	source, target = l.pair("senses")
	l.transfer("default, senses, places given", "", source, target, true, "paper given", l.script("paper", "given", source, target))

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

// sparse times the command without an encoder.
func (l *lab) sparse(source, target string, flags ...string) timing {
	return l.command(append([]string{"transfer", source, target, "--force", "-o", l.scratch("out.jsonl"), "--fresh", "--encoder", "none"}, flags...)...)
}

// transfer reports one run through the command and through the Go API, without an encoder.
func (l *lab) transfer(name, config, source, target string, given bool, peerName string, peer timing) {
	job := host.TransferJob{Source: source, Target: target, Output: l.scratch("out.jsonl"), Options: host.Options{Given: given, Fresh: true}}
	l.report(name, "command", l.sparse(source, target, "--config="+config, fmt.Sprint("--given=", given)), peerName, peer)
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
