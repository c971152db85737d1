package corpus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/files"
)

// pubtatorDocument is what an article carries. Its text is the title, a space and the abstract.
type pubtatorDocument struct {
	title     int // in bytes
	relations []string
}

func (p *pubtatorDocument) extras() []string { return named{}.with(len(p.relations) > 0, "relations") }

// pubtatorMention is a mention's cells from its type on.
type pubtatorMention struct{ cells []string }

func (p *pubtatorMention) extras() []string {
	return named{}.with(len(p.cells) > 1 && p.cells[0] != untyped && p.cells[1] != "", "both the type and the id of a mention")
}

// cutPassage splits a line such as "123|t|A title".
func cutPassage(line string) (id, kind, passage string, ok bool) {
	id, rest, _ := strings.Cut(line, "|")
	kind, passage, ok = strings.Cut(rest, "|")
	return strings.TrimSpace(id), kind, passage, ok && (kind == "t" || kind == "a") && !strings.Contains(id, "\t")
}

func isPubTatorTitle(line string) bool {
	_, kind, _, ok := cutPassage(line)
	return ok && kind == "t"
}

func readPubTator(in files.Input, options Options, emit emit) error {
	var (
		document Document
		kept     *pubtatorDocument
		text     *ruler
	)
	for line, err := range in.Lines() {
		id, kind, passage, isPassage := cutPassage(line.Text)
		cells := strings.Split(line.Text, "\t")
		switch {
		case err != nil || strings.TrimSpace(line.Text) == "":
		case isPassage && kind == "t":
			if kept != nil {
				err = emit(document)
			}
			kept, text = &pubtatorDocument{title: len(passage)}, nil
			document = Document{ID: id, Text: passage, origin: place{in.Path, line.Number}, carried: kept}
		case kept == nil || !isPassage && len(cells) < 4:
			err = errors.New(`not a line of PubTator: expected "id|t|title", "id|a|abstract", or a mention's cells parted by tabs`)
		case isPassage && id != document.ID || !isPassage && strings.TrimSpace(cells[0]) != document.ID:
			err = fmt.Errorf("the line's id is not %s, that of the title above it", document.ID)
		case isPassage:
			if strings.TrimSpace(passage) != "" {
				document.Text, text = document.Text+" "+passage, nil
			}
		case cells[1] != "" && strings.Trim(cells[1], "-0123456789 ") != "":
			kept.relations = append(kept.relations, strings.Join(cells[1:], "\t"))
		default:
			if text == nil {
				text = newRuler(document.Text)
			}
			document.Spans, err = appendMention(document.Spans, cells, text, options.LabelFrom == "type")
		}
		if err != nil {
			return files.At(in.Path, line.Number, err)
		}
	}
	if kept == nil {
		return nil
	}
	return emit(document)
}

func appendMention(spans []Span, cells []string, text *ruler, byType bool) ([]Span, error) {
	start, badStart := wholeNumber(cells[1])
	end, badEnd := wholeNumber(cells[2])
	at := Span{Start: start, End: end}
	if err := cmp.Or(badStart, badEnd); err != nil {
		return nil, fmt.Errorf("bad offset: %w", err)
	}
	if err := text.settle(&at, cells[3]); err != nil {
		return nil, err
	}
	mention := &pubtatorMention{cells[4:]}
	cells = append(slices.Clone(cells[4:]), "", "", "")
	labels := slices.DeleteFunc(strings.Split(cells[1], "|"), func(id string) bool { return byType || !isConcept(strings.TrimSpace(id)) })
	if len(labels) == 0 {
		labels = cells[:1]
	}
	for _, label := range labels {
		span := Span{Start: at.Start, End: at.End, Label: strings.TrimSpace(label)}
		if span.applyMark(cells[2]) {
			mention.cells = mention.cells[:2]
		}
		span.carry(mention)
		spans = append(spans, span)
	}
	return spans, nil
}

func isConcept(id string) bool {
	return id != "" && id != "-" && id != "-1" && id != "None" && !strings.Contains(id, "|")
}

func writePubTator(ctx context.Context, out *output, documents Stream) error {
	return out.each(ctx, documents, func(buffer []byte, document Document) ([]byte, error) {
		id, flat := document.ID, oneLine(document.Text)
		if strings.ContainsAny(id, "|\t\r\n") {
			return nil, document.Errorf("PubTator cannot hold an id with a tab, a line break or a |")
		}
		kept := own[*pubtatorDocument, *pubtatorMention](out, document, holdsMarks)
		if kept == nil || kept.title > len(flat) {
			kept = &pubtatorDocument{title: titleSize(document.Text, flat)}
		}
		out.loseIf(flat != document.Text, "tabs and line breaks in a text, which became spaces")
		buffer = fmt.Appendf(buffer, "%s|t|%s\n%s|a|%s\n", id, flat[:kept.title], id, flat[min(len(flat), kept.title+1):])
		text, written := newRuler(flat), map[*pubtatorMention]bool{}
		for _, span := range document.Spans {
			label := oneLine(span.Label)
			cells := []string{label, ""}
			if mention, ok := unchanged[*pubtatorMention](span); ok && written[mention] {
				continue
			} else if ok && !span.Suggested {
				cells, written[mention] = mention.cells, true
			} else if out.options.LabelFrom != "type" && isConcept(label) {
				cells = []string{untyped, label}
			}
			out.loseIf(label != span.Label, "tabs and line breaks in a label, which became spaces")
			if span.Label = strings.TrimSpace(label); span.Suggested {
				cells = append(cells, mark(span))
			}
			cells = append([]string{id, strconv.Itoa(span.Start), strconv.Itoa(span.End), text.cut(span.Start, span.End)}, cells...)
			buffer = append(append(buffer, strings.Join(cells, "\t")...), '\n')
		}
		for _, relation := range kept.relations {
			buffer = fmt.Appendf(buffer, "%s\t%s\n", id, relation)
		}
		return append(buffer, '\n'), nil
	})
}

// titleSize ends the title at the first line break or sentence that a space and more follow.
func titleSize(original, flat string) int {
	end := strings.IndexByte(original, '\n')
	if sentences := text.Sentences(original); end < 0 && len(sentences) > 0 {
		end = sentences[0].End
	}
	if end < 0 || !utf8.ValidString(original) || strings.TrimSpace(flat[end:]) == "" || flat[end] != ' ' {
		return len(flat)
	}
	return end
}
