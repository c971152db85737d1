package experiment

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/host/internal/plugin/wasm"
	"github.com/postil/postil/sdk"
)

// buildHash returns the hash of the running program, since a version number does
// not change with every change of the code.
var buildHash = sync.OnceValues(func() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	return files.Hash(program)
})

// hashes remembers the SHA-256 of files by their absolute paths.
type hashes map[string]string

// of returns a file's name, which tells its format, with the hash of its content.
func (h hashes) of(file config.Path) (string, error) {
	path := string(file.Abs())
	if h[path] == "" {
		sum, err := files.Hash(string(file))
		if err != nil {
			return "", err
		}
		h[path] = sum
	}
	return filepath.Base(path) + " " + h[path], nil
}

// keyOf hashes all that a trial's predictions and scores depend on. Names and
// places of files do not enter, only their content.
func (p *plan) keyOf(t *trial) (string, error) {
	var failure error
	content := func(key string, file config.Path) config.Path {
		sum, err := p.Files.of(file)
		if err != nil && failure == nil {
			failure = t.config.Errorf(key, "%w", err)
		}
		return config.Path(sum)
	}
	hashed := config.MapPaths(t.config, content)
	*config.Section[wasm.Guards](hashed) = wasm.Guards{} // Guards can stop a plugin, but never change what it returns.
	var settings strings.Builder
	if err := config.Write(&settings, hashed); err != nil {
		return "", err
	}
	inputs := map[string][]config.Path{}
	for role, paths := range t.Inputs {
		for _, path := range paths {
			inputs[role] = append(inputs[role], content(role, config.Path(path)))
		}
	}
	var external config.Path
	if t.External != "" {
		external = content("predictions", config.Path(t.External))
	}
	return cache.NewKey("trial", p.Build, settings.String(), inputs, external, t.Guarded).String(), failure
}

// pinPlugins writes the version and hash of each installed plugin into a trial's
// config, from where they enter its key, and lists the plugin among the run's files.
func (p *plan) pinPlugins(t *trial) error {
	paths, err := strategy.Pin(config.Section[strategy.Choices](t.config))
	for i := 0; err == nil && i < len(paths); i++ {
		_, err = p.Files.of(config.Path(paths[i]))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", t, err)
	}
	return nil
}

// Plugin identifies a WebAssembly plugin that a system uses.
type Plugin struct {
	Kind    sdk.Kind `json:"kind"`
	Name    string   `json:"name"`
	Version string   `json:"version"`
	SHA256  string   `json:"sha256"`
}

// checkStrategies opens each distinct strategy once, so that a mistake in the last
// variant is found before the first one runs. It notes the plugins of each trial.
func (p *plan) checkStrategies(ctx context.Context) error {
	manifests := map[cache.Key]sdk.Manifest{}
	for _, t := range p.Trials {
		c := config.Section[strategy.Choices](t.config)
		for _, kind := range sdk.Kinds() {
			for _, choice := range strategy.Chosen(c, kind) {
				key := cache.NewKey(string(kind), *choice)
				if _, seen := manifests[key]; !seen && (choice.Use != "" || choice.WASM != "") {
					manifest, err := strategy.Describe(ctx, kind, *choice, c.Plugins)
					if err != nil {
						return fmt.Errorf("%s: %w", t, err)
					}
					manifests[key] = manifest
				}
				// An installed plugin has been pinned by its hash, and a built-in has none.
				if choice.WASM != "" || choice.SHA256 != "" {
					sum := cmp.Or(choice.SHA256, p.Files[string(choice.WASM.Abs())])
					t.Plugins = append(t.Plugins, Plugin{kind, manifests[key].Name, manifests[key].Version, sum})
				}
			}
		}
	}
	return nil
}
