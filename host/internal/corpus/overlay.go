package corpus

import (
	"reflect"
	"slices"
)

// Rebaser is an Extra that must change when its document replaces another.
type Rebaser interface {
	// Rebase returns what still holds when review replaces target, which may be nil.
	// It may set the extra data of the review's spans.
	Rebase(review *Document, target Document) Extra
}

// TextIndependent is an Extra that holds no offsets, and so stays true for another text.
type TextIndependent interface{ TextIndependent() }

// Over merges a reviewed document with the target document that it is a review of.
// The id is the target's, and the text and the spans are the review's. Metadata and
// extra data come from both, and from the review where they conflict.
func (d Document) Over(target Document) Document {
	origin := &d.Origin
	if extra, ok := origin.Extra.(Rebaser); ok {
		d.Spans = slices.Clone(d.Spans)
		origin.Extra = extra.Rebase(&d, target)
	}
	origin.TargetExtra, origin.Types = target.Origin.Extra, target.Origin.Types
	if reflect.TypeOf(origin.Extra) == reflect.TypeOf(origin.TargetExtra) {
		origin.TargetExtra = nil
	}
	if d.Text != target.Text { // offsets into the target's text are wrong for this one
		target.Origin.Meta = target.Origin.Meta.Without("tokens")
		if _, ok := origin.TargetExtra.(TextIndependent); !ok && origin.TargetExtra != nil {
			if file, ok := origin.TargetExtra.(FileNamer); ok && origin.Extra == nil {
				origin.Extra = TextFile(file.FileName())
			}
			origin.TargetExtra = Contents(origin.TargetExtra.Kinds())
		}
	}
	d.ID, origin.NumericID, origin.Position = target.ID, target.Origin.NumericID, target.Origin.Position
	origin.Meta = origin.Meta.Over(target.Origin.Meta)
	return d
}
