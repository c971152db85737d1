package dataset

import (
	"cmp"
	"sort"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/corpus"
)

// MaxDefined is the most labels of a table whose definitions and examples are learned. A
// larger one is a vocabulary, whose names say more than its definitions, and not a codebook.
const MaxDefined = 512

// tableDocument is a text from a table of labels, which is an example of its label as a whole.
type tableDocument struct {
	text, label string
	definition  bool
}

// tableDocuments lists each label's name and synonyms, and in a codebook its definition and examples.
func tableDocuments(labels []corpus.Label) (all []tableDocument) {
	for _, label := range labels {
		texts := append([]string{label.Name}, label.Synonyms...)
		if len(labels) <= MaxDefined {
			texts = append(texts, label.Examples...)
		}
		for _, content := range texts {
			if content != "" {
				all = append(all, tableDocument{content, label.ID, false})
			}
		}
		if len(labels) <= MaxDefined && label.Definition != "" {
			all = append(all, tableDocument{cmp.Or(label.Name, label.ID) + ": " + label.Definition, label.ID, true})
		}
	}
	return all
}

func (t tableDocument) document() corpus.Document {
	return corpus.Document{Text: t.text, Spans: []corpus.Span{{End: utf8.RuneCountInString(t.text), Label: t.label}}}
}

// Table returns the training documents that come from a table of labels.
func (d *Dataset) Table() []Document {
	first := sort.Search(len(d.Training), func(i int) bool { return d.Training[i].Origin >= LabelName })
	return d.Training[first:]
}

// OnlyTable reports whether there is no annotated text, but only a table of labels.
func (d *Dataset) OnlyTable() bool {
	return CountAnnotations(d.Training[:len(d.Training)-len(d.Table())]) == 0 && len(d.Table()) > 0
}
