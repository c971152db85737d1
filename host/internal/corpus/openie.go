package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/format/records"
	"github.com/postil/postil/host/internal/format/table"
	"github.com/postil/postil/host/internal/platform/files"
)

// MaxTokenGap is the most characters that may be missing before a token of CoreNLP's.
const MaxTokenGap = 1 << 16

// tripleLabel spells a triple as "(subject; predicate; object)", or gives its predicate as its type.
func (o Options) tripleLabel(predicate string, arguments ...string) string {
	if o.LabelFrom == "type" {
		return predicate
	}
	return "(" + strings.Join(append([]string{arguments[0], predicate}, arguments[1:]...), "; ") + ")"
}

// tripleColumns are in the order of a table without a header, which may lack the confidence.
func tripleColumns() []table.Column {
	return []table.Column{
		{Name: "sentence", Aliases: []string{"text"}, Required: true},
		{Name: "confidence", Aliases: []string{"score"}},
		{Name: "predicate", Aliases: []string{"relation", "rel"}, Required: true},
		{Name: "subject", Aliases: []string{"arg1", "subj"}, Required: true},
		{Name: "object", Aliases: []string{"arg2", "obj"}},
	}
}

func confidence(cell string) (float32, bool) {
	value, err := strconv.ParseFloat(strings.Replace(strings.Trim(cell, `" `), ",", ".", 1), 32)
	return float32(value), err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}

func tripleTable(format string) table.Options {
	return table.Options{Columns: tripleColumns(), Format: format, Plain: true}
}

// tripleFormat returns the kind of table, if any, whose first row of several cells is a
// triple, and under which at least half of the first such rows are.
func tripleFormat(in files.Input) string {
	for _, format := range []string{"tsv", "csv"} {
		seen, rows, triples := 0, 0, 0
		for row, err := range table.ReadInput(in, tripleTable(format)) {
			if seen++; err != nil || seen > sniffLines || rows > 0 && triples == 0 { // the reader meets an error again
				break
			}
			if isTriple(row, format) {
				triples++
			}
			if _, _, parts := tripleOf(row); len(parts) > 1 { // else it is a title
				rows++
			}
		}
		if triples > 0 && 2*triples >= rows {
			return format
		}
	}
	return ""
}

// isTriple reports whether a row fills a header of triples, or has a confidence and two arguments.
func isTriple(row table.Row, format string) bool {
	if row.Header() != nil {
		return len(row.Cells) == len(row.Header()) && row.Get("predicate") != "" && row.Get("subject") != ""
	}
	cell := row.Raw("confidence")
	score, scored := confidence(cell)
	if format == "csv" { // in prose, a comma has a space after it, or stands within a number
		scored = scored && score <= 1 && cell[0] != ' ' && (len(cell) == 1 || strings.ContainsAny(cell, ".,"))
	}
	return scored && len(row.Cells) > 4 && len(strings.Fields(row.Cells[0])) > 1
}

// readOpenIE reads CoreNLP's JSON, or a table of triples, each distinct sentence of which is a document.
func readOpenIE(in files.Input, options Options, emit emit) error {
	if kind, _ := sniff(in); isJSON(kind) || isJSON(byExtension(in.Path)) { // the table reader meets any error again
		return readJSON(in, options, emit)
	}
	var documents []Document
	position := map[string]int{}
	var unscored error // about the first row that has something else in a confidence's place
	anyScored := false
	for row, err := range table.ReadInput(in, tripleTable(tripleFormat(in))) {
		if err != nil {
			return err
		}
		sentence, score, parts := tripleOf(row)
		if len(parts) < 2 && len(documents) == 0 {
			continue // a title
		}
		if _, isNumber := confidence(sentence); isNumber || sentence == "" || len(parts) < 2 {
			return files.Errorf(in.Path, row.Line, "expected a sentence, a confidence, a predicate and its arguments")
		}
		cell := strings.Trim(row.Get("confidence"), `"`)
		_, scored := confidence(cell)
		if !scored && cell != "" && unscored == nil {
			unscored = files.Errorf(in.Path, row.Line, "the confidence is %.40q: expected a number, or an empty cell", cell)
		}
		if anyScored = anyScored || scored || row.Header() != nil; anyScored && unscored != nil {
			return unscored
		}
		if _, ok := position[sentence]; !ok {
			position[sentence] = len(documents)
			documents = append(documents, Document{Text: sentence, origin: place{in.Path, row.Line}})
		}
		document := &documents[position[sentence]]
		document.Spans = append(document.Spans, Span{End: utf8.RuneCountInString(sentence), Label: options.tripleLabel(parts[0], parts[1:]...), Score: score})
	}
	for _, document := range documents {
		if err := emit(document); err != nil {
			return err
		}
	}
	return nil
}

// tripleOf returns a row's sentence and confidence, and its predicate followed by the arguments.
func tripleOf(row table.Row) (sentence string, score float32, parts []string) {
	cells := slices.Clone(row.Cells)
	if row.Header() != nil {
		cells = []string{row.Get("sentence"), row.Get("confidence"), row.Get("predicate"), row.Get("subject"), row.Get("object")}
	}
	// Sentences hold stray quotes, so a row counts as quoted only if every cell is.
	quoted := !slices.ContainsFunc(cells, func(cell string) bool {
		return cell != "" && (len(cell) < 2 || cell[0] != '"' || cell[len(cell)-1] != '"')
	})
	for i, cell := range cells {
		if quoted && cell != "" {
			cell = strings.ReplaceAll(cell[1:len(cell)-1], `""`, `"`)
		}
		value, scored := confidence(cell)
		switch cell = strings.TrimSpace(cell); {
		case i == 0:
			sentence = cell
		case i == 1 && scored:
			score = value
		case cell != "":
			parts = append(parts, cell)
		}
	}
	return sentence, score, parts
}

// coreNLP is the JSON output of Stanford CoreNLP, whose offsets count UTF-16 units.
type coreNLP struct {
	ID        records.Word `json:"docId"`
	Sentences []struct {
		Triples []struct {
			Subject  string `json:"subject"`
			Relation string `json:"relation"`
			Object   string `json:"object"`
		} `json:"openie"`
		Tokens []struct {
			Word     string  `json:"word"`
			Original string  `json:"originalText"`
			Before   *string `json:"before"`
			After    string  `json:"after"`
			Begin    offset  `json:"characterOffsetBegin"`
		} `json:"tokens"`
	} `json:"sentences"`
}

// fromCoreNLP puts the text together from the tokens, which d.meta holds.
func (d *Document) fromCoreNLP(options Options) error {
	parsed, err := decode[coreNLP](d.meta)
	if err != nil {
		return err
	}
	var text strings.Builder
	points, units, after := 0, 0, ""
	add := func(s string) {
		text.WriteString(s)
		for _, r := range s {
			points, units = points+1, units+utf16.RuneLen(r)
		}
	}
	for _, sentence := range parsed.Sentences {
		if len(sentence.Tokens) == 0 {
			return errors.New(`a sentence has no "tokens", so its text is unknown`)
		}
		start := 0
		for i, token := range sentence.Tokens {
			switch gap := token.Begin.value - units; {
			case token.Before != nil:
				add(*token.Before)
			case gap > MaxTokenGap || gap > 1 && units > 2*len(d.meta)+MaxTokenGap:
				return fmt.Errorf("more than the limit of %d characters are missing before a token", MaxTokenGap)
			case token.Begin.given:
				add(strings.Repeat(" ", max(0, gap)))
			case points > 0:
				add(" ")
			}
			if i == 0 {
				start = points
			}
			add(cmp.Or(token.Original, token.Word))
			after = token.After
		}
		for _, triple := range sentence.Triples {
			d.Spans = append(d.Spans, Span{Start: start, End: points, Label: options.tripleLabel(triple.Relation, triple.Subject, triple.Object)})
		}
	}
	d.ID, d.Text, d.meta = cmp.Or(string(parsed.ID), d.ID), text.String()+after, nil
	return nil
}
