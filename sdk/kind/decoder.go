package kind

import (
	"fmt"
	"slices"

	"github.com/postil/postil/sdk"
)

func init() {
	register(Descriptor{
		Optional: true, Chained: true, Unit: "words", Baseline: "best",
		Example:   "keeps only the likely suggestions",
		Parameter: Parameter{"threshold", 0.7, 1, "the least score of a suggestion"},
		Calls:     []Call{{Method: "Decode", Batched: true}},
	}, tryDecoder, func(c checked[sdk.Decoder]) sdk.Decoder { return decoder(c) })
}

type decoder checked[sdk.Decoder]

func (c decoder) Decode(d sdk.Document, candidates, suggested []sdk.Span) ([]sdk.Span, error) {
	spans, err := c.inner.Decode(d, candidates, suggested)
	if i := slices.IndexFunc(spans, func(s sdk.Span) bool { return s.Label == "" }); i >= 0 && err == nil {
		err = fmt.Errorf("span %d has no label", i)
	}
	return spans, c.blame(err, checkSpans(d.Text, spans))
}

func tryDecoder(s sdk.Decoder, n int) Trial {
	all := names(labels, "label", "étiquette")
	return eachDocument(n, func(d sdk.Document, sample sampler) ([]float32, error) {
		var candidates, suggested []sdk.Span
		for _, c := range sample.candidates(d) {
			label, p := sample.IntN(labels-1), sample.Float32()
			best := sdk.Span{Start: c.Start, End: c.End, Label: all[label], Score: p}
			candidates = append(candidates, best, sdk.Span{Start: c.Start, End: c.End, Label: all[label+1], Score: p * (1 - p)})
			if p > 0.5 {
				suggested = append(suggested, best)
			}
		}
		spans, err := s.Decode(d, candidates, suggested)
		return flattenSpans(spans), err
	})
}
