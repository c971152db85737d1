package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/postil/postil/host"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
)

// releaseCommit is release 0.1.0.
const releaseCommit = "e03cc1c"

var buildRelease = flag.Bool("release", false, "build the last release from the repository's history, and try what it made")

// release is a built source tree of an earlier release. In the scripts below its command is
// old-postil, and postil is the present code.
type release struct{ root string }

// TestRelease checks what users of the last release were promised. `make compatibility` runs it.
func TestRelease(t *testing.T) {
	if !*buildRelease {
		t.Skip("it needs -release")
	}
	if exec.CommandContext(t.Context(), "git", "cat-file", "-e", releaseCommit+"^{commit}").Run() != nil {
		t.Skip("this tree lacks the commit " + releaseCommit)
	}
	r := release{t.TempDir()}
	runShell(t, checkout, fmt.Sprintf("git archive %s | tar -x -C '%s'", releaseCommit, r.root))
	runShell(t, r.root, "go build -trimpath -o bin/old-postil ./host/cmd/postil && make -C plugins")
	t.Setenv("PATH", filepath.Join(r.root, "bin")+string(filepath.ListSeparator)+os.Getenv("PATH"))

	t.Run("models", r.models)
	t.Run("translation system", r.translationSystem)
	t.Run("configs", r.configs)
	t.Run("saved runs", r.savedRuns)
	t.Run("plugins", r.plugins)
	t.Run("Go programs", r.goPrograms)
	t.Run("manual", func(t *testing.T) {
		runManual(t, r.root, func(t *testing.T, dir string) { runShell(t, dir, "old-postil init .") })
	})
}

// models checks that a model of the release gives the suggestions that the release gives, scores included.
func (r release) models(t *testing.T) {
	names := t.TempDir()
	for name, documents := range map[string][]byte{
		"source.jsonl": transfertest.Encoded(transfertest.Names(1, 40, 6)),
		"target.jsonl": transfertest.Encoded(transfertest.Names(2, 10, 6)),
	} {
		if err := os.WriteFile(filepath.Join(names, name), documents, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const passages, published = "examples/transfer", "-c configs/paper-baseline.toml"
	for name, training := range map[string]struct{ pair, flags string }{
		"passages":        {passages, ""},
		"phrases":         {names, ""},
		"table of labels": {passages, "--labels examples/transfer/labels.csv"},
		"self-training":   {passages, `--set 'adapter=[{use="self-training"}]'`},
		"published":       {passages, published + " --set pruner=threshold --set weighting=shift"},
		"with a plugin":   {passages, published + " --set similarity.wasm=plugins/similarity/bm25/plugin.wasm"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			runShell(t, r.root, fmt.Sprintf(`pair='%s' out='%s'
				old-postil train "$pair/source.jsonl" --target "$pair/target.jsonl" -o "$out/model" %s
				for places in fresh given; do
					old-postil annotate "$out/model" "$pair/target.jsonl" --$places --explain -o "$out/old-$places.jsonl"
					postil annotate "$out/model" "$pair/target.jsonl" --$places --explain -o "$out/new-$places.jsonl"
				done`, training.pair, dir, training.flags))
			for _, places := range []string{"fresh", "given"} {
				want := suggestionsIn(t, filepath.Join(dir, "old-"+places+".jsonl"))
				got := suggestionsIn(t, filepath.Join(dir, "new-"+places+".jsonl"))
				if len(want) == 0 || len(got) != len(want) {
					t.Fatalf("--%s gives %d suggestions, and gave %d", places, len(got), len(want))
				}
				for i := range want {
					if got[i] != want[i] {
						t.Fatalf("--%s gives\n%s\nand gave\n%s", places, got[i], want[i])
					}
				}
			}
		})
	}
}

// suggestionsIn returns each span of a corpus as its document's id and its JSON.
func suggestionsIn(t *testing.T, path string) (spans []string) {
	t.Helper()
	for line := range strings.Lines(contentOf(t, path)) {
		var document struct {
			ID    string
			Spans []json.RawMessage
		}
		if err := json.Unmarshal([]byte(line), &document); err != nil {
			t.Fatal(err)
		}
		for _, span := range document.Spans {
			spans = append(spans, document.ID+" "+string(span))
		}
	}
	return spans
}

// translationSystem checks that a saved system translates as the text that it was trained on does.
func (r release) translationSystem(t *testing.T) {
	dir := t.TempDir()
	runShell(t, filepath.Join(r.root, "examples/localise"), fmt.Sprintf(`out='%s'
		job='localise shipping.csv --from en --to es'
		text='--parallel parallel.en-es.tsv --lexicon lexicon.en-es.tsv --comparable comparable.en-es.tsv'
		old-postil $job $text --save "$out/system" -o "$out/old.csv"
		postil $job --system "$out/system" -o "$out/saved.csv"
		postil $job $text -o "$out/trained.csv"
		diff "$out/saved.csv" "$out/trained.csv"
		test "$(wc -l <"$out/saved.csv")" = "$(wc -l <"$out/old.csv")"`, dir))
}

func (r release) configs(t *testing.T) {
	paths, _ := filepath.Glob(r.root + "/configs/*.toml")
	if len(paths) == 0 {
		t.Error("the release has no configs")
	}
	for _, path := range paths {
		if _, err := host.LoadConfig(path); err != nil {
			t.Error(err)
		}
	}
}

// savedRuns repeats a run of each task from the config.toml in its folder, which names every setting.
func (r release) savedRuns(t *testing.T) {
	for _, name := range []string{"quickstart", "plugins", "triage", "vectors", "rerank", "localise"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			runShell(t, dir, fmt.Sprintf(`old-postil run '%s/configs/%s.toml' -o old
				postil run old/config.toml -o new`, r.root, name))
			want, got := valuesOfRun(t, dir, "old"), valuesOfRun(t, dir, "new")
			if len(want) == 0 {
				t.Error("the release measured nothing")
			}
			for cell, value := range want {
				// The defaults go on improving, but the published method is fixed.
				now, present := got[cell]
				if !present {
					t.Errorf("the table lacks %s", cell)
				} else if strings.Contains(cell, "published") && now != value {
					t.Errorf("%s is %v, and was %v", cell, now, value)
				}
			}
		})
	}
	t.Run("trial", func(t *testing.T) {
		t.Parallel()
		runShell(t, t.TempDir(), `old-postil init .
			old-postil run quickstart.toml -o old
			for config in old/trials/*/*/config.toml; do
				postil transfer -c "$config" examples/transfer/source.jsonl examples/transfer/target.jsonl --fresh -o out.jsonl
			done`)
	})
}

// valuesOfRun returns the cells of a run's table, by data set, system and measure.
func valuesOfRun(t *testing.T, dir, run string) map[string]float64 {
	t.Helper()
	var results host.Results
	if err := json.Unmarshal([]byte(contentOf(t, dir, run, "metrics.json")), &results); err != nil {
		t.Fatal(err)
	}
	values := map[string]float64{}
	for _, data := range results.Data {
		for _, row := range data.Rows {
			for _, estimate := range row.Estimates {
				key := data.Name + ", " + row.System + ", " + estimate.Measure
				values[key] = estimate.Value
			}
		}
	}
	return values
}

// plugins checks the release's examples, which were built with its SDK: those in Go, and those
// in C and Rust if this machine can build them.
func (r release) plugins(t *testing.T) {
	built, _ := filepath.Glob(r.root + "/plugins/*/*/plugin.wasm")
	if !slices.Contains(built, r.root+"/plugins/similarity/bm25/plugin.wasm") {
		t.Errorf("only %v were built", built)
	}
	for _, path := range built {
		dir := filepath.Dir(path)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			runShell(t, dir, "postil plugin check plugin.wasm")
		})
	}
}

// goPrograms builds the release's documented programs against the present module.
func (r release) goPrograms(t *testing.T) {
	_, program, _ := strings.Cut(contentOf(t, r.root, "docs/go-api.md"), "```go\n")
	program, _, _ = strings.Cut(program, "```")
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte(program), 0o600); err != nil {
		t.Fatal(err)
	}
	runShell(t, checkout, fmt.Sprintf(`go run '%s/main.go' | grep '^0 25 internet '
		go test '%s/host/example_test.go'`, dir, r.root))
}
