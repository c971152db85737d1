package pubtator

import (
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// article is what PubTator holds of a document besides its text and spans. The text is
// the title, a space and the abstract.
type article struct {
	Title     int       `json:"title"` // its length in bytes
	Mentions  []mention `json:"mentions"`
	Relations []string  `json:"relations"`
}

// mention is a line that gave a span for each of its labels.
type mention struct {
	corpus.Fragment
	Labels []string `json:"labels"`
	Cells  []string `json:"cells"` // from the type on
}

// Kinds implements corpus.Extra.
func (a *article) Kinds() []string {
	typed := slices.ContainsFunc(a.Mentions, func(m mention) bool {
		return len(m.Cells) > 1 && m.Cells[0] != codec.Untyped && isConcept(m.Cells[1])
	})
	return corpus.Contents{}.With(len(a.Relations) > 0, "relations").With(typed, "both the type and the id of a mention")
}

// Parcel implements codec.Portable.
func (a *article) Parcel() *codec.Parcel {
	data, _ := json.Marshal(a, rawjson.Lenient()) // strings and ints cannot fail
	return &codec.Parcel{Format: name, Contents: corpus.Contents{}.With(len(a.Kinds()) > 0, parcelContents), Data: data}
}

// parcelContents names what is lost if a parcel does not come back.
const parcelContents = "PubTator's types and relations"

// unpacked returns a document with the article that it has brought back from another format,
// if it has. Of that format's extra data, only the names are left, to be counted as lost.
func unpacked(document corpus.Document) corpus.Document {
	if _, ok := corpus.ExtraOf[*article](document); ok {
		return document
	}
	parcel, a := codec.ParcelOf(document), new(article)
	if parcel == nil || parcel.Format != name || json.Unmarshal(parcel.Data, a, rawjson.Lenient()) != nil {
		return document
	}
	var lost corpus.Contents
	for _, extra := range [...]corpus.Extra{document.Origin.Extra, document.Origin.TargetExtra} {
		if extra != nil {
			lost = append(lost, extra.Kinds()...)
		}
	}
	document.Origin.Extra = a
	document.Origin.TargetExtra = slices.DeleteFunc(lost, func(kind string) bool { return kind == parcelContents })
	return document
}
