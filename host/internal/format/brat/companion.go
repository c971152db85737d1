package brat

import (
	"fmt"
	"maps"

	"github.com/go-json-experiment/json"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/records"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// companion holds what standoff has no place for. Its file lies beside a document's .txt and
// .ann, and brat ignores it.
type companion struct {
	Record string            `json:"record,omitempty"`
	Types  map[string]string `json:"types,omitempty"` // of the document's labels
	Parcel *codec.Parcel     `json:"parcel,omitempty"`
}

// Parcel implements codec.Portable.
func (b *documentExtra) Parcel() *codec.Parcel { return b.parcel }

// readCompanions returns the companions among a folder's files, by their documents' names.
// It also returns all their types, since a person may give any document any label.
func readCompanions(names []string, input func(string) files.Input) (map[string]companion, map[string]string, error) {
	companions, types := map[string]companion{}, map[string]string{}
	for _, name := range names {
		if files.Ext(name) != codec.RecordExtension {
			continue
		}
		content, err := input(name).ReadBinary()
		if err != nil {
			return nil, nil, err
		}
		c, err := records.Decode[companion](content)
		if err != nil {
			return nil, nil, files.At(input(name).Path, 0, fmt.Errorf("%w: restore the file, or delete it", err))
		}
		companions[codec.Stem(name)] = c
		maps.Copy(types, c.Types)
	}
	return companions, types, nil
}

// companionOf returns the content of a document's companion, or "" if it needs none.
func companionOf(document corpus.Document, record string) string {
	c := companion{Record: record, Types: map[string]string{}, Parcel: codec.ParcelOf(document)}
	labels := codec.LabelNames{}
	for _, span := range document.Spans {
		labels.Add(span)
	}
	for label := range labels {
		if kind := document.Origin.Types[label]; kind != "" {
			c.Types[label] = kind
		}
	}
	if c.Record == "" && len(c.Types) == 0 && c.Parcel == nil {
		return ""
	}
	content, _ := json.Marshal(c, rawjson.Lenient(), json.Deterministic(true)) // it holds only strings and valid JSON
	return string(content) + "\n"
}

// withoutPortable hides the extra data that the companion holds, so that it is not counted as lost.
func withoutPortable(document corpus.Document) corpus.Document {
	for _, extra := range []*corpus.Extra{&document.Origin.Extra, &document.Origin.TargetExtra} {
		if _, portable := (*extra).(codec.Portable); portable && !codec.IsExtra[*documentExtra](*extra) {
			*extra = nil
		}
	}
	return document
}
