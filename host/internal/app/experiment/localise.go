package experiment

import (
	"context"
	"fmt"

	"github.com/postil/postil/host/internal/app/report"
	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/task/localise"
)

func init() { tasks["localise"] = localiseTask{} }

// localiseTask translates an ontology's labels, and scores those that the gold has.
type localiseTask struct{}

const shownLabels = 100

func (localiseTask) Spec() Spec {
	spec := Spec{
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

func (localiseTask) Predict(ctx context.Context, t Trial) error {
	in := t.Inputs
	_, err := localise.Run(ctx, config.Part[localise.Config](t.Config), localise.Job{
		Ontology: in.One("ontology"), Parallel: in["parallel"], Lexicons: in["lexicon"], PhraseTables: in["phrase_table"],
		LanguageModel: in.One("language_model"), System: in.One("system"),
		Categories: in.One("categories"), Comparable: in.One("comparable"), Output: t.Predictions,
	})
	return err
}

// judgeTranslations returns nothing if the trial has no gold.
func judgeTranslations(t Trial) ([]localise.Judged, error) {
	if t.Inputs.One("gold") == "" {
		return nil, nil
	}
	return localise.Judge(t.Inputs.One("ontology"), t.Inputs.One("gold"), t.Predictions, config.Section[localise.Settings](t.Config).From, config.Section[localise.Settings](t.Config).To)
}

func (localiseTask) Score(_ context.Context, t Trial) (*metric.Scores, error) {
	judged, err := judgeTranslations(t)
	if judged == nil {
		return nil, err
	}
	return localise.Score(judged, config.Section[localise.Settings](t.Config).To)
}

// Report sets the systems' translations side by side, first those on which they differ.
func (localiseTask) Report(_ context.Context, trials []Trial) ([]report.Block, error) {
	table := report.Table{Header: []string{"label", "reference"}}
	var systems [][]localise.Judged
	for _, t := range trials {
		judged, err := judgeTranslations(t)
		if judged == nil {
			return nil, err
		}
		table.Header, systems = append(table.Header, t.Name), append(systems, judged)
	}
	var agreed [][]report.Cell
	for i, first := range systems[0] {
		row, differ := report.Cells(first.Label, first.Reference), false
		for _, judged := range systems {
			row = append(row, report.Cell{Text: judged[i].Translation, Strong: judged[i].Translation == first.Reference})
			differ = differ || judged[i].Translation != first.Translation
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
