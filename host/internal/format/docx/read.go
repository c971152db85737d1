// Package docx reads Word documents (Office Open XML, ECMA-376), whose comments are their
// annotations, and writes annotations as comments into a copy.
package docx

import (
	"errors"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/plaintext"
	"github.com/postil/postil/host/internal/platform/files"
)

// Format describes the format.
func Format() codec.Format {
	return codec.Format{Name: "docx", Extensions: []string{".docx"}, EachFile: ".docx", InlineRecord: true, ReadDocument: read, Write: write}
}

// original is the file that a document was read from.
type original struct {
	corpus.Contents
	name string
	data []byte
}

// FileName implements corpus.FileNamer.
func (o *original) FileName() string { return o.name }

func read(in files.Input, _ codec.Options, document *corpus.Document) error {
	data, err := in.ReadBinary()
	if err != nil {
		return err
	}
	a, err := openArchive(data, in.Path)
	if err != nil {
		return err
	}
	b := readBody(a)
	if b.embeds {
		return errors.New("some of its text is an embedded file, such as a web page: open it in Word, and save it again")
	}
	kept := &original{name: plaintext.FileName(*document), data: data}
	for _, t := range readThreads(a, b) {
		document.Spans = append(document.Spans, t.spans...)
		kept.Contents = kept.With(len(t.replies) > 0, "replies to comments")
		if at := b.ranges[t.node.Attr("id")]; at.End <= at.Start {
			document.Warn(0, "a comment is on no text, so it annotates nothing")
		}
	}
	slices.SortStableFunc(document.Spans, func(a, b corpus.Span) int { return a.Start - b.Start })
	document.Text, document.Origin.Extra, document.Origin.Record = b.text.String(), kept, a.record().Content()
	return a.err
}
