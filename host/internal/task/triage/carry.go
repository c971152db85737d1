package triage

import (
	"cmp"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
)

const (
	// phraseWords is the most words in an annotation that belongs to those very
	// words. A longer one describes its passage, however that is worded.
	phraseWords = 6
	// fits is the similarity from which a sentence is offered an annotation of a
	// passage. It is below alike, or no new passage could fit any.
	fits = 0.35
	// MaxOffers is the most sentences of the corpus that one annotation is offered to.
	MaxOffers = 100
)

// carry returns the annotations of the corpus's sentences, moved to the candidate's
// that match them. Those that come from a reworded sentence are suggestions.
func (l *library) carry(c *comparison) []corpus.Span {
	spans := []corpus.Span{}
	last, open := spot{document: -1}, map[int]int{} // where in spans each annotation of last went
	for i, m := range c.matches {
		if m.isNew() || l.descriptions == nil {
			last.document = -1
			continue
		}
		from, similarity := l.origin(m, c.base, last)
		v, continued := &l.volumes[from.document], open
		if from != (spot{last.document, last.sentence + 1}) {
			continued = nil
		}
		if last, open = from, map[int]int{}; v.spans == nil {
			continue
		}
		for _, n := range v.spans[from.sentence] {
			span, ok := move(l.documents[from.document].Spans[n], v.reading, v.sentences[from.sentence], c.reading, c.sentences[i])
			if !ok {
				continue
			}
			if v.sentences[from.sentence].wording != c.sentences[i].wording {
				span.Suggested, span.Score = true, round(similarity)
			}
			if at, ok := continued[n]; ok {
				if open[n], spans[at].End = at, span.End; span.Suggested && !spans[at].Suggested {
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

// origin returns the sentence that a match which is not new comes from: the base's
// if it has one, and of equal sentences the one that follows last.
func (l *library) origin(m match, base int, last spot) (spot, float32) {
	from, hit, ok := l.counterpart(m, base)
	if !ok {
		hit = m.hits[0]
		from = l.holders[hit.Row][0]
	}
	if last.document == from.document || last.document >= 0 && !ok {
		if following := l.volumes[last.document].sentences[last.sentence+1:]; len(following) > 0 && following[0].row == hit.Row {
			from = spot{last.document, last.sentence + 1}
		}
	}
	return from, hit.Score
}

// move returns the part of an annotation that lies in sentence a, placed in sentence b.
func move(span corpus.Span, from reading, a sentence, to reading, b sentence) (corpus.Span, bool) {
	moved := corpus.Span{Label: span.Label, Name: span.Name, Score: span.Score, Suggested: span.Suggested}
	pieces := span.Fragments
	if len(pieces) == 0 {
		pieces = []corpus.Fragment{{Start: span.Start, End: span.End}}
	}
	for _, piece := range pieces {
		at := from.rangeOf(corpus.Span{Start: piece.Start, End: piece.End})
		if at = (text.Range{Start: max(at.Start, a.Start), End: min(at.End, a.End)}); at.Start >= at.End {
			continue
		}
		at, ok := locate(from, a, from.At(at), to, b)
		if !ok {
			return moved, false
		}
		piece = corpus.Fragment(to.passage(at))
		if len(moved.Fragments) == 0 {
			moved.Start = piece.Start
		} else if piece.Start < moved.End {
			return moved, false
		}
		moved.End, moved.Fragments = piece.End, append(moved.Fragments, piece)
	}
	if len(moved.Fragments) == 1 {
		moved.Fragments = nil
	}
	// The parts of an annotation with gaps cannot be joined across sentences.
	lo, hi := from.touched(from.rangeOf(span))
	return moved, moved.End > 0 && (len(span.Fragments) == 0 || hi-lo == 1)
}

// locate returns the range in sentence b that answers to a place in sentence a.
func locate(from reading, a sentence, place window.Span, to reading, b sentence) (text.Range, bool) {
	switch {
	case a.Of(from.Text) == b.Of(to.Text):
		return text.Range{Start: place.Start - a.Start + b.Start, End: place.End - a.Start + b.Start}, true
	case place.Run == a.Run:
		return b.Range, true
	}
	if found := occurrences(from, place.Run, to, b.Run); len(found) > 0 {
		earlier := occurrences(from, place.Run, from, window.Run{Lo: a.Lo, Hi: place.Hi - 1})
		return found[min(len(earlier), len(found)-1)], true
	}
	return b.Range, place.Len() > phraseWords
}

// occurrences returns where the terms of a phrase stand, in order, within a run of another text.
func occurrences(from reading, phrase window.Run, in reading, within window.Run) (found []text.Range) {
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

// offer returns the places in the corpus that fit the candidate's annotations on new
// passages: for a phrase the same words, and for a passage the sentences like it.
func (r *reader) offer(c *comparison, spans []corpus.Span) (offers []Offer, err error) {
	var (
		brought []corpus.Span
		ranges  []text.Range
	)
	for _, span := range spans {
		at := c.rangeOf(span)
		if lo, hi := c.touched(at); lo < hi && slices.ContainsFunc(c.matches[lo:hi], match.isNew) {
			brought, ranges = append(brought, span), append(ranges, at)
		}
	}
	if len(brought) == 0 {
		return nil, nil
	}
	windows, err := r.windows(c.reading, ranges)
	if err != nil {
		return nil, err
	}
	hits, err := r.nearest(r.sentences, windows, query{k: MaxOffers, exact: true})
	if err != nil {
		return nil, err
	}
	for i, span := range brought {
		place := c.At(ranges[i])
		lo, _ := c.touched(ranges[i])
		isPhrase, left := place.Len() <= phraseWords && place.Run != c.sentences[lo].Run, MaxOffers
		for _, hit := range hits[i] {
			holders := r.holders[hit.Row]
			for _, at := range holders[:min(left, len(holders))] {
				v := &r.volumes[at.document]
				if s := v.sentences[at.sentence]; isPhrase {
					offers = r.appendOffers(offers, span, at, 1, occurrences(c.reading, place.Run, v.reading, s.Run)...)
				} else if hit.Score >= fits {
					offers = r.appendOffers(offers, span, at, hit.Score, s.Range)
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
func (l *library) appendOffers(offers []Offer, span corpus.Span, at spot, score float32, ranges ...text.Range) []Offer {
	v, document := &l.volumes[at.document], l.documents[at.document]
	for _, r := range ranges {
		p := v.passage(r)
		offered := corpus.Span{Start: p.Start, End: p.End, Label: span.Label, Name: span.Name, Score: round(score), Suggested: true}
		if v.spans == nil || !slices.ContainsFunc(v.spans[at.sentence], func(n int) bool { return repeats(offered, document.Spans[n]) }) {
			offers = append(offers, Offer{document.ID, offered})
		}
	}
	return offers
}

// repeats reports whether two annotations overlap and have one label.
func repeats(a, b corpus.Span) bool { return a.Label == b.Label && a.Start < b.End && b.Start < a.End }
