package window

// Sentences returns the span of each sentence that has a word.
func (d *Document) Sentences() []Span {
	var spans []Span
	for _, sentence := range d.sentences() {
		if span := d.At(sentence); span.Len() > 0 {
			span.Whole = true
			spans = append(spans, span)
		}
	}
	return spans
}

// RunsOf cuts the document into runs of size words; the last may be shorter.
func (d *Document) RunsOf(size int) []Span {
	spans := make([]Span, 0, len(d.Words)/size+1)
	for lo := 0; lo < len(d.Words); lo += size {
		spans = append(spans, d.Over(Run{lo, min(lo+size, len(d.Words))}))
	}
	return spans
}

// Parts cuts the document into count runs of about one size, or into its words if it has fewer.
func (d *Document) Parts(count int) []Span {
	spans := make([]Span, min(count, len(d.Words)))
	for i := range spans {
		spans[i] = d.Over(Run{i * len(d.Words) / len(spans), (i + 1) * len(d.Words) / len(spans)})
		spans[i].Whole = true
	}
	return spans
}
