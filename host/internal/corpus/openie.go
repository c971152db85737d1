package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/files"
)

// MaxTokenGap is the most space that may be missing before a token of CoreNLP's.
const MaxTokenGap = 1 << 16

// tripleLabel spells a triple as "(subject; predicate; object)", or gives its predicate as its type.
func (o Options) tripleLabel(predicate string, arguments ...string) string {
	if o.LabelFrom == "type" {
		return predicate
	}
	return "(" + strings.Join(append([]string{arguments[0], predicate}, arguments[1:]...), "; ") + ")"
}

// isTriple reports whether a line has the cells sentence, confidence, predicate and two arguments.
func isTriple(line string) bool {
	cells := strings.Split(line, "\t")
	if len(cells) < 5 || !strings.Contains(cells[0], " ") {
		return false
	}
	_, err := strconv.ParseFloat(cells[1], 32)
	return err == nil
}

// readOpenIE reads CoreNLP's JSON, or rows of sentence, confidence (optional),
// predicate and arguments. Each distinct sentence of the rows is a document.
func readOpenIE(in files.Input, options Options, emit emit) error {
	if kind, _ := guessInput(in); isJSON(kind) {
		return readJSON(in, options, emit)
	}
	var documents []Document
	position := map[string]int{}
	for line, err := range in.Lines() {
		if err != nil {
			return err
		}
		if strings.TrimSpace(line.Text) == "" {
			continue
		}
		cells := strings.Split(strings.TrimRight(line.Text, "\t "), "\t")
		sentence, parts := cells[0], cells[1:]
		span := Span{End: utf8.RuneCountInString(sentence)}
		if len(parts) > 0 {
			if confidence, err := strconv.ParseFloat(parts[0], 32); err == nil {
				span.Score, parts = float32(confidence), parts[1:]
			}
		}
		if _, err := strconv.ParseFloat(sentence, 32); err == nil || len(parts) < 2 {
			return files.Errorf(in.Path, line.Number, "expected a sentence, a confidence, a predicate and its arguments, parted by tabs")
		}
		if _, ok := position[sentence]; !ok {
			position[sentence] = len(documents)
			documents = append(documents, Document{Text: sentence, origin: place{in.Path, line.Number}})
		}
		span.Label = options.tripleLabel(parts[0], parts[1:]...)
		documents[position[sentence]].Spans = append(documents[position[sentence]].Spans, span)
	}
	return emitAll(documents, emit)
}

func emitAll(documents []Document, emit emit) error {
	for _, document := range documents {
		if err := emit(document); err != nil {
			return err
		}
	}
	return nil
}

// coreNLP is the JSON output of Stanford CoreNLP, whose offsets count UTF-16 units.
type coreNLP struct {
	ID        word `json:"docId"`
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
