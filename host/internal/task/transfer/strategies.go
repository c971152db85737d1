package transfer

import (
	"context"
	"slices"

	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/host/internal/task/transfer/model"
	"github.com/postil/postil/sdk"
)

// defaultAdapters is the chain that runs where a config names none. It runs only
// where every candidate has a label. Elsewhere self-training would add positives and no negatives.
var defaultAdapters = []config.Strategy{{Use: "self-training"}}

// fewShotAdapter takes the default chain's place where an encoder has fewer than fewAnnotations
// to learn from. Such a model is seldom sure, so each round takes the likeliest candidates of every label.
var fewShotAdapter = config.Strategy{Use: "self-training", Params: map[string]any{"confidence": 0.1, "share": 0.6, "weight": 0.5, "rounds": int64(3)}}

const fewAnnotations = 1500

// strategies holds one open strategy of each kind, and the chain of adapters.
type strategies struct {
	influence  *strategy.Handle[sdk.Influence]
	similarity *strategy.Handle[sdk.Similarity]
	weighting  *strategy.Handle[sdk.Weighting]
	pruner     *strategy.Handle[sdk.Pruner]
	distance   *strategy.Handle[sdk.Distance]
	alignment  *strategy.Handle[sdk.Alignment]
	adapters   []*strategy.Handle[sdk.Adapter]
	plugins    model.Plugins
	byDefault  bool // the config named no chain
}

// openStrategies opens all that cfg chooses, and refuses what could have no effect.
func openStrategies(ctx context.Context, cfg *Config, hasTarget bool) (*strategies, error) {
	s := &strategies{}
	err := s.open(ctx, cfg, hasTarget)
	if err == nil {
		err = s.refuseUnused(cfg, hasTarget)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *strategies) open(ctx context.Context, cfg *Config, hasTarget bool) (err error) {
	influence := "span"
	if cfg.Windows.Around == window.AroundMiddle {
		influence = "binomial"
	}
	err = work.All(ctx, // compiling a plugin takes a while
		opener(ctx, &s.influence, strategy.Influence, cfg.Influence.Or(influence), cfg),
		opener(ctx, &s.similarity, strategy.Similarity, cfg.Similarity.Or("cosine"), cfg),
		opener(ctx, &s.weighting, strategy.Weighting, cfg.Weighting.Or(strategy.None), cfg),
		opener(ctx, &s.pruner, strategy.Pruner, cfg.Pruner.Or(strategy.None), cfg),
		opener(ctx, &s.distance, strategy.Distance, cfg.Distance.Or("hellinger"), cfg),
		opener(ctx, &s.alignment, strategy.Alignment, cfg.Alignment.Or("optimal"), cfg),
		func() error { return s.plugins.Open(ctx, cfg.Choices) })
	if err != nil {
		return err
	}
	chain := cfg.Adapters
	if chain == nil && hasTarget && cfg.Training.Enabled {
		chain = defaultAdapters
		s.byDefault = true
	}
	for _, choice := range chain {
		adapter, err := strategy.Adapter.Open(ctx, choice.Or(defaultAdapters[0].Use), cfg.Plugins)
		if err != nil {
			return err
		}
		if adapter.On() {
			s.adapters = append(s.adapters, adapter)
		}
	}
	return nil
}

func opener[S any](ctx context.Context, handle **strategy.Handle[S], kind strategy.Kind[S], choice config.Strategy, cfg *Config) func() error {
	return func() (err error) {
		*handle, err = kind.Open(ctx, choice, cfg.Plugins)
		return err
	}
}

func (s *strategies) refuseUnused(cfg *Config, hasTarget bool) error {
	used := []sdk.Kind{
		sdk.KindInfluence, sdk.KindSimilarity,
		sdk.KindTokenizer, sdk.KindProposer, sdk.KindFeatures, sdk.KindScorer, sdk.KindDecoder, sdk.KindSelector,
	}
	if !hasTarget {
		if cfg.Columns.Vectors != "" {
			return cfg.Errorf("columns.vectors", "would have no effect: there is no target to adapt to")
		}
		return strategy.RefuseUnused(cfg.Choices, "there is no target to adapt to", used...)
	}
	if s.weighting.On() && !slices.Contains(cfg.Columns.Groups, "word") && !slices.Contains(cfg.Columns.Groups, "context") {
		return cfg.Errorf("weighting", "would have no effect: columns.groups has neither word nor context")
	}
	used = append(used, sdk.KindWeighting, sdk.KindPruner)
	if !cfg.Training.Enabled {
		err := strategy.RefuseUnused(cfg.Choices, "training is off", append(used, sdk.KindDistance, sdk.KindAlignment)...)
		if err != nil {
			return err
		}
	}
	if !s.pruner.On() {
		return strategy.RefuseUnused(cfg.Choices, "only a pruner uses it, and none is chosen", append(used, sdk.KindAdapter)...)
	}
	return nil
}

// readTarget reports whether any stage of fitting looks at the target.
func (s *strategies) readTarget(cfg *Config, given bool) bool {
	adapts := len(s.chain(model.Sentences)) > 0 || len(s.adapters) > 0 && (given || cfg.Windows.Find != window.FindAuto)
	return s.weighting.On() || s.pruner.On() || adapts || cfg.Columns.Vectors != ""
}

// chain returns the adapters for a kind of head.
func (s *strategies) chain(kind *model.Kind) []*strategy.Handle[sdk.Adapter] {
	if s.byDefault && (kind.CanAbstain || kind.OnDocuments) {
		return nil
	}
	return s.adapters
}

// expectFewShots makes fewShotAdapter the chain, unless the config names one.
func (s *strategies) expectFewShots(ctx context.Context, cfg *Config) (err error) {
	if s.byDefault {
		s.adapters[0].Close()
		s.adapters[0], err = strategy.Adapter.Open(ctx, fewShotAdapter, cfg.Plugins)
	}
	return err
}

// closeFitting closes the strategies that annotating does not need.
func (s *strategies) closeFitting() {
	s.weighting.Close()
	s.pruner.Close()
	s.distance.Close()
	s.alignment.Close()
	for _, adapter := range s.adapters {
		adapter.Close()
	}
}

func (s *strategies) close() {
	s.influence.Close()
	s.similarity.Close()
	s.plugins.Close()
	s.closeFitting()
}

// keys identifies the strategies that a model is fitted with.
func (s *strategies) keys() map[sdk.Kind]string {
	keys := map[sdk.Kind]string{
		sdk.KindInfluence: s.influence.Key(), sdk.KindSimilarity: s.similarity.Key(), sdk.KindWeighting: s.weighting.Key(),
		sdk.KindPruner: s.pruner.Key(), sdk.KindDistance: s.distance.Key(), sdk.KindAlignment: s.alignment.Key(),
		sdk.KindAdapter: "", sdk.KindTokenizer: s.plugins.Tokenizer.Key(), sdk.KindProposer: s.plugins.Proposers.Key(),
		sdk.KindFeatures: s.plugins.Features.Key(), sdk.KindScorer: s.plugins.Scorers.Key(),
	}
	for _, adapter := range s.adapters {
		keys[sdk.KindAdapter] += adapter.Key()
	}
	return keys
}
