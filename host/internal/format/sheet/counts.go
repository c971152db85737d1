package sheet

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/table"
)

// maxCounted is the most labels that get a column in the table of counts.
const maxCounted = 200

// labelCounts counts each label's annotations, people's and suggested, in each document.
type labelCounts struct {
	names     codec.LabelNames
	total     map[string]int
	ids       []string
	documents []map[string]int
	suggested []int // How many of each document's annotations nobody has decided on.
	codebook  []corpus.Label
}

func (c *labelCounts) add(document corpus.Document) {
	own, suggestions := map[string]int{}, 0
	for annotation, suggested := range document.Annotations {
		if annotation.Label != "" {
			own[annotation.Label]++
			c.total[annotation.Label]++
		}
		if suggested {
			suggestions++
		}
	}
	if document.Origin.Codebook != nil {
		c.codebook = document.Origin.Codebook
	}
	for _, span := range document.Spans {
		c.names.Add(span)
	}
	for _, label := range document.Labels {
		c.names.Add(corpus.Span{Label: label.Label, Name: label.Name})
	}
	for _, rejection := range document.Rejected {
		c.names.Add(corpus.Span{Label: rejection.Label})
	}
	c.ids, c.documents = append(c.ids, document.ID), append(c.documents, own)
	c.suggested = append(c.suggested, suggestions)
}

// addUnused adds the codebook's labels that no document has. A longer table is a vocabulary, whose labels would bury the others.
func (c *labelCounts) addUnused() {
	if len(c.codebook) > maxCounted {
		return
	}
	for _, label := range c.codebook {
		c.names.Add(corpus.Span{Label: label.ID, Name: label.Name})
		if _, used := c.total[label.ID]; !used {
			c.total[label.ID] = 0
		}
	}
}

// byDocument returns the table of documents by the commonest labels.
func (c *labelCounts) byDocument() table.Sheet {
	labels := slices.SortedFunc(maps.Keys(c.total), func(a, b string) int { return cmp.Or(c.total[b]-c.total[a], strings.Compare(a, b)) })
	labels = labels[:min(len(labels), maxCounted)]
	columns := []table.Column{{Name: "document", Look: table.Look{Width: 24}}, {Name: "all labels", Number: true, Look: table.Look{Width: 11, AlignRight: true}}}
	for _, label := range labels {
		columns = append(columns, table.Column{Name: label, Number: true, Look: table.Look{Width: float64(min(max(len(label)+2, 8), 20)), AlignRight: true}})
	}
	open := slices.ContainsFunc(c.suggested, func(n int) bool { return n > 0 })
	if open {
		columns = append(columns, table.Column{Name: "of all, only suggested", Number: true, Look: table.Look{Width: 22, AlignRight: true}})
	}
	return table.Sheet{Name: countsSheet, Columns: columns, Locked: true, Rows: func(yield func([]string, error) bool) {
		for i, own := range c.documents {
			row, all := make([]string, len(columns)), 0
			for _, count := range own {
				all += count
			}
			row[0], row[1] = c.ids[i], strconv.Itoa(all)
			for j, label := range labels {
				if own[label] > 0 {
					row[2+j] = strconv.Itoa(own[label])
				}
			}
			if open {
				row[len(row)-1] = strconv.Itoa(c.suggested[i])
			}
			if !yield(row, nil) {
				return
			}
		}
	}}
}

// list returns the sheet from which the drop-down of labels is filled.
func (c *labelCounts) list() table.Sheet {
	definitions := map[string]string{}
	for _, label := range c.codebook {
		if label.Definition != "" {
			definitions[label.ID] = label.Definition
		}
	}
	var rows [][]string
	for _, label := range c.names.Sorted() {
		rows = append(rows, []string{label, c.names[label], strconv.Itoa(c.total[label]), definitions[label]})
	}
	return table.Sheet{Name: labelsSheet, Rows: table.Of(rows), Locked: true, Columns: []table.Column{
		{Name: "label", Look: table.Look{Width: 28}}, {Name: "name", Look: table.Look{Width: 40}}, {Name: "annotations", Number: true, Look: table.Look{Width: 13}},
		{Name: "definition", Look: table.Look{Width: 60, Hidden: len(definitions) == 0}},
	}}
}
