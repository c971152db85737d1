package ontology

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/postil/postil/host/internal/format/rdf"
	"github.com/postil/postil/host/internal/format/table"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/task/localise/bitext"
)

// list is a table of labels, with all its cells.
type list struct {
	header      []string
	rows        [][]string
	parents     []string // by label
	translation int      // the column
}

func (o *Ontology) listColumns() []table.Column {
	named := func(language string, others ...string) []string {
		return append([]string{"label " + language, "preflabel " + language, "name " + language, bitext.Primary(language)}, others...)
	}
	return []table.Column{
		{Name: "id", Aliases: []string{"iri", "uri", "code", "key", "concept"}},
		{Name: "label", Chosen: o.from, Aliases: named(o.from, "preflabel", "name", "term", "source"), Required: true},
		{Name: "translation", Chosen: o.to, Aliases: named(o.to, "target", "reference")},
		{Name: "parent", Aliases: []string{"broader", "parent id"}},
	}
}

// readList reads a table of id, label, translation and parent. Without a header, a table
// of one column holds labels, and any other must start with something like an id.
func (o *Ontology) readList(path, format, encoding string) error {
	var rows []table.Row
	width := 0
	for row, err := range table.Read(path, table.Options{Columns: o.listColumns(), Format: format, Encoding: encoding}) {
		if err != nil {
			return err
		}
		rows, width = append(rows, row), max(width, len(row.Cells))
	}
	if len(rows) == 0 {
		return files.Errorf(path, 0, "found no labels")
	}
	l := &list{header: rows[0].Header(), translation: rows[0].Index("translation")}
	bare := l.header == nil && width == 1
	if bare {
		l.header, l.translation = []string{o.from}, -1
	} else if l.header == nil {
		if id := rows[0].Get("id"); !rdf.IsIRI(id) && (!strings.ContainsFunc(id, unicode.IsDigit) || strings.Contains(id, " ")) {
			return files.Errorf(path, rows[0].Line, "cannot tell which column holds the labels: head it %q or %q", "label", o.from)
		}
		l.header = []string{"id", o.from, o.to, "parent"}[:min(max(width, 3), 4)]
	}
	l.header = padded(l.header, width)
	if l.translation < 0 {
		l.header, l.translation = append(l.header, o.to), len(l.header)
	}
	for position, row := range rows {
		id, text := row.Get("id"), row.Get("label")
		if bare {
			id, text = "", id
		}
		l.rows = append(l.rows, row.Cells)
		if text != "" {
			concept := rdf.Term{Value: cmp.Or(id, strconv.Itoa(position+1))}
			o.Labels = append(o.Labels, Label{Concept: concept, Property: prefLabel, Text: text, Existing: row.Get("translation"), position: position})
			l.parents = append(l.parents, row.Get("parent"))
		}
	}
	if len(o.Labels) == 0 {
		return files.Errorf(path, rows[0].Line, "found no labels: head their column %q or %q", "label", o.from)
	}
	o.list = l
	o.linkParents()
	return nil
}

func padded(cells []string, width int) []string {
	return slices.Concat(cells, make([]string, max(0, width-len(cells))))
}

func (o *Ontology) linkParents() {
	byID := map[string]int{}
	for i := range o.Labels {
		byID[o.Labels[i].ID()] = i
	}
	for i, parent := range o.list.parents {
		if j, ok := byID[parent]; ok {
			o.link(i, j)
			o.link(j, i)
		}
	}
}

// writeList writes a list with all its columns, or the labels of a graph.
func (o *Ontology) writeList(ctx context.Context, path, format string, translations []string) error {
	header, rows := []string{"id", o.from, o.to}, [][]string{}
	if o.list != nil {
		header = o.list.header
		for _, row := range o.list.rows {
			rows = append(rows, padded(row, len(header)))
		}
	}
	for i, label := range o.Labels {
		if o.list == nil {
			rows = append(rows, []string{label.ID(), label.Text, cmp.Or(label.Existing, translations[i])})
		} else if label.Existing == "" {
			rows[label.position][o.list.translation] = translations[i]
		}
	}
	options := table.Options{Format: format}
	for _, name := range header {
		options.Columns = append(options.Columns, table.Column{Name: name})
	}
	return table.Write(ctx, path, options, table.Of(rows))
}

// listAsGraph returns a list's labels as SKOS. An id that is no IRI becomes urn:label:ID.
func (o *Ontology) listAsGraph(translations []string) *rdf.Graph {
	node := func(id string) rdf.Term {
		if rdf.IsIRI(id) {
			return rdf.Term{Value: id}
		}
		return rdf.Term{Value: "urn:label:" + url.PathEscape(id)}
	}
	g := &rdf.Graph{Prefixes: map[string]string{"skos": skos}}
	for i, label := range o.Labels {
		label.Concept = node(label.ID())
		g.Triples = append(g.Triples, rdf.Triple{Subject: label.Concept, Predicate: rdf.NS + "type", Object: node(skos + "Concept")}, label.triple(label.Text, o.from))
		if translation := cmp.Or(label.Existing, translations[i]); translation != "" {
			g.Triples = append(g.Triples, label.triple(translation, o.to))
		}
		if parent := o.list.parents[i]; parent != "" {
			g.Triples = append(g.Triples, rdf.Triple{Subject: label.Concept, Predicate: skos + "broader", Object: node(parent)})
		}
	}
	return g
}
