package partial

import (
	"context"
	"math"

	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/model"
	"github.com/postil/postil/host/internal/task/transfer/train"
)

// Completeness is the share of the true annotations that people have marked: the label frequency of Elkan and Noto.
const (
	// Below this, a source is partly annotated. Fully annotated corpora show 0.75 or more, and a third of their spans 0.4 or less.
	maxPartial = 0.55
	// minDeliberate is the precision of the surest suggestions at which the context tells which
	// occurrences of a phrase are marked, so that the others were left out on purpose.
	minDeliberate = 0.7
	// minCompleteness bounds an estimate, whose inverse weights examples.
	minCompleteness = 0.1
	// usualCompleteness stands in where too little is annotated for an estimate.
	usualCompleteness = 0.3
	// surest is the number of the likeliest held-out suggestions, for each right one, that are taken to be all true.
	surest = 0.2
	// minTelling is the number of right held-out passages from which the surest are enough for an estimate.
	// With fewer, doubtful ones make up the number, and a weak model would pass for a partly annotated source.
	minTelling = minSurest / surest

	// standInWeight is that of the target's sentences in a pilot. With more, it would learn to tell the two corpora apart.
	standInWeight = 0.05
	// maxLabelledShare bounds the estimated share of the target's sentences that have a label.
	maxLabelledShare = 0.8
)

// mayLack reports whether a document is one that annotations can be missing from.
func mayLack(doc *dataset.Document) bool { return doc.Origin == dataset.Source && !doc.Checked }

// weightNegatives makes unannotated text count by the completeness, as the biased SVM does (Liu
// et al., 2003). That restores the odds of an annotation, which people's omissions had lowered.
func (s *trainingSet) weightNegatives(completeness float32) {
	for i := range s.documents {
		if doc := &s.documents[i].Document; mayLack(doc) {
			doc.Missing = 1 - completeness
		}
	}
	s.steps = append(s.steps, completeness)
}

func (c *Completer) notePartial(s *trainingSet, completeness float32, added int) {
	c.Note("the source counts as partly annotated", "candidates", s.plan.Kind.Name,
		"completeness", model.Round(completeness), "added", added, "setting", "training.annotation")
}

// fitPassages fits the head as if the source were complete. If many of its surest
// held-out suggestions lack a mark, it fills in what is missing and fits again.
func (c *Completer) fitPassages(ctx context.Context, s *trainingSet) (*train.Trainer, error) {
	trainer, err := s.fit(ctx)
	if err != nil {
		return nil, err
	}
	heldOut := heldOutGuesses(trainer)
	completeness, enough := precision(heldOut, surest)
	if s.Settings.Training.Annotation == model.Auto && (countRight(heldOut) < minTelling || completeness > maxPartial) {
		return trainer, nil
	}
	if !enough {
		completeness = usualCompleteness
	}
	var guesses []guess
	if enough && len(trainer.Folds) == 2 {
		guesses, err = s.guessAll(ctx, trainer)
	} else {
		guesses, err = s.pilot(ctx, 1)
	}
	if err != nil {
		return nil, err
	}
	c.notePartial(s, completeness, s.impute(guesses, completeness))
	// Imputing has made up for about half of what was missing, in log-odds.
	s.weightNegatives(float32(math.Sqrt(float64(completeness))))
	return s.fit(ctx)
}

// fitPhrases fits the head, after filling in what is missing if many occurrences of annotated phrases lack a mark.
func (c *Completer) fitPhrases(ctx context.Context, s *trainingSet) (*train.Trainer, error) {
	auto, repeats := s.Settings.Training.Annotation == model.Auto, s.repeatRate()
	if auto && repeats > maxPartial {
		return s.fit(ctx)
	}
	completeness := min(maxPartial, max(minCompleteness, repeats))
	guesses, err := s.pilot(ctx, completeness)
	if err != nil {
		return nil, err
	}
	if top, enough := precision(guesses, surest); auto && enough && top >= minDeliberate {
		return s.fit(ctx)
	}
	c.notePartial(s, completeness, s.markRepeats(repeats)+s.impute(guesses, completeness))
	s.weightNegatives(completeness)
	return s.fit(ctx)
}

// fitSegments fits the head to the target's text, which stands in for what a source of segments lacks.
func (c *Completer) fitSegments(ctx context.Context, s *trainingSet) (*train.Trainer, error) {
	added, err := s.annotateStandIns(ctx)
	if err != nil {
		return nil, err
	}
	c.Note("the source has only coded segments, so the target stands in as unlabelled text", "candidates", s.plan.Kind.Name, "added", added)
	return s.fit(ctx)
}

// annotateStandIns gives the target's text its likely annotations, weights the rest as negatives, and returns the number of the first.
func (s *trainingSet) annotateStandIns(ctx context.Context) (int, error) {
	added, weight := 0, float32(standInWeight)
	if s.onPhrases() { // This is distant supervision: the segments are marked wherever the target has them.
		added, weight = s.markRepeats(0), usualCompleteness
		if s.canGeneralise() {
			return s.generalise(ctx)
		}
	}
	guesses, err := s.pilot(ctx, weight)
	if err != nil {
		return 0, err
	}
	// The very surest guesses are those that read like the source, so more of them are counted here.
	completeness, enough := precision(guesses, 1)
	if !enough || s.onPhrases() {
		completeness = usualCompleteness
	}
	weight = completeness
	if enough && !s.onPhrases() {
		// The more of the target's sentences are expected to have a label, the less any one is a negative.
		unmarked := countRight(guesses) * (1/completeness - 1)
		negative := 1 - min(maxLabelledShare, unmarked/float32(s.targetSentences))
		weight *= negative * negative
	}
	added += s.impute(guesses, completeness)
	s.weightNegatives(weight)
	return added, nil
}
