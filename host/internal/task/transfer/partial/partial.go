// Package partial decides what a head learns from text that has no annotation. Such text
// is a negative example only where someone has looked at it. Elsewhere it is unlabelled, and
// the task is one of positive-unlabelled learning (Elkan and Noto, 2008).
//
// The result is data: training documents with a dataset.Knowledge that any learner can follow.
package partial

import (
	"context"
	"slices"

	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/model"
	"github.com/postil/postil/host/internal/task/transfer/train"
)

// Completer prepares the training documents of each head of one model.
type Completer struct {
	// Note records a choice that was made.
	Note func(step string, facts ...any)
	// Train fits a head to documents as they are.
	Train Train

	judged, untouched bool // Whether the source's documents without spans have been judged, and how.
}

// Train is train.Fit, or a function that calls it.
type Train func(context.Context, train.Inputs, train.Plan) (*train.Trainer, error)

// document is a training document with its weight.
type document struct {
	dataset.Document
	weight float32
}

// trainingSet is the documents of one head, while they are being prepared.
type trainingSet struct {
	train.Inputs
	train     Train
	plan      train.Plan
	documents []document
	steps     []any // What has been done to them, for the keys of an experiment's cache.

	targetSentences int // The number of the target's sentences among the documents, if it stands in.
}

// Fit calls Train on the documents that the head is to learn from. It can fit several times to find those.
func (c *Completer) Fit(ctx context.Context, in train.Inputs, plan train.Plan) (*train.Trainer, error) {
	if !plan.Kind.CanAbstain {
		return c.Train(ctx, in, plan)
	}
	s := &trainingSet{Inputs: in, train: c.Train, plan: plan, documents: make([]document, len(in.Data.Training))}
	s.steps = []any{plan.Kind.Name, plan.Labels, in.Settings, in.Seed, in.Weights, in.TermWeights, in.InfluenceKey}
	for i, doc := range in.Data.Training {
		s.documents[i] = document{doc, in.Weights[i]}
	}
	if plan.Kind.OnDocuments {
		s.plan.Kind = c.classified(s)
		return s.fit(ctx)
	}
	for i := range s.documents {
		s.restrict(&s.documents[i].Document)
	}
	if c.emptyAreUntouched(in) {
		s.dropUntouched()
	}
	switch {
	case in.Settings.Training.Annotation == model.Complete || !in.Settings.Suggest.Calibrate:
		return s.fit(ctx)
	case in.Data.OnlySegments && s.standIn():
		return c.fitSegments(ctx, s)
	case s.onPhrases():
		return c.fitPhrases(ctx, s)
	default:
		return c.fitPassages(ctx, s)
	}
}

// fit fits the head to the documents as they are now.
func (s *trainingSet) fit(ctx context.Context) (*train.Trainer, error) {
	in, training := s.Inputs, make([]dataset.Document, len(s.documents))
	in.Weights = make([]float32, len(s.documents))
	for i, doc := range s.documents {
		training[i], in.Weights[i] = doc.Document, doc.weight
	}
	in.Data = in.Data.WithTraining(training, s.steps...)
	return s.train(ctx, in, s.plan)
}

func (s *trainingSet) onPhrases() bool { return s.plan.Kind == model.Phrases }

// own returns the annotations whose labels the head learns.
func (s *trainingSet) own(annotations []dataset.Annotation) []dataset.Annotation {
	foreign := func(a dataset.Annotation) bool { return s.plan.Labels != nil && !s.plan.Labels[a.Label] }
	if !slices.ContainsFunc(annotations, foreign) {
		return annotations
	}
	return slices.DeleteFunc(slices.Clone(annotations), foreign)
}

// restrict keeps a document's rejections of the head's labels. Where a person has made only
// single decisions, it marks all that they do not settle for this head as unlabelled.
func (s *trainingSet) restrict(doc *dataset.Document) {
	doc.Rejections = s.own(doc.Rejections)
	if !doc.HasOnlyDecisions() {
		return
	}
	decided := dataset.Union(append(dataset.Runs(s.own(doc.Annotations)), dataset.Runs(doc.Rejections)...))
	if !s.onPhrases() {
		var sentences []window.Run
		for _, sentence := range doc.Sentences() {
			if dataset.Overlaps(decided, sentence.Run) {
				sentences = append(sentences, sentence.Run)
			}
		}
		decided = sentences
	}
	rest, from := slices.Clone(doc.Unlabelled), 0
	for _, run := range decided {
		rest = append(rest, window.Run{Lo: from, Hi: run.Lo})
		from = run.Hi
	}
	doc.Unlabelled = dataset.Union(append(rest, window.Run{Lo: from, Hi: len(doc.Words)}))
}
