package spaneval

import (
	"cmp"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
)

// Case is one pair of place and label that a Result counts. It is right if the gold and
// the predictions both have it, wrong if only the predictions do, and missed otherwise.
type Case struct {
	Label string
	// Start and End bound the part of the predicted span, or else of the gold one, that lies in the place.
	Start, End int
	// Gold and Predicted are the positions of those spans in their documents, or -1.
	Gold, Predicted int
	// Instead is, for a wrong case, the missed label that it is counted as a confusion with.
	Instead string
}

// Cases returns the cases of gold document i, given its predicted spans. Where several
// predictions have one label at a place, the one with the best score stands for them.
func (g *Gold) Cases(protocol Protocol, i int, predicted []corpus.Span) (cases []Case) {
	gold := g.Documents[i].Spans
	for _, place := range g.Places(protocol, i, predicted) {
		var own []Case
		caseOf := func(label string) *Case {
			at := slices.IndexFunc(own, func(c Case) bool { return c.Label == label })
			if at < 0 {
				at, own = len(own), append(own, Case{Label: label, Gold: -1, Predicted: -1})
			}
			return &own[at]
		}
		for _, k := range place.Gold {
			if c := caseOf(gold[k].Label); c.Gold < 0 {
				c.Gold, c.Start, c.End = k, gold[k].Start, gold[k].End
			}
		}
		for _, j := range place.Predicted {
			if c := caseOf(predicted[j].Label); c.Predicted < 0 || predicted[j].Score > predicted[c.Predicted].Score {
				c.Predicted, c.Start, c.End = j, predicted[j].Start, predicted[j].End
			}
		}
		missed := ""
		for _, c := range own {
			if c.Predicted < 0 {
				missed = min(cmp.Or(missed, c.Label), c.Label)
			}
		}
		for _, c := range own {
			c.Start, c.End = max(c.Start, place.start), min(c.End, place.end)
			if c.Gold < 0 {
				c.Instead = missed
			}
			cases = append(cases, c)
		}
	}
	return cases
}
