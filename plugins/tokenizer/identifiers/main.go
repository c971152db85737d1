// The identifiers plugin keeps identifiers and formulas whole, such as IL-2, CVE-2021-44228,
// c.123A>G and Ca(OH)2. Plain compounds such as "well-known" stay two words.
package main

import (
	"strings"
	"unicode"

	"github.com/postil/postil/sdk"
)

var plugin = sdk.Plugin[sdk.Tokenizer]{
	Name:    "identifiers",
	Summary: "keeps identifiers and formulas whole",
	Version: "1.0",
	Licence: "Apache-2.0",
	Params:  []sdk.Param{sdk.String("joiners", `-_./\:+>()`, "the characters that can stand inside an identifier")},
	New:     func(v sdk.Values) (sdk.Tokenizer, error) { return identifiers{v.String("joiners")}, nil },
}

func init() { sdk.Register(plugin) }

func main() {}

type identifiers struct{ joiners string }

// Tokenize finds each chain of words that only joiners part, and makes it one word if it has a digit or an underscore.
func (s identifiers) Tokenize(d sdk.Document) (sdk.Tokens, error) {
	words := make([]sdk.Range, 0, len(d.Words))
	for lo, hi := 0, 1; lo < len(d.Words); lo, hi = hi, hi+1 {
		for hi < len(d.Words) && s.joins(d.Text[d.Words[hi-1].End:d.Words[hi].Start]) {
			hi++
		}
		chain := sdk.Range{Start: d.Words[lo].Start, End: d.Words[hi-1].End}
		if hi-lo > 1 && strings.ContainsFunc(d.Text[chain.Start:chain.End], func(r rune) bool { return r == '_' || unicode.IsDigit(r) }) {
			words = append(words, chain)
		} else {
			words = append(words, d.Words[lo:hi]...)
		}
	}
	return sdk.Tokens{Words: words}, nil
}

func (s identifiers) joins(gap string) bool {
	return gap != " " && gap != "" && strings.Trim(gap, s.joiners) == ""
}
