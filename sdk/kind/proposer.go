package kind

import "github.com/postil/postil/sdk"

func init() {
	register(Descriptor{
		Optional: true, Chained: true, Adds: true, Unit: "words", Baseline: "capitals",
		Example:   "proposes every long word",
		Parameter: Parameter{"length", 10, 100, "the fewest bytes of a word that is proposed"},
		Calls:     []Call{{Method: "Propose", Batched: true}},
	}, tryProposer, func(c checked[sdk.Proposer]) sdk.Proposer { return proposer(c) })
}

type proposer checked[sdk.Proposer]

func (c proposer) Propose(d sdk.Document) ([]sdk.Span, error) {
	spans, err := c.inner.Propose(d)
	return spans, c.blame(err, checkSpans(d.Text, spans))
}

func tryProposer(s sdk.Proposer, n int) Trial {
	return eachDocument(n, func(d sdk.Document, _ sampler) ([]float32, error) {
		spans, err := s.Propose(d)
		return flattenSpans(spans), err
	})
}
