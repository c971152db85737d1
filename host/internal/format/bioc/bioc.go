// Package bioc reads and writes BioC (Comeau et al., 2013), the exchange format of biomedical
// text mining, as XML and as JSON.
package bioc

import (
	"encoding/xml"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// Format describes BioC's XML.
func Format() codec.Format {
	return codec.Format{Name: "bioc", Extensions: []string{".xml", ".bioc"}, InlineRecord: true, ClaimsJSON: isJSON, Read: read, Write: writeXML}
}

// JSONFormat describes BioC's JSON, which Format reads too.
func JSONFormat() codec.Format {
	return codec.Format{Name: "biocjson", InlineRecord: true, ClaimsJSON: isJSON, Read: read, Write: writeJSON}
}

// header is what a collection says of itself.
type header struct {
	Source string `json:"source" xml:"source"`
	Date   string `json:"date"   xml:"date"`
	Key    string `json:"key"    xml:"key"`
	Infons infons `json:"infons" xml:"infon"`
}

type document struct {
	XMLName  xml.Name     `json:"-"        xml:"document"`
	ID       rawjson.Word `json:"id"       xml:"id"`
	Infons   infons       `json:"infons"   xml:"infon"`
	Passages []passage    `json:"passages" xml:"passage"`
	markup
	Rest jsontext.Value `json:",embed" xml:"-"` //nolint:staticcheck // embed takes the unknown keys
}

type passage struct {
	Infons    infons     `json:"infons"    xml:"infon"`
	Offset    count      `json:"offset"    xml:"offset"`
	Text      string     `json:"text"      xml:"text,omitempty"`
	Sentences []sentence `json:"sentences" xml:"sentence"`
	markup
}

type sentence struct {
	Infons infons `json:"infons" xml:"infon"`
	Offset count  `json:"offset" xml:"offset"`
	Text   string `json:"text"   xml:"text"`
	markup
}

// markup is what a document, a passage and a sentence may each hold.
type markup struct {
	Annotations []annotation `json:"annotations" xml:"annotation"`
	Relations   []relation   `json:"relations"   xml:"relation"`
}

type annotation struct {
	ID        rawjson.Word `json:"id"        xml:"id,attr"`
	Infons    infons       `json:"infons"    xml:"infon"`
	Locations []location   `json:"locations" xml:"location"`
	Text      string       `json:"text"      xml:"text"`
}

type location struct {
	Offset count `json:"offset" xml:"offset,attr"`
	Length count `json:"length" xml:"length,attr"`
}

// count is a whole number, which some programs write in JSON as a string or with a point.
type count int

func (c *count) UnmarshalJSON(data []byte) error {
	value, err := offsetmap.Parse(rawjson.Text(data))
	*c = count(value)
	return err
}

type relation struct {
	ID     rawjson.Word `json:"id"     xml:"id,attr"`
	Infons infons       `json:"infons" xml:"infon"`
	Nodes  []node       `json:"nodes"  xml:"node"`
}

type node struct {
	Target rawjson.Word `json:"refid" xml:"refid,attr"`
	Role   string       `json:"role"  xml:"role,attr"`
}

// infon is BioC's name for a key with a value.
type infon struct {
	Key   string `xml:"key,attr"`
	Value string `xml:",chardata"`
	// raw is the value in JSON, where PubTator has lists and objects too.
	raw jsontext.Value
}

// infons are a list in XML, and an object in JSON.
type infons []infon

func (list *infons) UnmarshalJSON(data []byte) error {
	for key, value := range rawjson.Object(data).All {
		text := rawjson.Text(value)
		if text == "" && value.Kind() != '"' && value.Kind() != 'n' {
			text = string(value)
		}
		*list = append(*list, infon{key, text, value.Clone()})
	}
	return nil
}

func (list infons) MarshalJSON() ([]byte, error) {
	o := rawjson.Builder{'{'}
	for _, item := range list {
		value := item.raw
		if value == nil {
			value = jsontext.Value(rawjson.Builder{}.Text(item.Value))
		}
		o = o.Member(item.Key, value)
	}
	return o.End(), nil
}

func (list infons) get(key string) string {
	if i := slices.IndexFunc(list, func(item infon) bool { return item.Key == key }); i >= 0 {
		return list[i].Value
	}
	return ""
}

// with returns a copy in which a key has a value, or is absent if that is empty.
func (list infons) with(key, value string) infons {
	list = slices.DeleteFunc(slices.Clone(list), func(item infon) bool { return item.Key == key })
	if value == "" {
		return list
	}
	return append(list, infon{Key: key, Value: value})
}

// The infons that Postil adds: a suggestion's mark, and a document's labels as a JSON list.
const markKey, labelsKey = "postil", "document_labels"

// part is a passage or a sentence that has text.
type part struct {
	offset int
	text   string
	*markup
}

// parts returns the document's pieces of text in order, and all of its markup.
func (d *document) parts() (parts []part, all []*markup) {
	for i := range d.Passages {
		p := &d.Passages[i]
		all = append(all, &p.markup)
		if p.Text != "" {
			parts = append(parts, part{int(p.Offset), p.Text, &p.markup})
		}
		for j := range p.Sentences {
			s := &p.Sentences[j]
			all = append(all, &s.markup)
			if p.Text == "" && s.Text != "" {
				parts = append(parts, part{int(s.Offset), s.Text, &s.markup})
			}
		}
	}
	return parts, append(all, &d.markup)
}
