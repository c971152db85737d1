package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/postil/postil/host"
)

func init() { suites["interfaces"] = interfacesSuite }

// job is one case, as each interface takes it.
type job struct {
	args   []string
	api    func(ctx context.Context) error
	python string // a statement, or empty if the package lacks the feature
}

// each times a job through every interface that has it. Without a peer, the others are compared with the command.
func (l *lab) each(name string, j job, peerName string, peer timing) {
	command := l.command(j.args...)
	l.report(name, "command", command, peerName, peer)
	if peer.wall == 0 {
		peerName, peer = "command", command
	}
	l.report(name, "Go API", l.api(j.api), peerName, peer)
	if j.python != "" {
		l.report(name, "Python", l.inPython(j.python), peerName, peer)
	}
}

// withEncoder returns the config that the flag --encoder gives.
func withEncoder(name string) *host.Config { return must(host.LoadConfig("", "encoder.use="+name)) }

// sized is a pair of corpora with its name in the table.
type sized struct{ name, source, target string }

// smallAndLarge returns the inputs of the features that have no workload of their own.
func (l *lab) smallAndLarge() []sized {
	small, large := sized{name: "science"}, sized{name: "german, ten copies of the target"}
	small.source, small.target = l.pair("science")
	large.source, large.target = l.pair("german")
	large.target = l.copies("german-target", large.target, 10)
	return []sized{small, large}
}

// interfacesSuite times the features that the command, the Go API and Python all have.
// Only embed uses an encoder, whose time would hide the differences.
func interfacesSuite(l *lab) {
	for _, in := range l.smallAndLarge() {
		l.transferJobs(in)
		l.runJob(in)
	}
	source, target := l.pair("aspects")
	l.embedJob("embed aspects' target", target)
	l.embedJob("embed aspects' source", source)
}

func (l *lab) transferJobs(in sized) {
	model, out := l.scratch("interfaces.model"), l.scratch("out.jsonl")
	training := host.TransferJob{Source: in.source, Target: in.target, Output: model, Options: host.Options{Fresh: true}}
	annotating := host.TransferJob{Source: in.source, Target: in.target, Model: model, Output: out, Options: training.Options}
	flags := []string{"--fresh", "--force", "-o"}
	l.each("transfer, "+in.name, job{
		slices.Concat([]string{"transfer", in.source, in.target, "--encoder", "none"}, flags, []string{out}),
		func(ctx context.Context) error { return failure(annotating.Transfer(ctx, withEncoder("none"))) },
		fmt.Sprintf("postil.transfer(%q, %q, fresh=True, encoder='none')", in.source, in.target),
	}, "", timing{})
	l.each("train, "+in.name, job{
		slices.Concat([]string{"train", in.source, "--target", in.target, "--encoder", "none"}, flags, []string{model}),
		func(ctx context.Context) error { return training.Train(ctx, withEncoder("none")) },
		fmt.Sprintf("postil.train(%q, %q, output=%q, force=True, fresh=True, encoder='none')", in.source, in.target, model),
	}, "", timing{})
	l.each("annotate, "+in.name, job{
		slices.Concat([]string{"annotate", model, in.target}, flags, []string{out}),
		func(ctx context.Context) error { return failure(annotating.Annotate(ctx, withEncoder("none"))) },
		fmt.Sprintf("postil.Model(%q).annotate(%q, fresh=True)", model, in.target),
	}, "", timing{})
	l.each("eval, "+in.name, evalJob(in.source, in.target, out), "", timing{})
}

func evalJob(source, gold, predicted string) job {
	read := func(path string) host.Corpus { return host.ReadCorpus(path, host.Format{}) }
	return job{
		[]string{"eval", gold, predicted, "--source", source},
		func(ctx context.Context) error {
			return failure(host.Evaluate(ctx, read(gold), read(predicted), host.EvaluateOptions{Source: read(source)}))
		},
		fmt.Sprintf("postil.evaluate(%q, %q, source=%q)", gold, predicted, source),
	}
}

// runJob times an experiment with one system.
func (l *lab) runJob(in sized) {
	config, folder := l.scratch("interfaces.toml"), l.scratch("interfaces-run")
	check(os.WriteFile(config, fmt.Appendf(nil, `encoder.use = "none"
[experiment]
data = [{ name = "pair", inputs = { source = %q, target = %q } }]
system = [{ name = "default" }]
`, in.source, in.target), 0o666))
	l.experiment("run, "+in.name, job{
		[]string{"run", config, "-o", folder},
		func(ctx context.Context) error {
			return failure(host.Run(ctx, must(host.LoadConfig(config)), host.RunOptions{Dir: folder}))
		},
		fmt.Sprintf("postil.run(%q, output=%q)", config, folder),
	}, folder, "", timing{})
}

func (l *lab) embedJob(name, corpus string) {
	embedding := host.EmbedJob{Input: corpus, Output: l.scratch("embedded.jsonl"), Encoder: smallEncoder}
	l.uncached(smallEncoder, func() {
		l.each(name+", no vectors cached", job{
			[]string{"embed", corpus, "--encoder", smallEncoder, "--force", "-o", embedding.Output},
			embedding.Embed,
			fmt.Sprintf("postil.embed(%q, encoder=%q)", corpus, smallEncoder),
		}, "", timing{})
	})
}
