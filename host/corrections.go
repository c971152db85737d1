package host

import (
	"os"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/platform/files"
)

// corrections are the annotations that a person may have made in an earlier output.
type corrections struct {
	path        string
	spans       map[string][]corpus.Span // people's annotations, by document id
	underReview bool                     // whether the output has suggestions too
}

func correctionsIn(path string, options Format) corrections {
	c := corrections{path: path, spans: map[string][]corpus.Span{}}
	if !editedInPlace(path) {
		return c
	}
	options.Encoding = "" // Outputs are always UTF-8.
	for document, unreadable := range format.Read(path, options.internal()) {
		if unreadable != nil {
			break // A file that cannot be read is not an output of Postil.
		}
		spans := corpus.ByPeople(document.Spans)
		c.underReview = c.underReview || len(spans) < len(document.Spans)
		if len(spans) > 0 {
			c.spans[document.ID] = spans
		}
	}
	return c
}

// refuseLoss returns an error if writing the output would lose corrections of the
// target's documents that no input has. reviewed may be nil.
func (c corrections) refuseLoss(target, reviewed corpus.Stream) error {
	if len(c.spans) == 0 {
		return nil
	}
	if reviewed == nil {
		reviewed = corpus.Of(nil)
	}
	for document, err := range reviewed {
		if err != nil {
			return err
		}
		c.spans[document.ID] = corpus.Lacking(c.spans[document.ID], document.Spans)
	}
	for document, err := range target {
		if err != nil {
			return err
		}
		if len(corpus.Lacking(c.spans[document.ID], document.Spans)) > 0 {
			return files.Errorf(c.path, 0, "a person's annotations of %q are here and in no input, and would be lost: write elsewhere, or move this away", document.ID)
		}
	}
	return nil
}

// editedInPlace reports whether path is a folder, as brat's is, or a spreadsheet.
func editedInPlace(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.IsDir() || info.Mode().IsRegular() && slices.Contains([]string{".csv", ".tsv", ".xlsx"}, files.Ext(path)))
}
