package train

import (
	"context"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/ml/network"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/transfer/calibrate"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/decode"
	"github.com/postil/postil/host/internal/task/transfer/model"
	"github.com/postil/postil/host/internal/task/transfer/score"
)

const (
	// maxTwoFolds is the most training candidates at which each half is held out in turn. One half of more says enough.
	maxTwoFolds = 50_000
	// maxValidated is about the most annotations that one fold scores. More would not move the calibrator.
	maxValidated = 15_000
)

// Fold is one fold of a two-fold cross-validation. A whole half is held out, and not
// a tenth, since the target will be further from the training documents still.
type Fold struct {
	// Head was fitted without the documents that are Held.
	Head model.Head
	Held []bool
	// Documents lists the held-out documents that are scored, and Predictions has one for each.
	Documents   []int
	Predictions []model.Prediction
	// Seen and Unseen count their gold labels that have a training example in this fold, and those that have none.
	Seen, Unseen int
}

// Training returns the examples of the documents that the fold does not hold out.
func (f *Fold) Training(source []score.Examples) []score.Examples {
	examples := make([]score.Examples, 0, len(source))
	for i, held := range f.Held {
		if !held {
			examples = append(examples, source[i])
		}
	}
	return examples
}

// weights returns the documents' weights, with 0 for those that the fold holds out.
func (f *Fold) weights(all []float32) []float32 {
	weights := slices.Clone(all)
	for i, held := range f.Held {
		if held {
			weights[i] = 0
		}
	}
	return weights
}

// split makes the folds, if the plan asks for them and there are two documents to part.
func (t *Trainer) split(context.Context) error {
	halves := t.Data.Halves(t.Seed)
	if !t.plan.Validate || !slices.Contains(halves, 0) || !slices.Contains(halves, 1) {
		return nil
	}
	t.Folds = make([]Fold, 2)
	for i := range t.Folds {
		for _, half := range halves {
			t.Folds[i].Held = append(t.Folds[i].Held, half == i)
		}
	}
	// A proposer is fitted to each fold before any features are, so its examples are counted here.
	examples := 0
	for i := 0; t.plan.Kind.LearnsProposer() && i < len(t.Data.Training); i++ {
		doc := &t.Data.Training[i]
		examples += len(t.plan.Kind.Examples(doc, t.plan.annotations(doc)).Spans)
	}
	t.limitFolds(examples)
	return nil
}

func (t *Trainer) limitFolds(examples int) {
	if examples > maxTwoFolds && !t.plan.BothFolds {
		t.Folds = t.Folds[:min(1, len(t.Folds))]
	}
}

// validate fits and scores the folds.
func (t *Trainer) validate(ctx context.Context) error {
	examples := 0
	for _, batch := range t.Source {
		examples += len(batch.Spans)
	}
	t.limitFolds(examples)
	if len(t.Folds) == 1 && t.onlyToCalibrate && !t.plan.Kind.LearnsProposer() && !t.sharesLabels(&t.Folds[0]) {
		t.Folds = nil // No held-out answer could be right, so the calibrator would learn nothing.
	}
	return work.For(ctx, len(t.Folds), func(_, i int) error {
		fold := &t.Folds[i]
		if err := t.fitFold(ctx, fold); err != nil {
			return err
		}
		fold.Head.Proposer = t.proposers[1+i]
		return t.scoreFold(ctx, fold)
	})
}

// sharesLabels reports whether any held-out label has a training example in a fold.
func (t *Trainer) sharesLabels(fold *Fold) bool {
	support := t.trainingSet(t.Head, fold.Training(t.Source)).Support()
	for i, held := range fold.Held {
		if held && slices.ContainsFunc(t.Source[i].Gold.Columns, func(label uint32) bool { return support[label] > 0 }) {
			return true
		}
	}
	return false
}

func (t *Trainer) fitFold(ctx context.Context, fold *Fold) (err error) {
	set := t.trainingSet(t.Head, fold.Training(t.Source))
	set.WeightScale = t.plan.Kind.FoldScale
	fold.Head, err = t.refit(ctx, t.Head, set)
	fold.Head.Calibrator.Support = set.Support()
	if t.Settings.Suggest.Calibrate {
		fold.Head.Calibrator.Network = &network.Residual{} // So that as many labels are ranked as the calibrator reads.
	}
	return err
}

// scoreFold scores an even sample of the held-out documents, and all reviewed ones among them.
func (t *Trainer) scoreFold(ctx context.Context, fold *Fold) error {
	var held []int
	annotations := 0
	for i, examples := range t.Source {
		if fold.Held[i] && t.Space.Embedder.Covers(examples.Doc) {
			held = append(held, i)
			annotations += len(examples.Gold.Columns)
		}
	}
	for i, document := range held {
		if i%(1+annotations/maxValidated) != 0 && t.Data.Training[document].Origin != dataset.Reviewed {
			continue
		}
		fold.Documents = append(fold.Documents, document)
		for _, label := range t.Source[document].WithoutRationales().Gold.Columns {
			if fold.Head.Calibrator.Support[label] > 0 {
				fold.Seen++
			} else {
				fold.Unseen++
			}
		}
	}
	fold.Predictions = make([]model.Prediction, len(fold.Documents))
	return work.For(ctx, len(fold.Documents), func(_, i int) (err error) {
		batch := t.Source[fold.Documents[i]].WithoutRationales()
		// The scorers learn phrases from the annotated ones alone, so validation must propose its own.
		if t.plan.Kind.LearnsProposer() {
			candidates := fold.Head.Proposer.Propose(batch.Doc).WithExactGold(t.plan.annotations(batch.Doc))
			batch, err = fold.Head.Featurizer.Featurize(ctx, candidates)
			if err != nil {
				return err
			}
		}
		fold.Predictions[i], err = fold.Head.Score(ctx, batch)
		return err
	})
}

// calibrate gives the head its calibrator's network and its threshold, both learned from the folds.
func (t *Trainer) calibrate(ctx context.Context) error {
	if !t.Settings.Suggest.Calibrate {
		return nil
	}
	h, kind := &t.Head, t.plan.Kind
	if start := h.Calibrator.Curve; start != (calibrate.Curve{}) {
		curve := t.heldOut().FitCurve(start)
		h.Calibrator = h.Calibrator.WithCurve(curve)
		for i := range t.Folds {
			t.Folds[i].Head.Calibrator = t.Folds[i].Head.Calibrator.WithCurve(curve)
		}
	}
	var trained bool
	h.Calibrator.Network, trained = t.heldOut().Train()
	for i := range t.Folds {
		fold := &t.Folds[i]
		fold.Head.Calibrator.Network = h.Calibrator.Network
		err := work.For(ctx, len(fold.Predictions), func(_, j int) error {
			fold.Predictions[j] = fold.Head.Calibrate(fold.Predictions[j])
			return nil
		})
		if err != nil {
			return err
		}
	}
	h.Decoder.Threshold = kind.Threshold.Default
	if !trained {
		hclog.FromContext(ctx).Info("too few annotations to calibrate on, so scores are rough", "candidates", kind.Name)
	} else if kind.CanAbstain {
		h.Decoder.Threshold = kind.Threshold.Choose(t.outcomes())
	}
	if kind.LearnsProposer() && len(t.Folds) > 0 {
		h.Calibrator.UnseenPenalty = calibrate.UnseenPenalty(t.Folds[0].Seen, t.Folds[0].Unseen)
	}
	// There is a penalty where held-out documents keep bringing new labels.
	if h.Calibrator.UnseenPenalty > 0 {
		h.Calibrator.Mention = t.fitMentions()
	}
	return nil
}

// heldOut returns a learner that has the folds' predictions.
func (t *Trainer) heldOut() *calibrate.Learner {
	learner := calibrate.NewLearner(t.Seed)
	for _, fold := range t.Folds {
		for _, p := range fold.Predictions {
			learner.Add(fold.Head.Calibrator, p.Batch.Batch, p.Ranking)
		}
	}
	return learner
}

func (t *Trainer) fitMentions() *network.Residual {
	var learner calibrate.MentionLearner
	for _, fold := range t.Folds {
		for _, p := range fold.Predictions {
			learner.Add(fold.Head.Calibrator, p.Batch.Batch, p.Ranking)
		}
	}
	return learner.Train(t.Seed)
}

// outcomes returns the folds' suggestions at the lowest threshold, and the number of gold labels that they could have found.
func (t *Trainer) outcomes() (outcomes []decode.Outcome, gold int) {
	for _, fold := range t.Folds {
		gold += fold.Seen
		for _, p := range fold.Predictions {
			for _, s := range fold.Head.Select(p, decode.MinThreshold) {
				if p.Weight(s.Candidate) > 0 {
					outcomes = append(outcomes, decode.Outcome{Probability: s.Score, Right: p.IsGold(s.Candidate, s.Row), Missing: p.Doc.Missing})
				}
			}
		}
	}
	return outcomes, gold
}
