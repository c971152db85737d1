package localise

import (
	"context"
	"fmt"

	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/task"
)

// Experiment translates an ontology's labels, and scores those that the gold has.
type Experiment struct{}

const shownLabels = 100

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

// Report sets the systems' translations side by side, first those on which they differ.
func (Experiment) Report(_ context.Context, trials []task.Trial) ([]report.Block, error) {
	table := report.Table{Header: []string{"label", "reference"}}
	var systems [][]Segment
	for _, t := range trials {
		segments, err := withReferences(t)
		if segments == nil {
			return nil, err
		}
		table.Header, systems = append(table.Header, t.Name), append(systems, segments)
	}
	var agreed [][]report.Cell
	for i, first := range systems[0] {
		row, differ := report.Cells(first.Label, first.Reference), false
		for _, segments := range systems {
			row = append(row, report.Cell{Text: segments[i].Translation, Strong: segments[i].Translation == first.Reference})
			differ = differ || segments[i].Translation != first.Translation
		}
		if differ {
			table.Rows = append(table.Rows, row)
		} else {
			agreed = append(agreed, row)
		}
	}
	table.Rows = append(table.Rows, agreed...)[:min(len(systems[0]), shownLabels)]
	table.Caption = fmt.Sprintf("%d of %d labels, first those on which the systems differ. Bold is the reference.", len(table.Rows), len(systems[0]))
	return []report.Block{report.Section{Title: "Translations", Blocks: []report.Block{table}}}, nil
}
