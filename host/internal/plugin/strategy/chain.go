package strategy

import (
	"context"
	"slices"

	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/plugin/wasm"
)

// Chain is the open strategies of one kind, in the config's order. None of them is off.
type Chain[S any] []*Handle[S]

// OpenAll opens the choices that say anything, with the built-in byDefault for one that
// names no strategy. The caller must close the chain, also after an error.
func (k Kind[S]) OpenAll(ctx context.Context, guards wasm.Guards, byDefault string, choices ...config.Strategy) (chain Chain[S], _ error) {
	for _, choice := range choices {
		if !choice.Named() {
			continue
		}
		h, err := k.Open(ctx, choice.Or(byDefault), guards)
		if err != nil {
			return chain, err
		}
		if h.On() {
			chain = append(chain, h)
		}
	}
	return chain, nil
}

// ThawAll is OpenAll for what Freeze returned.
func (k Kind[S]) ThawAll(ctx context.Context, guards wasm.Guards, all []Frozen) (chain Chain[S], _ error) {
	for _, frozen := range all {
		h, err := k.Thaw(ctx, frozen, guards)
		if err != nil {
			return chain, err
		}
		if h.On() {
			chain = append(chain, h)
		}
	}
	return chain, nil
}

// Freeze returns the chain in the form that a model stores.
func (c Chain[S]) Freeze() (all []Frozen) {
	for _, h := range c {
		all = append(all, h.frozen)
	}
	return all
}

// Key joins the strategies' keys. It is empty for an empty chain.
func (c Chain[S]) Key() (key string) {
	for _, h := range c {
		key += h.Key()
	}
	return key
}

// Replaces reports whether the chain takes the place of the default stage, where it would add to it.
func (c Chain[S]) Replaces() bool {
	return slices.ContainsFunc(c, func(h *Handle[S]) bool { return h.frozen.Replace })
}

// Close closes each strategy.
func (c Chain[S]) Close() {
	for _, h := range c {
		h.Close()
	}
}
