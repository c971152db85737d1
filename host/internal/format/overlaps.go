package format

import (
	"slices"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/marker"
)

// mindingOverlaps reads a file, and keeps the overlapping spans that doccano drops on import
// from counting as rejections. An export does not say whether its project allows overlaps, but
// one overlap anywhere proves it. So documents wait from the first that may lack a span until then.
func mindingOverlaps(emit codec.Emit, read func(codec.Emit) error) error {
	var waiting []corpus.Document
	allowed := false
	flush := func() error {
		for _, d := range waiting {
			if err := emit(d); err != nil {
				return err
			}
		}
		waiting = nil
		return nil
	}
	err := read(func(d corpus.Document) error {
		if allowed || len(waiting) == 0 && !d.Origin.MayLackOverlaps {
			return emit(d)
		}
		waiting = append(waiting, d)
		allowed = len(overlapping(d.Spans)) > 0
		if allowed || len(waiting) == 1 && len(notImported(d)) == 0 {
			return flush()
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i := range waiting {
		d := &waiting[i]
		if lost := notImported(*d); len(lost) > 0 {
			// Nobody saw the suggestions, so checking the document must not accept them either.
			marker.Forget(d, slices.DeleteFunc(slices.Clone(lost), func(s corpus.Span) bool { return !s.Suggested }))
			d.Spans = append(d.Spans, corpus.ByPeople(lost)...)
			d.Warn(0, "doccano seems to have dropped overlapping spans on import, so they do not count as rejected: allow overlaps in its project")
		}
	}
	return flush()
}

// notImported returns the spans of a document's record that it lacks, and that an import without overlaps drops.
func notImported(d corpus.Document) []corpus.Span {
	if !d.Origin.MayLackOverlaps {
		return nil
	}
	written := corpus.Document{Text: d.Text}
	marker.Restore(&written, d.Origin.Record)
	return corpus.Lacking(overlapping(written.Spans), d.Spans)
}

// overlapping returns the spans that doccano drops: in the order of their starts, each that begins inside one that it keeps.
func overlapping(spans []corpus.Span) (dropped []corpus.Span) {
	end := 0
	for _, span := range slices.SortedStableFunc(slices.Values(spans), func(a, b corpus.Span) int { return a.Start - b.Start }) {
		if span.Start < end {
			dropped = append(dropped, span)
		} else {
			end = span.End
		}
	}
	return dropped
}
