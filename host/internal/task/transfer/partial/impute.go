package partial

import (
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/decode"
	"github.com/postil/postil/host/internal/task/transfer/model"
	"github.com/postil/postil/host/internal/task/transfer/train"
)

const (
	// A guess that people did not mark becomes an annotation from the first of these
	// probabilities of being true, and unlabelled from the second.
	minImputed, minDoubtful = 0.4, 0.15
	// A precision is estimated from at least minSurest guesses, and only if minRight of all are right.
	minSurest, minRight = 30, 20
)

// guess is a suggestion for a training document, by a head that has not learned from it.
type guess struct {
	dataset.Annotation
	document int
	odds     float32 // That a person has marked it.
	right    bool    // A person has.
}

// guessesOf returns a head's suggestions for a training document. The prediction must have its gold.
func guessesOf(h model.Head, p model.Prediction, document int) (guesses []guess) {
	for _, s := range h.Select(p, decode.MinThreshold) {
		if mayLack(p.Doc) && p.Weight(s.Candidate) > 0 {
			const epsilon = 1e-6
			guesses = append(guesses, guess{
				Annotation: dataset.Annotation{Span: p.Spans[s.Candidate], Label: s.Row}, document: document,
				odds: (1 - p.Doc.Missing) * s.Score / (1 - s.Score + epsilon), right: p.IsGold(s.Candidate, s.Row),
			})
		}
	}
	return guesses
}

func likeliestFirst(a, b guess) int { return cmp.Compare(b.odds, a.odds) }

// heldOutGuesses returns the suggestions of a trainer's validation folds, likeliest first.
func heldOutGuesses(t *train.Trainer) (guesses []guess) {
	for _, fold := range t.Folds {
		for i, p := range fold.Predictions {
			guesses = append(guesses, guessesOf(fold.Head, p, fold.Documents[i])...)
		}
	}
	slices.SortStableFunc(guesses, likeliestFirst)
	return guesses
}

// pilot fits the head with that weight for the negatives, and returns its out-of-fold suggestions for all documents, likeliest first.
func (s *trainingSet) pilot(ctx context.Context, weight float32) ([]guess, error) {
	trial := *s
	trial.documents, trial.steps = slices.Clone(s.documents), append(slices.Clip(s.steps), "pilot")
	trial.plan = train.Plan{Kind: s.plan.Kind, Labels: s.plan.Labels, BothFolds: true}
	trial.train = train.Fit
	trial.weightNegatives(weight)
	for i, doc := range trial.documents {
		// Segments are never held out, so with them every annotated phrase would be a known one.
		if doc.Origin == dataset.LabelName && s.Data.OnlySegments {
			trial.documents[i].weight = 0
		}
	}
	trainer, err := trial.fit(hclog.WithContext(ctx, hclog.NewNullLogger()))
	if err != nil {
		return nil, err
	}
	return s.guessAll(ctx, trainer)
}

// guessAll is heldOutGuesses for all held-out documents, and not a sample.
func (s *trainingSet) guessAll(ctx context.Context, trainer *train.Trainer) ([]guess, error) {
	found := make([][]guess, len(s.documents))
	for _, fold := range trainer.Folds {
		err := work.For(ctx, len(found), func(_, i int) error {
			doc := &trainer.Data.Training[i]
			if !fold.Held[i] || !s.Space.Embedder.Covers(doc) {
				return nil
			}
			p, err := fold.Head.Predict(ctx, doc)
			if err != nil {
				return err
			}
			if s.onPhrases() {
				p.Gold = p.WithExactGold(s.own(doc.Annotations)).Gold
			} else {
				p.Gold = trainer.Source[i].Gold
			}
			found[i] = guessesOf(fold.Head, p, i)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	guesses := slices.Concat(found...)
	slices.SortStableFunc(guesses, likeliestFirst)
	return guesses, nil
}

// precision returns the share that people have marked of the first guesses, which are so many for each marked one.
func precision(guesses []guess, first float32) (_ float32, enough bool) {
	all := countRight(guesses)
	n := min(len(guesses), max(minSurest, int(first*all)))
	return max(minCompleteness, countRight(guesses[:n])/float32(max(1, n))), all >= minRight
}

func countRight(guesses []guess) (n float32) {
	for _, g := range guesses {
		if g.right {
			n++
		}
	}
	return n
}

// impute annotates the likely guesses, makes the doubtful ones unlabelled, and returns the number of the first.
// An unmarked guess is true with the probability (1 − c) / c × odds, where c is the completeness.
func (s *trainingSet) impute(guesses []guess, completeness float32) (imputed int) {
	byDocument := make([][]guess, len(s.documents))
	for _, g := range guesses {
		byDocument[g.document] = append(byDocument[g.document], g)
	}
	for i, guesses := range byDocument {
		doc := &s.documents[i].Document
		taken := decided(doc)
		if !s.onPhrases() && !s.Data.OnlySegments { // A sentence with one label can lack another.
			taken = dataset.Union(dataset.Runs(doc.Rejections))
		}
		var added []dataset.Annotation
		var doubtful []window.Run
		for _, g := range guesses {
			probability := (1 - completeness) / completeness * g.odds
			switch {
			case g.right || dataset.Overlaps(taken, g.Run):
			case probability >= minImputed:
				added = append(added, g.Annotation)
			case probability >= minDoubtful:
				doubtful = append(doubtful, g.Run)
			}
		}
		amend(doc, added, doubtful)
		imputed += len(added)
	}
	return imputed
}

// amend gives a document more annotations and more unlabelled words, and leaves its old slices alone.
func amend(doc *dataset.Document, annotations []dataset.Annotation, unlabelled []window.Run) {
	doc.Annotations = dataset.Sorted(append(annotations, doc.Annotations...))
	doc.Unlabelled = dataset.Union(append(unlabelled, doc.Unlabelled...))
}
