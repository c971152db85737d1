package experiment

import (
	"fmt"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/format/report"
)

// What a caption lists at most, so that it leaves room on a page for its table.
const listedCoverages, nameLetters = 12, 40

func (r *Results) legend() []report.Cell {
	return []report.Cell{
		{Text: "Bold: the best", Strong: true},
		{Text: fmt.Sprintf("Green: better than the baseline, p < %.6g", 1-r.Confidence), Tone: report.Good},
		{Text: "Red: worse", Tone: report.Bad},
	}
}

func (r *Results) detailCaption(data []DataResults) string {
	d := data[0]
	var method string
	switch {
	case d.Measures == nil:
		method = "There is no gold, so nothing is scored."
	case len(d.Rows) == 1:
		method = fmt.Sprintf("Each figure has its %.6g%% interval, from %d resamples of the %s.", 100*r.Confidence, r.Resamples, d.Unit)
	default:
		method = fmt.Sprintf("The baseline, “%s”, has its %.6g%% interval. Each other system has its difference from it, "+
			"the Holm-corrected p-value and the interval of that difference, from %d paired resamples of the %s.",
			report.Clip(r.Baseline, nameLetters), 100*r.Confidence, r.Resamples, d.Unit)
	}
	return strings.Join(append([]string{method}, caveats(data)...), " ")
}

func (r *Results) summaryCaption(data []DataResults, mixed bool) string {
	sentences := []string{"The mean counts each data set once."}
	if mixed {
		sentences[0] = "The mean counts each data set once, on the measure that suits it."
	}
	if len(data[0].Rows) > 1 {
		sentences = append(sentences, fmt.Sprintf("%s Differs from the baseline, “%s”, at p < %.6g by a paired bootstrap with Holm's correction.",
			significantMark, report.Clip(r.Baseline, nameLetters), 1-r.Confidence))
	}
	return strings.Join(append(sentences, caveats(data)...), " ")
}

// caveats returns a sentence for each thing that a reader must know of these data sets' figures.
func caveats(data []DataResults) []string {
	sentences := coverage(data)
	seeds := 1
	for _, v := range data[0].Variants {
		seeds = max(seeds, len(v.Trials))
	}
	if seeds > 1 && data[0].Measures != nil {
		sentences = append(sentences, fmt.Sprintf("Figures are means over %d seeds.", seeds))
	}
	for _, caveat := range []struct {
		applies func(Row) bool
		text    string
	}{
		{func(r Row) bool { return r.ChosenBy == ByGuard }, "The guard chooses from a sweep without any gold."},
		{func(r Row) bool { return r.ChosenBy == ByTie }, "Where the guard cannot tell its best variants apart, it makes no choice, and the row is their mean."},
		{func(r Row) bool { return r.ChosenBy == ByOracle }, "The oracle takes the best variant on the gold, so its figures and p-values flatter it, and it never counts as the best."},
		{func(r Row) bool { return r.NotInEffect != nil }, notInEffectMark + " What this system names did not take effect, or only in part."},
		{func(r Row) bool { return r.Unguarded != nil }, "“Unguarded” is what it scores when the guard drops no advice."},
	} {
		if slices.ContainsFunc(data, func(d DataResults) bool { return slices.ContainsFunc(d.Rows, caveat.applies) }) {
			sentences = append(sentences, caveat.text)
		}
	}
	return sentences
}

// coverage returns a sentence on the data sets whose gold is not all scored, if there are any.
func coverage(data []DataResults) []string {
	var shares []string
	least := 1.0
	for _, d := range data {
		if d.Coverage > 0 && d.Coverage < 1 {
			// A share that is not all must not be rounded up to look so.
			shares = append(shares, fmt.Sprintf("%.1f%% on %s", min(99.9, 100*d.Coverage), report.Clip(d.Name, nameLetters)))
			least = min(least, d.Coverage)
		}
	}
	if shares == nil {
		return nil
	}
	if len(shares) > listedCoverages {
		shares = []string{fmt.Sprintf("as little as %.1f%% (metrics.csv has each share)", 100*least)}
	}
	return []string{"Only the gold whose label the source has is scored: " + strings.Join(shares, ", ") + "."}
}
