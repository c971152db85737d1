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
	"github.com/postil/postil/plugins/adapter"
	"github.com/postil/postil/plugins/alignment"
	"github.com/postil/postil/plugins/distance"
	"github.com/postil/postil/plugins/influence"
	"github.com/postil/postil/plugins/pruner"
	"github.com/postil/postil/plugins/similarity"
	"github.com/postil/postil/plugins/weighting"
	"github.com/postil/postil/sdk"
)

// None is the choice that turns a weighting, a pruner or an adapter off.
const None = "none"

// Kind opens the strategies whose interface is S.
type Kind[S any] struct {
	builtins func() []sdk.Plugin[S]
	optional bool // None is a choice
}

// The kinds of strategy. A Similarity that has the last word on the best rows is
// also an sdk.Rescorer, with a depth above 0.
var (
	Influence  = Kind[sdk.Influence]{builtins: influence.Builtins}
	Similarity = Kind[sdk.Similarity]{builtins: similarity.Builtins}
	Weighting  = Kind[sdk.Weighting]{builtins: weighting.Builtins, optional: true}
	Distance   = Kind[sdk.Distance]{builtins: distance.Builtins}
	Alignment  = Kind[sdk.Alignment]{builtins: alignment.Builtins}
	Pruner     = Kind[sdk.Pruner]{builtins: pruner.Builtins, optional: true}
	Adapter    = Kind[sdk.Adapter]{builtins: adapter.Builtins, optional: true}
)

// choices returns what use can name.
func (k Kind[S]) choices() []sdk.Plugin[S] {
	if !k.optional {
		return k.builtins()
	}
	return append(k.builtins(), sdk.Plugin[S]{
		Name: None, Summary: "turns the stage off",
		New: func(sdk.Values) (off S, _ error) { return off, nil },
	})
}

// chosen returns what a config says about one kind.
func chosen(cfg Choices, kind sdk.Kind) []config.Strategy {
	return map[sdk.Kind][]config.Strategy{
		sdk.KindInfluence:  {cfg.Influence},
		sdk.KindSimilarity: {cfg.Similarity},
		sdk.KindWeighting:  {cfg.Weighting},
		sdk.KindDistance:   {cfg.Distance},
		sdk.KindAlignment:  {cfg.Alignment},
		sdk.KindPruner:     {cfg.Pruner},
		sdk.KindAdapter:    cfg.Adapters,
	}[kind]
}

// RefuseUnused returns an error if cfg names a strategy of any kind but the used
// ones. The reason ends the sentence "[pruner] would have no effect: ". A stage
// that cfg only turns off is not refused.
func RefuseUnused(cfg Choices, reason string, used ...sdk.Kind) error {
	for _, kind := range sdk.Kinds() {
		for _, choice := range chosen(cfg, kind) {
			if choice.Named() && !isOff(choice) && !slices.Contains(used, kind) {
				return at(choice, fmt.Errorf("[%s] would have no effect: %s", kind, reason))
			}
		}
	}
	return nil
}

func isOff(choice config.Strategy) bool {
	return choice.Use == None && choice.WASM == "" && choice.SHA256 == "" && len(choice.Params) == 0
}

// at puts the place where a strategy was chosen in front of an error.
func at(choice config.Strategy, err error) error {
	if choice.Origin == "" {
		return err
	}
	return fmt.Errorf("%s: %w", choice.Origin, err)
}
