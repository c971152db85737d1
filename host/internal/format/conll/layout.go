package conll

import (
	"cmp"
	"encoding/csv"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/format/iob"
)

const (
	// sampleLines is how much of a file decides its layout.
	sampleLines = 100_000
	// noColumn stands for a column that a file lacks.
	noColumn = -1
	// universalWidth is the number of columns in CoNLL-U. The last is MISC.
	universalWidth = 10
	// indexColumns is the most columns before the token, as in CoNLL-2012: document, part and number.
	indexColumns = 3
)

// layout says how a file's lines are cut, and which column holds what. Columns count from 0.
type layout struct {
	delimiter string // "" for tabs or, in a line without any, spaces
	width     int
	word, tag int
	numbered  bool // the column before the word counts the tokens
	grouped   bool // the first column names the sentence or the document
	notation
	header      string // the line that names the columns, if any
	otherTags   bool   // another column has spans too
	inline      bool   // a line is a sentence, as in "To|O Rome|B-LOC"
	labelStudio bool   // one DOCSTART line heads the file, and each block of lines is a task
}

// inferLayout finds the layout of a file's first lines. tagColumn counts from 1, or is 0 to be found.
func inferLayout(lines []string, tagColumn int) *layout {
	l := &layout{tag: noColumn}
	l.labelStudio = len(lines) > 1 && strings.Join(strings.Fields(lines[0]), " ") == "-DOCSTART- -X- O" &&
		!isBlank(lines[1]) && !slices.ContainsFunc(lines[1:], isDocStart)
	tokens := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return isBlank(line) || isDocStart(line) || line[0] == '#' })
	if len(tokens) == 0 {
		tokens = slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !strings.HasPrefix(line, "#") || IsComment(line) })
	}
	l.inline = isInline(tokens)
	if l.inline {
		tokens = strings.Fields(strings.Join(tokens, " "))
	}
	l.delimiter = findDelimiter(tokens)
	if len(tokens) > 1 && isHeader(l.split(tokens[0])) {
		l.header, tokens = tokens[0], tokens[1:]
		l.word = slices.IndexFunc(l.split(l.header), namesWords)
	}
	rows := l.splitAll(tokens)
	l.width = max(commonWidth(rows), l.word+1)
	l.findWord(rows)
	for i, line := range tokens {
		rows[i] = l.mend(rows[i], line)
	}
	l.findTags(rows, tagColumn)
	return l
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

// isInline reports whether lines hold several tokens, each joined to its tag by "|", as in WikiNER and for spaCy.
func isInline(lines []string) bool {
	several := false
	for _, line := range lines {
		tokens := strings.Fields(line)
		for _, token := range tokens {
			bar := strings.LastIndexByte(token, '|')
			if _, isTag := iob.Parse(token[bar+1:]); bar < 0 || !isTag {
				return false
			}
		}
		several = several || len(tokens) > 1
	}
	return several
}

// tokenLines appends a line as it is or, if it is a sentence, as a line for each token and a blank one.
func (l *layout) tokenLines(to []string, line string) []string {
	if !l.inline || isBlank(line) || isDocStart(line) || IsComment(line) {
		return append(to, line)
	}
	return append(append(to, strings.Fields(line)...), "")
}

// findDelimiter returns the character that parts the cells, if white space does not.
func findDelimiter(lines []string) string {
	for _, delimiter := range []string{",", ";", "|"} {
		parted := 0
		for _, line := range lines {
			if strings.Contains(line, delimiter) && !strings.Contains(line, "\t") {
				parted++
			}
		}
		if 10*parted > 9*len(lines) && slices.ContainsFunc(lines, func(line string) bool {
			_, isTag := iob.Parse(strings.Trim(line[strings.LastIndex(line, delimiter)+1:], ` "`))
			return isTag
		}) {
			return delimiter
		}
	}
	return ""
}

func namesWords(cell string) bool {
	return slices.Contains([]string{"token", "tokens", "word", "words", "form", "text"}, strings.ToLower(cell))
}

func isHeader(cells []string) bool {
	isTag := func(cell string) bool {
		_, ok := iob.Parse(cell)
		return ok || isNumber(cell)
	}
	return len(cells) > 1 && slices.ContainsFunc(cells, namesWords) && !slices.ContainsFunc(cells, isTag)
}

// commonWidth returns the commonest number of cells. Lines with the tag O go first, since
// no label with a space can have widened them.
func commonWidth(rows [][]string) (width int) {
	outside, count := slices.ContainsFunc(rows, hasOutside), map[int]int{}
	for _, row := range rows {
		n := len(row)
		if !outside {
			n = min(n, labelStart(row)+1)
		} else if !hasOutside(row) {
			continue
		}
		count[n]++
		if count[n] > count[width] || count[n] == count[width] && n < width {
			width = n
		}
	}
	return max(width, 1)
}

func hasOutside(row []string) bool { return len(row) > 1 && slices.Contains(row, "O") }

// labelStart returns the cell at which a last tag starts whose label may hold spaces, or len(row).
func labelStart(row []string) int {
	if len(row) == universalWidth && isNumber(row[0]) {
		return len(row)
	}
	for i := len(row) - 1; i > 0; i-- {
		if isTyped(row[i]) {
			return i
		}
		if isEmpty(row[i]) {
			break
		}
	}
	return len(row)
}

// isNumber also takes CoNLL-U's ranges, such as 1-2, and its empty nodes, such as 1.1.
func isNumber(cell string) bool {
	return cell != "" && '0' <= cell[0] && cell[0] <= '9' && strings.Trim(cell, "0123456789-.") == ""
}

// findWord skips the columns that number the tokens or name their sentence, if a column of words follows them.
func (l *layout) findWord(rows [][]string) {
	names, last := 0, ""
	for _, row := range rows {
		if row[0] != last && row[0] != "" {
			names, last = names+1, row[0]
		}
	}
	seldomChanges := len(rows) > 1 && 2*names <= len(rows)
	for column := range min(indexColumns, l.width-1) {
		numbers, words := 0, 0
		for _, row := range rows {
			if len(row) < column+2 {
				continue
			}
			if isNumber(row[column]) {
				numbers++
			}
			if _, isTag := iob.Parse(row[column+1]); !isTag && !isEmpty(row[column+1]) {
				words++
			}
		}
		tagsFollow := l.width > column+2
		counts := 10*numbers > 9*len(rows) && (len(rows) > 1 || rows[0][column] == "0" || rows[0][column] == "1")
		switch {
		case l.header != "":
			l.numbered = l.numbered || counts && column == l.word-1
		case counts && (tagsFollow || column == 0 && 2*words >= len(rows)) && (column == 0 || l.numbered || seldomChanges):
			l.word, l.numbered = column+1, true
		case column == 0 && seldomChanges && tagsFollow && len(rows) > 2 && 2*words >= len(rows) && varies(rows, 1):
			l.word = 1
		}
	}
	l.grouped = l.word > 0 && seldomChanges
}

func varies(rows [][]string, column int) bool {
	return slices.ContainsFunc(rows, func(row []string) bool {
		return len(row) > column && len(rows[0]) > column && row[column] != rows[0][column]
	})
}

// findTags chooses the column of tags: the last, as in CoNLL-2003, but where tokens are
// numbered the first with entities, as in GermEval and Universal NER.
func (l *layout) findTags(rows [][]string, given int) {
	columns := make([]columnTags, l.width)
	for _, row := range rows {
		for i := range min(len(row), l.width) {
			if i == l.width-1 {
				columns[i].add(row[len(row)-1])
			} else {
				columns[i].add(row[i])
			}
		}
	}
	var tagged, withSpans []int
	for i := l.word + 1; i < l.width; i++ {
		if columns[i].holdsTags() {
			tagged = append(tagged, i)
			if columns[i].holdsEntities() {
				withSpans = append(withSpans, i)
			}
		}
	}
	universal := l.width == universalWidth && l.word == 1
	switch {
	case given > 1:
		l.tag = given - 1
	case l.numbered && len(withSpans) > 0:
		l.tag = withSpans[0]
	case len(tagged) > 0:
		l.tag = tagged[len(tagged)-1]
	case l.width > 1 && l.word == 0 && columns[0].holdsTags():
		l.word, l.tag = 1, 0
	case l.width > l.word+1:
		l.tag = l.width - 1 // MISC, or else the reader names the first cell that is no tag
	}
	l.otherTags = given == 0 && slices.ContainsFunc(withSpans, func(i int) bool { return i != l.tag })
	if l.tag != noColumn && l.tag < l.width {
		l.notation = columns[l.tag].notation()
		isMISC := universal && l.tag == l.width-1 && (len(columns[l.tag].keys) > 0 || !columns[l.tag].holdsTags())
		if isMISC || !columns[l.tag].holdsTags() && columns[l.tag].attribute() != "" {
			l.notation = notation{scheme: inAttribute, key: columns[l.tag].attribute()}
		}
	}
}

// split cuts a line at each separator.
func (l *layout) split(line string) []string { return l.splitInto(nil, line) }

// splitInto is split with the memory of a buffer, since a file has a line for each token.
func (l *layout) splitInto(buffer []string, line string) []string {
	line = strings.TrimRightFunc(line, func(r rune) bool { return r == ' ' || r == '\t' || r == '\r' })
	if l.header == "" || l.word == 0 { // else the first cell may be empty
		line = strings.TrimLeftFunc(line, func(r rune) bool { return r == ' ' || r == '\t' })
	}
	cells := buffer[:0]
	if l.delimiter == "" && !strings.Contains(line, "\t") {
		for cell := range strings.SplitSeq(line, " ") {
			if cell != "" {
				cells = append(cells, cell)
			}
		}
		return cells
	}
	for cell := range strings.SplitSeq(line, cmp.Or(l.delimiter, "\t")) {
		cells = append(cells, cell)
	}
	if l.delimiter != "" && strings.Contains(line, `"`) {
		quoted := csv.NewReader(strings.NewReader(line))
		quoted.Comma, quoted.TrimLeadingSpace = rune(l.delimiter[0]), true
		if row, err := quoted.Read(); err == nil { // else the quote is a token
			cells = row
		}
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}

// splitAll splits lines into rows that share one block of memory.
func (l *layout) splitAll(lines []string) [][]string {
	rows, block := make([][]string, len(lines)), make([]string, 0, 2*len(lines))
	var cells []string
	for i, line := range lines {
		cells = l.splitInto(cells, line)
		block = append(block, cells...)
		rows[i] = slices.Clip(block[len(block)-len(cells):])
	}
	return rows
}

// cells is split, but mends a label or a token that holds the separator.
func (l *layout) cells(line string) []string { return l.mend(l.split(line), line) }

// mend joins those cells of a line that are one label or one token.
func (l *layout) mend(cells []string, line string) []string {
	extra := len(cells) - l.width
	if extra <= 0 || l.width == 1 || l.delimiter == "" && strings.Contains(line, "\t") {
		return cells
	}
	if l.delimiter != "" {
		return joinCells(cells, l.word, extra, l.delimiter)
	}
	if start := labelStart(cells); start >= l.width-1 && start < len(cells) {
		cells = joinCells(cells, start, len(cells)-1-start, " ")
	}
	if l.width == l.word+2 {
		cells = joinCells(cells, l.word, len(cells)-l.width, " ")
	}
	return cells
}

// joinCells joins a cell with the given number of those after it.
func joinCells(cells []string, first, more int, separator string) []string {
	return slices.Replace(cells, first, first+more+1, strings.Join(cells[first:first+more+1], separator))
}

// tagIn returns the column of a line's tag, or noColumn. A last column is the last of any line.
func (l *layout) tagIn(cells []string) int {
	switch {
	case l.tag == l.width-1 && l.tag > l.word && len(cells) > l.word+1:
		return len(cells) - 1
	case l.tag < len(cells):
		return l.tag
	}
	return noColumn
}

// join undoes split for a line that is to replace old.
func (l *layout) join(cells []string, old string) string {
	if l.delimiter != "" {
		var line strings.Builder
		quoted := csv.NewWriter(&line)
		quoted.Comma = rune(l.delimiter[0])
		_ = quoted.WriteAll([][]string{cells}) // a builder does not fail
		return strings.TrimSuffix(line.String(), "\n")
	}
	if l.width == 1 || strings.Contains(old, "\t") || slices.ContainsFunc(cells, func(cell string) bool { return strings.Contains(cell, " ") }) {
		return strings.Join(cells, "\t")
	}
	return strings.Join(cells, " ")
}

// isComment tells a comment from a token that starts with "#", such as a hashtag.
func (l *layout) isComment(line string) bool {
	if !strings.HasPrefix(line, "#") {
		return false
	}
	cells := l.cells(line)
	column := l.tagIn(cells)
	if l.numbered || l.word > 0 || strings.Contains(line, " = ") || len(l.split(line)) > l.width && !isTyped(cells[len(cells)-1]) {
		return true
	}
	if column == noColumn {
		return l.width > 1 || len(cells) > 1
	}
	_, err := l.parse(cells[column])
	return err != nil
}
