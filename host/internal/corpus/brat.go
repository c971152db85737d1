package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/platform/files"
)

// bratDocument is what a pair of .txt and .ann files carries.
type bratDocument struct {
	named
	name        string
	lines       []*bratLine
	fingerprint fingerprint       // of the .ann file
	confs       map[string]string // the folder's .conf files, by path below it
}

// bratLine is a line of an .ann file: id, tab, words, and perhaps a tab and a tail.
type bratLine struct {
	origin  place
	id, raw string
	words   []string
	tail    string
	refs    []int // the words that end in the id of another line

	// Of a text-bound annotation:
	kind      string
	place     Span     // empty if it has no width
	labels    []string // of the spans that it gave
	suggested bool     // whether one of them is a suggestion
}

func (l *bratLine) isSuggested() bool { return l != nil && l.suggested }

// bratSpan is what a span carries.
type bratSpan struct {
	entity *bratLine
	norm   *bratLine // that gave the label, if any
}

func (bratSpan) extras() []string { return nil }

// ref returns the id that a word such as "Arg1:T3" ends in.
func ref(word string) string { return word[strings.LastIndexByte(word, ':')+1:] }

func readBrat(in files.Input, options Options, emit emit) error {
	folder, names, err := bratFiles(in.Path)
	if err != nil {
		return err
	}
	input := func(name string) files.Input {
		return files.Input{Path: filepath.Join(folder, name), Encoding: in.Encoding}
	}
	confs, standoff, texts := map[string]string{}, map[string]string{}, map[string]bool{}
	for _, name := range names {
		switch files.Ext(name) {
		case ".txt":
			texts[stem(name)] = true
		case ".ann":
			standoff[stem(name)] = name
		case ".conf":
			content, err := input(name).ReadFile()
			if confs[name] = string(content); err != nil {
				return err
			}
		}
	}
	for _, name := range names {
		if files.Ext(name) == ".ann" && !texts[stem(name)] {
			return files.Errorf(input(name).Path, 0, "its text, %s.txt, is missing", path.Base(stem(name)))
		}
		if files.Ext(name) != ".txt" {
			continue
		}
		document, err := textDocument(input(name), name)
		kept := &bratDocument{name: stem(name), confs: confs}
		if document.carried = kept; err == nil && standoff[kept.name] != "" {
			document.Spans, err = kept.read(input(standoff[kept.name]), newRuler(document.Text), options.LabelFrom)
		}
		if err == nil {
			err = emit(document)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// bratFiles lists a folder, or the pair that one .txt or .ann file belongs to.
func bratFiles(at string) (folder string, names []string, err error) {
	if isFolder(at) {
		names, err = list(at)
		return at, names, err
	}
	if _, err := os.Stat(at); err != nil {
		return "", nil, files.At(at, 0, err)
	}
	if ext := files.Ext(at); ext != ".txt" && ext != ".ann" {
		return "", nil, files.Errorf(at, 0, "brat is read from a folder, or from an .ann file beside its .txt file")
	}
	entries, err := os.ReadDir(filepath.Dir(at))
	for _, entry := range entries {
		if stem(entry.Name()) == stem(filepath.Base(at)) || slices.Contains(bratConfs(), entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return filepath.Dir(at), names, files.At(at, 0, err)
}

func (b *bratDocument) read(in files.Input, text *ruler, labelFrom string) ([]Span, error) {
	var content strings.Builder
	ids := map[string]bool{}
	for line, err := range in.Lines() {
		if err != nil {
			return nil, err
		}
		if strings.TrimSpace(line.Text) == "" {
			continue
		}
		content.WriteString(line.Text + "\n")
		parsed, err := parseBratLine(line.Text, text)
		if err == nil && parsed.id[0] == 'T' && ids[parsed.id] {
			err = fmt.Errorf("the id %s is used twice", parsed.id)
		}
		if err != nil {
			return nil, files.At(in.Path, line.Number, err)
		}
		parsed.origin = place{in.Path, line.Number}
		b.lines, ids[parsed.id] = append(b.lines, parsed), true
	}
	b.fingerprint = fingerprintOf(content.String())
	about, marks := map[string][]*bratLine{}, map[string][]string{}
	b.lines = slices.DeleteFunc(b.lines, func(line *bratLine) bool {
		line.findRefs(ids)
		for _, i := range line.refs {
			id := ref(line.words[i])
			if note, _ := cutLinks(line.tail); line.id[0] == '#' && new(Span).applyMark(note) {
				marks[id] = append(marks[id], line.tail)
				return true
			}
			about[id] = append(about[id], line)
		}
		b.named = b.with(startsWithAny(line.id, "R*"), "relations").with(line.id[0] == 'E', "events").
			with(startsWithAny(line.id, "AM"), "attributes").with(line.id[0] == '#', "notes").
			with(line.id[0] == 'T' && line.place.End == 0, "spans of no width")
		return false
	})
	var spans []Span
	for _, line := range b.lines {
		if line.place.End == 0 {
			continue
		}
		// Unless types are asked for, one that only stands in for a type gives way to an id.
		hasIDs := slices.ContainsFunc(about[line.id], func(l *bratLine) bool { return l.id[0] == 'N' })
		normalised := labelFrom == "id" || labelFrom == "" && line.kind == untyped && hasIDs
		b.named = b.with(hasIDs && !normalised, "normalisations, which --label-from id takes as labels").
			with(normalised && line.kind != untyped, "entity types")
		spans = append(spans, line.spans(about[line.id], marks[line.id], normalised)...)
	}
	return spans, nil
}

// spans returns an entity's spans, given the lines about it and its marks.
func (l *bratLine) spans(about []*bratLine, marks []string, normalised bool) (spans []Span) {
	add := func(label, name string, norm *bratLine) {
		span := l.place
		span.Label, span.Name, l.labels = label, name, append(l.labels, label)
		for _, note := range marks {
			// A person who has added to a suggestion has made it theirs.
			if note, links := cutLinks(note); len(about) <= links {
				span.applyMark(note)
			}
		}
		l.suggested = l.suggested || span.Suggested
		span.carry(bratSpan{l, norm})
		spans = append(spans, span)
	}
	if !normalised {
		add(unescapeType(l.kind), "", nil)
		return spans
	}
	for _, norm := range about {
		if norm.id[0] == 'N' && len(norm.words) > 2 {
			add(unescapeType(strings.TrimPrefix(norm.words[2], ownResource)), strings.TrimSpace(norm.tail), norm)
		}
	}
	if spans == nil {
		add("", "", nil)
	}
	return spans
}

const linksSuffix = "; links: "

// cutLinks splits off how many lines referred to an entity when its mark was written.
func cutLinks(note string) (string, int) {
	if i := strings.LastIndex(note, linksSuffix); i >= 0 {
		if links, err := strconv.Atoi(strings.TrimSpace(note[i+len(linksSuffix):])); err == nil {
			return note[:i], links
		}
	}
	return note, 0
}

func parseBratLine(raw string, text *ruler) (*bratLine, error) {
	id, rest, found := strings.Cut(raw, "\t")
	if !found || id == "" || strings.ContainsAny(id, " \r") || !startsWithAny(id, "TREAMN#*") {
		return nil, errors.New("not a line of brat standoff: expected an id such as T1, and then a tab")
	}
	body, tail, _ := strings.Cut(rest, "\t")
	line := &bratLine{id: id, raw: raw, words: strings.Fields(body), tail: tail}
	if id[0] != 'T' {
		return line, nil
	}
	// The type may hold spaces and digits, so the offsets are taken from the right.
	parts := strings.Split(body, ";")
	head := strings.Fields(parts[0])
	if len(head) < 3 {
		return nil, errors.New(`expected a type, a start and an end, as in "T1<tab>Pain 0 4<tab>neck"`)
	}
	line.kind, parts[0] = strings.Join(head[:len(head)-2], " "), strings.Join(head[len(head)-2:], " ")
	var pieces []Fragment
	for _, part := range parts {
		first, second, _ := strings.Cut(strings.TrimSpace(part), " ")
		start, badStart := wholeNumber(first)
		end, badEnd := wholeNumber(second)
		if err := cmp.Or(badStart, badEnd); err != nil {
			return nil, fmt.Errorf("bad offset: %w", err)
		}
		if start != end {
			pieces = append(pieces, Fragment{start, end})
		}
	}
	if len(pieces) == 0 {
		return line, nil
	}
	if byStart := func(a, b Fragment) int { return a.Start - b.Start }; !slices.IsSortedFunc(pieces, byStart) {
		slices.SortFunc(pieces, byStart)
		tail = "" // it quotes them in the other order
	}
	line.place = spanOver(pieces)
	if err := text.settle(&line.place, tail); err != nil {
		return nil, err
	}
	line.place = spanOver(joinLines(line.place.pieces(), text))
	return line, nil
}

func spanOver(pieces []Fragment) Span {
	span := Span{Start: pieces[0].Start, End: pieces[len(pieces)-1].End}
	if len(pieces) > 1 {
		span.Fragments = pieces
	}
	return span
}

// joinLines joins the pieces that only a line break parts, which is how brat
// writes a span over several lines.
func joinLines(pieces []Fragment, text *ruler) []Fragment {
	joined := pieces[:1]
	for _, piece := range pieces[1:] {
		last := &joined[len(joined)-1]
		if gap := text.cut(last.End, piece.Start); gap != "" && strings.Trim(gap, "\r\n") == "" {
			last.End = piece.End
		} else {
			joined = append(joined, piece)
		}
	}
	return joined
}

func (l *bratLine) findRefs(ids map[string]bool) {
	for i, word := range l.words {
		id := ref(word)
		isID := ids[id] || len(id) > 1 && startsWithAny(id, "TER") && strings.Trim(id[1:], "0123456789") == ""
		if l.id[0] == 'T' || !isID || i == 0 && l.id[0] != 'E' {
			continue
		}
		if l.refs = append(l.refs, i); !l.isLink() {
			return
		}
	}
}

// isLink tells relations and events from what describes one annotation.
func (l *bratLine) isLink() bool { return startsWithAny(l.id, "RE*") }
