package localise

import (
	"context"

	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/task"
)

// Experiment translates an ontology's labels, and scores those that the gold has.
type Experiment struct{}

// Spec names the inputs, the predictions and the measures.
func (Experiment) Spec() task.Spec {
	spec := task.Spec{
		Required:    []string{"ontology"},
		Optional:    []string{"gold", "parallel", "lexicon", "phrase_table", "language_model", "system", "categories", "comparable"},
		Several:     []string{"parallel", "lexicon", "phrase_table"},
		Predictions: "translations.tsv",
	}
	for _, measure := range metric.TranslationMeasures() {
		spec.Measures = append(spec.Measures, measure.Name)
	}
	return spec
}

// Predict runs one system on one data set.
func (Experiment) Predict(ctx context.Context, t task.Trial) error {
	in := t.Inputs
	_, err := Run(ctx, config.Part[Config](t.Config), Job{
		Ontology: in.One("ontology"), Parallel: in["parallel"], Lexicons: in["lexicon"], PhraseTables: in["phrase_table"],
		LanguageModel: in.One("language_model"), System: in.One("system"),
		Categories: in.One("categories"), Comparable: in.One("comparable"), Output: t.Predictions,
	})
	return err
}

// withReferences returns the trial's translations with their references, or nothing if it has no gold.
func withReferences(t task.Trial) ([]Segment, error) {
	if t.Inputs.One("gold") == "" {
		return nil, nil
	}
	return ReadSegments(t.Inputs.One("ontology"), t.Inputs.One("gold"), t.Predictions, config.Section[Settings](t.Config).From, config.Section[Settings](t.Config).To)
}

// Score compares the predictions with the gold, if there is any.
func (Experiment) Score(_ context.Context, t task.Trial) (*metric.Scores, error) {
	segments, err := withReferences(t)
	if segments == nil {
		return nil, err
	}
	return Score(segments, config.Section[Settings](t.Config).To)
}
