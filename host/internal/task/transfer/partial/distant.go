package partial

import (
	"context"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/model"
	"github.com/postil/postil/host/internal/task/transfer/propose/tagger"
	"github.com/postil/postil/host/internal/task/transfer/score"
	"github.com/postil/postil/host/internal/task/transfer/train"
)

// minMatches is the least number of the segments' occurrences in the target that show what a mention looks like.
const minMatches = 100

// canGeneralise reports whether the matches of the segments can lead to new phrases. Many labels
// name single things and not their kinds, so a new phrase would seldom have one of them.
func (s *trainingSet) canGeneralise() bool {
	if !s.Space.Embedder.HasWords() || len(s.Data.Labels) > score.ManyLabels {
		return false
	}
	matches := 0
	for _, doc := range s.encodedStandIns() {
		matches += len(doc.Annotations)
	}
	return matches >= minMatches
}

func (s *trainingSet) encodedStandIns() (documents []*dataset.Document) {
	for i := range s.documents {
		if doc := &s.documents[i].Document; doc.StandsIn && s.Space.Embedder.Covers(doc) {
			documents = append(documents, doc)
		}
	}
	return documents
}

// generalise annotates the stand-in documents anew, with the phrases that are like the matches
// of the segments, and returns their number. Learned as they are, the matches would teach a
// head to find the listed phrases and nothing else, also where those are parts of longer ones.
func (s *trainingSet) generalise(ctx context.Context) (int, error) {
	s.documents = slices.DeleteFunc(s.documents, func(doc document) bool { return doc.StandsIn && !s.Space.Embedder.Covers(&doc.Document) })
	labeller, err := s.fitLabeller(ctx)
	if err != nil {
		return 0, err
	}
	var segments []*dataset.Document
	for i := range s.documents {
		if doc := &s.documents[i].Document; doc.Origin == dataset.LabelName && !doc.Definition {
			segments = append(segments, doc)
		}
	}
	documents := s.encodedStandIns()
	phrases, err := tagger.Generalise(ctx, s.Space.Embedder, documents, segments, s.Seed)
	if err != nil {
		return 0, err
	}
	added := 0
	for i, doc := range documents {
		doc.Annotations, err = labelled(ctx, labeller, *doc, phrases[i])
		if err != nil {
			return 0, err
		}
		doc.Unlabelled = nil
		added += len(doc.Annotations)
	}
	s.steps = append(s.steps, "generalised")
	return added, nil
}

// fitLabeller fits a head that labels given spans.
func (s *trainingSet) fitLabeller(ctx context.Context) (model.Head, error) {
	given := *s
	given.plan, given.train = train.Plan{Kind: model.Given, Labels: s.plan.Labels}, train.Fit
	given.steps, given.Previous = append(slices.Clip(s.steps), "labeller"), nil
	given.Settings.Suggest.Calibrate = false
	trainer, err := given.fit(hclog.WithContext(ctx, hclog.NewNullLogger()))
	if err != nil {
		return model.Head{}, err
	}
	return trainer.Head, nil
}

// labelled returns some phrases of a document, each with its best label.
func labelled(ctx context.Context, labeller model.Head, doc dataset.Document, phrases []window.Run) ([]dataset.Annotation, error) {
	doc.Annotations = nil
	for _, run := range phrases {
		if hasContent(doc.Document, run) {
			doc.Annotations = append(doc.Annotations, dataset.Annotation{Span: doc.Over(run)})
		}
	}
	p, err := labeller.Predict(ctx, &doc)
	if err != nil {
		return nil, err
	}
	var annotations []dataset.Annotation
	for i, hits := range p.Labels() {
		if len(hits) > 0 {
			annotations = append(annotations, dataset.Annotation{Span: p.Spans[i], Label: hits[0].Row})
		}
	}
	return annotations, nil
}
