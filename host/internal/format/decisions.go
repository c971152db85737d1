package format

import (
	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/platform/files"
)

// readDecisions checks a document as a reader gave it, and works out what people have decided in it.
func readDecisions(document *corpus.Document) error {
	if err := document.Normalize(); err != nil {
		return err
	}
	document.TakeCheckedLabel()
	if line := document.Origin.Record; line != "" {
		record, err := marker.ParseRecord(line)
		if err != nil {
			return document.Errorf("%w", err)
		}
		record.Compare(document)
		document.Origin.Record = ""
	}
	*document = document.Settled()
	return nil
}

// ReadReviewed reads the decisions in a reviewed corpus. A document is checked if it has
// the mark or, unless the corpus is Postil's whole output, since a person chose it.
// Of the others, those with single decisions are returned, without their suggestions.
func ReadReviewed(path string, options Options) corpus.Stream {
	documents := Read(path, options)
	return func(yield func(corpus.Document, error) bool) {
		review, err := corpus.Gather(nil, documents, true)
		if err == nil && len(review.Documents) == 0 {
			err = files.Errorf(path, 0, "holds no reviewed document: mark some as checked, or pass only those")
		}
		if err != nil {
			yield(corpus.Document{}, err)
			return
		}
		corpus.Of(review.Documents)(yield)
	}
}
