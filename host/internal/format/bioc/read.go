package bioc

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/pubtator"
	"github.com/postil/postil/host/internal/format/records"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// documentExtra keeps a document as it was read, and its collection's header.
type documentExtra struct {
	corpus.Contents
	header   header
	document document
	bytes    bool // as in layout
	byID     bool // some label is a concept id
}

// spanExtra is the annotation that a span came from. One with several ids gives several spans.
type spanExtra struct {
	*annotation
	labels []string
	idKey  string // the infon that gave the labels, or "" if that was the type
}

func (s *spanExtra) Kinds() []string {
	return corpus.Contents{}.With(s.idKey != "" && s.Infons.get("type") != codec.Untyped, "both the type and the id of a mention")
}

// isJSON recognises a collection, PubTator's wrapper or a bare document, alone or in a list.
func isJSON(outline codec.Outline) bool {
	for _, top := range []jsontext.Pointer{"", "/0"} {
		for _, at := range []jsontext.Pointer{"", "/documents/0", "/PubTator3/0"} {
			if outline[top+at+"/passages/0/offset"] == '0' || outline[top+at+"/passages/0/infons"] == '{' {
				return true
			}
		}
		if outline[top+"/documents"] == '[' && outline[top+"/source"] != 0 && outline[top+"/key"] != 0 {
			return true
		}
	}
	return false
}

func read(in files.Input, options codec.Options, emit codec.Emit) error {
	each := eachInXML
	if len(records.Outline(in)) > 0 {
		each = eachInJSON
	}
	return each(in, func(h header, d document, line int) error {
		converted, err := convert(h, d, corpus.Position{Path: in.Path, Line: line}, options)
		if err != nil {
			return err
		}
		return emit(converted)
	})
}

func eachInJSON(in files.Input, take func(h header, d document, line int) error) error {
	type record struct {
		document
		Source    string     `json:"source"`
		Date      string     `json:"date"`
		Key       string     `json:"key"`
		Documents []document `json:"documents"`
		PubTator3 []document `json:"PubTator3"`
	}
	var r record
	return records.Each(in, &r, func(line int) error {
		defer func() { r = record{} }()
		if r.Documents == nil && r.PubTator3 == nil {
			return take(header{}, r.document, line)
		}
		for _, d := range slices.Concat(r.Documents, r.PubTator3) {
			if err := take(header{r.Source, r.Date, r.Key, r.Infons}, d, line); err != nil {
				return err
			}
		}
		return nil
	})
}

func eachInXML(in files.Input, take func(h header, d document, line int) error) error {
	file, err := in.OpenBinary()
	if err != nil {
		return err
	}
	defer file.Close()
	tokens := files.NewXML(file, in.Path)
	decoder := xml.NewTokenDecoder(tokens)
	var h header
	for opened := false; ; {
		token, err := decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && opened:
			return nil
		case errors.Is(err, io.EOF):
			return files.Errorf(in.Path, 0, "is not BioC: it has no <collection>")
		case err != nil:
			return files.At(in.Path, tokens.Line(), err)
		}
		start, ok := token.(xml.StartElement)
		if !ok {
			continue
		}
		line, name := tokens.Line(), start.Name.Local
		field := map[string]*string{"source": &h.Source, "date": &h.Date, "key": &h.Key}[name]
		switch {
		case name == "collection":
			opened = true
		case !opened:
			err = files.Errorf(in.Path, line, "the only XML that is read as a corpus is BioC, which starts with <collection>, not <%s>", name)
		case field != nil:
			err = decoder.DecodeElement(field, &start)
		case name == "infon":
			err = decoder.DecodeElement(&h.Infons, &start)
		case name == "document":
			var d document
			err = decoder.DecodeElement(&d, &start)
			if err == nil {
				err = take(h, d, line)
			}
		}
		if number, ok := errors.AsType[*strconv.NumError](err); ok {
			err = files.Errorf(in.Path, tokens.Line(), "the offset or length %.40q is no whole number", number.Num)
		}
		if err != nil {
			return files.At(in.Path, line, err)
		}
	}
}

func convert(h header, d document, at corpus.Position, options codec.Options) (corpus.Document, error) {
	kept := &documentExtra{header: h, document: d}
	parts, all := kept.document.parts()
	l := newLayout(parts)
	converted := corpus.Document{ID: strings.TrimSpace(string(d.ID)), Text: l.text.Text}
	converted.Origin = corpus.Origin{Position: at, Extra: kept, Record: d.Infons.get(codec.RecordKey)}
	for _, label := range rawjson.Elements(rawjson.Checked([]byte(d.Infons.get(labelsKey)))) {
		converted.Labels = append(converted.Labels, corpus.DocumentLabel{Label: rawjson.Text(label)})
	}
	homes := map[*markup]int{}
	for i, p := range parts {
		homes[p.markup] = i + 1
	}
	for _, m := range all {
		kept.Contents = kept.With(len(m.Relations) > 0, "relations")
		for i := range m.Annotations {
			a := &m.Annotations[i]
			if !a.isPlaced() {
				converted.Warn(0, "an annotation has no location, so it is no span")
				continue
			}
			place, err := l.span(*a, homes[m]-1)
			if err != nil {
				return converted, converted.Errorf("annotation %q: %w", a.ID, err)
			}
			from := labelsOf(a, options.LabelFrom)
			kept.byID = kept.byID || from.idKey != ""
			for _, label := range from.labels {
				span := place
				span.Label = label
				marker.Apply(&span, a.Infons.get(markKey))
				span.SetExtra(from)
				converted.Spans = append(converted.Spans, span)
			}
		}
	}
	kept.bytes = l.bytes
	return converted, nil
}

func (a annotation) isPlaced() bool {
	return slices.ContainsFunc(a.Locations, func(at location) bool { return at.Length != 0 })
}

// labelsOf returns an annotation's concept ids or, as in PubTator, its type where it has none.
func labelsOf(a *annotation, labelFrom string) *spanExtra {
	from := &spanExtra{annotation: a}
	for _, item := range a.Infons {
		if labelFrom != "type" && len(from.labels) == 0 && isIDKey(item.Key) {
			from.labels = pubtator.SplitIDs(item.Value)
			from.idKey = item.Key
		}
	}
	if len(from.labels) == 0 {
		from.labels, from.idKey = []string{a.Infons.get("type")}, ""
	}
	return from
}

// isIDKey knows the infons that PubTator and the BioCreative corpora have for a concept id.
func isIDKey(key string) bool {
	switch strings.ToLower(key) {
	case "identifier", "concept_id", "conceptid", "mesh", "ncbi gene", "ncbi taxonomy", "omim", "cui", "go-term":
		return true
	}
	return false
}
