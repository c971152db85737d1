// Package transfer learns the located annotations of a source corpus, adapts
// them to a target corpus, and annotates it.
//
// [Fit] makes a [Model] of one or more heads, one for each way of choosing
// places. Every head is the same pipeline: windows, a matrix with a row for each
// label, an index over it, and a judge of what the index finds. The published
// method and the default are two configs of that pipeline.
package transfer

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/host/internal/platform/store"
)

// Inputs is what a model is fitted to, and what for.
type Inputs struct {
	Source corpus.Stream
	// Target may be nil. Its labels are never read, and the offsets of its spans
	// only to adapt to given places.
	Target corpus.Stream
	// Reviewed holds target documents that a person has checked. It may be nil.
	Reviewed corpus.Stream
	// Labels adds names and synonyms as examples.
	Labels []corpus.Label

	// These say what the model must be able to do: label given places, find
	// places, explain, tell how the corpora differ. None changes what another gives.
	Given, Find, Explain, Findings bool
}

// Errors of a source that there is nothing to learn from.
var (
	ErrEmptySource       = errors.New("the source has no documents")
	ErrUnannotatedSource = errors.New("the source has no annotations to learn from")
)

// fitter holds what the heads of one model are fitted from.
type fitter struct {
	*study
	cfg        *Config
	strategies *strategies
	model      *Model
	log        hclog.Logger

	weights     []float32 // of each source lesson, after pruning
	wordWeights []float32 // of each term, or nil
}

// Fit returns the model of the inputs. The caller must close it.
func Fit(ctx context.Context, cfg *Config, in Inputs) (*Model, error) {
	f, err := newFitter(ctx, cfg, in)
	if err != nil {
		return nil, err
	}
	defer f.strategies.closeFitting()
	if err := f.fit(ctx, in); err != nil {
		f.model.Close()
		return nil, err
	}
	return f.model, nil
}

func newFitter(ctx context.Context, cfg *Config, in Inputs) (*fitter, error) {
	chosen, err := openStrategies(ctx, cfg, in.Target != nil)
	if err != nil {
		return nil, err
	}
	f := &fitter{cfg: cfg, strategies: chosen, log: hclog.FromContext(ctx)}
	f.model = &Model{settings: cfg.Transfer, influence: chosen.influence, similarity: chosen.similarity, keys: chosen.keys(), seed: cfg.Seed, topics: cfg.Topics}
	if !in.Findings && !chosen.readTarget(cfg, in.Given) {
		in.Target = nil
	}
	if f.study, err = newStudy(ctx, cfg, in); err == nil {
		f.note("read", "language", f.analyzer.Settings().Language, "documents", f.documents, "annotations", f.annotations, "labels", len(f.labels))
		f.inspect()
		err = f.prune(ctx)
	}
	if err == nil {
		err = f.weighWords(ctx)
	}
	if err != nil {
		chosen.close()
		return nil, err
	}
	f.model.analyzer, f.model.likes, f.model.reviewed = f.analyzer, f.likes, f.reviewed
	f.model.labels, f.model.names = store.NewStrings(f.labels), store.NewStrings(f.names)
	return f, nil
}

func (f *fitter) fit(ctx context.Context, in Inputs) error {
	for _, plan := range f.plans(in) {
		_, last, err := f.fitHead(ctx, plan, false)
		if err != nil {
			return err
		}
		f.model.heads = append(f.model.heads, last.head)
	}
	if cache.Active(ctx) {
		f.model.analysed = make(map[string]*window.Document, len(f.target))
		for _, l := range f.target {
			f.model.analysed[l.Text] = l.Document
		}
	}
	if in.Explain {
		f.model.examples = f.chooseExamples()
	}
	if in.Findings {
		f.model.Findings.Shifts = f.shifts()
	}
	return nil
}

// note logs what a stage did, and keeps it among the findings.
func (f *fitter) note(stage string, facts ...any) {
	f.log.Info(stage, facts...)
	step := Step{Stage: stage}
	for i := 0; i+1 < len(facts); i += 2 {
		step.Facts = append(step.Facts, Fact{fmt.Sprint(facts[i]), fmt.Sprint(facts[i+1])})
	}
	f.model.Findings.Steps = append(f.model.Findings.Steps, step)
}
