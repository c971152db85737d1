// Package brat reads and writes brat's standoff format: a folder of .txt files, each
// with its annotations in an .ann file, and the .conf files that declare their types.
package brat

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

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/format/plaintext"
	"github.com/postil/postil/host/internal/platform/files"
)

// Format describes the format.
func Format() codec.Format {
	return codec.Format{
		Name: "brat", Extensions: []string{".ann", ".brat"}, FolderExtensions: []string{".txt", ".ann", ".conf", codec.RecordExtension},
		InlineRecord: true, Claims: hasStandoff, ClaimsFolder: isCollection, Read: read, Write: write,
		CommonFiles: []string{"annotation.conf", "visual.conf"},
	}
}

func hasStandoff(name string) bool {
	_, err := os.Stat(codec.Stem(name) + ".ann")
	return err == nil && files.Ext(name) == ".txt"
}

func isCollection(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return slices.Contains(Format().Extensions, files.Ext(name)) || path.Base(name) == "annotation.conf"
	})
}

// documentExtra keeps the lines of an .ann file, and the collection's configuration.
type documentExtra struct {
	corpus.Contents
	name   string
	lines  []*annotation
	confs  map[string]string // the folder's .conf files, by path below it
	parcel *codec.Parcel
}

// FileName implements corpus.FileNamer.
func (b *documentExtra) FileName() string { return b.name }

// Rebase implements corpus.Rebaser. The files take the target's name.
func (b *documentExtra) Rebase(review *corpus.Document, target corpus.Document) corpus.Extra {
	renamed := *b
	if review.ID != target.ID {
		renamed.name = plaintext.FileName(target)
	}
	if renamed.parcel == nil { // as when only the .txt and the .ann were copied
		renamed.parcel = codec.ParcelOf(target)
	}
	return &renamed
}

// annotation is a line of an .ann file: id, tab, words, and perhaps a tab and a tail.
type annotation struct {
	origin  corpus.Position
	id, raw string
	words   []string
	tail    string
	refs    []int // the words that end in the id of another line

	// Of a text-bound annotation:
	kind      string
	span      corpus.Span // empty if it has no width
	labels    []string    // of the spans that it gave
	suggested bool        // whether one of them is a suggestion
}

func (l *annotation) isCheckedMark() bool { return strings.EqualFold(l.kind, corpus.CheckedLabel) }

func (l *annotation) isSuggested() bool { return l != nil && l.suggested }

// spanExtra links a span to the lines that it was read from.
type spanExtra struct {
	entity *annotation
	norm   *annotation // that gave the label, if any
}

func (spanExtra) Kinds() []string { return nil }

// Unlabelled explains why the span has no label.
func (s spanExtra) Unlabelled() error {
	return files.Errorf(s.entity.origin.Path, s.entity.origin.Line,
		"%s has no normalisation (an N line) to take its label from: add one, or use --label-from type", s.entity.id)
}

// ref returns the id that a word such as "Arg1:T3" ends in.
func ref(word string) string { return word[strings.LastIndexByte(word, ':')+1:] }

func read(in files.Input, options codec.Options, emit codec.Emit) error {
	folder, names, err := listFiles(in.Path)
	if err != nil {
		return err
	}
	input := func(name string) files.Input {
		return files.Input{Path: filepath.Join(folder, name), Encoding: in.Encoding}
	}
	companions, types, err := readCompanions(names, input)
	if err != nil {
		return err
	}
	confs, standoff, texts := map[string]string{}, map[string]string{}, map[string]bool{}
	for _, name := range names {
		switch files.Ext(name) {
		case ".txt":
			texts[codec.Stem(name)] = true
		case ".ann":
			standoff[codec.Stem(name)] = name
		case ".conf":
			content, err := input(name).ReadFile()
			confs[name] = string(content)
			if err != nil {
				return err
			}
		}
	}
	for _, name := range names {
		if files.Ext(name) == ".ann" && !texts[codec.Stem(name)] {
			return files.Errorf(input(name).Path, 0, "its text, %s.txt, is missing", path.Base(codec.Stem(name)))
		}
		if files.Ext(name) != ".txt" {
			continue
		}
		document, err := plaintext.ReadDocument(input(name), name)
		kept := &documentExtra{name: codec.Stem(name), confs: confs}
		kept.parcel = companions[kept.name].Parcel
		if kept.parcel != nil {
			kept.Contents = slices.Clip(kept.parcel.Contents)
		}
		document.Origin.Extra, document.Origin.Types, document.Origin.Record = kept, types, companions[kept.name].Record
		if err == nil && standoff[kept.name] != "" {
			document.Spans, err = kept.read(input(standoff[kept.name]), offsetmap.New(document.Text), options.LabelFrom)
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

// listFiles lists a folder, or the pair that one .txt or .ann file belongs to.
func listFiles(at string) (folder string, names []string, err error) {
	if codec.IsFolder(at) {
		names, err = codec.ListFiles(at)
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
		if codec.Stem(entry.Name()) == codec.Stem(filepath.Base(at)) || slices.Contains(configFiles(), entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return filepath.Dir(at), names, files.At(at, 0, err)
}

func (b *documentExtra) read(in files.Input, text *offsetmap.Map, labelFrom string) ([]corpus.Span, error) {
	ids := map[string]bool{}
	for line, err := range in.Lines() {
		if err != nil {
			return nil, err
		}
		if strings.TrimSpace(line.Text) == "" {
			continue
		}
		parsed, err := parseLine(line.Text, text)
		if err == nil && parsed.id[0] == 'T' && ids[parsed.id] {
			err = fmt.Errorf("the id %s is used twice", parsed.id)
		}
		if err != nil {
			return nil, files.At(in.Path, line.Number, err)
		}
		parsed.origin = corpus.Position{Path: in.Path, Line: line.Number}
		b.lines, ids[parsed.id] = append(b.lines, parsed), true
	}
	about, marks := map[string][]*annotation{}, map[string][]string{}
	b.lines = slices.DeleteFunc(b.lines, func(line *annotation) bool {
		line.findRefs(ids)
		for _, i := range line.refs {
			id := ref(line.words[i])
			if note, _ := cutLinks(line.tail); line.id[0] == '#' && marker.Apply(new(corpus.Span), note) {
				marks[id] = append(marks[id], line.tail)
				return true
			}
			about[id] = append(about[id], line)
		}
		b.Contents = b.With(codec.StartsWithAny(line.id, "R*"), "relations").With(line.id[0] == 'E', "events").
			With(codec.StartsWithAny(line.id, "AM"), "attributes").With(line.id[0] == '#', "notes").
			With(line.id[0] == 'T' && line.span.End == 0, "spans of no width")
		return false
	})
	var spans []corpus.Span
	for _, line := range b.lines {
		if line.span.End == 0 {
			continue
		}
		// Unless types are asked for, an entity with the placeholder type is labelled by its ids.
		hasIDs := slices.ContainsFunc(about[line.id], func(l *annotation) bool { return l.id[0] == 'N' })
		normalised := labelFrom == "id" && !line.isCheckedMark() || labelFrom == "" && line.kind == codec.Untyped && hasIDs
		b.Contents = b.With(hasIDs && !normalised, "normalisations, which --label-from id takes as labels").
			With(normalised && line.kind != codec.Untyped, "entity types")
		spans = append(spans, line.spans(about[line.id], marks[line.id], normalised)...)
	}
	return spans, nil
}

// spans returns an entity's spans, given the lines about it and its marks.
func (l *annotation) spans(about []*annotation, marks []string, normalised bool) (spans []corpus.Span) {
	add := func(label, name string, norm *annotation) {
		span := l.span
		span.Label, span.Name, l.labels = label, name, append(l.labels, label)
		for _, note := range marks {
			// A person who has added to a suggestion has made it theirs.
			if note, links := cutLinks(note); len(about) <= links {
				marker.Apply(&span, note)
			}
		}
		l.suggested = l.suggested || span.Suggested
		span.SetExtra(spanExtra{l, norm})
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

func parseLine(raw string, text *offsetmap.Map) (*annotation, error) {
	id, rest, found := strings.Cut(raw, "\t")
	if !found || id == "" || strings.ContainsAny(id, " \r") || !codec.StartsWithAny(id, "TREAMN#*") {
		return nil, errors.New("not a line of brat standoff: expected an id such as T1, and then a tab")
	}
	body, tail, _ := strings.Cut(rest, "\t")
	line := &annotation{id: id, raw: raw, words: strings.Fields(body), tail: tail}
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
	var pieces []corpus.Fragment
	for _, part := range parts {
		first, second, _ := strings.Cut(strings.TrimSpace(part), " ")
		start, badStart := offsetmap.Parse(first)
		end, badEnd := offsetmap.Parse(second)
		if err := cmp.Or(badStart, badEnd); err != nil {
			return nil, fmt.Errorf("bad offset: %w", err)
		}
		if start != end {
			pieces = append(pieces, corpus.Fragment{Start: start, End: end})
		}
	}
	if len(pieces) == 0 {
		return line, nil
	}
	if byStart := func(a, b corpus.Fragment) int { return a.Start - b.Start }; !slices.IsSortedFunc(pieces, byStart) {
		slices.SortFunc(pieces, byStart)
		tail = "" // it quotes them in the other order
	}
	line.span = spanOver(pieces)
	if err := text.Align(&line.span, tail); err != nil {
		return nil, err
	}
	line.span = spanOver(joinLines(line.span.Pieces(), text))
	return line, nil
}

func spanOver(pieces []corpus.Fragment) corpus.Span {
	span := corpus.Span{Start: pieces[0].Start, End: pieces[len(pieces)-1].End}
	if len(pieces) > 1 {
		span.Fragments = pieces
	}
	return span
}

// joinLines joins fragments that are separated only by a line break, which is how brat
// writes a span over several lines.
func joinLines(pieces []corpus.Fragment, text *offsetmap.Map) []corpus.Fragment {
	joined := pieces[:1]
	for _, piece := range pieces[1:] {
		last := &joined[len(joined)-1]
		if gap := text.Slice(last.End, piece.Start); gap != "" && strings.TrimFunc(gap, isLineBreak) == "" {
			last.End = piece.End
		} else {
			joined = append(joined, piece)
		}
	}
	return joined
}

func (l *annotation) findRefs(ids map[string]bool) {
	for i, word := range l.words {
		id := ref(word)
		isID := ids[id] || len(id) > 1 && codec.StartsWithAny(id, "TER") && strings.Trim(id[1:], "0123456789") == ""
		if l.id[0] == 'T' || !isID || i == 0 && l.id[0] != 'E' {
			continue
		}
		l.refs = append(l.refs, i)
		if !l.isLink() {
			return
		}
	}
}

// isLink tells relations and events from what describes one annotation.
func (l *annotation) isLink() bool { return codec.StartsWithAny(l.id, "RE*") }
