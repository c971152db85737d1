package spaneval

import (
	"maps"
	"testing"

	"pgregory.net/rapid"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/ml/metric"
)

func TestTheCasesAreWhatIsCounted(t *testing.T) {
	const text = "One two three. Four five. Six seven eight nine. Ten."
	span := rapid.Custom(func(t *rapid.T) corpus.Span {
		start := 4 * rapid.IntRange(0, 8).Draw(t, "start")
		return corpus.Span{Start: start, End: start + 4*rapid.IntRange(1, 4).Draw(t, "length"), Label: rapid.SampledFrom([]string{"A", "B", "C"}).Draw(t, "label")}
	})
	rapid.Check(t, func(t *rapid.T) {
		document := func(name string) corpus.Document {
			return corpus.Document{ID: "d", Text: text, Spans: rapid.SliceOfN(span, 1, 8).Draw(t, name)}
		}
		gold, _ := ReadGold(corpus.Of([]corpus.Document{document("gold")}))
		predicted := document("predicted")
		results, err := gold.Evaluate(t.Context(), corpus.Of([]corpus.Document{predicted}), Given, Windows, Sentence, Exact)
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range results {
			labels, confusions := map[string]Tally{}, map[[2]string]int{}
			for _, c := range gold.Cases(r.Protocol, 0, predicted.Spans) {
				tally := labels[c.Label]
				tally.Gold += metric.Count(c.Gold >= 0)
				tally.Predicted += metric.Count(c.Predicted >= 0)
				tally.Right += metric.Count(c.Gold >= 0 && c.Predicted >= 0)
				labels[c.Label] = tally
				if c.Instead != "" {
					confusions[[2]string{c.Instead, c.Label}]++
				}
				if c.Start >= c.End {
					t.Fatalf("%s: %+v is empty", r.Protocol, c)
				}
			}
			if !maps.Equal(labels, r.Labels) || !maps.Equal(confusions, r.confusions) {
				t.Fatalf("%s: the cases give %v and %v, and the result has %v and %v", r.Protocol, labels, confusions, r.Labels, r.confusions)
			}
		}
	})
}
