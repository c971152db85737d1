package model

import (
	"cmp"
	"context"
	"slices"

	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/host/internal/plugin/wasm"
	"github.com/postil/postil/host/internal/task/transfer/propose"
	"github.com/postil/postil/host/internal/task/transfer/score"
	"github.com/postil/postil/sdk"
)

// Plugins holds the strategies of the kinds that see text. Each chain is empty unless a
// config names some. Annotating needs them all, so a model file carries them.
type Plugins struct {
	Tokenizer strategy.Chain[sdk.Tokenizer]
	Proposers strategy.Chain[sdk.Proposer]
	Features  strategy.Chain[sdk.Features]
	Scorers   strategy.Chain[sdk.Scorer]
	Decoders  strategy.Chain[sdk.Decoder]
	Selector  strategy.Chain[sdk.Selector]
}

// DefaultSelector is the built-in that orders the review where a config names none.
const DefaultSelector = "uncertainty"

// Open opens what a config chooses. The caller must close the plugins, also after an error.
func (p *Plugins) Open(ctx context.Context, c strategy.Choices) error {
	return work.All(ctx,
		func() (err error) {
			p.Tokenizer, err = strategy.Tokenizer.OpenAll(ctx, c.Plugins, strategy.None, c.Tokenizer)
			return err
		},
		func() (err error) {
			p.Proposers, err = strategy.Proposer.OpenAll(ctx, c.Plugins, strategy.None, c.Proposers...)
			return err
		},
		func() (err error) {
			p.Features, err = strategy.Features.OpenAll(ctx, c.Plugins, strategy.None, c.Features...)
			return err
		},
		func() (err error) {
			p.Scorers, err = strategy.Scorer.OpenAll(ctx, c.Plugins, strategy.None, c.Scorers...)
			return err
		},
		func() (err error) {
			p.Decoders, err = strategy.Decoder.OpenAll(ctx, c.Plugins, strategy.None, c.Decoders...)
			return err
		},
		func() (err error) {
			p.Selector, err = strategy.Selector.OpenAll(ctx, c.Plugins, DefaultSelector, c.Selector)
			return err
		})
}

// frozenPlugins is the plugins in a model file.
type frozenPlugins struct {
	Tokenizer []strategy.Frozen `json:"tokenizer,omitempty"`
	Proposers []strategy.Frozen `json:"proposers,omitempty"`
	Features  []strategy.Frozen `json:"features,omitempty"`
	Scorers   []strategy.Frozen `json:"scorers,omitempty"`
	Decoders  []strategy.Frozen `json:"decoders,omitempty"`
	Selector  []strategy.Frozen `json:"selector,omitempty"`
}

func (p *Plugins) freeze() frozenPlugins {
	return frozenPlugins{p.Tokenizer.Freeze(), p.Proposers.Freeze(), p.Features.Freeze(), p.Scorers.Freeze(), p.Decoders.Freeze(), p.Selector.Freeze()}
}

func (p *Plugins) thaw(ctx context.Context, f frozenPlugins, guards wasm.Guards) error {
	var errs [6]error
	p.Tokenizer, errs[0] = strategy.Tokenizer.ThawAll(ctx, guards, f.Tokenizer)
	p.Proposers, errs[1] = strategy.Proposer.ThawAll(ctx, guards, f.Proposers)
	p.Features, errs[2] = strategy.Features.ThawAll(ctx, guards, f.Features)
	p.Scorers, errs[3] = strategy.Scorer.ThawAll(ctx, guards, f.Scorers)
	p.Decoders, errs[4] = strategy.Decoder.ThawAll(ctx, guards, f.Decoders)
	p.Selector, errs[5] = strategy.Selector.ThawAll(ctx, guards, f.Selector)
	return cmp.Or(errs[:]...)
}

// Close frees the plugins. No call may be under way.
func (p *Plugins) Close() {
	p.Tokenizer.Close()
	p.Proposers.Close()
	p.Features.Close()
	p.Scorers.Close()
	p.Decoders.Close()
	p.Selector.Close()
}

// Proposing says what the proposer of phrases does with the plugins' proposals.
func (p *Plugins) Proposing() propose.Mode {
	switch {
	case p.Proposers.Replaces():
		return propose.Replace
	case len(p.Proposers) > 0:
		return propose.Add
	default:
		return propose.Ignore
	}
}

// Methods returns the scorers that a head has beside the sparse one. labels returns the labels by their numbers.
func (p *Plugins) Methods(labels func() []string) (methods []score.Method) {
	if !p.Scorers.Replaces() {
		methods = slices.Clone(Scorers)
	}
	for i, handle := range p.Scorers {
		methods = append(methods, score.PluginMethod(i, handle, labels))
	}
	return methods
}

// SavedBytes returns how many bytes the model holds that its scorers' plugins saved.
func (m *Model) SavedBytes() (size int) {
	for _, h := range m.Heads {
		size += h.Scorers.SavedBytes()
	}
	return size
}
