package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/postil/postil/host"
)

func init() { suites["experiment"] = experimentSuite }

const sweepValues = 20

func experimentSuite(l *lab) {
	benchSweep(l)
	benchEval(l, "attack")
	benchEval(l, "senses")
}

// benchSweep times a sweep of the weighting factor, with pruning on, beside one run for each value.
func benchSweep(l *lab) {
	config, folder := l.scratch("sweep.toml"), l.scratch("sweep")
	pair := l.corpus("transfer/contracts")
	check(os.WriteFile(config, fmt.Appendf(nil, `extends = %q
pruner.use = "threshold"
weighting.use = "shift"
[experiment]
places = "given"
data = [{ name = "contracts", inputs = { source = %q, target = %q } }]
system = [{ name = "both" }]
`, must(filepath.Abs("configs/paper-baseline.toml")), filepath.Join(pair, "source.jsonl.gz"), filepath.Join(pair, "target.jsonl.gz")), 0o666))
	var values []string
	var separate timing
	for i := range sweepValues {
		values = append(values, fmt.Sprintf("%.1f", math.Pow(1000, float64(i)/(sweepValues-1))))
		check(os.RemoveAll(folder))
		one := must(execute(l.postil, "run", config, "-o", folder, "--set", "weighting.params.wf="+values[i]))
		separate = timing{separate.wall + one.wall, separate.cpu + one.cpu, max(separate.memory, one.memory)}
	}
	sweep := "experiment.system.0.sweep.weighting.params.wf=[" + strings.Join(values, ",") + "]"
	name, peer := fmt.Sprintf("sweep of %d values on contracts", sweepValues), fmt.Sprint(sweepValues, " separate runs")
	l.experiment(name, job{args: []string{"run", config, "-o", folder, "--set", sweep}, api: func(ctx context.Context) error {
		return failure(host.Run(ctx, must(host.LoadConfig(config, sweep)), host.RunOptions{Dir: folder}))
	}}, folder, peer, separate)
}

// experiment is each for a job with a run folder, where a finished run would not be done again.
func (l *lab) experiment(name string, j job, folder, peerName string, peer timing) {
	l.prepared(func() { check(os.RemoveAll(folder)) }, func() { l.each(name, j, peerName, peer) })
}

// benchEval times all four protocols beside the script's one, by sentence.
func benchEval(l *lab, pair string) {
	source, gold := l.corpus("transfer/"+pair+"/source.jsonl.gz"), l.corpus("transfer/"+pair+"/target.jsonl.gz")
	predicted := l.generated("eval-"+pair+".jsonl", func(path string) {
		must(execute(l.postil, "transfer", "-c", "configs/paper-baseline.toml", "--given", source, gold, "--force", "-o", path))
	})
	peer := l.peer(l.python, "-B", l.peerScript("score.py"), "sentence", source, gold, predicted)
	l.each("eval on "+pair, evalJob(source, gold, predicted), "score.py", peer)
}
