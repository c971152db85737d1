// Package transfer learns the located annotations of a source corpus, adapts
// them to a target corpus, and annotates it.
//
// [Fit] makes a model of one or more heads, one for each kind of candidate. A head is
// a pipeline whose stages each have a package below this one:
//
//	dataset → propose → feature → score → calibrate → decode
//
// Package train fits a head, package adapt moves it toward the target, and package
// model runs and saves it. The published method and the default are two configs of this pipeline.
package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/transfer/adapt"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/embed"
	"github.com/postil/postil/host/internal/task/transfer/model"
	"github.com/postil/postil/host/internal/task/transfer/partial"
	"github.com/postil/postil/host/internal/task/transfer/train"
)

// Inputs is what a model is fitted to, and what for.
type Inputs struct {
	dataset.Inputs
	// These say what the model must be able to do: label given spans, find spans,
	// explain, and tell how the corpora differ. None changes what another gives.
	Given, Find, Explain, Diagnostics bool
	// Updates keeps the dataset and its vectors in memory, for [Model.Update].
	Updates bool
}

// Model is a model with the diagnostics of its fitting, which a model file does not keep.
type Model struct {
	*model.Model
	Diagnostics Diagnostics

	fitter *fitter // It is nil unless the model can be updated.
}

// Options say how a Model annotates.
type Options = model.Options

// fitter holds what the heads of one model are fitted from.
type fitter struct {
	cfg        *Config
	strategies *strategies
	log        hclog.Logger

	inputs      train.Inputs
	completer   partial.Completer
	model       *model.Model
	diagnostics Diagnostics
}

// Fit returns the model of the inputs. The caller must close it.
func Fit(ctx context.Context, cfg *Config, in Inputs) (*Model, error) {
	f, err := newFitter(ctx, cfg, in)
	if err != nil {
		return nil, err
	}
	defer f.strategies.closeFitting()
	m, data := f.model, f.inputs.Data
	for _, plan := range plans(data, cfg.Transfer, in) {
		trainer, state, err := f.fitHead(ctx, plan)
		if err != nil {
			m.Close()
			return nil, err
		}
		in.Updates = in.Updates && f.canUpdate(trainer)
		m.Heads = append(m.Heads, state.Head)
	}
	if cache.Active(ctx) {
		m.Analysed = make(map[string]*window.Document, len(data.Target))
		for _, document := range data.Target {
			m.Analysed[document.Text] = document.Document
		}
	}
	if in.Explain {
		m.Examples = model.ChooseExamples(data, f.inputs.Weights)
	}
	if in.Diagnostics {
		f.diagnostics.Shifts = shifts(data)
	}
	fitted := &Model{Model: m, Diagnostics: f.diagnostics}
	if in.Updates {
		fitted.fitter = f
	}
	return fitted, nil
}

// GuardScore returns the score by which the guard compares models without target
// labels, from 0 to 1: how well cfg labels held-out source documents, counting
// most those that read like the target. in.Given says whether the candidates are given.
func GuardScore(ctx context.Context, cfg *Config, in Inputs) (float64, error) {
	in.Find, in.Diagnostics = !in.Given, true
	f, err := newFitter(ctx, cfg, in)
	if err != nil {
		return 0, err
	}
	defer f.close()
	var mean float64
	all := plans(f.inputs.Data, cfg.Transfer, in)
	for _, plan := range all {
		plan.Validate = true
		trainer, state, err := f.fitHead(ctx, plan)
		if err != nil || len(trainer.Folds) == 0 {
			return 0, err
		}
		// Annotating obeys a threshold that the config sets, so a sweep over it must be scored at it.
		trainer.Head.Decoder.Threshold = cmp.Or(float32(cfg.Suggest.Threshold), trainer.Head.Decoder.Threshold)
		heldOut, err := adapt.HeldOutScore(ctx, trainer, state)
		if err != nil {
			return 0, err
		}
		mean += heldOut / float64(len(all))
	}
	return mean, nil
}

// newFitter opens the strategies, and does what all heads have in common.
func newFitter(ctx context.Context, cfg *Config, in Inputs) (*fitter, error) {
	chosen, err := openStrategies(ctx, cfg, in.Target != nil)
	if err != nil {
		return nil, err
	}
	f := &fitter{cfg: cfg, strategies: chosen, log: hclog.FromContext(ctx)}
	if !in.Diagnostics && !WantsEncoder(cfg) && !chosen.readTarget(cfg, in.Given) {
		// Only a calibrated model learns from unlabelled text where to abstain.
		if in.Find && cfg.Suggest.Calibrate {
			in.Unlabelled = in.Target
		}
		in.Target = nil
	}
	in.Tokenizer = chosen.plugins.Tokenizer
	if err := f.prepare(ctx, in); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

// close frees all that the fitter has opened, where no model takes that over.
func (f *fitter) close() {
	f.strategies.close()
	if f.model != nil {
		f.model.Embedder.Close()
	}
}

func (f *fitter) prepare(ctx context.Context, in Inputs) error {
	cfg := f.cfg
	data, err := f.readDataset(ctx, in.Inputs)
	if err != nil {
		return err
	}
	f.note("read", "language", data.Analyzer.Text.Settings().Language, "documents", len(data.Source()),
		"annotations", dataset.CountAnnotations(data.Source()), "labels", len(data.Labels))
	if len(data.Reviewed()) > 0 {
		checked, single := data.Reviews.Count()
		f.note("read the review", "checked_documents", checked, "single_decisions", single)
	}
	data.Inspect(f.log)
	if err := f.refuseIdlePlugins(plans(data, cfg.Transfer, in)); err != nil {
		return err
	}
	embedder, data, err := f.fitEmbedder(ctx, data)
	if err != nil {
		return err
	}
	f.begin(data, embedder)
	if err := f.mapEmbeddings(ctx, embedder); err != nil {
		return err
	}
	if err := f.addProposals(ctx); err != nil {
		return err
	}
	if embedder != nil && dataset.CountAnnotations(data.Training) < fewAnnotations {
		if err := f.strategies.expectFewShots(ctx, cfg); err != nil {
			return err
		}
	}
	if err := f.prune(ctx); err != nil {
		return err
	}
	return f.weightTerms(ctx)
}

// begin makes a model without heads, and the inputs that its heads share.
func (f *fitter) begin(data *dataset.Dataset, embedder *embed.Embedder) {
	cfg := f.cfg
	f.completer = partial.Completer{Note: f.note, Train: f.train}
	f.model = &model.Model{
		Provenance: model.Provenance{Settings: cfg.Transfer, Topics: cfg.Topics, Seed: cfg.Seed, Strategies: f.strategies.keys()},
		Analyzer:   data.Analyzer, Influence: f.strategies.influence, Similarity: f.strategies.similarity, Plugins: f.strategies.plugins,
		Labels: store.NewStrings(data.Labels), Names: store.NewStrings(data.Names), Types: data.Types, Reviews: data.Reviews, Embedder: embedder,
	}
	f.inputs = train.Inputs{Data: data, Space: f.model.NewSpace(), Plugins: f.model.Plugins, InfluenceKey: f.strategies.influence.Key(), Settings: cfg.Transfer, Seed: cfg.Seed}
	f.inputs.Weights = slices.Repeat([]float32{1}, len(data.Training))
	for i := range data.Reviewed() {
		f.inputs.Weights[len(data.Source())+i] = float32(cfg.Training.ReviewedWeight)
	}
}

func (f *fitter) readDataset(ctx context.Context, in dataset.Inputs) (*dataset.Dataset, error) {
	if !f.cfg.Training.Suggestions {
		in.Source = dataset.WithoutSuggestions(in.Source, f.log)
	}
	in.OwnLanguage = WantsEncoder(f.cfg)
	data, err := dataset.New(ctx, f.cfg.Text, f.cfg.Transfer.Features(), in)
	if errors.Is(err, text.ErrUnknownLanguage) {
		return nil, f.cfg.Errorf("text.language", "%w", err)
	}
	return data, err
}

// prune gives the source's documents the pruner's weights, if there is a pruner.
func (f *fitter) prune(ctx context.Context) error {
	s, data := f.strategies, f.inputs.Data
	if !s.pruner.On() {
		return nil
	}
	pruning := adapt.Pruning{Topics: f.cfg.Topics, Seed: f.cfg.Seed, Alignment: s.alignment, Distance: s.distance, Pruner: s.pruner.With(ctx)}
	weights, comparison, err := pruning.Prune(ctx, data)
	if err != nil {
		return err
	}
	copy(f.inputs.Weights, weights)
	f.diagnostics.addPruning(data, comparison, weights)
	var kept []dataset.Document
	for i, weight := range weights {
		if weight > 0 {
			kept = append(kept, data.Training[i])
		}
	}
	f.note("pruned", "pruner", s.pruner.Name(), "topics", len(comparison.SourceWords), "kept", len(kept), "of", len(weights))
	if dataset.CountAnnotations(kept) == 0 && dataset.CountAnnotations(data.Source()) > 0 {
		return f.cfg.Errorf("pruner", "no source document that it kept has an annotation")
	}
	return nil
}

// weightTerms gives the terms the weighting's weights, if there is a weighting.
func (f *fitter) weightTerms(ctx context.Context) error {
	weighting := f.strategies.weighting
	if !weighting.On() {
		return nil
	}
	result, err := adapt.WeightTerms(ctx, f.inputs.Data, f.inputs.Weights, weighting.With(ctx))
	if errors.Is(err, adapt.ErrAllTermsZeroed) {
		return f.cfg.Errorf("weighting", "%w", err)
	}
	if err != nil {
		return err
	}
	f.inputs.TermWeights = result.Weights
	f.note("weighted", "weighting", weighting.Name(), "words", result.Terms, "zeroed", result.Zeroed)
	return nil
}

// fitHead trains the head of a plan, and adapts it.
func (f *fitter) fitHead(ctx context.Context, plan train.Plan) (*train.Trainer, adapt.State, error) {
	adapters := f.strategies.chain(plan.Kind)
	plan.WithTarget = len(adapters) > 0
	plan.Validate = plan.Validate || plan.WithTarget && f.cfg.Guard.Enabled
	trainer, err := f.completer.Fit(ctx, f.inputs, plan)
	if err != nil {
		return nil, adapt.State{}, err
	}
	h := trainer.Head
	facts := []any{"candidates", h.Kind.Name, "features", h.Featurizer.Width() - int(window.Unknown), "entries", len(h.Scorers.Sparse.Rows.Values)}
	if h.Decoder.Threshold > 0 {
		facts = append(facts, "threshold", model.Round(h.Decoder.Threshold))
	}
	f.note("fitted", facts...)
	state, err := adapt.Chain{Trainer: trainer, Adapters: adapters, Note: f.note}.Run(ctx)
	if err != nil || state.Adapted || !plan.WithTarget || f.strategies.byDefault {
		return trainer, state, err
	}
	// The target has entered the vocabulary. Named adapters that did not take effect must leave no such trace.
	plan.WithTarget = false
	trainer, err = f.completer.Fit(ctx, f.inputs, plan)
	if err != nil {
		return nil, state, err
	}
	return trainer, adapt.State{Head: trainer.Head, Source: trainer.Source}, nil
}

// train fits the head of a plan, with examples from the target if the only source is a codebook.
func (f *fitter) train(ctx context.Context, inputs train.Inputs, plan train.Plan) (*train.Trainer, error) {
	inputs, examples, err := adapt.Bootstrap(ctx, inputs, plan)
	if err != nil {
		return nil, err
	}
	if examples > 0 {
		f.note("found examples of the codebook's labels in the target", "candidates", plan.Kind.Name, "examples", examples)
	}
	return train.Fit(ctx, inputs, plan)
}

// note logs what a step did, and keeps that among the diagnostics.
func (f *fitter) note(stage string, facts ...any) {
	f.log.Info(stage, facts...)
	step := Step{Stage: stage}
	for i := 0; i+1 < len(facts); i += 2 {
		step.Facts = append(step.Facts, Fact{fmt.Sprint(facts[i]), fmt.Sprint(facts[i+1])})
	}
	f.diagnostics.Steps = append(f.diagnostics.Steps, step)
}
