package main

import (
	"math"
	"strings"

	"github.com/postil/postil/sdk"
)

func (u unruly) value() float32 {
	if bad, ok := map[string]float32{"nan": float32(math.NaN()), "negative": -1, "huge": 3e38}[u.act]; ok {
		return bad
	}
	return 1
}

// indexWhen returns an index past any input if that is the act, and otherwise 0.
func (u unruly) indexWhen(act string) uint32 {
	if u.act == act {
		return math.MaxUint32
	}
	return 0
}

func repeated[T any](u unruly, item T) []T {
	if u.act == "twice" {
		return []T{item, item}
	}
	return []T{item}
}

func (u unruly) span(d sdk.Document) sdk.Span {
	span := sdk.Span{End: uint32(len(d.Text)), Label: "staff", Score: u.value()}
	switch {
	case u.act == "outside":
		span.End++
	case u.act == "split" && strings.HasPrefix(d.Text, "Ü"):
		span.Start = 1
	case u.act == "backwards":
		span.Start, span.End = span.End, 0
	case u.act == "unknown":
		span.Label = "no such label"
	}
	return span
}

func (u unruly) Weigh(_ sdk.Vocabulary, weights []float32) error {
	for i := range weights {
		weights[i] = 1
	}
	weights[2] = u.value()
	return u.misbehave()
}

func (u unruly) Tokenize(d sdk.Document) (sdk.Tokens, error) {
	return sdk.Tokens{Words: repeated(u, sdk.Range{Start: u.span(d).Start, End: u.span(d).End})}, u.misbehave()
}

func (u unruly) Propose(d sdk.Document) ([]sdk.Span, error) {
	return repeated(u, u.span(d)), u.misbehave()
}

func (u unruly) Extract(sdk.Document, []sdk.Candidate) ([]sdk.Feature, error) {
	return []sdk.Feature{{Candidate: u.indexWhen("outside"), Name: "x", Value: u.value()}}, u.misbehave()
}

func (unruly) Fit(sdk.Training) ([]byte, error) { return nil, nil }

func (u unruly) Score([]byte, sdk.Instances) ([]sdk.Vote, error) {
	return repeated(u, sdk.Vote{Instance: u.indexWhen("outside"), Label: u.indexWhen("unknown"), Probability: u.value()}), u.misbehave()
}

func (u unruly) Decode(d sdk.Document, _, _ []sdk.Span) ([]sdk.Span, error) { return u.Propose(d) }

func (u unruly) Select(sdk.Pool, int) ([]uint32, error) {
	return repeated(u, u.indexWhen("outside")), u.misbehave()
}
