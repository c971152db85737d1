package codec

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/platform/files"
)

// LostRelations names the loss of a relation whose span was deleted.
const LostRelations = "relations of spans that are gone"

// LabelNames maps each label that a reviewer may want to its name, or to "".
type LabelNames map[string]string

// Add records a span's label and its alternatives.
func (l LabelNames) Add(span corpus.Span) {
	for _, choice := range append([]corpus.Alternative{{Label: span.Label, Name: span.Name}}, span.Alternatives...) {
		if choice.Label != "" && l[choice.Label] == "" {
			l[strings.Clone(choice.Label)] = strings.Clone(choice.Name)
		}
	}
}

// Sorted returns the labels in order.
func (l LabelNames) Sorted() []string { return slices.Sorted(maps.Keys(l)) }

// Output is where a writer writes, and its count of what it leaves out.
type Output struct {
	Path    string
	Options Options
	// Recorded says that the documents' records are kept, in the file or beside it.
	Recorded bool

	lost map[string]int
	can  Capability // as Begin was last told
}

// WriteEach writes one file, to which add appends each document in turn.
func (o *Output) WriteEach(ctx context.Context, documents corpus.Stream, add func([]byte, corpus.Document) ([]byte, error)) error {
	return files.Write(ctx, o.Path, func(w io.Writer) error { return AppendEach(w, documents, add) })
}

// AppendEach is WriteEach for a file that is already open.
func AppendEach(w io.Writer, documents corpus.Stream, add func([]byte, corpus.Document) ([]byte, error)) error {
	var buffer []byte
	for document, err := range documents {
		if err != nil {
			return err
		}
		buffer, err = add(buffer[:0], document)
		if err != nil {
			return err
		}
		if _, err := w.Write(buffer); err != nil {
			return err
		}
	}
	return nil
}

// Lose counts one piece of content that the format cannot hold.
func (o *Output) Lose(what string) {
	if o.lost == nil {
		o.lost = map[string]int{}
	}
	o.lost[what]++
}

// LoseIf calls Lose if present is set.
func (o *Output) LoseIf(present bool, what string) {
	if present {
		o.Lose(what)
	}
}

// Capability is a set of the things that only some formats can hold.
type Capability uint16

// The capabilities that a writer passes to Begin.
const (
	HoldsMeta    Capability = 1 << iota // the members of JSON records
	HoldsMarkers                        // the label, name, scores and words of a suggestion's mark
	HoldsGaps
	HoldsScores // of spans that are not suggestions, too
	HoldsNames  // likewise
	HoldsExamples
	HoldsLabels     // on whole documents
	HoldsLabelMarks // which of those are suggestions, and their scores
	HoldsRejected
	HoldsChecked

	HoldsAll = HoldsChecked<<1 - 1
)

// Begin starts the writing of a document. It counts all content that the format cannot
// hold, and returns the document's extra data if that came from the same format. D and S
// are the types of the format's extra data on documents and on spans.
func Begin[D, S corpus.Extra](o *Output, document corpus.Document, can Capability) D {
	for _, c := range [...]corpus.Extra{document.Origin.Extra, document.Origin.TargetExtra} {
		if _, ok := c.(D); !ok && c != nil {
			o.loseAll(c.Kinds())
		}
	}
	o.can = can
	o.LoseIf(len(document.Labels) > 0 && can&HoldsLabels == 0, "labels of whole documents")
	o.LoseIf(len(document.Rejected) > 0 && can&HoldsRejected == 0 && !o.Recorded, "rejections")
	o.LoseIf(document.Checked && can&HoldsChecked == 0 && !o.Recorded, "the mark of a checked document")
	if can&HoldsMeta == 0 {
		o.loseAll(document.Origin.Meta.Kinds())
	}
	for _, span := range document.Spans {
		if c, ok := corpus.CurrentExtra[corpus.Extra](span); ok {
			if _, ok := c.(S); !ok {
				o.loseAll(c.Kinds())
			}
		}
		marked := span.Suggested && can&HoldsMarkers != 0
		o.LoseIf(span.Suggested && !marked && !o.Recorded, "the mark of a suggestion")
		o.LoseIf(can&HoldsGaps == 0 && len(span.Fragments) > 1, "gaps in spans")
		o.LoseIf(can&HoldsScores == 0 && !marked && (span.Score != 0 || len(span.Alternatives) > 0), "scores and alternatives")
		o.LoseIf(can&HoldsNames == 0 && !marked && span.Name != "", "names of labels")
		o.LoseIf(can&HoldsExamples == 0 && span.Explanation != nil && (!marked || span.Explanation.Example != nil), "explanations")
	}
	mine, _ := corpus.ExtraOf[D](document)
	return mine
}

// Record returns the line by which a later reading tells what a person has changed in the
// document, or "" if it needs none. Call it after Begin, without the spans that were left out.
func (o *Output) Record(document corpus.Document) string { return RecordFor(document, o.can) }

// RecordFor is Output.Record for a document that is written with these capabilities.
func RecordFor(document corpus.Document, can Capability) string {
	has := marker.Fields{
		Marks: can&HoldsMarkers != 0, Labels: can&HoldsLabels != 0, LabelMarks: can&HoldsLabelMarks != 0,
		Rejected: can&HoldsRejected != 0, Checked: can&HoldsChecked != 0,
	}
	if !marker.Needed(document, has) {
		return ""
	}
	return marker.NewRecord(document, has).String()
}

func (o *Output) loseAll(kinds []string) {
	for _, what := range kinds {
		o.Lose(what)
	}
}

// NoExtra stands for D or S in Begin where a format has no extra data.
type NoExtra struct{}

// Kinds implements corpus.Extra.
func (NoExtra) Kinds() []string { return nil }

// Losses yields each kind of content that was left out, in order, with its count.
func (o *Output) Losses(yield func(string, int) bool) {
	for _, what := range slices.Sorted(maps.Keys(o.lost)) {
		if !yield(what, o.lost[what]) {
			return
		}
	}
}
