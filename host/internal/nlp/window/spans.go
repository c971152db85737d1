package window

import "github.com/postil/postil/host/internal/nlp/text"

// Sentences returns the place of each sentence that has a word.
func (d *Document) Sentences() []Span {
	var places []Span
	for _, sentence := range text.Sentences(d.Text) {
		if place := d.At(sentence); place.Len() > 0 {
			place.Whole = true
			places = append(places, place)
		}
	}
	return places
}

// RunsOf cuts the document into runs of size words; the last may be shorter.
func (d *Document) RunsOf(size int) []Span {
	places := make([]Span, 0, len(d.Words)/size+1)
	for lo := 0; lo < len(d.Words); lo += size {
		places = append(places, d.Over(Run{lo, min(lo+size, len(d.Words))}))
	}
	return places
}

// Parts cuts the document into count runs of about one size, or into its words if it has fewer.
func (d *Document) Parts(count int) []Span {
	places := make([]Span, min(count, len(d.Words)))
	for i := range places {
		places[i] = d.Over(Run{i * len(d.Words) / len(places), (i + 1) * len(d.Words) / len(places)})
		places[i].Whole = true
	}
	return places
}
