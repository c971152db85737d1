// The consistent plugin gives a phrase one label throughout a document, since a writer
// seldom uses one phrase in two senses. It also suggests the phrase wherever else it
// is a candidate and overlaps no suggestion.
package main

import (
	"slices"

	"github.com/postil/postil/sdk"
)

var plugin = sdk.Plugin[sdk.Decoder]{
	Name:    "consistent",
	Summary: "gives a phrase one label throughout a document",
	Version: "1.0",
	Licence: "Apache-2.0",
	Params:  []sdk.Param{sdk.Float("spread", 0.5, "the mean score from which a phrase is suggested at its other candidates too").Between(0, 1)},
	New:     func(v sdk.Values) (sdk.Decoder, error) { return consistent{float32(v.Float("spread"))}, nil },
}

func init() { sdk.Register(plugin) }

func main() {}

type consistent struct{ spread float32 }

// tally sums the scores of one label of one phrase.
type tally struct {
	label      string
	sum, count float32
}

func (c consistent) Decode(d sdk.Document, candidates, suggested []sdk.Span) (spans []sdk.Span, _ error) {
	tallies, winners := map[[2]string]tally{}, map[string]tally{}
	for _, s := range suggested {
		phrase := d.Text[s.Start:s.End]
		t := tallies[[2]string{phrase, s.Label}]
		t = tally{s.Label, t.sum + s.Score, t.count + 1}
		tallies[[2]string{phrase, s.Label}] = t
		if t.sum >= winners[phrase].sum {
			winners[phrase] = t
		}
	}
	covered := make([]bool, len(d.Text))
	suggest := func(s sdk.Span, winner tally) {
		spans = append(spans, sdk.Span{Start: s.Start, End: s.End, Label: winner.label, Score: min(1, winner.sum/winner.count)})
		for at := s.Start; at < s.End; at++ {
			covered[at] = true
		}
	}
	for _, s := range suggested {
		suggest(s, winners[d.Text[s.Start:s.End]])
	}
	for _, s := range candidates {
		if covered[s.Start] {
			continue
		}
		if winner, ok := winners[d.Text[s.Start:s.End]]; ok && winner.sum >= c.spread*winner.count && !slices.Contains(covered[s.Start:s.End], true) {
			suggest(s, winner)
		}
	}
	return spans, nil
}
