// Package tokenizer holds the built-in strategies that cut a text otherwise than by Unicode's rules.
package tokenizer

import (
	"strings"
	"unicode"

	"github.com/postil/postil/sdk"
)

// Builtins returns the strategies that a config can name with use.
func Builtins() []sdk.Plugin[sdk.Tokenizer] {
	return []sdk.Plugin[sdk.Tokenizer]{
		{
			Name: "whitespace", Summary: "a word is all between white space, for text that is tokenised already",
			New: func(sdk.Values) (sdk.Tokenizer, error) { return whitespace{}, nil },
		},
		{
			Name: "lines", Summary: "each line is one sentence, as in transcripts and logs",
			New: func(sdk.Values) (sdk.Tokenizer, error) { return lines{}, nil },
		},
	}
}

type whitespace struct{}

func (whitespace) Tokenize(d sdk.Document) (sdk.Tokens, error) {
	return sdk.Tokens{Words: fields(d.Text, unicode.IsSpace)}, nil
}

type lines struct{}

func (lines) Tokenize(d sdk.Document) (sdk.Tokens, error) {
	return sdk.Tokens{Sentences: fields(d.Text, func(r rune) bool { return r == '\n' || r == '\r' })}, nil
}

// fields returns the stretches between separators, without the white space around them.
func fields(text string, separates func(rune) bool) (all []sdk.Range) {
	at := 0
	for field := range strings.FieldsFuncSeq(text, separates) {
		if body := strings.TrimSpace(field); body != "" {
			start := at + strings.Index(text[at:], body)
			at = start + len(body)
			all = append(all, sdk.Range{Start: uint32(start), End: uint32(at)})
		}
	}
	return all
}
