package format

import (
	"cmp"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/table"
	"github.com/postil/postil/host/internal/platform/files"
)

// ReadLabels reads a table with the columns id, name and synonyms, in that order
// if it has no header. Synonyms are separated by "|", ";" or line ends, or fill
// further cells. Rows with one id are merged.
func ReadLabels(path, encoding string) ([]corpus.Label, error) {
	var labels []corpus.Label
	position := map[string]int{}
	for row, err := range table.Read(path, table.Options{Encoding: encoding, Columns: []table.Column{
		{Name: "id", Aliases: []string{"label", "code", "identifier", "label id", "concept id"}, Required: true},
		{Name: "name", Aliases: []string{"title", "term", "preferred label", "preflabel", "label"}},
		{Name: "synonyms", Aliases: []string{"synonym", "aliases", "alias", "altlabel"}},
	}}) {
		if err != nil {
			return nil, err
		}
		id := row.Get("id")
		if id == "" {
			return nil, files.Errorf(path, row.Line, "the label has no id")
		}
		if _, ok := position[id]; !ok {
			position[id] = len(labels)
			labels = append(labels, corpus.Label{ID: id})
		}
		label := &labels[position[id]]
		label.Name = cmp.Or(label.Name, row.Get("name"))
		addSynonym(label, row.Get("name"))
		cells := append([]string{row.Get("synonyms")}, row.Overflow()...)
		for synonym := range strings.FieldsFuncSeq(strings.Join(cells, "|"), func(r rune) bool { return r == '|' || r == ';' || r == '\n' }) {
			addSynonym(label, strings.TrimSpace(synonym))
		}
	}
	if len(labels) == 0 {
		return nil, files.Errorf(path, 0, "holds no label: expected rows of id, name and synonyms")
	}
	if !slices.ContainsFunc(labels, func(l corpus.Label) bool { return l.Name != "" || len(l.Synonyms) > 0 }) {
		return nil, files.Errorf(path, 0, "no label has a name or a synonym: head the columns id, name and synonyms")
	}
	return labels, nil
}

func addSynonym(l *corpus.Label, synonym string) {
	if synonym != "" && synonym != l.Name && !slices.Contains(l.Synonyms, synonym) {
		l.Synonyms = append(l.Synonyms, synonym)
	}
}
