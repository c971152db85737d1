package experiment

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/host/internal/task"
)

// toy gets the first windows.size + seed of 20 units right, and its guard prefers a size of 4.
type toy struct {
	predicted, shared int
	failAt            int
}

func (*toy) Spec() task.Spec {
	return task.Spec{Required: []string{"text"}, Optional: []string{"gold"}, Predictions: "right.json", Measures: []string{"share", "errors"}}
}

func (fake *toy) Predict(ctx context.Context, t task.Trial) error {
	if fake.predicted++; fake.predicted == fake.failAt {
		return errors.New("killed")
	}
	if t.Name == "dropped" {
		if err := t.Save(ctx, "unguarded.json", 1); err != nil {
			return err
		}
	}
	_, _ = cache.Get(ctx, cache.NewKey("stage"), func() (int, error) { fake.shared++; return 0, nil })
	return t.Save(ctx, "right.json", config.Section[window.Windows](t.Config).Size+int(config.Section[config.Common](t.Config).Seed))
}

func (*toy) GuardScore(_ context.Context, t task.Trial) (float64, error) {
	off := config.Section[window.Windows](t.Config).Size - 4
	return -float64(off * off), nil
}

func (*toy) Audit(t task.Trial) (task.Audit, error) {
	if t.Name != "dropped" {
		return task.Audit{}, nil
	}
	return task.Audit{Notes: []string{"the guard dropped it"}, Unguarded: filepath.Join(t.Dir, "unguarded.json")}, nil
}

func (*toy) Scope(context.Context, task.Trial) (task.Scope, error) {
	return task.Scope{Measures: []string{"share"}, Coverage: 0.345}, nil
}

func (*toy) Score(_ context.Context, t task.Trial) (*metric.Scores, error) {
	var right int
	if err := files.ReadJSON(t.Predictions, &right); err != nil || t.Inputs.One("gold") == "" {
		return nil, err
	}
	scores := &metric.Scores{Unit: "toys", Measures: []metric.Measure{metric.Ratio("share", 0, 1), {
		Name: "errors", LowerIsBetter: true, Of: func(sums []float64) float64 { return sums[1] - sums[0] },
	}}}
	for i := range 20 {
		scores.Units = append(scores.Units, []float64{float64(min(1, max(0, right-i))), 1})
	}
	return scores, nil
}

func (*toy) Report(_ context.Context, trials []task.Trial) ([]report.Block, error) {
	return []report.Block{report.Text("shown: " + trials[0].Name)}, nil
}

const toyExperiment = `windows.size = 2
[experiment]
task = "toy"
seeds = [0, 2]
show = "swept"
[[experiment.data]]
name = "d"
inputs = { text = "text", gold = "gold" }
[[experiment.system]]
name = "base"
[[experiment.system]]
name = "swept"
sweep.windows.size = [1, 4, 15]
[[experiment.system]]
name = "elsewhere"
predictions.d = "elsewhere.json"
`

func write(t *testing.T, name, content string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

var tasks = Tasks{}

func setUp(t *testing.T) *toy {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{"e.toml": toyExperiment, "text": "a", "gold": "b", "elsewhere.json": "10"} {
		write(t, name, content)
	}
	fake := &toy{}
	tasks["toy"] = fake
	return fake
}

func runToy(t *testing.T, dir string, sets ...string) (*Results, error) {
	cfg, err := config.Load[testConfig]("e.toml", sets)
	if err != nil {
		return nil, err
	}
	return tasks.Run(work.WithThreads(hclog.WithContext(t.Context(), hclog.NewNullLogger()), 1), cfg, Options{Dir: dir})
}

func mustRunToy(t *testing.T, dir string, sets ...string) *Results {
	t.Helper()
	results, err := runToy(t, dir, sets...)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func folderContents(dir string) map[string]string {
	contents := map[string]string{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(filepath.Join(dir, name))
		contents[name] = string(data)
		return nil
	})
	return contents
}

func TestRowsAndChoices(t *testing.T) {
	for _, test := range []struct{ set, want string }{
		{"", "base 0.15; swept (guard: windows.size=4) 0.25; swept (oracle: windows.size=15) 0.80; elsewhere 0.50; "},
		{"experiment.measures=errors", "base 17.00; swept (guard: windows.size=4) 15.00; swept (oracle: windows.size=15) 4.00; elsewhere 10.00; "},
		{"experiment.system.1.every_variant=true", "base 0.15; swept (windows.size=1) 0.10; swept (windows.size=4) 0.25; swept (windows.size=15) 0.80; elsewhere 0.50; "},
		{"experiment.system.1.sweep.windows.size=[3,5,15]", "base 0.15; swept (guard: no choice, mean of 2) 0.25; swept (oracle: windows.size=15) 0.80; elsewhere 0.50; "},
		{"experiment.data.0.inputs.gold=[]", "base; swept (guard: windows.size=4); elsewhere; "},
	} {
		fake := setUp(t)
		var rows strings.Builder
		for _, row := range mustRunToy(t, "run", strings.Fields(test.set)...).Data[0].Rows {
			if rows.WriteString(row.name()); row.Estimates != nil {
				fmt.Fprintf(&rows, " %.2f", row.Estimates[0].Value)
			}
			rows.WriteString("; ")
		}
		if got := rows.String(); got != test.want || fake.predicted != 8 || fake.shared != 1 {
			t.Errorf("%s: got %s from %+v, want %s", test.set, got, fake, test.want)
		}
		if page := folderContents("run")[reportFile]; !strings.Contains(page, "shown: swept") || !strings.Contains(page, "against windows.size") {
			t.Errorf("%s: the report lacks the shown system or the sweep's plot", test.set)
		}
	}
}

func TestAStoppedRunResumes(t *testing.T) {
	fake := setUp(t)
	want := mustRunToy(t, "whole").String()
	*fake = toy{failAt: 4}
	if _, err := runToy(t, "stopped"); err == nil || err.Error() != "swept windows.size=1 on d: killed" {
		t.Fatalf("got %v", err)
	}
	write(t, filepath.Join("stopped", trialsFolder, ".postil-unfinished-x"), "half")
	for _, predictions := range []int{5, 0} {
		*fake = toy{}
		if got := mustRunToy(t, "stopped").String(); got != want || fake.predicted != predictions {
			t.Errorf("after %d predictions, not %d:\n%s", fake.predicted, predictions, got)
		}
		if !maps.Equal(folderContents("stopped"), folderContents("whole")) {
			t.Error("the folders differ")
		}
	}
}

func TestResultsAreReusedByContentAlone(t *testing.T) {
	fake := setUp(t)
	first := mustRunToy(t, "")
	mustRunToy(t, "run")
	before := folderContents("run")
	write(t, "text", "changed")
	if _, err := runToy(t, "run"); err == nil || !strings.Contains(err.Error(), "finished run with another version of") || !maps.Equal(before, folderContents("run")) {
		t.Errorf("a finished run was not kept: %v", err)
	}
	*fake = toy{failAt: 8}
	_, _ = runToy(t, "unfinished")
	write(t, "text", "changed again")
	*fake = toy{}
	if mustRunToy(t, "unfinished"); fake.predicted != 8 {
		t.Errorf("only %d trials were run on the changed input", fake.predicted)
	}
	if second := mustRunToy(t, ""); second.Report == first.Report {
		t.Errorf("both runs went to %s", first.Report)
	}
}

func TestTheResolvedConfigIsTheSameRun(t *testing.T) {
	fake := setUp(t)
	mustRunToy(t, "run", "windows.size=3")
	cfg, err := config.Load[testConfig](filepath.Join("run", configFile), nil)
	if err == nil {
		_, err = tasks.Run(hclog.WithContext(t.Context(), hclog.NewNullLogger()), cfg, Options{Dir: "run"})
	}
	if err != nil || fake.predicted != 8 {
		t.Errorf("got %v after %d predictions", err, fake.predicted)
	}
}

func TestMistakesAreFoundBeforeAnythingRuns(t *testing.T) {
	many := "[" + strings.Repeat("1,", 101) + "]"
	for sets, want := range map[string]string{
		"experiment.task=toys":                              `--set: experiment.task: "toys" is none of`,
		"experiment.data=[]":                                "no [[experiment.data]]",
		"experiment.baseline=bass":                          `no system "bass"; the nearest is "base"`,
		"experiment.measures=f1":                            `toy has no measure "f1", only share, errors`,
		"experiment.places=here":                            `experiment.places: must be "given"`,
		"experiment.seeds=[1,1]":                            "has a seed twice",
		"experiment.resamples=1000001":                      "must be from 1 to 1000000",
		"experiment.slurm.shards=1001":                      "must be from 1 to 1000",
		"experiment.data.0.inputs.glod=gold":                `the nearest known one is "gold"`,
		"experiment.data.0.inputs.text=[]":                  `needs "text"`,
		"experiment.data.0.inputs.text=[text,gold]":         "takes one file",
		"experiment.data.0.inputs.text=none":                "experiment.data.0.inputs.text: ",
		"experiment.data.0.name=e":                          `e.toml:16: experiment.system.2.predictions: has no file for the data set "e"`,
		"experiment.data.0.from_corpora.text=a":             "--set experiment.corpora=DIR",
		"experiment.system.1.name=base":                     `"base" is taken`,
		"experiment.system.2.set.seed=1":                    "can have no config, set or sweep",
		"experiment.system.1.set.experiment.task=x":         "holds for the whole experiment",
		"experiment.system.1.sweep.windows.size=[]":         "has no values",
		"experiment.system.1.sweep.windows.size=[1,0]":      "windows.size: must be from 1",
		"experiment.system.1.sweep.windows.sise=[1]":        `the nearest known one is "windows.size"`,
		"experiment.system.1.sweep.influence=[uniform,bad]": `"bad"`,
		"experiment.system.1.sweep.seed=" + many + " experiment.system.1.sweep.windows.size=" + many: "may be at most 10000",
	} {
		fake := setUp(t)
		if _, err := runToy(t, "run", strings.Fields(sets)...); err == nil || !strings.Contains(err.Error(), want) || fake.predicted > 0 || exists("run") {
			t.Errorf("%.60s: got %v, want %s", sets, err, want)
		}
	}
}

// testConfig has the sections that the runner and the toy task read.
type testConfig struct {
	config.Common
	Text text.Settings
	strategy.Choices
	window.Settings
	Experiment Settings
}
