package host

import (
	"os"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/files"
)

// spareCorrections refuses to replace an earlier output in which a person has
// since annotated the target, unless that work is among the inputs.
func (j TransferJob) spareCorrections(target, reviewed Corpus) error {
	if !editedInPlace(j.Output) {
		return nil
	}
	edited := map[string][]Span{}
	format := j.Out
	format.Encoding = "" // outputs are UTF-8
	for document, unreadable := range corpus.Read(j.Output, format) {
		if unreadable != nil {
			break // it is no output of Postil
		}
		if spans := slices.DeleteFunc(document.Spans, func(s Span) bool { return s.Suggested }); len(spans) > 0 {
			edited[document.ID] = spans
		}
	}
	if len(edited) == 0 {
		return nil
	}
	unsaved := func(document Document) bool {
		saved := map[[2]int][]string{}
		for _, s := range document.Spans {
			saved[[2]int{s.Start, s.End}] = append(saved[[2]int{s.Start, s.End}], s.Label)
		}
		edited[document.ID] = slices.DeleteFunc(edited[document.ID], func(s Span) bool {
			return slices.Contains(saved[[2]int{s.Start, s.End}], s.Label)
		})
		return len(edited[document.ID]) > 0
	}
	if reviewed != nil {
		for document, err := range reviewed {
			if err != nil {
				return err
			}
			unsaved(document)
		}
	}
	for document, err := range target {
		if err != nil {
			return err
		}
		if unsaved(document) {
			return files.Errorf(j.Output, 0, "a person's annotations of %q are here and in no input, and would be lost: write elsewhere, or move this away", document.ID)
		}
	}
	return nil
}

// editedInPlace reports whether path is a folder, as brat's is, or a spreadsheet.
func editedInPlace(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.IsDir() || info.Mode().IsRegular() && slices.Contains([]string{".csv", ".tsv", ".xlsx"}, files.Ext(path)))
}
