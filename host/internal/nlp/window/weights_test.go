package window

import (
	"maps"
	"math"
	"testing"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/sdk"
)

// weighed returns the value of each named feature of a run of words, as the only training window.
func weighed(t *testing.T, s string, run Run, groups ...string) map[string]float64 {
	t.Helper()
	settings := *config.Default[Settings]()
	settings.Columns.Groups = groups
	doc, extractor, vocabulary := analysed(t, s), NewExtractor(settings, even{}), NewVocabulary()
	extractor.Names = map[uint64]string{}
	var features Features
	if err := extractor.Extract(&features, doc, []Span{doc.Over(run)}); err != nil {
		t.Fatal(err)
	}
	vocabulary.Learn(features.All)
	m := vocabulary.Sum(features, &sparse.Accumulator{})
	vocabulary.FitIDF([]sdk.Matrix{m})
	vocabulary.Weigh(m)
	values, names := map[string]float64{}, vocabulary.Names(extractor.Names)
	for i, feature := range m.Columns {
		values[names[feature]] = float64(m.Values[i])
	}
	return values
}

func TestTheValuesOfFeatures(t *testing.T) {
	word, pair, around := float64(shares[Word]), float64(shares[Pair]), float64(shares[Context])
	damped := 1 + math.Log(3)
	for name, c := range map[string]struct{ got, want map[string]float64 }{
		"counts are damped": {
			weighed(t, "oak oak oak elm", Run{0, 4}, "word"),
			map[string]float64{"word:oak": word * damped / math.Hypot(damped, 1), "word:elm": word / math.Hypot(damped, 1)},
		},
		"each group has its own length": {
			weighed(t, "oak elm", Run{0, 2}, "word", "pair"),
			map[string]float64{"word:oak": word / math.Sqrt2, "word:elm": word / math.Sqrt2, "pair:oak elm": pair},
		},
		"context fades by the fourth root of the span's words": {
			weighed(t, "oak elm ash fir cod", Run{0, 4}, "word", "context"),
			map[string]float64{"word:oak": word / 2, "word:elm": word / 2, "word:ash": word / 2, "word:fir": word / 2, "context:cod": around / math.Sqrt2},
		},
		"an abbreviation brings its long form, and counts half itself": {
			weighed(t, "chest pain (CP) and CP", Run{4, 5}, "word"),
			map[string]float64{"word:chest": word / 1.5, "word:pain": word / 1.5, "word:cp": word / 3},
		},
	} {
		if !maps.EqualFunc(c.got, c.want, func(a, b float64) bool { return math.Abs(a-b) < 1e-5 }) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}
