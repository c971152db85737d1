package labels

import (
	"iter"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/table"
	"github.com/postil/postil/host/internal/platform/files"
)

// rows yields the rows of a table of labels. One without a header has id, name and synonyms.
func rows(in files.Input) iter.Seq2[table.Row, error] {
	return table.ReadInput(in, table.Options{Columns: []table.Column{
		{Name: "id", Required: true, Aliases: []string{
			"code", "label id", "concept id", "code id", "label", "identifier",
			"code name", "code label", "subcode", "tag", "name", "category", "theme", "class",
		}},
		{Name: "name", Aliases: []string{"code name", "title", "term", "preferred label", "preflabel", "label"}},
		{Name: "synonyms", Aliases: []string{"synonym", "aliases", "alias", "altlabel", "keywords"}},
		{Name: "definition", Aliases: []string{
			"definitions", "code definition", "full definition", "brief definition", "operational definition",
			"description", "code description", "meaning", "scope note", "when to use", "inclusion criteria",
			"memo", "code memo", "comment",
		}},
	}})
}

// exampleColumns returns the columns such as "Examples", "Example 2" and "Anchor example",
// but not those that show what a code is not.
func exampleColumns(header []string) (columns []int) {
	for i, name := range header {
		name = strings.ToLower(name)
		has := func(part string) bool { return strings.Contains(name, part) }
		if slices.ContainsFunc([]string{"example", "exemplar", "sample", "illustrat"}, has) &&
			!slices.ContainsFunc([]string{"counter", "non", "not ", "negative", "exclu", " id"}, has) {
			columns = append(columns, i)
		}
	}
	return columns
}

// splitExamples cuts a cell at line ends and bars, and between quotations. It takes
// off bullets and quotation marks. A semicolon alone may be part of a sentence.
func splitExamples(cell string) (examples []string) {
	for _, separator := range []string{"|", `"; "`, `", "`, `" "`, "”; “", "”, “", "” “"} {
		cell = strings.ReplaceAll(cell, separator, "\n")
	}
	for line := range strings.Lines(cell) {
		line = strings.TrimPrefix(strings.TrimSpace(line), "- ")
		examples = append(examples, strings.Trim(line, `"“”„• `))
	}
	return examples
}

func rowLabel(row table.Row) corpus.Label {
	label := corpus.Label{ID: row.Get("id"), Name: row.Get("name")}
	synonyms := append([]string{row.Get("synonyms")}, row.Overflow()...)
	if row.Header() == nil {
		synonyms = row.Cells[min(2, len(row.Cells)):]
	} else {
		label.Definition = row.Get("definition")
	}
	for synonym := range strings.FieldsFuncSeq(strings.Join(synonyms, "|"), func(r rune) bool { return r == '|' || r == ';' || r == '\n' }) {
		label.Synonyms = append(label.Synonyms, strings.TrimSpace(synonym))
	}
	for _, column := range exampleColumns(row.Header()) {
		if column < len(row.Cells) {
			label.Examples = append(label.Examples, splitExamples(row.Cells[column])...)
		}
	}
	return label
}

func isDescribed(l corpus.Label) bool {
	return l.Name != "" || l.Definition != "" || len(l.Synonyms) > 0 || len(l.Examples) > 0
}

func readTable(in files.Input) ([]corpus.Label, error) {
	var all set
	above, onlyCodes := "", false
	for row, err := range rows(in) {
		if err != nil {
			return nil, err
		}
		label := rowLabel(row)
		switch {
		case label.ID != "":
		case !isDescribed(label): // a heading in a column that is not read
			continue
		case above != "" && label.Name == "" && label.Definition == "": // more examples, below a merged cell
			label.ID = above
		default:
			return nil, files.Errorf(in.Path, row.Line, "the label has no id")
		}
		all.add(label)
		above, onlyCodes = label.ID, len(row.Header()) == 1
	}
	labels := all.list()
	if len(labels) == 0 {
		return nil, files.Errorf(in.Path, 0, "holds no label: expected rows of id, name and synonyms, or of code, definition and examples")
	}
	if !onlyCodes && !slices.ContainsFunc(labels, isDescribed) {
		return nil, files.Errorf(in.Path, 0, "no label has a name or a synonym, a definition or an example: head the columns id, name, synonyms, definition and examples")
	}
	return labels, nil
}

// isCodebook reports whether a table describes labels. Its header is not enough, since a
// corpus may have the columns "description" and "label" too. There a label has many
// descriptions, or many ids have one name, whereas a codebook repeats few of either.
func isCodebook(in files.Input) bool {
	definitions, owners := map[string]string{}, map[string]string{}
	count, clashes := 0, 0
	for row, err := range rows(in) {
		if err != nil {
			return false
		}
		header := row.Header()
		describes := row.Index("definition") >= 0 || row.Index("synonyms") >= 0 || len(exampleColumns(header)) > 0
		if header == nil || !describes && row.Index("name") < 0 && len(header) > 1 {
			return false
		}
		count++
		if clash(definitions, row.Get("id"), row.Get("definition")) || clash(owners, row.Get("name"), row.Get("id")) {
			clashes++
		}
	}
	return count > 0 && 4*clashes < count
}

// clash records the value of a key, and reports whether the key had another.
func clash(values map[string]string, key, value string) bool {
	if key == "" || value == "" {
		return false
	}
	old, ok := values[key]
	values[key] = value
	return ok && old != value
}
