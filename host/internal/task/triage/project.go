package triage

import (
	"cmp"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
)

const (
	// An annotation of up to phraseWords words is taken for a mention, which needs those very
	// words. A longer one is taken for a label of its passage, however that is worded.
	phraseWords = 6
	// MaxOffers is the most sentences of the corpus that one annotation is offered to.
	MaxOffers = 100
)

// projectAnnotations returns the annotations of the corpus's sentences, moved
// to the candidate's sentences that match them. Those from a reworded sentence are suggestions.
func (ix *corpusIndex) projectAnnotations(c *comparison) []corpus.Span {
	spans := []corpus.Span{}
	// open maps each annotation of the last sentence to its index in spans, so that one
	// that runs over several sentences is extended and not repeated.
	last, open := sentenceRef{document: -1}, map[int]int{}
	for i, m := range c.matches {
		if m.isNew() || ix.labelCentroids == nil {
			last.document = -1
			continue
		}
		from, similarity := ix.origin(m, c.base, last)
		doc, continued := &ix.indexed[from.document], open
		if from != (sentenceRef{last.document, last.sentence + 1}) {
			continued = nil
		}
		last, open = from, map[int]int{}
		if doc.spans == nil {
			continue
		}
		for _, n := range doc.spans[from.sentence] {
			span, ok := projectSpan(ix.documents[from.document].Spans[n], doc.analysedText, doc.sentences[from.sentence], c.analysedText, c.sentences[i])
			if !ok {
				continue
			}
			if doc.sentences[from.sentence].hash != c.sentences[i].hash {
				span.Suggested, span.Score = true, round(similarity)
			}
			if at, ok := continued[n]; ok {
				open[n], spans[at].End = at, span.End
				if span.Suggested && !spans[at].Suggested {
					spans[at].Suggested, spans[at].Score = true, span.Score
				}
			} else {
				open[n], spans = len(spans), append(spans, span)
			}
		}
	}
	slices.SortStableFunc(spans, bySpan)
	return slices.CompactFunc(spans, func(a, b corpus.Span) bool { return bySpan(a, b) == 0 })
}

func bySpan(a, b corpus.Span) int {
	return cmp.Or(a.Start-b.Start, a.End-b.End, cmp.Compare(a.Label, b.Label))
}

// origin returns the corpus sentence that a match is projected from, and their similarity. It
// prefers the base's and, among equal sentences, the one that follows last.
func (ix *corpusIndex) origin(m match, base int, last sentenceRef) (sentenceRef, float32) {
	from, hit, ok := ix.counterpart(m, base)
	if !ok {
		hit = m.hits[0]
		from = ix.occurrences[hit.Row][0]
	}
	if last.document == from.document || last.document >= 0 && !ok {
		if following := ix.indexed[last.document].sentences[last.sentence+1:]; len(following) > 0 && following[0].row == hit.Row {
			from = sentenceRef{last.document, last.sentence + 1}
		}
	}
	return from, hit.Score
}

// projectSpan returns the part of an annotation that lies in sentence a, placed in sentence b.
func projectSpan(span corpus.Span, from analysedText, a sentence, to analysedText, b sentence) (corpus.Span, bool) {
	projected := corpus.Span{Label: span.Label, Name: span.Name, Score: span.Score, Suggested: span.Suggested}
	pieces := span.Fragments
	if len(pieces) == 0 {
		pieces = []corpus.Fragment{{Start: span.Start, End: span.End}}
	}
	for _, piece := range pieces {
		at := from.rangeOf(corpus.Span{Start: piece.Start, End: piece.End})
		at = text.Range{Start: max(at.Start, a.Start), End: min(at.End, a.End)}
		if at.Start >= at.End {
			continue
		}
		at, ok := locate(from, a, from.At(at), to, b)
		if !ok {
			return projected, false
		}
		piece = corpus.Fragment(to.passage(at))
		if len(projected.Fragments) == 0 {
			projected.Start = piece.Start
		} else if piece.Start < projected.End {
			return projected, false
		}
		projected.End, projected.Fragments = piece.End, append(projected.Fragments, piece)
	}
	if len(projected.Fragments) == 1 {
		projected.Fragments = nil
	}
	// The parts of an annotation with gaps cannot be joined across sentences.
	lo, hi := from.overlapping(from.rangeOf(span))
	return projected, projected.End > 0 && (len(span.Fragments) == 0 || hi-lo == 1)
}

// locate returns the range in sentence b that corresponds to a span of sentence a.
func locate(from analysedText, a sentence, source window.Span, to analysedText, b sentence) (text.Range, bool) {
	switch {
	case a.Of(from.Text) == b.Of(to.Text):
		return text.Range{Start: source.Start - a.Start + b.Start, End: source.End - a.Start + b.Start}, true
	case source.Run == a.Run:
		return b.Range, true
	}
	if found := findPhrase(from, source.Run, to, b.Run); len(found) > 0 {
		earlier := findPhrase(from, source.Run, from, window.Run{Lo: a.Lo, Hi: source.Hi - 1})
		return found[min(len(earlier), len(found)-1)], true
	}
	return b.Range, source.Len() > phraseWords
}

// findPhrase returns where the terms of a phrase stand, in order, within a run of another text.
func findPhrase(from analysedText, phrase window.Run, in analysedText, within window.Run) (found []text.Range) {
	for lo := within.Lo; phrase.Len() > 0 && lo+phrase.Len() <= within.Hi; lo++ {
		n := 0
		for n < phrase.Len() && from.Form(phrase.Lo+n).Term.Hash == in.Form(lo+n).Term.Hash {
			n++
		}
		if n == phrase.Len() {
			found = append(found, in.Over(window.Run{Lo: lo, Hi: lo + n}).Range)
		}
	}
	return found
}

// offer returns the spans of the corpus that fit the candidate's annotations on new
// passages: for a phrase the same words, and for a passage the sentences like it.
func (mt *matcher) offer(c *comparison, spans []corpus.Span) (offers []Offer, err error) {
	var (
		onNew  []corpus.Span
		ranges []text.Range
	)
	for _, span := range spans {
		at := c.rangeOf(span)
		if lo, hi := c.overlapping(at); lo < hi && slices.ContainsFunc(c.matches[lo:hi], match.isNew) {
			onNew, ranges = append(onNew, span), append(ranges, at)
		}
	}
	if len(onNew) == 0 {
		return nil, nil
	}
	windows, err := mt.windows(c.analysedText, ranges)
	if err != nil {
		return nil, err
	}
	hits, err := mt.nearest(mt.sentences, windows, query{k: MaxOffers, exact: true})
	if err != nil {
		return nil, err
	}
	for i, span := range onNew {
		source := c.At(ranges[i])
		lo, _ := c.overlapping(ranges[i])
		isPhrase, left := source.Len() <= phraseWords && source.Run != c.sentences[lo].Run, MaxOffers
		for _, hit := range hits[i] {
			occurrences := mt.occurrences[hit.Row]
			for _, at := range occurrences[:min(left, len(occurrences))] {
				doc := &mt.indexed[at.document]
				if s := doc.sentences[at.sentence]; isPhrase {
					offers = mt.appendOffers(offers, span, at, 1, findPhrase(c.analysedText, source.Run, doc.analysedText, s.Run)...)
				} else if hit.Score >= offerThreshold {
					offers = mt.appendOffers(offers, span, at, hit.Score, s.Range)
				}
				left--
			}
		}
	}
	slices.SortStableFunc(offers, byOffer)
	return slices.CompactFunc(offers, func(a, b Offer) bool { return byOffer(a, b) == 0 }), nil
}

func byOffer(a, b Offer) int {
	return cmp.Or(cmp.Compare(a.Document, b.Document), bySpan(a.Span, b.Span))
}

// appendOffers offers a label to ranges of one sentence, except where they have it.
func (ix *corpusIndex) appendOffers(offers []Offer, span corpus.Span, at sentenceRef, score float32, ranges ...text.Range) []Offer {
	doc, document := &ix.indexed[at.document], ix.documents[at.document]
	for _, r := range ranges {
		p := doc.passage(r)
		offered := corpus.Span{Start: p.Start, End: p.End, Label: span.Label, Name: span.Name, Score: round(score), Suggested: true}
		if doc.spans == nil || !slices.ContainsFunc(doc.spans[at.sentence], func(n int) bool { return repeats(offered, document.Spans[n]) }) {
			offers = append(offers, Offer{document.ID, offered})
		}
	}
	return offers
}

// repeats reports whether two annotations overlap and have one label.
func repeats(a, b corpus.Span) bool { return a.Label == b.Label && a.Start < b.End && b.Start < a.End }
