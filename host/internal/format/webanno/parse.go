package webanno

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/platform/files"
)

// MaxGap is the most characters between two sentences. The file does not hold them.
const MaxGap = 1024

// parser builds the text from the sentences, each at the offset of its first token. Offsets
// in the file count UTF-16 units, as Java does.
type parser struct {
	sheet
	units []uint16
	// start and end are the last sentence's in units, and shift is what its offsets in the
	// file lack, in a file whose sentences each start at 0.
	start, end, shift int
}

func parse(in files.Input) (*sheet, error) {
	var p parser
	for line, err := range in.Lines() {
		if err == nil {
			err = p.line(line.Text)
		}
		if err != nil {
			return nil, files.At(in.Path, line.Number, err)
		}
	}
	if p.version == "" {
		return nil, errNoHeader
	}
	p.text = string(utf16.Decode(p.units))
	unit := offsetmap.UTF16(p.text)
	for r := range p.rows {
		r.Start, r.End = unit.ToPoints(r.Start), unit.ToPoints(r.End)
	}
	return &p.sheet, nil
}

var errNoHeader = errors.New(`is not WebAnno TSV 3, which starts with "` + formatLine + `.3" or the like`)

func (p *parser) line(line string) error {
	switch {
	case strings.TrimSpace(line) == "":
	case p.version == "" && !strings.HasPrefix(strings.TrimSpace(line), formatLine):
		return errNoHeader
	case p.version == "":
		p.version = strings.TrimSpace(line)
	case strings.HasPrefix(line, "#T_") && len(p.sentences) == 0:
		kind, rest, _ := strings.Cut(strings.TrimSpace(line[1:]), "=")
		name, features, _ := strings.Cut(rest, "|")
		p.layers = append(p.layers, layer{kind, name, strings.Split(strings.TrimSuffix(features, "|"), "|")})
	case strings.HasPrefix(line, "#T_"), strings.HasPrefix(line, formatLine):
		return errors.New("a second header: give each document a file of its own")
	case strings.HasPrefix(line, "#"):
		if len(p.sentences) == 0 || len(p.sentences[len(p.sentences)-1].rows) > 0 {
			p.sentences = append(p.sentences, sentence{})
		}
		last := &p.sentences[len(p.sentences)-1]
		last.comments = append(last.comments, line)
	case len(p.sentences) == 0:
		return errors.New("a token comes before the first " + textLine + " line")
	default:
		return p.row(&p.sentences[len(p.sentences)-1], strings.Split(line, "\t"))
	}
	return nil
}

func (p *parser) row(s *sentence, cells []string) error {
	if len(cells) < 3 {
		return errors.New("expected a token's number, offsets and text, parted by tabs")
	}
	from, to, _ := strings.Cut(cells[1], "-")
	start, badStart := offsetmap.Parse(from)
	end, badEnd := offsetmap.Parse(to)
	if cmp.Or(badStart, badEnd) != nil || end < start {
		return fmt.Errorf("%.40q are no offsets such as 8-14", cells[1])
	}
	r := row{id: strings.TrimSpace(cells[0]), word: cells[2]}
	if len(s.rows) == 0 {
		if err := p.place(s, start, r); err != nil {
			return err
		}
	}
	var err error
	r.Fragment, err = p.locate(s, start, end, r)
	cells = cells[3:]
	for _, l := range p.layers {
		if len(cells) < len(l.features) {
			return fmt.Errorf("the row lacks a column of the layer %s", l.shortName())
		}
		columns := make([][]string, len(l.features))
		for i := range columns {
			columns[i] = splitCell(strings.TrimSpace(cells[i]))
		}
		r.cells, cells = append(r.cells, columns), cells[len(l.features):]
	}
	s.rows = append(s.rows, r)
	return err
}

// place appends a sentence to the text. One character after a full stop is taken for a space,
// and any other gap for line ends, so that sentences end where they did.
func (p *parser) place(s *sentence, start int, first row) error {
	if !first.isToken() {
		return errors.New("the sentence starts with a part of a token")
	}
	var lines []string
	for _, comment := range s.comments {
		if line, ok := strings.CutPrefix(comment, textLine); ok {
			lines = append(lines, unescape(line))
		}
	}
	text := strings.Join(lines, "\n")
	if before, _, found := strings.Cut(text, unescape(first.word)); found && strings.TrimSpace(before) == "" {
		text = text[len(before):]
	}
	gap := start + p.shift - p.end
	if gap < 0 {
		p.shift, gap = p.end+1-start, 1
	}
	if gap > MaxGap {
		return fmt.Errorf("the gap before the sentence is longer than the limit of %d characters", MaxGap)
	}
	filler := strings.Repeat("\n", gap)
	if gap == 1 && p.end > 0 && strings.ContainsRune(".!?", rune(p.units[p.end-1])) {
		filler = " "
	}
	p.start = p.end + gap
	p.units = append(p.units, utf16.Encode([]rune(filler+text))...)
	p.end = len(p.units)
	return nil
}

// locate checks a token against its sentence. One that is not at its offsets, as in a file
// from a script that counts code points, is taken to follow the last token.
func (p *parser) locate(s *sentence, start, end int, r row) (corpus.Fragment, error) {
	word := unescape(r.word)
	isAt := func(start, end int) bool {
		if start < p.start || end > p.end {
			return false
		}
		found := string(utf16.Decode(p.units[start:end]))
		return found == word || found == r.word
	}
	last := p.start
	for _, above := range slices.Backward(s.rows) {
		if above.isToken() {
			last = above.End
			break
		}
	}
	start, end = start+p.shift, end+p.shift
	if isAt(start, end) && (start >= last || !r.isToken()) {
		return corpus.Fragment{Start: start, End: end}, nil
	}
	for last < p.end && p.units[last] == ' ' {
		last++
	}
	if end := last + len(utf16.Encode([]rune(word))); r.isToken() && isAt(last, end) {
		p.shift += last - start
		return corpus.Fragment{Start: last, End: end}, nil
	}
	return corpus.Fragment{}, fmt.Errorf("the token %.40q is not at its offsets in the sentence above it", word)
}
