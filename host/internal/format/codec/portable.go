package codec

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/corpus"
)

// Parcel is a document's extra data in a form that another format can store unread, so
// that it is still there when the document returns to its own format.
type Parcel struct {
	Format   string          `json:"format"`
	Contents corpus.Contents `json:"contents,omitempty"`
	Data     jsontext.Value  `json:"data"`
}

// Portable is extra data that can be a Parcel, or that came with one.
type Portable interface {
	// Parcel returns nil if there is nothing to store.
	Parcel() *Parcel
}

// ParcelOf returns the parcel of a document or, if it is a review, of its target. It may be nil.
func ParcelOf(document corpus.Document) *Parcel {
	for _, extra := range [...]corpus.Extra{document.Origin.Extra, document.Origin.TargetExtra} {
		if portable, ok := extra.(Portable); ok {
			if parcel := portable.Parcel(); parcel != nil {
				return parcel
			}
		}
	}
	return nil
}
