package train

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/postil/postil/host/internal/ml/network"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/model"
	"github.com/postil/postil/host/internal/task/transfer/propose"
	"github.com/postil/postil/host/internal/task/transfer/propose/tagger"
	"github.com/postil/postil/host/internal/task/transfer/score"
)

// An update's networks see each new document newReplays times, among replayedWords words
// of the others, so that they do not forget those (experience replay).
const newReplays, replayedWords = 4, 3000

// Previous is a model that is to be updated. An update trains the networks a little further,
// fits the other stages anew, and keeps the calibration, so it needs no validation folds.
type Previous struct {
	Heads []model.Head
	// SameLabels says that each label still has its number.
	SameLabels bool
	// IsNew reports whether the heads have not learned a document as it is now.
	IsNew func(*dataset.Document) bool
}

// head returns the head of a kind, or nil if there is none.
func (p *Previous) head(kind *model.Kind) *model.Head {
	for i := 0; p != nil && i < len(p.Heads); i++ {
		if p.Heads[i].Kind == kind {
			return &p.Heads[i]
		}
	}
	return nil
}

func (t *Trainer) chooseReplays(context.Context) error {
	t.replays = make([]int, len(t.Data.Training))
	words := 0
	for _, i := range rand.New(rand.NewPCG(t.Seed, 5)).Perm(len(t.replays)) {
		switch doc := &t.Data.Training[i]; {
		case t.Previous.IsNew(doc):
			t.replays[i] = newReplays
		case words < replayedWords && doc.Vectors.Rows > 0:
			t.replays[i] = 1
			words += len(doc.Words)
		}
	}
	return nil
}

// previousTagger returns the tagger that is to be updated, or nil.
func (t *Trainer) previousTagger() *tagger.Tagger {
	if t.previous == nil {
		return nil
	}
	phrases, _ := t.previous.Proposer.(propose.Phrases)
	return phrases.Tagger
}

// fitOther updates a method's previous scorer if it can, and otherwise fits a new one.
func (t *Trainer) fitOther(ctx context.Context, method score.Method, set score.TrainingSet) (score.Scorer, error) {
	if t.previous == nil || !t.Previous.SameLabels {
		return method.Fit(ctx, set)
	}
	for _, member := range t.previous.Scorers.Others {
		if updater, ok := member.Scorer.(score.Updater); ok && member.Method.Name == method.Name {
			set.Batches = nil
			for i, copies := range t.replays {
				set.Batches = append(set.Batches, slices.Repeat(t.Source[i:i+1], copies)...)
			}
			return updater.Updated(ctx, set)
		}
	}
	return method.Fit(ctx, set)
}

// keepCalibration gives the head what the previous one learned from its folds. None of that names a label.
func (t *Trainer) keepCalibration(context.Context) error {
	h, previous := &t.Head, t.previous
	h.Calibrator.Network, h.Calibrator.UnseenPenalty = previous.Calibrator.Network, previous.Calibrator.UnseenPenalty
	h.Calibrator.Mention, h.Decoder.Threshold = previous.Calibrator.Mention, previous.Decoder.Threshold
	sameMethod := func(a, b score.Member) bool { return a.Method.Name == b.Method.Name }
	if h.Calibrator.Network != nil && !slices.EqualFunc(h.Scorers.Others, previous.Scorers.Others, sameMethod) {
		// The network has an input for each scorer, so only the prior is left.
		h.Calibrator.Network, h.Decoder.Threshold = &network.Residual{}, h.Kind.Threshold.Default
		h.Calibrator.Mention = nil
	}
	return nil
}
