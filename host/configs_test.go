package host_test

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/postil/postil/configs"
	"github.com/postil/postil/host"
)

// TestConfigs loads every bundled config, and runs each experiment that needs only
// what `postil init` writes. `make demo` runs the one that needs plugins.
func TestConfigs(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	if err := host.Init(t.Context(), dir); err != nil {
		t.Fatal(err)
	}
	names, _ := fs.Glob(configs.Files, "*.toml")
	var ran []string
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(dir, "configs", name)
			cfg, err := host.LoadConfig(path)
			if err != nil {
				t.Fatal(err)
			}
			text, _ := fs.ReadFile(configs.Files, name)
			if len(cfg.Experiment.Data) == 0 || strings.Contains(string(text), `"../../`) || strings.Contains(string(text), `"../plugins/`) {
				return
			}
			if _, err := host.Run(t.Context(), cfg, host.RunOptions{Dir: t.TempDir()}); err != nil {
				t.Error(err)
			}
			ran = append(ran, name)
		})
	}
	if !slices.Contains(ran, "quickstart.toml") {
		t.Errorf("ran only %v", ran)
	}
}
