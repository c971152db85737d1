package experiment

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/task"
)

// page lays out report.html: the main table, a chapter for each data set, and what went into the run.
// The run's other files must have been written, since the page offers them.
func (p *plan) page(results *Results, chapters []report.Section) (report.Page, error) {
	e := p.settings()
	tables := results.summary()
	if tables == nil {
		tables = results.details()
	}
	first := report.Section{Title: "Results"}
	for _, table := range tables {
		first.Blocks = append(first.Blocks, table)
	}
	var offered report.Files
	for _, name := range []string{latexFile, markdownFile, csvFile, metricsFile} {
		content, err := os.ReadFile(p.path(name))
		if err != nil {
			return report.Page{}, err
		}
		offered = append(offered, report.File{Name: name, Content: string(content)})
	}
	first.Blocks = append(first.Blocks, offered)
	last, err := p.provenance(results)
	return report.Page{
		Title: cmp.Or(e.Title, "An experiment in "+e.Task),
		Subtitle: fmt.Sprintf("%s · %s · %s · %s · Postil %s", e.Task,
			report.Counted(len(e.Systems), "system"), report.Counted(len(e.Data), "data set"), report.Counted(len(p.Trials), "trial"), p.Version),
		Chapters: slices.Concat([]report.Section{first}, chapters, []report.Section{last}),
	}, err
}

// dataChapters returns a chapter for each data set: its figures, and then the task's own part.
func (p *plan) dataChapters(ctx context.Context, results *Results) (chapters []report.Section, err error) {
	summarised := results.summary() != nil
	for _, d := range results.Data {
		log := hclog.FromContext(ctx).Named("report on " + d.Name)
		own, err := p.task.Report(hclog.WithContext(ctx, log), p.reported(d))
		if err != nil {
			return nil, fmt.Errorf("the report on %s: %w", d.Name, err)
		}
		compared := d.figures()
		if summarised {
			table := results.detail(d)
			table.Title = ""
			compared = slices.Insert(compared, 0, report.Block(table.Ungrouped()))
		}
		chapter := report.Section{Title: d.Name}
		if compared != nil {
			chapter.Blocks = append(chapter.Blocks, report.Section{Title: "The systems compared", Blocks: compared})
		}
		if own != nil {
			chapter.Blocks = append(chapter.Blocks, report.FromCorpus(own))
		}
		chapters = append(chapters, chapter)
	}
	return chapters, nil
}

// reported returns a trial for each row, with the one to show in detail first.
func (p *plan) reported(d DataResults) []task.Trial {
	e := p.settings()
	trials := make([]task.Trial, len(d.Rows))
	for i, row := range d.Rows {
		if row.ChosenBy == ByTie {
			row = Row{System: row.System, Variant: row.Tied[0], Effect: row.Effect, of: row.of}
		}
		trials[i] = p.trialOf(row.of.scored[0].trial)
		trials[i].Name = row.name()
	}
	shown := d.rowOf(cmp.Or(e.Show, e.Systems[len(e.Systems)-1].Name))
	return slices.Concat(trials[shown:shown+1], trials[:shown], trials[shown+1:])
}
