// Package pubtator reads and writes PubTator: a title, an abstract, and a line for each mention.
package pubtator

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/platform/files"
)

// Format describes the format.
func Format() codec.Format {
	return codec.Format{
		Name: "pubtator", Extensions: []string{".pubtator"},
		Detect: detect, KeepsTxt: codec.IsExtra[*documentExtra], Read: read, Write: write,
	}
}

// documentExtra keeps an article's title length and relations. The document's text is the
// title, a space and the abstract.
type documentExtra struct {
	title     int // in bytes
	relations []string
}

func (p *documentExtra) Kinds() []string {
	return corpus.Contents{}.With(len(p.relations) > 0, "relations")
}

// spanExtra is a mention's cells from its type on.
type spanExtra struct{ cells []string }

func (p *spanExtra) Kinds() []string {
	return corpus.Contents{}.With(len(p.cells) > 1 && p.cells[0] != codec.Untyped && p.cells[1] != "", "both the type and the id of a mention")
}

// cutPassage splits a line such as "123|t|A title".
func cutPassage(line string) (id, kind, passage string, ok bool) {
	id, rest, _ := strings.Cut(line, "|")
	kind, passage, ok = strings.Cut(rest, "|")
	return strings.TrimSpace(id), kind, passage, ok && (kind == "t" || kind == "a") && !strings.Contains(id, "\t")
}

func detect(sample codec.Sample) codec.Match {
	if _, kind, _, ok := cutPassage(sample.First()); ok && kind == "t" {
		return codec.Certain
	}
	return codec.NoMatch
}

func read(in files.Input, options codec.Options, emit codec.Emit) error {
	var (
		document corpus.Document
		kept     *documentExtra
		text     *offsetmap.Map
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
			kept, text = &documentExtra{title: len(passage)}, nil
			document = corpus.Document{ID: id, Text: passage, Origin: corpus.Origin{Position: corpus.Position{Path: in.Path, Line: line.Number}, Extra: kept}}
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
				text = offsetmap.New(document.Text)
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

func appendMention(spans []corpus.Span, cells []string, text *offsetmap.Map, byType bool) ([]corpus.Span, error) {
	start, badStart := offsetmap.Parse(cells[1])
	end, badEnd := offsetmap.Parse(cells[2])
	at := corpus.Span{Start: start, End: end}
	if err := cmp.Or(badStart, badEnd); err != nil {
		return nil, fmt.Errorf("bad offset: %w", err)
	}
	if err := text.Align(&at, cells[3]); err != nil {
		return nil, err
	}
	mention := &spanExtra{cells[4:]}
	cells = append(slices.Clone(cells[4:]), "", "", "")
	labels := slices.DeleteFunc(strings.Split(cells[1], "|"), func(id string) bool { return byType || !isConcept(strings.TrimSpace(id)) })
	if len(labels) == 0 {
		labels = cells[:1]
	}
	for _, label := range labels {
		span := corpus.Span{Start: at.Start, End: at.End, Label: strings.TrimSpace(label)}
		if marker.Apply(&span, cells[2]) {
			mention.cells = mention.cells[:2]
		}
		span.SetExtra(mention)
		spans = append(spans, span)
	}
	return spans, nil
}

func isConcept(id string) bool {
	return id != "" && id != "-" && id != "-1" && id != "None" && !strings.Contains(id, "|")
}
