package strategy

import (
	"context"
	"fmt"
	"slices"

	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/plugin/library"
	"github.com/postil/postil/host/internal/plugin/wasm"
	"github.com/postil/postil/sdk"
	"github.com/postil/postil/sdk/conform"
)

// kinds and manifests are filled by newKind, in the order of sdk.Kinds.
var kinds, manifests = map[sdk.Kind]anyKind{}, []sdk.Manifest{}

// anyKind is a Kind, whatever its interface.
type anyKind interface {
	installed(config.Strategy) (*library.Entry, error)
	describe(context.Context, config.Strategy, wasm.Guards) (sdk.Manifest, error)
	conform(context.Context, config.Strategy, wasm.Guards) (conform.Report, error)
}

func (k Kind[S]) conform(ctx context.Context, choice config.Strategy, guards wasm.Guards) (conform.Report, error) {
	h, err := k.Open(ctx, choice, guards)
	if err != nil {
		return conform.Report{}, err
	}
	defer h.Close()
	return conform.Run(h.bind(ctx), h.String())
}

func (k Kind[S]) describe(ctx context.Context, choice config.Strategy, guards wasm.Guards) (sdk.Manifest, error) {
	h, err := k.Open(ctx, choice, guards)
	if err != nil {
		return sdk.Manifest{}, err
	}
	defer h.Close()
	return h.manifest, nil
}

// Describe opens a strategy and returns its manifest, so that a wrong choice is found before any work.
func Describe(ctx context.Context, kind sdk.Kind, choice config.Strategy, guards wasm.Guards) (sdk.Manifest, error) {
	return kinds[kind].describe(ctx, choice, guards)
}

// Builtins describes all that use can name, kind after kind.
func Builtins() []sdk.Manifest { return slices.Clone(manifests) }

// Verdict describes a plugin that has passed the conformance kit.
type Verdict struct {
	Manifest sdk.Manifest `json:"manifest"`
	SHA256   string       `json:"sha256"`
	conform.Report
}

// Check runs the conformance kit on the plugin at path, under the guards of cfg
// and with the parameters that cfg sets for the plugin's kind.
func Check(ctx context.Context, path string, cfg Choices) (Verdict, error) {
	binary, err := readBinary(path, wasm.MaxFile)
	if err != nil {
		return Verdict{}, err
	}
	module, err := wasm.Load(ctx, binary, cfg.Plugins)
	if err != nil {
		return Verdict{}, fmt.Errorf("%s: %w", path, err)
	}
	module.Close()
	if err := refuseOtherParams(cfg, module.Manifest.Kind); err != nil {
		return Verdict{}, err
	}
	verdict := Verdict{Manifest: module.Manifest, SHA256: hash(binary)}
	choice := config.Strategy{WASM: config.Path(path), SHA256: verdict.SHA256}
	for _, set := range Chosen(&cfg, module.Manifest.Kind) {
		if set.Use == "" && (choice.Params == nil || set.WASM == choice.WASM) {
			choice.Params, choice.Dir, choice.Origin = set.Params, set.Dir, set.Origin
		}
	}
	verdict.Report, err = kinds[module.Manifest.Kind].conform(ctx, choice, cfg.Plugins)
	return verdict, err
}

// refuseOtherParams refuses a --set of another kind's parameters, since the check would
// pass without having tried them. A config's file may well set up a whole pipeline.
func refuseOtherParams(cfg Choices, checked sdk.Kind) error {
	for _, other := range sdk.Kinds() {
		for _, set := range Chosen(&cfg, other) {
			if other != checked && set.Origin == "--set" && set.Use == "" && set.WASM == "" && len(set.Params) > 0 {
				return at(*set, fmt.Errorf("%s.params would have no effect: this plugin takes %s.params", other, checked))
			}
		}
	}
	return nil
}
