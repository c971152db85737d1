// The residual-idf plugin favours words that come in bursts, as a field's terms do,
// over words that are spread as chance would spread them.
package main

import (
	"math"
	"strings"

	"github.com/postil/postil/sdk"
)

var plugin = sdk.Plugin[sdk.Weighting]{
	Name:     "residual-idf",
	Summary:  "favours words that crowd into fewer documents than chance would put them in",
	Version:  "1.0",
	Licence:  "Apache-2.0",
	Citation: "Church and Gale (1995), Inverse Document Frequency (IDF): A Measure of Deviations from Poisson",
	Params: []sdk.Param{
		sdk.Float("strength", 0.5, "the weight that each bit of residual IDF adds").AtLeast(0),
		sdk.File("ignore", "stems that get weight 0, such as a corpus's boilerplate, one a line"),
	},
	New: func(v sdk.Values) (sdk.Weighting, error) {
		s := residual{strength: v.Float("strength"), ignored: map[string]bool{}}
		for stem := range strings.FieldsSeq(strings.TrimPrefix(string(v.File("ignore")), "\ufeff")) {
			s.ignored[strings.ToLower(stem)] = true
		}
		return s, nil
	},
}

func init() { sdk.Register(plugin) }

func main() {}

type residual struct {
	strength float64
	ignored  map[string]bool
}

// Weigh gives 1 + strength · max(0, log₂(expected / seen)). Chance would put a word
// that occurs c times into expected = N·(1 − e^(−c/N)) of the N documents.
func (s residual) Weigh(v sdk.Vocabulary, weights []float32) error {
	all := float64(v.Source.Size + v.Target.Size)
	for i, word := range v.Words {
		count := float64(v.Source.Counts[i]) + float64(v.Target.Counts[i])
		seen := float64(v.Source.Documents[i] + v.Target.Documents[i])
		if seen > 0 && !s.ignored[strings.ToLower(word)] {
			expected := -all * math.Expm1(-count/all)
			weights[i] = float32(1 + s.strength*max(0, math.Log2(expected/seen)))
		}
	}
	return nil
}
