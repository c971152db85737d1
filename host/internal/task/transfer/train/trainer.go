// Package train fits one head to a dataset: its proposer, featurizer and scorers on all
// training documents, and its calibrator and threshold on validation folds.
package train

import (
	"context"
	"fmt"
	"slices"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/transfer/calibrate"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/decode"
	"github.com/postil/postil/host/internal/task/transfer/feature"
	"github.com/postil/postil/host/internal/task/transfer/model"
	"github.com/postil/postil/host/internal/task/transfer/propose"
	"github.com/postil/postil/host/internal/task/transfer/propose/phrase"
	"github.com/postil/postil/host/internal/task/transfer/score"
	"github.com/postil/postil/sdk"
)

// often is the share of the training spans from which several labels on one span, or overlapping spans, are taken as meant.
const often = 0.05

// Inputs is what the heads of one model are fitted from.
type Inputs struct {
	Data    *dataset.Dataset
	Space   *feature.Space
	Plugins model.Plugins
	// InfluenceKey identifies the influence in the keys of an experiment's cache.
	InfluenceKey string
	Settings     model.Settings
	Seed         uint64
	// Weights has one for each training document, and TermWeights one for each term or none.
	Weights, TermWeights []float32
	// Previous, if it is set, makes the fit an update.
	Previous *Previous
}

// Plan says which head to fit.
type Plan struct {
	Kind *model.Kind
	// Labels says which labels the head learns. If it is nil, that is all.
	Labels []bool
	// WithTarget extracts the features of the target too, for adaptation.
	WithTarget bool
	// Validate runs the validation folds even if calibration is off.
	Validate bool
	// BothFolds holds out each half in turn, however large they are.
	BothFolds bool
}

// annotations returns those of a document that the head learns.
func (p Plan) annotations(doc *dataset.Document) []dataset.Annotation {
	if p.Labels == nil && !p.Kind.LearnsProposer() {
		return doc.Annotations
	}
	return slices.DeleteFunc(slices.Clone(doc.Annotations), func(a dataset.Annotation) bool {
		return p.Labels != nil && !p.Labels[a.Label] || p.Kind.LearnsProposer() && (a.Len() == 0 || a.Len() > phrase.MaxWords)
	})
}

// Trainer is a fitted head with what it takes to fit that head again on other examples.
type Trainer struct {
	Inputs
	Head model.Head
	// Source has the examples of each training document.
	Source []score.Examples
	// Target has the candidates of each target document with their Raw values, if the plan asked for them.
	Target []feature.Batch
	Folds  []Fold

	plan      Plan
	learner   score.SparseLearner
	proposers []propose.Proposer // The head's, then each fold's.
	// onlyToCalibrate says that the caller has not asked for the folds.
	onlyToCalibrate bool

	previous *model.Head // It is nil unless the head is updated.
	replays  []int       // How often an update's networks see each training document.
}

// Fit fits the head of a plan.
func Fit(ctx context.Context, in Inputs, plan Plan) (*Trainer, error) {
	t := &Trainer{Inputs: in, plan: plan, onlyToCalibrate: !plan.Validate}
	t.plan.Validate = plan.Validate || in.Settings.Suggest.Calibrate
	steps := []func(context.Context) error{t.split, t.fitProposers, t.fitFeaturizer, t.fitScorers, t.validate, t.calibrate}
	if t.previous = in.Previous.head(plan.Kind); t.previous != nil {
		steps = []func(context.Context) error{t.chooseReplays, t.fitProposers, t.fitFeaturizer, t.fitScorers, t.keepCalibration}
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// fitProposers fits the head's proposer and each fold's, all at once, since a tagger trains on one thread.
func (t *Trainer) fitProposers(ctx context.Context) error {
	learner := propose.PhraseLearner{Documents: t.Data.Training, Annotations: t.plan.annotations, Embedder: t.Space.Embedder, Seed: t.Seed, Plugins: t.Plugins.Proposing()}
	learner.Previous, learner.Replays = t.previousTagger(), t.replays
	t.proposers = make([]propose.Proposer, 1+len(t.Folds))
	return work.For(ctx, len(t.proposers), func(_, i int) (err error) {
		weights := t.Weights
		if i > 0 {
			weights = t.Folds[i-1].weights(t.Weights)
		}
		if t.plan.Kind.LearnsProposer() {
			t.proposers[i], err = learner.Fit(ctx, weights)
		} else {
			t.proposers[i] = t.plan.Kind.Proposer(t.Settings.Windows)
		}
		return err
	})
}

// fitFeaturizer starts the head with its proposer and vocabulary, and gives Source and Target their Raw values.
func (t *Trainer) fitFeaturizer(ctx context.Context) error {
	kind, proposer := t.plan.Kind, t.proposers[0]
	key := cache.NewKey("features", t.Data.Key, kind.Name, t.plan.Labels, t.plan.WithTarget, t.Settings.Windows, t.Settings.Columns, t.InfluenceKey, t.Plugins.Features.Key())
	if kind.LearnsProposer() {
		key = key.With(t.Weights, t.Seed)
	}
	fitted, err := cache.Get(ctx, key, func() (feature.Fitted, error) {
		return t.Space.Fit(ctx, t.Data.Documents(t.plan.WithTarget), func(doc *dataset.Document) propose.Batch {
			if doc.Origin == dataset.Target {
				return proposer.Propose(doc)
			}
			return kind.Examples(doc, t.plan.annotations(doc))
		})
	})
	if err != nil {
		return err
	}
	batches, training := slices.Clone(fitted.Batches), len(t.Data.Training)
	several, nested := annotationStyle(batches[:training])
	t.Head = kind.NewHead(t.Settings, several, nested)
	t.Head.Proposer = proposer
	if kind.LearnsProposer() {
		t.Head.Decoder.Edges = decode.LearnEdges(t.Data.Training, t.plan.annotations)
	}
	t.Head.Decoder.OnlyAnswers = kind.Decoder.MergeAdjacent && decode.LearnOnlyAnswers(t.Data.Training, t.plan.annotations)
	t.Head.Featurizer = feature.Featurizer{Space: t.Space, Vocabulary: fitted.Vocabulary}
	t.learner = score.SparseLearner{Similarity: t.Space.Similarity, Features: fitted.Vocabulary.Len()}
	if t.Settings.Training.Enabled {
		t.learner.Cost = float32(t.Settings.Training.Cost)
	}
	if t.TermWeights != nil {
		t.weightFeatures(batches)
	}
	t.Source, t.Target = make([]score.Examples, training), batches[training:]
	for i := range t.Source {
		t.Source[i] = score.Examples{Batch: batches[i], Weights: slices.Repeat(t.Weights[i:i+1], len(batches[i].Spans))}
		for j := range t.Source[i].Weights {
			t.Source[i].Weights[j] *= batches[i].Weight(j)
		}
	}
	return nil
}

// weightFeatures applies the terms' weights. The published method weights the
// centroids. The SVM would undo that, so with training the vectors are weighted.
func (t *Trainer) weightFeatures(batches []feature.Batch) {
	factors := feature.TermFactors(t.Head.Featurizer.Vocabulary, t.Data.Words.Terms, t.TermWeights)
	if !t.Settings.Training.Enabled {
		t.learner.Scale = factors
		return
	}
	t.Head.Featurizer.Scale = factors
	for i := range batches {
		batches[i].Raw = sparse.WithOwnValues(batches[i].Raw)
		sparse.ScaleColumns(batches[i].Raw, factors)
	}
}

// annotationStyle reports whether people often gave one span several labels, and let spans overlap.
func annotationStyle(batches []feature.Batch) (several, nested bool) {
	var labelled, withSeveral, overlapping float64
	for _, b := range batches {
		end := 0
		for i, span := range b.Spans {
			labels, _ := b.Gold.Row(i)
			if len(labels) > 0 {
				labelled++
			}
			if len(labels) > 1 {
				withSeveral++
			}
			if span.Start < end && len(labels) > 0 {
				overlapping++
			}
			end = max(end, span.End)
		}
	}
	return withSeveral > often*labelled, overlapping > often*labelled
}

// trainingSet returns examples as the scorers of a head take them.
func (t *Trainer) trainingSet(h model.Head, examples []score.Examples) score.TrainingSet {
	return score.TrainingSet{
		Batches: examples, Labels: len(t.Data.Labels), Width: h.Featurizer.Width(), Seed: t.Seed, WeightScale: 1,
		HasNegatives: t.plan.Kind.HasNegatives, Embedder: t.Space.Embedder,
	}
}

// fitScorers fits the scorers to all of Source. The sparse scorer's two steps are taken
// apart, since the similarity must see the centroids before it can transform a vector.
func (t *Trainer) fitScorers(ctx context.Context) error {
	h, set := &t.Head, t.trainingSet(t.Head, t.Source)
	h.Scorers.OthersOnly = t.Plugins.Scorers.Replaces()
	centroids, err := t.learner.Centroids(ctx, set)
	if err != nil {
		return err
	}
	h.Featurizer.Notes = centroids.Notes
	h.Calibrator.Support = set.Support()
	trained := t.Settings.Training.Enabled
	if _, rescores := t.Space.Similarity(ctx).(sdk.Rescorer); rescores || !trained || h.Scorers.OthersOnly {
		h.Calibrator.MinScore = model.NoMinScore // These scores are not on the SVM's scale.
	} else {
		t.allowForFewExamples()
	}
	if trained || t.plan.Validate {
		err = work.For(ctx, len(t.Source), func(_, i int) (err error) {
			t.Source[i].Batch, err = h.Featurizer.Transform(ctx, t.Source[i].Batch)
			return err
		})
		if err != nil {
			return err
		}
	}
	if trained && set.Labels > score.ManyLabels {
		negatives, err := centroids.HardNegatives(ctx, t.Source)
		if err != nil {
			return err
		}
		for i := range t.Source {
			t.Source[i].HardNegatives = negatives[i]
		}
	}
	h.Scorers.Sparse, err = t.learner.Train(ctx, centroids, set)
	if err != nil {
		return err
	}
	if set.HasNegatives && set.Embedder != nil {
		if err := score.MarkEasy(ctx, h.Scorers.Sparse, t.Source); err != nil {
			return err
		}
	}
	h.Scorers.Others, err = t.fitOthers(ctx, set)
	return err
}

// allowForFewExamples gives the head its kind's curve if it has few examples, since all
// scores of new text are then low. With very few, so is the score that rules a candidate out.
func (t *Trainer) allowForFewExamples() {
	const fullMinScore, leastShare = 200, 0.25
	examples, c := 0, &t.Head.Calibrator
	for _, batch := range t.Source {
		if batch.Doc.Origin != dataset.LabelName {
			examples += len(batch.WithoutRationales().Gold.Columns)
		}
	}
	switch {
	case t.previous != nil: // The network that an update keeps is a correction to the previous curve.
		*c = c.WithCurve(t.previous.Calibrator.Curve)
	case examples < calibrate.FewExamples:
		*c = c.WithCurve(t.plan.Kind.Curve)
	}
	if c.Curve != (calibrate.Curve{}) && c.MinScore > 0 {
		c.MinScore *= min(1, max(leastShare, float32(examples)/fullMinScore))
	}
}

// fitOthers fits the scorers beside the sparse one. Without training there are none.
func (t *Trainer) fitOthers(ctx context.Context, set score.TrainingSet) (members []score.Member, _ error) {
	if !t.Settings.Training.Enabled {
		return nil, nil
	}
	for _, method := range t.Plugins.Methods(func() []string { return t.Data.Labels }) {
		scorer, err := t.fitOther(ctx, method, set)
		if err != nil {
			return nil, fmt.Errorf("scorer %s: %w", method.Name, err)
		}
		if scorer != nil {
			members = append(members, score.Member{Scorer: scorer, Method: method})
		}
	}
	return members, nil
}

// Refit returns a head with its scorers fitted to other examples, which have its featurizer's vectors.
func (t *Trainer) Refit(ctx context.Context, h model.Head, examples []score.Examples) (model.Head, error) {
	return t.refit(ctx, h, t.trainingSet(h, examples))
}

func (t *Trainer) refit(ctx context.Context, h model.Head, set score.TrainingSet) (_ model.Head, err error) {
	h.Scorers.Sparse, err = t.learner.Fit(ctx, set)
	if err != nil {
		return h, err
	}
	h.Scorers.Others, err = t.fitOthers(ctx, set)
	return h, err
}
