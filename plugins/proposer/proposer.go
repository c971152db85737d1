// Package proposer holds the built-in strategies that find candidates by their form.
package proposer

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/postil/postil/sdk"
)

// Builtins returns the strategies that a config can name with use.
func Builtins() []sdk.Plugin[sdk.Proposer] {
	return []sdk.Plugin[sdk.Proposer]{
		{
			Name: "capitals", Summary: "each run of capitalised words, as names are written",
			New: func(sdk.Values) (sdk.Proposer, error) { return capitals{}, nil },
		},
		{
			Name: "clauses", Summary: "the parts of each sentence between marks of punctuation",
			Params: []sdk.Param{sdk.String("marks", ",;:—،；，", "the marks that end a clause")},
			New:    func(v sdk.Values) (sdk.Proposer, error) { return clauses{v.String("marks")}, nil },
		},
	}
}

type capitals struct{}

func (capitals) Propose(d sdk.Document) (spans []sdk.Span, _ error) {
	for _, word := range d.Words {
		if first, _ := utf8.DecodeRuneInString(d.Text[word.Start:]); !unicode.IsUpper(first) {
			continue
		}
		if last := len(spans) - 1; last >= 0 && isLink(d.Text[spans[last].End:word.Start]) {
			spans[last].End = word.End
		} else {
			spans = append(spans, sdk.Span{Start: word.Start, End: word.End})
		}
	}
	return spans, nil
}

func isLink(gap string) bool { return gap == " " || gap == "-" || gap == "\u00a0" }

type clauses struct{ marks string }

func (c clauses) Propose(d sdk.Document) (spans []sdk.Span, _ error) {
	sentence := 0
	for _, word := range d.Words {
		starts := len(spans) == 0 || strings.ContainsAny(d.Text[spans[len(spans)-1].End:word.Start], c.marks)
		for ; sentence < len(d.Sentences) && d.Sentences[sentence].Start <= word.Start; sentence++ {
			starts = true
		}
		if starts {
			spans = append(spans, sdk.Span{Start: word.Start})
		}
		spans[len(spans)-1].End = word.End
	}
	return spans, nil
}
