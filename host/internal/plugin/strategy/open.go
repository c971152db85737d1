package strategy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/plugin/library"
	"github.com/postil/postil/host/internal/plugin/wasm"
	"github.com/postil/postil/sdk"
	"github.com/postil/postil/sdk/kind"
)

// MaxParamFile is the most bytes, after decompression, in a file that a parameter names.
const MaxParamFile = 256 << 20

// Open returns the strategy that a config chooses. The caller must close it.
func (k Kind[S]) Open(ctx context.Context, choice config.Strategy, guards wasm.Guards) (*Handle[S], error) {
	if name := sdk.KindOf[S](); choice.Replace && (!kind.Of(name).Adds || choice.Use == None) {
		return nil, at(choice, fmt.Errorf("%s: replace would have no effect: it is for a proposer, features or a scorer that is named", name))
	}
	entry, err := k.installed(choice)
	if err != nil {
		return nil, at(choice, err)
	}
	frozen, err := fetch(choice, entry)
	if err != nil {
		return nil, at(choice, fmt.Errorf("%s: %w", sdk.KindOf[S](), err))
	}
	if entry != nil {
		hclog.FromContext(ctx).Info("using an installed plugin", "plugin", entry.Use, "sha256", entry.SHA256)
	}
	h, err := k.open(ctx, frozen, guards, func(path string) ([]byte, error) {
		return readBinary(files.From(choice.Dir, path), MaxParamFile)
	})
	if err != nil {
		return nil, at(choice, err)
	}
	return h, nil
}

// Thaw opens a frozen strategy under the given guards. It reads no file.
func (k Kind[S]) Thaw(ctx context.Context, frozen Frozen, guards wasm.Guards) (*Handle[S], error) {
	return k.open(ctx, frozen, guards, func(string) ([]byte, error) { return nil, errors.New("its content was not stored") })
}

// fetch reads a plugin's file, and checks its pin before anything else looks at it.
// The entry is not nil if the choice names an installed plugin.
func fetch(choice config.Strategy, entry *library.Entry) (Frozen, error) {
	frozen, path := Frozen{Params: choice.Params, Replace: choice.Replace}, string(choice.WASM)
	switch {
	case entry != nil:
		path, frozen.File = entry.Path, entry.Use
	case path == "" && choice.SHA256 != "":
		return frozen, errors.New("sha256 pins a plugin, but wasm names none")
	case path == "":
		frozen.Use = choice.Use
		return frozen, nil
	case choice.Use != "":
		return frozen, fmt.Errorf("use names %q and wasm names %s; set only one", choice.Use, path)
	default:
		frozen.File = filepath.Base(path)
	}
	var err error
	frozen.WASM, err = readBinary(path, wasm.MaxFile)
	if err != nil {
		return frozen, err
	}
	switch sum := hash(frozen.WASM); {
	case entry != nil && sum != entry.SHA256:
		return frozen, fmt.Errorf("%s has changed since it was installed; install it again", path)
	case choice.SHA256 != "" && !strings.EqualFold(choice.SHA256, sum):
		return frozen, fmt.Errorf("%s has the sha256 %s, not the pinned %s", path, sum, choice.SHA256)
	}
	return frozen, nil
}

func readBinary(path string, limit int64) ([]byte, error) {
	file, err := files.OpenBinary(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return files.ReadAll(file, path, limit)
}

// readFunc returns the content of the file that a parameter names.
type readFunc func(path string) ([]byte, error)

func (k Kind[S]) open(ctx context.Context, frozen Frozen, guards wasm.Guards, read readFunc) (*Handle[S], error) {
	h := &Handle[S]{frozen: frozen}
	builtin := slices.Index(k.names, frozen.Use)
	var err error
	switch {
	case frozen.File != "":
		err = h.loadPlugin(ctx, guards, read)
	case builtin >= 0:
		err = h.makeBuiltin(k.plugins[builtin], read)
	default:
		return nil, k.unknown(frozen.Use)
	}
	if err != nil {
		h.Close()
		return nil, fmt.Errorf("%s: %w", h, err)
	}
	return h, nil
}

func (h *Handle[S]) makeBuiltin(plugin sdk.Plugin[S], read readFunc) error {
	h.manifest = plugin.Manifest()
	if err := h.resolve(read); err != nil {
		return err
	}
	s, err := plugin.New(h.values)
	h.bind = func(context.Context) S { return s }
	return err
}

func (h *Handle[S]) loadPlugin(ctx context.Context, guards wasm.Guards, read readFunc) error {
	module, err := wasm.Load(ctx, h.frozen.WASM, guards)
	if err != nil {
		return err
	}
	h.manifest, h.release = module.Manifest, sync.OnceFunc(module.Close)
	h.bind = func(ctx context.Context) S { return any(module.With(ctx)).(S) }
	if wanted := sdk.KindOf[S](); h.manifest.Kind != wanted {
		return fmt.Errorf("wrong kind: it belongs under %s, not %s", kind.Of(h.manifest.Kind).Table(), kind.Of(wanted).Table())
	}
	if err := h.resolve(read); err != nil {
		return err
	}
	return module.Configure(ctx, h.values)
}

// resolve reads the files that parameters name, checks all parameters, and
// freezes them with their defaults.
func (h *Handle[S]) resolve(read readFunc) error {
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
