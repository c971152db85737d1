package trials

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/task"
	"github.com/postil/postil/host/internal/task/transfer"
)

// corporaSections shows how the corpora differ: in words by the given diagnostics,
// and in topics by the first trial that pruned. It also lists each trial's stages.
func corporaSections(diagnostics transfer.Diagnostics, trials []task.Trial) ([]report.Block, error) {
	differences := report.Section{Title: "How the corpora differ", Blocks: []report.Block{shiftTables(diagnostics.Shifts)}}
	stages := report.Table{Header: []string{"system", "stage", "what it did"}, Grouped: true}
	pruned := false
	for _, t := range trials {
		var own transfer.Diagnostics
		if err := t.Load(diagnosticsFile, &own); err != nil {
			return nil, err
		}
		for _, step := range own.Steps {
			var facts []string
			for _, fact := range step.Facts {
				facts = append(facts, fact.Name+" "+fact.Value)
			}
			stages.Rows = append(stages.Rows, report.Cells(t.Name, step.Stage, strings.Join(facts, ", ")))
		}
		if !pruned && len(own.Topics) > 0 {
			pruned, differences.Blocks = true, append(differences.Blocks, topicTable(t.Name, own.Topics), pruningTable(t.Name, own.Documents))
		}
	}
	return []report.Block{differences, report.Section{Title: "What each stage did", Folded: true, Blocks: []report.Block{stages}}}, nil
}

func shiftTables(shifts []transfer.Shift) report.Row {
	var row report.Row
	for _, side := range []string{"source", "target"} {
		table := report.Table{Title: "Words of the " + side, Header: []string{"word", "source", "target"}, Caption: "Occurrences in a million words, the greatest shift first.", Lengthy: true}
		for _, s := range shifts {
			if (s.Source > s.Target) == (side == "source") {
				table.Rows = append(table.Rows, report.Cells(s.Word, int(math.Round(s.Source)), int(math.Round(s.Target))))
			}
		}
		row = append(row, table)
	}
	return row
}

func topicTable(name string, topics []transfer.TopicMatch) report.Table {
	const words = 6
	likeliest := func(all []string) string { return strings.Join(all[:min(words, len(all))], ", ") }
	table := report.Table{Title: "Topics, as mapped by " + name, Header: []string{"source topic", "target topic", "share"}, Lengthy: true}
	for _, match := range topics {
		table.Rows = append(table.Rows, report.Cells(likeliest(match.Source), cmp.Or(likeliest(match.Target), "none"), match.Share))
	}
	return table
}

func pruningTable(name string, verdicts []transfer.Verdict) report.Table {
	slices.SortStableFunc(verdicts, func(a, b transfer.Verdict) int {
		return cmp.Or(cmp.Compare(a.Weight, b.Weight), cmp.Compare(b.Distance, a.Distance))
	})
	table := report.Table{Header: []string{"source document", "distance to the nearest target document", "weight"}, Lengthy: true}
	dropped := 0
	for i, v := range verdicts {
		weight := report.Cells(v.Weight)[0]
		if v.Weight == 0 {
			dropped, weight.Strong = dropped+1, true
		}
		if i < listed {
			table.Rows = append(table.Rows, report.Cells(v.ID, v.Distance, weight))
		}
	}
	table.Title = fmt.Sprintf("%d of %d source documents were pruned by %s", dropped, len(verdicts), name)
	table.Caption = fmt.Sprintf("The %d with the least weight. A pruned one has the weight 0.", len(table.Rows))
	return table
}
