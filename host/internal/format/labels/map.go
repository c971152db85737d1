package labels

import (
	"maps"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/table"
	"github.com/postil/postil/host/internal/platform/files"
)

// Map gives labels new names. Labels with one new name are merged, an empty name drops
// the label, and a label that is not listed stays. It is applied once, so two labels can swap.
type Map map[string]string

// ReadMap reads a table with the columns from and to, in that order if it has no header.
func ReadMap(path, encoding string) (Map, error) {
	m := Map{}
	for row, err := range table.Read(path, table.Options{Encoding: encoding, Columns: []table.Column{
		{Name: "from", Aliases: []string{"old", "old label", "source", "source label"}, Required: true},
		{Name: "to", Aliases: []string{"new", "new label", "target", "target label"}, Required: true},
	}}) {
		if err != nil {
			return nil, err
		}
		from, to := row.Get("from"), row.Get("to")
		old, repeated := m[from]
		switch {
		case from == "":
			return nil, files.Errorf(path, row.Line, "the row has no label to map from")
		case repeated && old != to:
			return nil, files.Errorf(path, row.Line, "%q is mapped to both %q and %q", from, old, to)
		case row.Header() == nil && len(row.Cells) < 2:
			return nil, files.Errorf(path, row.Line, "the row has one cell: head the columns from and to, and leave to empty to drop a label")
		}
		m[from] = to
	}
	if len(m) == 0 {
		return nil, files.Errorf(path, 0, "holds no label: expected rows of from and to")
	}
	return m, nil
}

// Mapper applies a Map, and notes what the user should hear of.
type Mapper struct {
	Map  Map
	used map[string]bool
	// Merged counts the spans with notes or attributes of their own that became one with another.
	Merged int
}

// Unused returns the labels of the map that were never met, which may be misspelt.
func (m *Mapper) Unused() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.Map)), func(label string) bool { return m.used[label] })
}

// rename changes a label, and forgets the readable name of its old self. It reports
// whether the label is kept.
func (m *Mapper) rename(label, name *string) bool {
	to, listed := m.Map[*label]
	if !listed {
		return true
	}
	if m.used == nil {
		m.used = map[string]bool{}
	}
	m.used[*label] = true
	if to != *label {
		*label, *name = to, ""
	}
	return to != ""
}

// Document returns a document with the new labels. Where a merge makes a label both
// given and rejected at one place, the rejection goes.
func (m *Mapper) Document(d corpus.Document) corpus.Document {
	spans, labels, rejected := d.Spans, d.Labels, d.Rejected
	d.Spans, d.Labels, d.Rejected = nil, nil, nil
	decided := map[corpus.Rejection]bool{}
	for _, span := range spans {
		if m.span(&span) {
			d.Spans = append(d.Spans, span)
			key := corpus.Rejection{Start: span.Start, End: span.End, Label: span.Label}
			decided[key] = decided[key] || !span.Suggested
		}
	}
	m.Merged += countDescribed(d.Spans)
	d.Spans = corpus.Distinct(d.Spans)
	m.Merged -= countDescribed(d.Spans)
	for _, label := range labels {
		if !m.rename(&label.Label, &label.Name) {
			continue
		}
		key := corpus.Rejection{Label: label.Label}
		decided[key] = decided[key] || !label.Suggested
		at := slices.IndexFunc(d.Labels, func(l corpus.DocumentLabel) bool { return l.Label == label.Label })
		if at < 0 {
			d.Labels = append(d.Labels, label)
		} else if !label.Suggested {
			d.Labels[at] = label
		}
	}
	for _, rejection := range rejected {
		if m.rename(&rejection.Label, new(string)) && !decided[rejection] {
			decided[rejection] = true
			d.Rejected = append(d.Rejected, rejection)
		}
	}
	if prior := d.Origin.Prior; len(prior) > 0 {
		d.Origin.Prior = map[corpus.Annotation]bool{}
		for annotation := range prior {
			m.rename(&annotation.Label, new(string))
			d.Origin.Prior[annotation] = true
		}
	}
	return d
}

func countDescribed(spans []corpus.Span) (count int) {
	for _, span := range spans {
		if extra, ok := corpus.CurrentExtra[corpus.Extra](span); ok && len(extra.Kinds()) > 0 {
			count++
		}
	}
	return count
}

func (m *Mapper) span(span *corpus.Span) (kept bool) {
	label := span.Label
	if !m.rename(&label, &span.Name) {
		return false
	}
	if label != span.Label {
		span.Rename(label)
	}
	alternatives, seen := span.Alternatives, map[string]bool{span.Label: true}
	span.Alternatives = nil
	for _, choice := range alternatives {
		if m.rename(&choice.Label, &choice.Name) && !seen[choice.Label] {
			seen[choice.Label] = true
			span.Alternatives = append(span.Alternatives, choice)
		}
	}
	return true
}

// Labels returns a table of labels under the new ids. A merged label's old names become synonyms.
func (m *Mapper) Labels(labels []corpus.Label) []corpus.Label {
	var all set
	for _, label := range labels {
		label.Synonyms = append([]string{label.Name}, label.Synonyms...)
		if m.rename(&label.ID, &label.Name) {
			all.add(label)
		}
	}
	return all.list()
}
