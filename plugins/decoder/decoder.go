// Package decoder holds the built-in rules on a document's suggestions.
package decoder

import (
	"cmp"
	"slices"

	"github.com/postil/postil/sdk"
)

// Builtins returns the strategies that a config can name with use.
func Builtins() []sdk.Plugin[sdk.Decoder] {
	return []sdk.Plugin[sdk.Decoder]{{
		Name: "best", Summary: "keeps each label's likeliest suggestions in a document, as for the fields of a form",
		Params: []sdk.Param{sdk.Int("count", 1, "the most suggestions of one label").AtLeast(1)},
		New:    func(v sdk.Values) (sdk.Decoder, error) { return best{v.Int("count")}, nil },
	}}
}

type best struct{ count int }

func (b best) Decode(_ sdk.Document, _, suggested []sdk.Span) (spans []sdk.Span, _ error) {
	kept := map[string]int{}
	for _, span := range slices.SortedStableFunc(slices.Values(suggested), func(a, b sdk.Span) int { return cmp.Compare(b.Score, a.Score) }) {
		if kept[span.Label] < b.count {
			kept[span.Label]++
			spans = append(spans, span)
		}
	}
	return spans, nil
}
