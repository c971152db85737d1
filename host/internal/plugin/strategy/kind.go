// Package strategy turns a config's choice of strategy into the sdk interface of
// its kind, so that no caller can tell a built-in from a plugin.
//
//	pruner, err := strategy.Pruner.Open(ctx, cfg.Pruner.Or(strategy.None), cfg.Plugins)
//	if err != nil {
//		return err
//	}
//	defer pruner.Close()
//	if pruner.On() {
//		err = pruner.With(ctx).Prune(source, target, weights)
//	}
package strategy

import (
	"fmt"
	"slices"

	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/sdk"
	"github.com/postil/postil/sdk/kind"
)

// None is the choice that turns the stage of an optional kind off.
const None = "none"

// Kind opens the strategies whose interface is S. There is a generated variable for
// each kind, such as Pruner.
type Kind[S any] struct {
	plugins []sdk.Plugin[S] // what use can name
	names   []string        // of those
}

// newKind registers a kind with its built-ins, among which an optional kind has None.
func newKind[S any](builtins ...sdk.Plugin[S]) Kind[S] {
	k := Kind[S]{plugins: builtins}
	if kind.Of(sdk.KindOf[S]()).Optional {
		k.plugins = append(k.plugins, sdk.Plugin[S]{
			Name: None, Summary: "turns the stage off",
			New: func(sdk.Values) (off S, _ error) { return off, nil },
		})
	}
	for _, plugin := range k.plugins {
		k.names = append(k.names, plugin.Name)
		manifests = append(manifests, plugin.Manifest())
	}
	kinds[sdk.KindOf[S]()] = k
	return k
}

// With returns the kind with one more built-in, by which a test of a stage needs no WebAssembly.
func (k Kind[S]) With(plugin sdk.Plugin[S]) Kind[S] {
	return Kind[S]{append(slices.Clip(k.plugins), plugin), append(slices.Clip(k.names), plugin.Name)}
}

// RefuseUnused returns an error if cfg names a strategy of any kind but the used
// ones. The reason ends the sentence "[pruner] would have no effect: ". A stage
// that cfg only turns off is not refused.
func RefuseUnused(cfg Choices, reason string, used ...sdk.Kind) error {
	for _, k := range sdk.Kinds() {
		for _, choice := range Chosen(&cfg, k) {
			if choice.Named() && !isOff(*choice) && !slices.Contains(used, k) {
				return at(*choice, fmt.Errorf("[%s] would have no effect: %s", k, reason))
			}
		}
	}
	return nil
}

func isOff(choice config.Strategy) bool {
	return choice.Use == None && choice.WASM == "" && choice.SHA256 == "" && !choice.Replace && len(choice.Params) == 0
}

// at puts the place where a strategy was chosen in front of an error.
func at(choice config.Strategy, err error) error {
	if choice.Origin == "" {
		return err
	}
	return fmt.Errorf("%s: %w", choice.Origin, err)
}
