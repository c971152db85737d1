package transfer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/transfer/embed"
	"github.com/postil/postil/host/internal/task/transfer/train"
	"github.com/postil/postil/sdk"
)

// refuseIdlePlugins refuses a strategy that sees text, if none of the model's heads would use it.
func (f *fitter) refuseIdlePlugins(all []train.Plan) error {
	p := &f.strategies.plugins
	onSpans := func(plan train.Plan) bool { return !plan.Kind.OnDocuments }
	finds := func(plan train.Plan) bool { return onSpans(plan) && !plan.Kind.Given }
	switch {
	case len(p.Scorers) > 0 && !f.cfg.Training.Enabled:
		return f.cfg.Errorf("scorer", "would have no effect: training is off")
	case len(p.Decoders) > 0 && !slices.ContainsFunc(all, onSpans):
		return f.cfg.Errorf("decoder", "would have no effect: the labels sit on whole documents")
	case len(p.Proposers) > 0 && !slices.ContainsFunc(all, finds):
		return f.cfg.Errorf("proposer", "would have no effect: no spans are found, since they are given or the labels sit on whole documents")
	}
	return nil
}

// addProposals gives each document the spans that the proposers' plugins find in it, so that validation sees them too.
func (f *fitter) addProposals(ctx context.Context) error {
	proposers := f.strategies.plugins.Proposers
	if len(proposers) == 0 {
		return nil
	}
	data := *f.inputs.Data // The trials of an experiment share the original.
	data.Training, data.Target, data.Key = slices.Clone(data.Training), slices.Clone(data.Target), data.Key.With(proposers.Key())
	f.inputs.Data = &data
	documents := data.Documents(true)
	return work.For(ctx, len(documents), func(_, i int) error {
		_, err := f.model.Propose(ctx, documents[i])
		return err
	})
}

// mapEmbeddings lets each adapter that asks for it map the source's vectors toward the target's. e is nil if there is no encoder.
func (f *fitter) mapEmbeddings(ctx context.Context, e *embed.Embedder) error {
	for _, handle := range f.strategies.adapters {
		mapper, maps := handle.With(ctx).(sdk.Mapper)
		switch {
		case !maps:
			continue
		case e == nil:
			return f.cfg.Errorf("adapter", "%s would have no effect: it maps the encoder's vectors, and there is no encoder", handle)
		}
		err := e.MapSource(ctx, f.inputs.Data, mapper)
		if errors.Is(err, embed.ErrNothingToMap) {
			return fmt.Errorf("%s: %w", handle, err)
		}
		if err != nil {
			return err
		}
		f.inputs.Data.Key = f.inputs.Data.Key.With(handle.Key())
		f.note("mapped the source's vectors", "adapter", handle.Name())
	}
	return nil
}
