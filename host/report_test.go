package host_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/postil/postil/host"
	"github.com/postil/postil/host/internal/format/report/reporttest"
)

// experiment runs a config of a folder that `postil init` made, and returns the run folder.
func experiment(t *testing.T, dir, config string, sets ...string) (string, *host.Results) {
	t.Helper()
	path := filepath.Join(dir, config)
	cfg, err := host.LoadConfig(path, sets...)
	if err != nil {
		t.Fatal(err)
	}
	run := t.TempDir()
	results, err := host.Run(host.Runtime{}.Context(t.Context()), cfg, host.RunOptions{Dir: run, Config: path, Sets: sets})
	if err != nil {
		t.Fatal(err)
	}
	return run, results
}

func initialised(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	if err := host.Init(t.Context(), dir); err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// adaptersConfig has an adapter so reckless that the guard drops its advice, a sweep that the
// guard can judge, and one that it cannot.
const adaptersConfig = `
[experiment]
show = "threshold"
[[experiment.data]]
name = "reviews"
inputs = { source = "examples/transfer/source.jsonl", target = "examples/transfer/target.jsonl" }
[[experiment.data]]
name = "given 给定"
places = "given"
inputs = { source = "examples/transfer/source.jsonl", target = "examples/transfer/target.jsonl" }
[[experiment.system]]
name = "none"
set.adapter = []
[[experiment.system]]
name = 'reckless_100% & \sure {of} #it'
set.adapter = [{ use = "self-training", params = { confidence = 0, weight = 1 } }]
[[experiment.system]]
name = "threshold"
sweep.suggest.threshold = [0.999, 0.4]
[[experiment.system]]
name = "top"
sweep.suggest.top = [5, 6]
`

// One sentence has two mentions. The predictions give the second a wrong label, where the gold has one that the source lacks.
var mentions = map[string]string{
	"source.jsonl": `{"id": "s", "text": "Asthma and gout.", "spans": [{"start": 0, "end": 6, "label": "asthma"}, {"start": 11, "end": 15, "label": "gout"}]}`,
	"gold.jsonl":   `{"id": "d", "text": "Asthma follows rickets.", "spans": [{"start": 0, "end": 6, "label": "asthma"}, {"start": 15, "end": 22, "label": "rickets"}]}`,
	"made.jsonl":   `{"id": "d", "text": "Asthma follows rickets.", "spans": [{"start": 15, "end": 22, "label": "gout", "score": 0.5}, {"start": 0, "end": 14, "label": "flu"}]}`,
	"mentions.toml": `experiment.data = [{ name = "d", inputs = { source = "source.jsonl", target = "gold.jsonl" } }]
experiment.system = [{ name = "made", predictions.d = "made.jsonl" }]`,
	"adapters.toml": adaptersConfig,
}

// strayCounts follows every link that is a count, and gives those that lead to another number of cases.
const strayCounts = `(async () => {
	const links = all("td a").filter((a) => /^\d+$/.test(a.textContent)), stray = [];
	for (const link of links) {
		if (link.hash !== location.hash) await moved(() => link.click());
		const view = all("[data-view]").find((block) => block.dataset.view === new URLSearchParams(link.hash.slice(1)).get("view"));
		if (parseInt(all(".count", view)[0].textContent) !== Number(link.textContent)) stray.push(link.hash);
	}
	return links.length ? stray : "no links";
})()`

func TestTheGuardInAnExperiment(t *testing.T) {
	dir := initialised(t, mentions)
	run, results := experiment(t, dir, "adapters.toml")
	rows := results.Data[0].Rows
	reckless, threshold, top := rows[1], rows[2], rows[4]
	if got := strings.Join(reckless.NotInEffect, "; "); got != "the guard dropped the advice of self-training; its predictions equal the baseline's" {
		t.Errorf("the reckless adapter is marked with %q", got)
	}
	_, unguarded := experiment(t, dir, "adapters.toml", "experiment.show=none", "guard.enabled=false")
	if want := unguarded.Data[0].Rows[1].Estimates[0].Value; len(reckless.Unguarded) == 0 || reckless.Unguarded[0] != want {
		t.Errorf("its unguarded figures are %v, and it scores %v with the guard off", reckless.Unguarded, want)
	}
	if threshold.ChosenBy != "guard" || threshold.Variant[0].Value != "0.4" {
		t.Errorf("of the thresholds, %s chose %s", threshold.ChosenBy, threshold.Variant)
	}
	if top.ChosenBy != "tie" || len(top.Tied) != 2 {
		t.Errorf("of variants that score alike, %s chose %s", top.ChosenBy, top.Variant)
	}
	tables, err := os.ReadFile(filepath.Join(run, "table.tex"))
	if err != nil {
		t.Fatal(err)
	}
	t.Run("table.tex", func(t *testing.T) { reporttest.ExpectLaTeXFits(t, string(tables), "10pt") })

	t.Run("report.html", func(t *testing.T) {
		b := reporttest.NewBrowser(t)
		b.Open(results.Report)
		b.Expect("only the measures that suit", `all("th", all("table")[0]).map((th) => th.textContent)`, "system,reviews (sentence-f1),given 给定 (ppv@1),mean")
		b.Expect("no others", `/exact-/.test(texts("th"))`, "false")
		b.Expect("the mark", `all("td", all("table")[0])[5].textContent`, fmt.Sprintf("%.3f†unguarded\n%.3f", reckless.Estimates[0].Value, reckless.Unguarded[0]))
		b.Expect("the tie", `texts("td small").includes("guard: no choice, mean of 2")`, "true")
		b.Expect("the coverage", `all("figcaption")[0].textContent.includes("91.8% on reviews")`, "true")
		b.Expect("the legend", `texts("article:first-of-type .key li")`, "Bold: the best|Green: better than the baseline, p < 0.05|Red: worse")
		b.Expect("table.tex is offered", `(await saved(all("[aria-label='Download table.tex']")[0]))[1]`, string(tables))
		// It reads precision and recall off the first plot's lines, where they cross the threshold in use.
		const crossing = `(() => {
			const x = all(".curves .rule")[0].getPointAtLength(0).x, { top, bottom } = JSON.parse(all(".curves .frame")[0].text);
			const corners = (line) => line.getAttribute("d").slice(1).split("L").map((corner) => corner.split(" ").map(Number));
			return all(".curves .line").slice(0, 2).map((line) => ((bottom - corners(line).find((c) => Math.abs(c[0] - x) < 0.1)[1]) / (bottom - top)).toFixed(3));
		})()`
		b.Expect("the threshold is marked", `all(".curves .label")[0].textContent`, "0.40 in use")
		b.Expect("the curves meet the table", crossing, fmt.Sprintf("%.3f,%.3f", threshold.Estimates[1].Value, threshold.Estimates[2].Value))
		b.Eval(`all(".curves select").map((select) => ((select.selectedIndex = 1), select.dispatchEvent(new Event("input"))))`)
		b.Expect("one label's curves meet its row", crossing, b.Eval(`all("td", all("td a")[0].closest("tr")).slice(6, 8).map((td) => td.textContent)`))
		b.Expect("counts that lead elsewhere", strayCounts, "")
		b.ExpectFit()
	})
}

func TestReportsInABrowser(t *testing.T) {
	tab, dir := reporttest.NewBrowser(t), initialised(t, mentions)
	open := func(t *testing.T, config string, sets ...string) reporttest.Browser {
		_, results := experiment(t, dir, config, sets...)
		b := tab.For(t)
		b.Open(results.Report)
		b.ExpectFit()
		return b
	}

	t.Run("transfer", func(t *testing.T) {
		b := open(t, "mentions.toml", "experiment.measures=sentence-f1", "experiment.data.0.inputs.gold="+filepath.Join(dir, "gold.jsonl"))
		b.Expect("a wrong suggestion's gold", `(filter(".documents", { verdict: "wrong" }), all("aside dd")[1].textContent)`, "rickets (the source lacks this label)")
		b.Expect("from a label to its miss", `(await moved(() => all("td a")[0].click()), texts("aside h4, aside dt, aside dd"))`,
			"asthma · missed|Suggested in its place|flu on “Asthma follows” (the source lacks this label)")
		b.Expect("the command", `all("pre")[0].textContent`, "postil run mentions.toml --set experiment.measures=sentence-f1 --set experiment.data.0.inputs.gold=gold.jsonl\n")
		b.Expect("the settings", `all("pre")[1].textContent.includes('source = ["source.jsonl"]')`, "true")
		b.Expect("absolute paths", fmt.Sprintf(`document.documentElement.outerHTML.includes(%q)`, filepath.Dir(dir)), "false")
		b.Expect("the copy with the tables alone", `saved(all(".notice button")[0]).then(([, page]) => [/sentence-f1/.test(page), /rickets/.test(page)])`, "true,false")
	})

	t.Run("triage", func(t *testing.T) {
		b := open(t, "configs/triage.toml")
		b.Expect("counts that lead elsewhere", strayCounts, "")
		b.Eval(`(filter(".cases", { "class by default": "revised" }), all(".open")[0].click())`)
		b.Expect("the rule", `all(".details p")[0].textContent`, "Rule 2, revised: it rewrites its base, and it can replace it.")
		b.Expect("its conditions", `texts(".details b")`, "rewrites its base|yes|can replace its base|yes")
		b.Expect("its figures and the diff", `[/changed 0\.\d+, kept/.test(texts(".details td")), all(".diff del").length > 0, all(".diff ins").length > 0]`, "true,true,true")
		b = open(t, "configs/triage.toml", "experiment.show=five indicators")
		b.Expect("the indicators", `(all(".open")[0].click(), all(".details b")[0].textContent)`, "this candidate")
	})

	t.Run("rerank", func(t *testing.T) {
		b := open(t, "configs/rerank.toml", "experiment.show=search engine")
		b.Expect("a question's ranking agrees with its row", `(() => {
			const row = all("tr.opens")[0];
			row.click();
			const ranking = all(".details table tbody tr");
			return [ranking.length === Number(row.cells[2].textContent), ranking.find((r) => r.querySelector(".good")).cells[0].textContent === row.cells[4].textContent];
		})()`, "true,true")
	})

	t.Run("localise", func(t *testing.T) {
		b := open(t, "configs/localise.toml")
		b.Expect("counts that lead elsewhere", strayCounts, "")
		b.Expect("wrong translations", `(filter(".cases", { "baseline is": "wrong" }), all("tbody tr", all(".cases")[0]).map((row) => row.cells[1].textContent === row.cells[3].textContent)[0])`, "false")
		b = open(t, "configs/localise.toml", "experiment.data.1.inputs.gold=[]")
		b.Expect("without gold", `all(".cases")[1].querySelector("tbody").textContent.includes("Buque")`, "true")
	})

	t.Run("vectors", func(t *testing.T) {
		b := open(t, "configs/vectors.toml")
		b.Expect("each word has a line to its dot", `[all(".label").length > 0, all(".label").length === all(".leader").length]`, "true,true")
	})
}
