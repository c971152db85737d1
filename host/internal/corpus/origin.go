package corpus

import (
	"cmp"
	"slices"

	"github.com/postil/postil/host/internal/platform/rawjson"
)

// Origin is where a document was read, and what its file held besides text and spans.
type Origin struct {
	Position  Position
	NumericID bool           // JSON gave the id as a number
	Meta      rawjson.Object // passed on between the JSON formats
	Extra     Extra
	// TargetExtra is the target's Extra, if this document is its review in another format.
	TargetExtra Extra
	Flaws       []Flaw
	// Types has the entity type of labels that are concept ids. It may be shared, so nothing changes it.
	Types map[string]string
	// Codebook is the table of labels that the document was annotated with, if that is known. It is shared too.
	Codebook []Label

	// Numbered says that the file gave no id, so that the document's is its position.
	Numbered bool

	// Record is set by a reader to the record of what Postil wrote, if the file has one.
	// format.Read compares it with the document, sets the fields below, and clears it.
	Record string
	// Annotated says that Postil has annotated the document, and Edited that a person has changed it since.
	Annotated, Edited bool
	// Prior holds the annotations that the document had before Postil first annotated it.
	Prior map[Annotation]bool
	// Overrules holds the decisions that a target has kept against its review: true for an annotation, false for a rejection.
	Overrules map[Annotation]bool
	// OutputSize is set on the last document of an output, and is how many documents that had.
	OutputSize int
	// Review is set by the reader of a tool that records submissions.
	Review ReviewState
	// MayLackOverlaps is set by the reader of a tool whose import can drop overlapping spans.
	MayLackOverlaps bool
}

// Extra is format-specific data of a document or a span, such as brat's relations.
// Only the format that read it looks inside, and nothing changes it once it is read.
type Extra interface {
	// Kinds names the kinds of content that another format would leave out.
	Kinds() []string
}

// ExtraOf returns the document's extra data of type T.
func ExtraOf[T any](d Document) (T, bool) {
	extra, ok := d.Origin.Extra.(T)
	if !ok {
		extra, ok = d.Origin.TargetExtra.(T)
	}
	return extra, ok
}

// FileNamer is an Extra of a document that is a file of its own.
type FileNamer interface {
	// FileName returns the path below the folder read, without the extension.
	FileName() string
}

// TextFile is the Extra of a document of which only the file's name is kept.
type TextFile string

// Kinds implements Extra.
func (TextFile) Kinds() []string { return nil }

// FileName implements FileNamer.
func (f TextFile) FileName() string { return string(f) }

// TextIndependent implements TextIndependent.
func (TextFile) TextIndependent() {}

// Rebase implements Rebaser. The name holds only while the id does.
func (f TextFile) Rebase(review *Document, target Document) Extra {
	if review.ID != target.ID {
		return nil
	}
	return f
}

// SpanOrigin is a span's label and status when it was read, and its extra data.
type SpanOrigin struct {
	label     string
	score     float32
	suggested bool
	extra     Extra
	former    string // the label in its file, if Rename has changed that
}

// SetExtra attaches format-specific data. It also notes the label, the score and the
// status, so call it after they are set.
func (s *Span) SetExtra(c Extra) {
	s.Origin = &SpanOrigin{label: s.Label, score: s.Score, suggested: s.Suggested, extra: c}
}

// Rename gives the span's label another name. Unlike a new label, that leaves true what the file said of the span.
func (s *Span) Rename(label string) {
	origin := *cmp.Or(s.Origin, &SpanOrigin{label: s.Label, score: s.Score, suggested: s.Suggested})
	if origin.label == s.Label {
		origin.label, origin.former = label, cmp.Or(origin.former, s.Label)
		s.Origin = &origin
	}
	s.Label = label
}

// Renamed returns the label that the span was read with, if Rename alone has changed it since.
func (s Span) Renamed() (former string, ok bool) {
	if s.Origin == nil || s.Origin.label != s.Label {
		return "", false
	}
	return s.Origin.former, s.Origin.former != ""
}

// Renames returns the new label of each renamed span, by its key as it was read.
func Renames(spans []Span) map[SpanKey]string {
	renames := map[SpanKey]string{}
	for _, span := range spans {
		if former, ok := span.Renamed(); ok {
			renames[SpanKey{span.Extent(), former}] = span.Label
		}
	}
	return renames
}

// Suggest marks a span as the suggestion that it was when its file was written.
func (s *Span) Suggest(score float32) {
	s.Suggested, s.Score = true, score
	if s.Origin != nil {
		s.SetExtra(s.Origin.extra)
	}
}

// CurrentExtra returns the span's extra data of type T, unless the span has changed since
// it was read: data about the old label does not hold for the new one.
func CurrentExtra[T Extra](s Span) (c T, ok bool) {
	if p := s.Origin; p != nil && p.label == s.Label && p.score == s.Score && p.suggested == s.Suggested {
		c, ok = p.extra.(T)
	}
	return c, ok
}

// SpanExtra returns the span's extra data of type T, whatever its label is now.
func SpanExtra[T any](s Span) (c T, ok bool) {
	if s.Origin != nil {
		c, ok = s.Origin.extra.(T)
	}
	return c, ok
}

// Contents is an Extra that only names kinds of content, such as "relations".
type Contents []string

// Kinds implements Extra.
func (n Contents) Kinds() []string { return n }

// With adds a kind, once, if present is set.
func (n Contents) With(present bool, kind string) Contents {
	if present && !slices.Contains(n, kind) {
		return append(n, kind)
	}
	return n
}

// Relabelled reports whether the span's label is not the one that it was read with.
func (s Span) Relabelled() bool {
	return s.Origin != nil && (s.Origin.label != s.Label || s.Origin.former != "")
}
