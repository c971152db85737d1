// Package adaptation reports how word vectors were adapted, for the experiments of
// both the vectors task and re-ranking.
package adaptation

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/format/wordlist"
	"github.com/postil/postil/host/internal/nlp/wordvec"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/task"
)

const (
	file       = "adaptation.json"
	shownPairs = 50
)

// record is what the report shows of adapted vectors. It is empty for others.
type record struct {
	Shifts  []wordvec.Shift `json:"shifts"`
	Missing []string        `json:"missing"`
	Pairs   []wordvec.Pair  `json:"pairs"`
	Total   int             `json:"total"`
}

// Save keeps what Sections needs of built, which may be nil, in the trial's folder.
func Save(ctx context.Context, t task.Trial, built *wordvec.Result) (err error) {
	var a record
	if built != nil && len(built.Pairs) > 0 {
		a.Pairs, a.Total = built.Pairs[:min(len(built.Pairs), shownPairs)], len(built.Pairs)
		a.Shifts, a.Missing, err = built.Shifts(ctx, config.Section[wordvec.Settings](t.Config).Plot)
		if err != nil {
			return err
		}
		if err := wordlist.WritePairs(ctx, filepath.Join(t.Dir, "pairs.tsv"), built.Pairs); err != nil {
			return err
		}
	}
	return t.Save(ctx, file, a)
}

// Sections has a section for each trial that adapted vectors. Only the first is unfolded.
func Sections(trials []task.Trial) (sections []report.Block, err error) {
	for _, t := range trials {
		var a record
		if !t.External {
			if err := t.Load(file, &a); err != nil {
				return nil, err
			}
		}
		if a.Total > 0 {
			sections = append(sections, report.Section{Title: "Adapted vectors: " + t.Name, Blocks: a.blocks(), Folded: len(sections) > 0})
		}
	}
	return sections, nil
}

func (a record) blocks() (blocks []report.Block) {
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
	pairs := report.Table{Title: "Pairs", Header: []string{"left", "right", "count"}, Lengthy: true,
		Caption: fmt.Sprintf("The first %d of %d. Ready pairs have no count.", len(a.Pairs), a.Total)}
	for _, pair := range a.Pairs {
		pairs.Rows = append(pairs.Rows, report.Cells(pair.Left, pair.Right, pair.Count))
	}
	return append(blocks, pairs)
}

// plots draws the words before and after, on the same axes.
func (a record) plots() report.Row {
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
