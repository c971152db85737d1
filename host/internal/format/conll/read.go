// Package conll reads and writes files of one token to a line, with a tag for each:
// CoNLL-2003 and its many dialects, CoNLL-U among them.
package conll

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/iob"
	"github.com/postil/postil/host/internal/platform/files"
)

// Format describes the format.
func Format() codec.Format {
	return codec.Format{
		Name: "conll", Extensions: []string{".conll", ".conllu", ".conllup", ".conll03", ".conll2003", ".bio", ".iob", ".iob2", ".bioes", ".bmes"},
		Detect: detect, KeepsTxt: codec.IsExtra[*documentExtra], Read: read, Write: write,
	}
}

// detect needs only most lines to be tagged, so that the reader can name a damaged one.
func detect(sample codec.Sample) codec.Match {
	if isDocStart(sample.First()) {
		return codec.Certain
	}
	l, tagged := inferLayout(sample.Lines, 0), 0
	if l.inline {
		return codec.Likely
	}
	for _, line := range sample.Lines {
		cells := l.split(line)
		column := l.tagIn(cells)
		if column == noColumn || len(cells) <= l.word || strings.Contains(cells[l.word], " ") || len(cells) > l.width && !isTyped(cells[column]) {
			continue
		}
		if tag := cells[column]; tag == "O" || isTyped(tag) && unicode.IsUpper(rune(tag[0])) || l.numbered && l.scheme >= bracketed {
			tagged++
		}
	}
	if tagged > 1 && 2*tagged > len(sample.Lines) {
		return codec.Likely
	}
	return codec.NoMatch
}

// documentExtra is the lines of a document. Its text is their tokens, separated by
// spaces within a sentence and by line breaks between sentences.
type documentExtra struct {
	corpus.Contents
	layout *layout
	lines  []string
	tokens []token
	spans  []corpus.SpanKey // as read
	named  bool             // a comment gives the id
}

// Rebase implements corpus.Rebaser. The target's lines are preferred where they hold the
// same text, since they mark where its documents start.
func (c *documentExtra) Rebase(review *corpus.Document, target corpus.Document) corpus.Extra {
	if codec.IsExtra[*documentExtra](target.Origin.Extra) && review.ID != target.ID && review.Text == target.Text {
		return nil
	}
	return c
}

type token struct {
	corpus.Fragment
	line int // in lines
}

func isDocStart(line string) bool {
	return strings.HasPrefix(line, "-DOCSTART-") || strings.HasPrefix(line, "<DOCSTART>")
}

// IsComment reports whether a line starts with "# " and is not the token "#" with its tag.
func IsComment(line string) bool {
	tag := line[strings.LastIndexAny(line, " \t")+1:]
	return strings.HasPrefix(line, "# ") && (tag != "O" && !isTyped(tag) || strings.Contains(line, " = "))
}

// cutComment splits a comment of CoNLL-U, such as "# sent_id = 7".
func cutComment(line string) (key, value string) {
	key, value, _ = strings.Cut(strings.TrimPrefix(line, "#"), "=")
	return strings.Join(strings.Fields(key), " "), strings.TrimSpace(value)
}

// startsDocument knows the marks of CoNLL-2003, CoNLL-U and CoNLL-2012.
func startsDocument(line string) bool {
	if !strings.HasPrefix(line, "#") {
		return isDocStart(line)
	}
	key, _ := cutComment(line)
	return key == "newdoc" || key == "newdoc id" || key == "newdoc_id" || strings.HasPrefix(key, "begin document")
}

// reader builds one document.
type reader struct {
	documentExtra
	document corpus.Document
	text     strings.Builder
	length   int
	gap      string        // before the next token
	sentence string        // what is left of the sentence's text, where a comment gives it
	layers   []iob.Decoder // one for each depth of nesting
	bracket  string        // the label of the open bracket
	hasStart bool          // a line marked the document's start
}

// read reads a file in the layout of its first lines. Where no line marks the start of a
// document, each block of lines is one.
func read(in files.Input, options codec.Options, emit codec.Emit) error {
	l, err := readLayout(in, options)
	if err != nil {
		return err
	}
	f := &file{current: &reader{documentExtra: documentExtra{layout: l}}, ids: map[string]bool{}, emit: emit}
	var lines []string
	for line, err := range in.Lines() {
		if err != nil {
			return err
		}
		lines = l.tokenLines(lines[:0], line.Text)
		for _, text := range lines {
			if err := f.addLine(text, corpus.Position{Path: in.Path, Line: line.Number}); err != nil {
				return err
			}
		}
	}
	return f.current.finish(emit, f.ids)
}

// file cuts a file's lines into documents.
type file struct {
	current *reader
	ids     map[string]bool
	emit    codec.Emit
	group   string   // what the first column last named
	cells   []string // of the last line, whose memory the next one takes
}

func (f *file) addLine(line string, at corpus.Position) error {
	r, l := f.current, f.current.layout
	blank := isBlank(line) || l.delimiter != "" && isBlank(strings.ReplaceAll(line, l.delimiter, ""))
	starts := startsDocument(line)
	if l.grouped && !blank && line[0] != '#' {
		if name := l.split(line)[0]; name != "" && name != f.group {
			f.group = name
			r.endSentence()
		}
	}
	if len(r.tokens) > 0 && (starts || !blank && !r.hasStart && r.gap == "\n") {
		if err := r.finish(f.emit, f.ids); err != nil {
			return err
		}
		// Documents are of like lengths, so the last one tells how much room to make.
		r = &reader{documentExtra: documentExtra{layout: l, lines: make([]string, 0, len(r.lines)), tokens: make([]token, 0, len(r.tokens))}}
		f.current = r
	}
	if len(r.lines) == 0 {
		r.document.Origin.Position = at
	}
	r.lines, r.hasStart = append(r.lines, line), r.hasStart || starts && !l.labelStudio
	switch {
	case isDocStart(line) || line == l.header && !blank:
	case blank:
		r.endSentence()
	case starts || l.isComment(line):
		r.addComment(line)
	default:
		f.cells = l.splitInto(f.cells, line)
		return files.At(at.Path, at.Line, r.add(l.mend(f.cells, line), at.Line))
	}
	return nil
}

func readLayout(in files.Input, options codec.Options) (*layout, error) {
	var lines []string
	for line, err := range in.Lines() {
		if err != nil {
			return nil, err
		}
		if len(lines) == sampleLines {
			break
		}
		lines = append(lines, line.Text)
	}
	column, _ := strconv.Atoi(options.LabelColumn) // a name is meant for a table
	l := inferLayout(lines, column)
	if column > l.width {
		return nil, files.Errorf(in.Path, 0, "the lines have no column %d", column)
	}
	return l, nil
}

func (r *reader) endSentence() {
	if len(r.tokens) > 0 {
		r.gap, r.sentence, r.bracket = "\n", "", ""
	}
	for i := range r.layers {
		r.layers[i].EndSentence()
	}
}

func (r *reader) addComment(line string) {
	switch key, value := cutComment(line); {
	case key == "newdoc id" || key == "newdoc_id", key == "sent_id" && r.layout.numbered && !r.hasStart:
		r.document.ID = value
	case key == "text" && r.layout.numbered:
		r.sentence = value
	default:
		r.Contents = r.With(key != "newdoc", "comments")
	}
}

func (r *reader) add(cells []string, line int) error {
	l := r.layout
	if l.numbered && len(cells) > l.word && strings.ContainsAny(cells[l.word-1], "-.") && l.width >= universalWidth {
		return nil // the words of a multiword token follow it, and an empty node is no word
	}
	if len(cells) <= l.word || cells[l.word] == "" || len(cells) == 1 && l.width > 1 && (cells[0] == "O" || isTyped(cells[0])) {
		r.document.Warn(line, "a line has no token, and is skipped")
		return nil
	}
	var tags []iob.Tag
	if column := l.tagIn(cells); column != noColumn {
		parsed, err := l.parse(cells[column])
		if err != nil {
			return err
		}
		tags = parsed
	} else if l.tag != noColumn {
		r.document.Warn(line, "a token has no tag, and is taken as O")
	}
	at := r.addWord(cells[l.word], l.numbered && strings.Contains(cells[min(len(cells), universalWidth)-1], "SpaceAfter=No"))
	r.Contents = r.With(len(cells) > l.word+2, "other columns")
	if l.scheme == bracketed {
		tags = r.followBracket(tags)
	}
	for len(r.layers) < len(tags) {
		r.layers = append(r.layers, iob.Decoder{})
	}
	for i := range r.layers {
		var tag iob.Tag
		if i < len(tags) {
			tag = tags[i]
		}
		r.layers[i].Add(at, tag)
	}
	return nil
}

// addWord adds a token to the text, spaced as the sentence's comment or SpaceAfter has it.
func (r *reader) addWord(word string, joinsNext bool) corpus.Fragment {
	rest, inSentence := strings.CutPrefix(strings.TrimLeftFunc(r.sentence, unicode.IsSpace), word)
	if inSentence && r.gap == " " && strings.HasPrefix(r.sentence, word) {
		r.gap = ""
	}
	r.sentence = ""
	if inSentence {
		r.sentence = rest
	}
	r.text.WriteString(r.gap)
	r.text.WriteString(word)
	at := corpus.Fragment{Start: r.length + len(r.gap)}
	at.End = at.Start + utf8.RuneCountInString(word)
	r.tokens, r.length, r.gap = append(r.tokens, token{at, len(r.lines) - 1}), at.End, " "
	if joinsNext {
		r.gap = ""
	}
	return at
}

// followBracket gives a tag the label of the bracket that it stands in.
func (r *reader) followBracket(tags []iob.Tag) []iob.Tag {
	if len(tags) == 0 || tags[0].Label == "" && r.bracket == "" {
		return nil
	}
	tag := iob.Tag{Role: tags[0].Role, Label: cmp.Or(tags[0].Label, r.bracket)}
	r.bracket = ""
	if tag.Role == iob.Begin || tag.Role == iob.Inside {
		r.bracket = tag.Label
	}
	return []iob.Tag{tag}
}

// finish emits the document. ids holds those that comments have given so far.
func (r *reader) finish(emit codec.Emit, ids map[string]bool) error {
	if len(r.tokens) == 0 {
		return nil
	}
	d := &r.document
	for _, layer := range r.layers {
		d.Spans = slices.Concat(d.Spans, layer.Spans)
	}
	for _, span := range d.Spans {
		r.spans = append(r.spans, span.Key())
	}
	if r.layout.otherTags && len(ids) == 0 {
		d.Warn(0, fmt.Sprintf("several columns hold tags, and column %d is read: --label-column names another", r.layout.tag+1))
	}
	for n, id := 2, d.ID; id != "" && ids[d.ID]; n++ {
		d.ID = id + "-" + strconv.Itoa(n) // files that were joined repeat their ids
	}
	ids[d.ID], r.named = true, d.ID != ""
	d.Text, d.Origin.Extra = r.text.String(), &r.documentExtra
	return emit(*d)
}
