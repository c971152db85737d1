// Package features holds the built-in strategies that describe candidates beyond the default groups of features.
package features

import (
	"strings"

	"github.com/postil/postil/sdk"
)

// Builtins returns the strategies that a config can name with use.
func Builtins() []sdk.Plugin[sdk.Features] {
	return []sdk.Plugin[sdk.Features]{{
		Name: "affixes", Summary: "the first letters of a candidate and its last ones",
		Params: []sdk.Param{
			sdk.Int("letters", 3, "the length of an affix").Between(1, 20),
			sdk.Float("weight", 0.3, "the value of each").AtLeast(0),
		},
		New: func(v sdk.Values) (sdk.Features, error) {
			return affixes{v.Int("letters"), float32(v.Float("weight"))}, nil
		},
	}}
}

type affixes struct {
	letters int
	weight  float32
}

func (a affixes) Extract(d sdk.Document, candidates []sdk.Candidate) (features []sdk.Feature, _ error) {
	word := func(i uint32) []rune { return []rune(strings.ToLower(d.Text[d.Words[i].Start:d.Words[i].End])) }
	for i, c := range candidates {
		if c.Lo == c.Hi {
			continue
		}
		first, last := word(c.Lo), word(c.Hi-1)
		features = append(features,
			sdk.Feature{Candidate: uint32(i), Name: string(first[:min(a.letters, len(first))]) + "-", Value: a.weight},
			sdk.Feature{Candidate: uint32(i), Name: "-" + string(last[max(0, len(last)-a.letters):]), Value: a.weight})
	}
	return features, nil
}
