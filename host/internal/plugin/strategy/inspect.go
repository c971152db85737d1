package strategy

import (
	"context"
	"fmt"

	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/plugin/wasm"
	"github.com/postil/postil/sdk"
	"github.com/postil/postil/sdk/conform"
)

// inspector is a Kind, whatever its interface.
type inspector interface {
	manifests() []sdk.Manifest
	conform(context.Context, config.Strategy, wasm.Guards) (conform.Report, error)
}

func inspectorOf(kind sdk.Kind) inspector {
	return map[sdk.Kind]inspector{
		sdk.KindInfluence: Influence, sdk.KindSimilarity: Similarity, sdk.KindWeighting: Weighting,
		sdk.KindDistance: Distance, sdk.KindAlignment: Alignment, sdk.KindPruner: Pruner, sdk.KindAdapter: Adapter,
	}[kind]
}

func (k Kind[S]) manifests() (all []sdk.Manifest) {
	for _, plugin := range k.choices() {
		all = append(all, plugin.Manifest())
	}
	return all
}

func (k Kind[S]) conform(ctx context.Context, choice config.Strategy, guards wasm.Guards) (conform.Report, error) {
	h, err := k.Open(ctx, choice, guards)
	if err != nil {
		return conform.Report{}, err
	}
	defer h.Close()
	return conform.Run(h.bind(ctx), h.String())
}

// Builtins describes all that use can name, kind after kind.
func Builtins() (all []sdk.Manifest) {
	for _, kind := range sdk.Kinds() {
		all = append(all, inspectorOf(kind).manifests()...)
	}
	return all
}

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
	verdict := Verdict{Manifest: module.Manifest, SHA256: hash(binary)}
	choice := config.Strategy{WASM: config.Path(path), SHA256: verdict.SHA256}
	for _, set := range chosen(cfg, module.Manifest.Kind) {
		if set.Use == "" && (choice.Params == nil || set.WASM == choice.WASM) {
			choice.Params, choice.Dir, choice.Origin = set.Params, set.Dir, set.Origin
		}
	}
	verdict.Report, err = inspectorOf(module.Manifest.Kind).conform(ctx, choice, cfg.Plugins)
	return verdict, err
}
