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

const name = "pubtator"

// Format describes the format.
func Format() codec.Format {
	return codec.Format{
		Name: name, Extensions: []string{".pubtator"},
		Detect: detect, KeepsTxt: codec.IsExtra[*article], Read: read, Write: write,
	}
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

// reader builds one document.
type reader struct {
	document corpus.Document
	article  *article
	text     *offsetmap.Map // made for the first mention
	byType   bool
}

func read(in files.Input, options codec.Options, emit codec.Emit) error {
	copies, padded, err := survey(in)
	if err != nil {
		return err
	}
	emit = mergeRepeats(copies, emit)
	var r *reader
	for line, err := range in.Lines() {
		if padded {
			line.Text = strings.TrimRight(line.Text, " ")
		}
		id, kind, passage, isPassage := cutPassage(line.Text)
		cells := strings.Split(line.Text, "\t")
		switch {
		case err != nil || strings.TrimSpace(line.Text) == "":
		case isPassage && kind == "t":
			if r != nil {
				err = emit(r.document)
			}
			r = &reader{article: &article{Title: len(passage)}, byType: options.LabelFrom == "type"}
			r.document = corpus.Document{ID: id, Text: passage, Origin: corpus.Origin{Position: corpus.Position{Path: in.Path, Line: line.Number}, Extra: r.article}}
			r.document.Origin.Types = map[string]string{}
		case r == nil || !isPassage && len(cells) < 4:
			err = errors.New(`not a line of PubTator: expected "id|t|title", "id|a|abstract", or a mention's cells parted by tabs`)
		case isPassage && id != r.document.ID || !isPassage && strings.TrimSpace(cells[0]) != r.document.ID:
			err = fmt.Errorf("the line's id is not %s, that of the title above it", r.document.ID)
		case isPassage:
			if strings.TrimSpace(passage) != "" {
				r.document.Text, r.text = r.document.Text+" "+passage, nil
			}
		case cells[1] != "" && strings.Trim(cells[1], "-.0123456789 ") != "":
			r.article.Relations = append(r.article.Relations, strings.Join(cells[1:], "\t"))
		default:
			err = r.addMention(cells, line.Number)
		}
		if err != nil {
			return files.At(in.Path, line.Number, err)
		}
	}
	if r == nil {
		return nil
	}
	return emit(r.document)
}

// survey counts the copies of each article. It also reports whether all lines end in a
// space: then an editor has added those, and they are no part of the text.
func survey(in files.Input) (copies map[string]int, padded bool, err error) {
	copies = map[string]int{}
	lines, spaced := 0, 0
	for line, err := range in.Lines() {
		if err != nil {
			return nil, false, err
		}
		if id, kind, _, ok := cutPassage(line.Text); ok && kind == "t" {
			copies[strings.Clone(id)]++
		}
		if strings.TrimSpace(line.Text) != "" {
			lines++
			if strings.HasSuffix(line.Text, " ") {
				spaced++
			}
		}
	}
	return copies, lines > 1 && spaced == lines, nil
}

// mergeRepeats returns an Emit that holds back an article while copies of it are left, and
// passes it on once, with the mentions and relations of all.
func mergeRepeats(left map[string]int, emit codec.Emit) codec.Emit {
	held := map[string]corpus.Document{}
	return func(document corpus.Document) error {
		if first, ok := held[document.ID]; ok {
			if strings.TrimRight(first.Text, " ") != strings.TrimRight(document.Text, " ") {
				return document.Errorf("two documents have this id, and different texts: the first is at line %d", first.Origin.Position.Line)
			}
			document = merge(first, document)
		}
		left[document.ID]--
		if left[document.ID] > 0 {
			held[document.ID] = document
			return nil
		}
		delete(held, document.ID)
		return emit(document)
	}
}

func merge(first, repeat corpus.Document) corpus.Document {
	kept, more := first.Origin.Extra.(*article), repeat.Origin.Extra.(*article)
	kept.Mentions = append(kept.Mentions, more.Mentions...)
	known := map[string]bool{}
	for _, relation := range kept.Relations {
		known[relation] = true
	}
	kept.Relations = append(kept.Relations, slices.DeleteFunc(more.Relations, func(relation string) bool { return known[relation] })...)
	first.Text, first.Spans = max(first.Text, repeat.Text), append(first.Spans, repeat.Spans...)
	first.Warn(repeat.Origin.Position.Line, "an article is repeated, and is read once")
	return first
}

func (r *reader) addMention(cells []string, line int) error {
	start, badStart := offsetmap.Parse(cells[1])
	end, badEnd := offsetmap.Parse(cells[2])
	if err := cmp.Or(badStart, badEnd); err != nil {
		return fmt.Errorf("bad offset: %w", err)
	}
	if start == end && strings.TrimSpace(cells[3]) == "" {
		r.document.Warn(line, "a mention is empty, and is skipped")
		return nil
	}
	if r.text == nil {
		r.text = offsetmap.New(r.document.Text)
	}
	at := corpus.Span{Start: start, End: end}
	warning, err := align(r.text, &at, cells[3])
	if err != nil {
		return err
	}
	if warning != "" {
		r.document.Warn(line, warning)
	}
	m := mention{Fragment: corpus.Fragment{Start: at.Start, End: at.End}, Cells: cells[4:]}
	cells = append(slices.Clone(cells[4:]), "", "", "")
	kind, ids, note := strings.TrimSpace(cells[0]), cells[1], cells[2]
	if !r.byType {
		m.Labels = SplitIDs(ids)
	}
	if len(m.Labels) == 0 {
		m.Labels = []string{kind}
	}
	for _, label := range m.Labels {
		span := corpus.Span{Start: at.Start, End: at.End, Label: label}
		if marker.Apply(&span, note) {
			m.Cells = m.Cells[:2]
		}
		if kind != codec.Untyped && kind != "" && !r.byType {
			r.document.Origin.Types[label] = kind
		}
		r.document.Spans = append(r.document.Spans, span)
	}
	r.article.Mentions = append(r.article.Mentions, m)
	return nil
}
