package iob

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
)

// Locate finds words in a text, in order. It stops at one that is missing, or that has
// letters before it which are in no word.
func Locate(text string, words []string) (tokens []corpus.Fragment) {
	at := 0
	for _, word := range words {
		before, after, found := strings.Cut(text, word)
		if !found || strings.ContainsFunc(before, codec.IsAlphanumeric) {
			break
		}
		start := at + utf8.RuneCountInString(before)
		text, at = after, start+utf8.RuneCountInString(word)
		tokens = append(tokens, corpus.Fragment{Start: start, End: at})
	}
	return tokens
}

// Decode returns the spans of tokens that each have a tag. An empty token alone is no span.
func Decode(tokens []corpus.Fragment, tags []Tag) []corpus.Span {
	var decoder Decoder
	for i, tag := range tags {
		decoder.Add(tokens[i], tag)
	}
	return slices.DeleteFunc(decoder.Spans, func(s corpus.Span) bool { return s.Start == s.End })
}

// Trim returns a document's spans without the white space at their ends, which is in no token.
func Trim(out *codec.Output, document corpus.Document) (spans []corpus.Span) {
	text := []rune(document.Text)
	for _, span := range document.Spans {
		start, end := span.Start, span.End
		for start < end && unicode.IsSpace(text[start]) {
			start++
		}
		for start < end && unicode.IsSpace(text[end-1]) {
			end--
		}
		out.LoseIf(end-start < span.End-span.Start, "white space at the ends of spans")
		if start < end {
			span.Start, span.End, span.Fragments = start, end, nil
			spans = append(spans, span)
		}
	}
	return corpus.Distinct(spans)
}
