package bioc

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"io"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/pubtator"
	"github.com/postil/postil/host/internal/format/table"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// syntax is how a collection is spelt.
type syntax struct {
	open           func(header) ([]byte, error)
	document       func(document) ([]byte, error)
	between, close string
}

func writeXML(ctx context.Context, out *codec.Output, documents corpus.Stream) error {
	if files.Ext(out.Path) == ".json" {
		return writeJSON(ctx, out, documents)
	}
	printable := func(yield func(corpus.Document, error) bool) {
		for document, err := range documents {
			text := table.Printable(document.Text)
			out.LoseIf(text != document.Text, "control characters, which became spaces")
			document.Text = text
			if !yield(document, err) {
				return
			}
		}
	}
	return write(ctx, out, printable, syntax{
		open: func(h header) ([]byte, error) {
			start := bytes.NewBufferString(xml.Header + `<!DOCTYPE collection SYSTEM "BioC.dtd">` + "\n")
			err := xml.NewEncoder(start).EncodeElement(h, xml.StartElement{Name: xml.Name{Local: "collection"}})
			return append(bytes.TrimSuffix(start.Bytes(), []byte("</collection>")), '\n'), err
		},
		document: func(d document) ([]byte, error) { return xml.MarshalIndent(d, "", "  ") },
		between:  "\n", close: "\n</collection>\n",
	})
}

func writeJSON(ctx context.Context, out *codec.Output, documents corpus.Stream) error {
	return write(ctx, out, documents, syntax{
		open: func(h header) ([]byte, error) {
			start, err := json.Marshal(h, rawjson.Lenient())
			return append(bytes.TrimSuffix(start, []byte("}")), `,"documents":[`+"\n"...), err
		},
		document: func(d document) ([]byte, error) { return json.Marshal(d, rawjson.Lenient()) },
		between:  ",\n", close: "\n]}\n",
	})
}

// write makes one collection, with the header that the first document came under.
func write(ctx context.Context, out *codec.Output, documents corpus.Stream, s syntax) error {
	return files.Write(ctx, out.Path, func(w io.Writer) error {
		opened := false
		err := codec.AppendEach(w, documents, func(buffer []byte, document corpus.Document) ([]byte, error) {
			kept := codec.Begin[*documentExtra, *spanExtra](out, document, codec.HoldsMarkers|codec.HoldsGaps|codec.HoldsLabels)
			kept = current(out, kept, document)
			lead, err := []byte(s.between), error(nil)
			if !opened {
				lead, err = s.open(kept.header)
			}
			opened = true
			body, failed := s.document(kept.annotated(out, document))
			return append(append(buffer, lead...), body...), cmp.Or(err, failed)
		})
		var end []byte
		if err == nil && !opened {
			end, err = s.open(header{})
		}
		if err == nil {
			_, err = w.Write(append(end, s.close...))
		}
		return err
	})
}

// current returns the extra data if it still has the document's text, or else a single passage.
func current(out *codec.Output, kept *documentExtra, d corpus.Document) *documentExtra {
	if kept != nil {
		if parts, _ := kept.document.parts(); newLayout(parts).text.Text == d.Text {
			return kept
		}
		out.Lose("the passages of a text that has changed")
	}
	return &documentExtra{document: document{Passages: []passage{{Text: d.Text}}}}
}

// annotated returns a copy of the document as it was read, with the annotations of d.
func (e *documentExtra) annotated(out *codec.Output, d corpus.Document) document {
	copied := e.document
	copied.ID, copied.Passages = rawjson.Word(d.ID), slices.Clone(copied.Passages)
	for i := range copied.Passages {
		copied.Passages[i].Sentences = slices.Clone(copied.Passages[i].Sentences)
	}
	parts, all := copied.parts()
	l := newLayout(parts)
	l.bytes = e.bytes

	// An annotation stays as it is if all of its spans do.
	unchanged := map[*annotation]int{}
	for _, span := range d.Spans {
		if from, ok := corpus.CurrentExtra[*spanExtra](span); ok && !span.Relabelled() && span.Suggested == (from.Infons.get(markKey) == marker.Format(span)) {
			unchanged[from.annotation]++
			if unchanged[from.annotation] == len(from.labels) {
				unchanged[from.annotation] = whole
			}
		}
	}
	taken, gone := map[rawjson.Word]bool{}, map[rawjson.Word]bool{}
	present := map[*annotation]bool{}
	for _, m := range all {
		old := m.Annotations
		m.Annotations = nil
		for i, a := range old {
			taken[a.ID] = true
			if unchanged[&old[i]] == whole || !a.isPlaced() {
				m.Annotations, present[&old[i]] = append(m.Annotations, a), true
			} else {
				gone[a.ID] = true
			}
		}
	}
	next := 0
	for _, span := range d.Spans {
		from, known := corpus.SpanExtra[*spanExtra](span)
		if known && present[from.annotation] {
			continue
		}
		a := annotation{Infons: e.infonsOf(span, out.Options.LabelFrom), Text: l.text.Quote(span.Pieces())}
		if known && gone[from.ID] { // its relations pass to the new label
			a.ID, gone[from.ID] = from.ID, false
		}
		for a.ID == "" {
			next++
			if id := rawjson.Word(strconv.Itoa(next)); !taken[id] {
				a.ID = id
			}
		}
		var home part
		a.Locations, home = l.locations(span)
		home.Annotations = append(home.Annotations, a)
	}
	for _, m := range all {
		m.Relations = slices.DeleteFunc(slices.Clone(m.Relations), func(r relation) bool {
			lost := slices.ContainsFunc(r.Nodes, func(n node) bool { return gone[n.Target] })
			out.LoseIf(lost, codec.LostRelations)
			return lost
		})
	}
	copied.Infons = copied.Infons.with(labelsKey, labelList(d.Labels)).with(codec.RecordKey, out.Record(d))
	return copied
}

// whole stands for the count of an annotation's spans once all of them are seen.
const whole = -1

// infonsOf returns the infons of a new or changed annotation. Its label is a concept id
// where the document's other labels are, and otherwise its type.
func (e *documentExtra) infonsOf(span corpus.Span, labelFrom string) (list infons) {
	from, known := corpus.SpanExtra[*spanExtra](span)
	_, renamed := span.Renamed()
	isID := slices.Equal(pubtator.SplitIDs(span.Label), []string{span.Label})
	switch {
	case known && !span.Relabelled() && len(from.labels) == 1:
		list = from.Infons.with(markKey, "")
	case known && renamed && from.idKey != "" && isID:
		list = from.Infons.with(markKey, "").with(from.idKey, span.Label)
	case known && renamed:
		list = from.Infons.with(markKey, "").with(from.idKey, "").with("type", span.Label)
	case (e.byID || labelFrom == "id") && isID:
		list = infons{{Key: "type", Value: codec.Untyped}, {Key: "identifier", Value: span.Label}}
	default:
		list = infons{{Key: "type", Value: span.Label}}
	}
	if span.Suggested {
		list = list.with(markKey, marker.Format(span))
	}
	return list
}

func labelList(labels []corpus.DocumentLabel) string {
	if len(labels) == 0 {
		return ""
	}
	list := rawjson.Builder{'['}
	for _, label := range labels {
		list = list.Text(label.Label)
	}
	return string(list.EndList())
}
