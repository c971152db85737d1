package host_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/postil/postil/host"
	"github.com/postil/postil/host/internal/format/formattest"
	"github.com/postil/postil/host/internal/nlp/encoder/encodertest"
	"github.com/postil/postil/host/internal/nlp/encoder/hub/hubtest"
)

func ExampleRun() {
	ctx := host.Runtime{}.Context(context.Background())
	dir, err := os.MkdirTemp("", "run")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)

	cfg, err := host.LoadConfig("../configs/quickstart.toml")
	if err != nil {
		log.Panic(err)
	}
	results, err := host.Run(ctx, cfg, host.RunOptions{Dir: dir})
	if err != nil {
		log.Panic(err)
	}
	for _, row := range results.Data[0].Rows {
		if versus := row.Estimates[0].Versus; versus != nil && versus.Value < 0 && versus.Holm < 0.05 {
			fmt.Printf("%s, as the %s tunes it, is behind %s\n", row.System, row.ChosenBy, results.Baseline)
		}
	}
	// Output:
	// published, as the guard tunes it, is behind default
	// published, as the oracle tunes it, is behind default
}

// TestBundledConfigs loads every config, and runs the experiments on bundled data.
func TestBundledConfigs(t *testing.T) {
	paths, _ := filepath.Glob("../configs/*.toml")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			cfg, err := host.LoadConfig(path)
			if err != nil {
				t.Fatal(err)
			}
			outside := func(file string) bool { return strings.HasPrefix(filepath.ToSlash(file), "../../") }
			text, _ := os.ReadFile(path)
			if len(cfg.Experiment.Data) == 0 || slices.ContainsFunc(cfg.Files(), outside) || strings.Contains(string(text), ".wasm") {
				return // it has no data, other people's, or plugins that must be built first
			}
			results, err := host.Run(host.Runtime{}.Context(t.Context()), cfg, host.RunOptions{Dir: t.TempDir()})
			if err != nil {
				t.Fatal(err)
			}
			if _, err := os.Stat(results.Report); err != nil || len(results.Data[0].Rows) == 0 {
				t.Errorf("no report, or an empty table: %v\n%s", err, results)
			}
		})
	}
}

func TestARunRefusesItsFolderBeforeItDownloads(t *testing.T) {
	hub := hubtest.New(t, "test/tiny", os.DirFS(encodertest.Folder(t)))
	t.Setenv("HF_ENDPOINT", hub.URL)
	t.Setenv("HF_HUB_OFFLINE", "")
	cfg, err := host.LoadConfig("../configs/quickstart.toml", `encoder.use="test/tiny"`)
	if err != nil {
		t.Fatal(err)
	}
	dir := formattest.Put(t, "notes/mine.txt", "mine", "old/run.json", `{"format": 1, "id": "other", "finished": true}`)
	for name, want := range map[string]string{"notes": "is no run folder", "notes/mine.txt": "is a file", "old": "another build"} {
		_, err := host.Run(t.Context(), cfg, host.RunOptions{Dir: filepath.Join(dir, name)})
		formattest.Contains(t, fmt.Sprint(err), want)
	}
	if asked := hub.Requests(); len(asked) > 0 {
		t.Errorf("the hub was asked: %v", asked)
	}
}
