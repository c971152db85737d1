package iob

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/nlp/text"
)

// Token is a word or a single other character. Its offsets count code points.
type Token struct {
	corpus.Fragment
	Text           string
	StartsSentence bool
}

// Tokenise cuts a text into words and single other characters, and at the edges of its
// spans. White space is in no token, and no sentence ends within a span.
func Tokenise(document corpus.Document) (tokens []Token) {
	const inWord, cut, sentence = 1, 2, 4
	s, offsets := document.Text, text.NewOffsets(document.Text)
	flags, cover := make([]uint8, len(s)+1), make([]int32, len(s)+2)
	for word := range text.Words(s) {
		for i := word.Start + 1; i < word.End; i++ {
			flags[i] = inWord
		}
	}
	for _, r := range text.Sentences(s) {
		flags[r.Start] |= sentence
	}
	for _, span := range document.Spans {
		start, end := offsets.Byte(span.Start), offsets.Byte(span.End)
		flags[start], flags[end] = flags[start]|cut, flags[end]|cut
		cover[start+1]++
		cover[end]--
	}
	start, point, depth, summed, opens := -1, 0, int32(0), 0, true
	for i, r := range s + " " {
		if start >= 0 && (flags[i] != inWord || unicode.IsSpace(r)) {
			tokens = append(tokens, Token{corpus.Fragment{Start: offsets.Point(start), End: point}, s[start:i], opens})
			start, opens = -1, false
		}
		for ; summed <= i; summed++ {
			depth += cover[summed]
		}
		opens = opens || flags[i]&sentence != 0 && depth == 0
		point++
		if start < 0 && !unicode.IsSpace(r) {
			start = i
		}
	}
	return tokens
}

// ByPriority returns spans in the order in which they claim their tokens where a format
// holds no overlaps: a person's before a suggestion, and then a longer before a shorter.
func ByPriority(spans []corpus.Span) []corpus.Span {
	rank := func(s corpus.Span) int {
		if s.Suggested {
			return 1
		}
		return 0
	}
	return slices.SortedStableFunc(slices.Values(spans), func(a, b corpus.Span) int {
		return cmp.Or(rank(a)-rank(b), (b.End-b.Start)-(a.End-a.Start))
	})
}

// Covered returns the range of the tokens, which are in order, that a span touches.
func Covered(tokens []corpus.Fragment, span corpus.Span) (first, end int) {
	first = sort.Search(len(tokens), func(i int) bool { return tokens[i].End > span.Start })
	end = sort.Search(len(tokens), func(i int) bool { return tokens[i].Start >= span.End })
	return first, end
}

// Encode returns each token's tag, and the spans as those tags give them back. It counts
// the spans that it leaves out or widens.
func Encode(out *codec.Output, tokens []corpus.Fragment, spans []corpus.Span) (tags []Tag, written []corpus.Span) {
	tags = make([]Tag, len(tokens))
	for _, span := range ByPriority(spans) {
		first, end := Covered(tokens, span)
		label := strings.TrimSpace(codec.OneLine(span.Label))
		if first >= end || label == "" || slices.ContainsFunc(tags[first:end], func(tag Tag) bool { return tag.Role != Outside }) {
			out.Lose("spans that overlap, or have no token or no label")
			continue
		}
		out.LoseIf(tokens[first].Start < span.Start || tokens[end-1].End > span.End, "spans that end within a token, which grew to fit")
		for i := first; i < end; i++ {
			tags[i] = Tag{Inside, label}
		}
		tags[end-1].Role = End
		tags[first].Role = Begin
		if end-first == 1 {
			tags[first].Role = Single
		}
		span.Start, span.End, span.Label, span.Fragments = tokens[first].Start, tokens[end-1].End, label, nil
		written = append(written, span)
	}
	slices.SortFunc(written, func(a, b corpus.Span) int { return a.Start - b.Start })
	return tags, written
}
