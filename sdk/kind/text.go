package kind

import (
	"fmt"
	"hash/crc32"
	"strings"
	"unicode/utf8"

	"github.com/postil/postil/sdk"
)

// This file has the checks and the synthetic inputs of the kinds that see text.

// inText checks that item i of a result covers at least one character of a text, and no part of one.
func inText(text, what string, i int, start, end uint32) error {
	splits := func(at uint32) bool { return int(at) < len(text) && !utf8.RuneStart(text[at]) }
	var fault string
	switch {
	case int64(end) > int64(len(text)):
		fault = fmt.Sprintf("outside the text of %d bytes", len(text))
	case start >= end:
		fault = "and must end after it starts"
	case splits(start) || splits(end):
		fault = "inside a character; offsets count bytes of UTF-8"
	default:
		return nil
	}
	return fmt.Errorf("%s %d is at %d-%d, %s", what, i, start, end, fault)
}

func isProbability(what string, i int, p float32) error {
	if p >= 0 && p <= 1 {
		return nil
	}
	return fmt.Errorf("%s %d has the score %v, which must be from 0 to 1", what, i, p)
}

func checkSpans(text string, spans []sdk.Span) error {
	for i, s := range spans {
		if err := inText(text, "span", i, s.Start, s.End); err != nil {
			return err
		}
		if err := isProbability("span", i, s.Score); err != nil {
			return err
		}
	}
	return nil
}

// The synthetic texts have characters of one to four bytes, and several kinds of white space.
var (
	sampleWords = strings.Fields("the no not of and without fever Fever cough patient denies New York BRCA1 IL 2 3.5 mg hepatitis Größe naïve İzmir 词 حمى 𝛽")
	sampleGaps  = []string{" ", " ", " ", " ", " ", " ", ", ", "-", "/", "; ", " (", ") ", "\u00a0", " 🙂 ", "\t"}
	sampleStops = []string{". ", "? ", ".\n", "\r\n\r\n", "。"}
)

// sampleDocumentWords is the most words in a synthetic document, about those of an abstract.
const sampleDocumentWords = 200

// documents returns documents of n words in all, an empty one, and one without words.
func (s sampler) documents(n int) []sdk.Document {
	all := []sdk.Document{{}, {Text: " \n"}}
	for ; n > 0; n -= sampleDocumentWords {
		all = append(all, s.document(min(n, sampleDocumentWords)))
	}
	return all
}

func (s sampler) document(words int) (d sdk.Document) {
	var text strings.Builder
	starts := true
	for i := range words {
		word := sdk.Range{Start: uint32(text.Len())}
		text.WriteString(sampleWords[s.IntN(len(sampleWords))])
		word.End = uint32(text.Len())
		d.Words = append(d.Words, word)
		if starts {
			d.Sentences = append(d.Sentences, word)
		}
		d.Sentences[len(d.Sentences)-1].End = word.End
		starts = s.IntN(12) == 0
		switch {
		case i == words-1: // The last word ends the text, where a careless look at the next byte fails.
		case starts:
			text.WriteString(sampleStops[s.IntN(len(sampleStops))])
		default:
			text.WriteString(sampleGaps[s.IntN(len(sampleGaps))])
		}
	}
	d.Text = text.String()
	return d
}

// candidates returns runs of up to three words that may overlap, and a span that touches no word.
func (s sampler) candidates(d sdk.Document) (all []sdk.Candidate) {
	if len(d.Words) == 0 && d.Text != "" {
		return []sdk.Candidate{{End: 1}}
	}
	for lo := 0; lo < len(d.Words); lo += 1 + s.IntN(5) {
		hi := min(len(d.Words), lo+1+s.IntN(3))
		all = append(all, sdk.Candidate{Start: d.Words[lo].Start, End: d.Words[hi-1].End, Lo: uint32(lo), Hi: uint32(hi)})
	}
	return all
}

// eachDocument returns the trial that calls try on documents of n words in all.
func eachDocument(n int, try func(sdk.Document, sampler) ([]float32, error)) Trial {
	documents := newSampler(n).documents(n)
	return Trial{Units: n, Whole: func() (all []float32, _ error) {
		for i, d := range documents {
			results, err := try(d, newSampler(i))
			if err != nil {
				return nil, err
			}
			all = append(all, results...)
		}
		return all, nil
	}}
}

// digest stands for a text among the numbers of a trial's results.
func digest(text string) float32 { return float32(crc32.ChecksumIEEE([]byte(text)) >> 8) }

func flattenSpans(spans []sdk.Span) (results []float32) {
	for _, s := range spans {
		results = append(results, float32(s.Start), float32(s.End), digest(s.Label), s.Score)
	}
	return results
}
