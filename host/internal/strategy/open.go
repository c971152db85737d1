package strategy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/postil/postil/host/internal/config"
	"github.com/postil/postil/sdk"
)

// Open returns the strategy that a config chooses. The caller must close it.
func (k Kind[S]) Open(ctx context.Context, choice config.Strategy, guards config.Plugins) (*Handle[S], error) {
	h, err := k.open(Frozen{Use: choice.Use, Params: choice.Params}, func(path string) ([]byte, error) {
		if !filepath.IsAbs(path) {
			path = filepath.Join(choice.Dir, path)
		}
		return os.ReadFile(path)
	})
	if err != nil {
		return nil, at(choice, err)
	}
	return h, nil
}

// Thaw opens a frozen strategy under the given guards. It reads no file.
func (k Kind[S]) Thaw(ctx context.Context, frozen Frozen, guards config.Plugins) (*Handle[S], error) {
	return k.open(frozen, func(string) ([]byte, error) { return nil, errors.New("its content was not stored") })
}

func (k Kind[S]) open(frozen Frozen, read func(path string) ([]byte, error)) (*Handle[S], error) {
	plugin, err := k.builtin(frozen.Use)
	if err != nil {
		return nil, err
	}
	h := &Handle[S]{manifest: plugin.Manifest(), frozen: frozen}
	if err := h.resolve(read); err != nil {
		return nil, fmt.Errorf("%s: %w", h, err)
	}
	s, err := plugin.New(h.values)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", h, err)
	}
	h.bind = func(context.Context) S { return s }
	return h, nil
}

func (k Kind[S]) builtin(name string) (sdk.Plugin[S], error) {
	plugins := k.builtins()
	if k.optional {
		plugins = append(plugins, sdk.Plugin[S]{Name: None, New: func(sdk.Values) (off S, _ error) { return off, nil }})
	}
	var names []string
	for _, plugin := range plugins {
		if plugin.Name == name {
			return plugin, nil
		}
		names = append(names, plugin.Name)
	}
	return sdk.Plugin[S]{}, fmt.Errorf("there is no built-in %s %q; use one of %s, or name a plugin with wasm",
		sdk.KindOf[S](), name, strings.Join(names, ", "))
}

// resolve reads the files that parameters name, checks all parameters, and
// freezes them with their defaults.
func (h *Handle[S]) resolve(read func(path string) ([]byte, error)) error {
	settings := map[string]any{}
	maps.Copy(settings, h.frozen.Params)
	for name, content := range h.frozen.Files {
		settings[name] = content
	}
	h.frozen.Params, h.frozen.Files = map[string]any{}, map[string][]byte{}
	for _, p := range h.manifest.Params {
		if path, _ := settings[p.Name].(string); p.Type == sdk.TypeFile && path != "" {
			content, err := read(path)
			if err != nil {
				return fmt.Errorf("parameter %s: %w", p.Name, err)
			}
			settings[p.Name] = content
		}
		switch setting := settings[p.Name].(type) {
		case nil:
			h.frozen.Params[p.Name] = p.Default
		case []byte:
			h.frozen.Files[p.Name] = setting
		default:
			h.frozen.Params[p.Name] = setting
		}
	}
	var err error
	h.values, err = sdk.Resolve(h.manifest.Params, settings)
	return err
}
