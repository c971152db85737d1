// Package openie reads the triples of open information extraction, from a table or
// from Stanford CoreNLP's JSON. Each triple is a label of its sentence.
package openie

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/table"
	"github.com/postil/postil/host/internal/platform/files"
)

// Format describes the format.
func Format() codec.Format {
	return codec.Format{Name: "openie", Extensions: []string{".oie"}, Detect: detect, Read: read, ReadRecord: readRecord}
}

func detect(sample codec.Sample) codec.Match {
	for _, line := range sample.Lines {
		if strings.Contains(line, "\t") && tripleTable("").IsHeader(strings.Split(line, "\t")) {
			return codec.Certain
		}
	}
	if tripleFormat(sample.Input) != "" {
		return codec.Likely
	}
	return codec.NoMatch
}

// tripleLabel spells a triple as "(subject; predicate; object)", or gives its predicate as its type.
func tripleLabel(o codec.Options, predicate string, arguments ...string) string {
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
			seen++
			if err != nil || seen > codec.SampleLines || rows > 0 && triples == 0 { // the reader meets an error again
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

// read reads a table of triples, each distinct sentence of which is a document.
func read(in files.Input, options codec.Options, emit codec.Emit) error {
	var documents []corpus.Document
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
		anyScored = anyScored || scored || row.Header() != nil
		if anyScored && unscored != nil {
			return unscored
		}
		if _, ok := position[sentence]; !ok {
			position[sentence] = len(documents)
			documents = append(documents, corpus.Document{Text: sentence, Origin: corpus.Origin{Position: corpus.Position{Path: in.Path, Line: row.Line}}})
		}
		document := &documents[position[sentence]]
		document.Spans = append(document.Spans, corpus.Span{End: utf8.RuneCountInString(sentence), Label: tripleLabel(options, parts[0], parts[1:]...), Score: score})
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
		cell = strings.TrimSpace(cell)
		switch {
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
