package experiment

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/format/report/reporttest"
	"github.com/postil/postil/host/internal/platform/files"
)

const twoDataSets = `windows.size = 10
[experiment]
task = "toy"
corpora = "corpora"
[[experiment.data]]
name = "d"
inputs = { text = "text", gold = "gold" }
[[experiment.data]]
name = "e"
from_corpora = { text = "text", gold = "text" }
set.seed = 3
[[experiment.system]]
name = "base"
[[experiment.system]]
name = "dropped"
[[experiment.system]]
name = "better"
set.windows.size = 17
`

func TestEveryFileMarksWhatDidNotTakeEffect(t *testing.T) {
	setUp(t)
	if err := os.Mkdir("corpora", 0o700); err != nil {
		t.Fatal(err)
	}
	write(t, "corpora/text", "c")
	write(t, "e.toml", twoDataSets)
	results := mustRunToy(t, "run")
	folder := folderContents("run")
	folder["terminal"] = results.String()
	if strings.Contains(folder["terminal"], "Bold") {
		t.Errorf("plain text has no bold:\n%s", folder["terminal"])
	}
	for name, parts := range map[string][]string{
		"terminal": {"dropped†", "0.550†  as the baseline", "unguarded 0.050", "34.5% on d"},
		markdownFile: {
			"| system | d | e | mean |", "| base | 0.550 | 0.650 | 0.600 |", `| better | **0.900**\* | **1.000**\* | **0.950** |`,
			"| dropped† | 0.550† (unguarded 0.050) | 0.650† (unguarded 0.050) | 0.600† (unguarded 0.050) |",
			"| data | system | share |\n", "(the guard dropped it; its predictions equal the baseline's) | 0.550† (as the baseline unguarded 0.050) |", "34.5% on d", "Bold: the best.",
		},
		latexFile:   {`dropped\textsuperscript{$\dagger$}`, "unguarded 0.050", `34.5\% on d`, "Bold: the best."},
		csvFile:     {"d,dropped,,,all,share,0.550000,", "d,dropped,,,1,errors,9.000000,,,,,,,,19.000000,\"the guard dropped it; its predictions equal the baseline's\",0.345000"},
		metricsFile: {`"not_in_effect"`, `"unguarded"`, `"coverage": 0.345`},
		reportFile:  {"<sup>†</sup>", "unguarded 0.050", "dropped†</bdi>", "34.5% on d", "corpora/text"},
	} {
		for _, part := range parts {
			if !strings.Contains(folder[name], part) {
				t.Errorf("%s lacks %q:\n%.2000s", name, part, folder[name])
			}
		}
	}
}

func TestPluginsAreListedWithVersionAndHash(t *testing.T) {
	plugin, _ := filepath.Abs("../../plugin/wasm/testdata/abi1.wasm")
	sum, err := files.Hash(plugin)
	if err != nil {
		t.Fatal(err)
	}
	setUp(t)
	const key = "experiment.system.0.set.similarity."
	results := mustRunToy(t, "run", key+"wasm="+plugin, key+"params.s=right", key+"params.file=./text")
	folder := folderContents("run")
	if want := "| base | echo (similarity) | v | " + sum + " |"; !strings.Contains(folder[markdownFile], want) || !strings.Contains(folder[metricsFile], sum) {
		t.Errorf("the plugin is missing from the metrics, or from\n%s", folder[markdownFile])
	}
	t.Run("table.tex", func(t *testing.T) { reporttest.ExpectLaTeXFits(t, folder[latexFile], "10pt") })
	t.Run("report.html", func(t *testing.T) {
		page, _ := filepath.Abs(results.Report)
		b := reporttest.NewBrowser(t)
		b.Open(page)
		b.Expect("the plugin", `texts("article:last-of-type > figure td bdi")`, "base|echo|v|"+sum)
	})
}

func TestTheMetricsOfTheFirstReleaseArePrinted(t *testing.T) {
	var results Results
	if err := files.ReadJSON(filepath.Join("testdata", "metrics-1.json"), &results); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"guard: wf=10", "0.883  +0.059 p=0.005", "[0.740, 0.887]"} {
		if !strings.Contains(results.String(), want) {
			t.Errorf("the table lacks %q:\n%s", want, &results)
		}
	}
}

func TestTheReportsPathsAreRelative(t *testing.T) {
	setUp(t)
	here, _ := filepath.Abs(".")
	var p plan
	p.recordCommand(Options{Config: filepath.Join(here, "configs", "my run.toml"), Sets: []string{
		"seed=2", "experiment.slurm.cpus=4", "a=" + filepath.Join(here, "gold"), `b=["text", "en"]`, "c=[./gold]",
	}})
	if want := `postil run 'my run.toml' --set seed=2 --set a=../gold --set 'b=["text", "en"]' --set 'c=[../gold]'`; p.Command != want {
		t.Errorf("got %s", p.Command)
	}
	if got := p.relative("/elsewhere/someone/data/source.jsonl"); got != "…/data/source.jsonl" {
		t.Errorf("got %s", got)
	}
}
