package experiment

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/postil/postil/host/internal/app/report"
	"github.com/postil/postil/host/internal/format/wordlist"
	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/nlp/wordvec"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/host/internal/task/vectors"
)

func init() { tasks["vectors"] = vectorsTask{} }

// vectorsTask adapts word vectors, and scores them by people's ratings.
type vectorsTask struct{}

func (vectorsTask) Spec() Spec {
	return Spec{
		Optional:    []string{"vectors", "context", "corpus", "terms", "pairs", "ratings"},
		Predictions: "vectors.bin",
		Measures:    []string{"spearman"},
	}
}

// Predict takes the data set's file for each setting that the system leaves empty.
func (vectorsTask) Predict(ctx context.Context, t Trial) error {
	if err := strategy.RefuseUnused(*config.Section[strategy.Choices](t.Config), "word vectors take no strategy"); err != nil {
		return err
	}
	cfg := config.Part[wordvec.Config](t.Config)
	v := &cfg.Vectors
	for role, path := range map[string]*config.Path{"vectors": &v.File, "context": &v.Context, "corpus": &v.Corpus, "terms": &v.Terms, "pairs": &v.Pairs} {
		*path = cmp.Or(*path, config.Path(t.Inputs.One(role)))
	}
	built, err := wordvec.Build(ctx, cfg, wordlist.Files{}, nil)
	if err != nil {
		return err
	}
	if err := saveAdaptation(ctx, t, built); err != nil {
		return err
	}
	return built.After.Write(ctx, t.Predictions, "")
}

func (vectorsTask) Score(ctx context.Context, t Trial) (*metric.Scores, error) {
	path := t.Inputs.One("ratings")
	if path == "" {
		return nil, nil
	}
	ratings, err := vectors.ReadRatings(path, config.Section[wordvec.Settings](t.Config).Encoding)
	if err != nil {
		return nil, err
	}
	space, err := wordvec.Read(ctx, t.Predictions, wordvec.Options{})
	if err != nil {
		return nil, err
	}
	scores, _, err := vectors.Rate(space, ratings)
	return scores, files.At(path, 0, err)
}

func (vectorsTask) Report(_ context.Context, trials []Trial) ([]report.Block, error) {
	return adaptationSections(trials)
}

const (
	adaptationFile = "adaptation.json"
	shownPairs     = 50
)

// adaptation is what the report shows of adapted vectors. It is empty for others.
type adaptation struct {
	Shifts  []wordvec.Shift `json:"shifts"`
	Missing []string        `json:"missing"`
	Pairs   []wordvec.Pair  `json:"pairs"`
	Total   int             `json:"total"`
}

func saveAdaptation(ctx context.Context, t Trial, built *wordvec.Result) (err error) {
	var a adaptation
	if built != nil && len(built.Pairs) > 0 {
		a.Pairs, a.Total = built.Pairs[:min(len(built.Pairs), shownPairs)], len(built.Pairs)
		if a.Shifts, a.Missing, err = built.Shifts(ctx, config.Section[wordvec.Settings](t.Config).Plot); err != nil {
			return err
		}
		if err := wordlist.WritePairs(ctx, filepath.Join(t.Dir, "pairs.tsv"), built.Pairs); err != nil {
			return err
		}
	}
	return t.Save(ctx, adaptationFile, a)
}

// adaptationSections has a section for each trial that adapted vectors. Only the first is unfolded.
func adaptationSections(trials []Trial) (sections []report.Block, err error) {
	for _, t := range trials {
		var a adaptation
		if !t.External {
			if err := t.Load(adaptationFile, &a); err != nil {
				return nil, err
			}
		}
		if a.Total > 0 {
			sections = append(sections, report.Section{Title: "Adapted vectors: " + t.Name, Blocks: a.blocks(), Folded: len(sections) > 0})
		}
	}
	return sections, nil
}

func (a adaptation) blocks() (blocks []report.Block) {
	if len(a.Missing) > 0 {
		blocks = append(blocks, report.Text("These chosen words have no vector: "+strings.Join(a.Missing, ", ")+"."))
	}
	if len(a.Shifts) > 0 {
		neighbours := report.Table{Title: "Nearest words", Header: []string{"word", "before", "after"}}
		for _, shift := range a.Shifts {
			neighbours.Rows = append(neighbours.Rows, report.Cells(shift.Word, neighbourList(shift.Before), neighbourList(shift.After)))
		}
		blocks = append(blocks, a.plots(), neighbours)
	}
	pairs := report.Table{Title: "Pairs", Header: []string{"left", "right", "count"},
		Caption: fmt.Sprintf("The first %d of %d. Ready pairs have no count.", len(a.Pairs), a.Total)}
	for _, pair := range a.Pairs {
		pairs.Rows = append(pairs.Rows, report.Cells(pair.Left, pair.Right, pair.Count))
	}
	return append(blocks, pairs)
}

// plots draws the words before and after, on the same axes.
func (a adaptation) plots() report.Row {
	const margin = 0.15
	x, y := report.Axis{Label: "first component", Min: 1, Max: -1}, report.Axis{Label: "second component", Min: 1, Max: -1}
	var points [2][]report.Point
	for _, shift := range a.Shifts {
		for i, at := range []wordvec.Position{shift.Before, shift.After} {
			points[i] = append(points[i], report.Point{X: at.X, Y: at.Y, Label: shift.Word})
			x.Min, x.Max, y.Min, y.Max = min(x.Min, at.X-margin), max(x.Max, at.X+margin), min(y.Min, at.Y-margin), max(y.Max, at.Y+margin)
		}
	}
	return report.Row{
		report.Plot{Title: "Before adaptation", X: x, Y: y, Series: []report.Series{{Points: points[0], Scatter: true}},
			Caption: "Both plots use the principal components of these words' directions before and after."},
		report.Plot{Title: "After adaptation", X: x, Y: y, Series: []report.Series{{Points: points[1], Scatter: true}}},
	}
}

func neighbourList(at wordvec.Position) string {
	words := make([]string, len(at.Neighbours))
	for i, neighbour := range at.Neighbours {
		words[i] = neighbour.Word
	}
	return strings.Join(words, ", ")
}
