package bitext

import (
	"errors"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/language"

	"github.com/postil/postil/host/internal/format/table"
	"github.com/postil/postil/host/internal/platform/files"
)

// Pair is a text and its translation, as a file holds them.
type Pair struct {
	Source, Target string
	Document       string // empty if the file names none
}

// Reader reads pairs in two languages.
type Reader struct {
	From, To string
	Encoding string // of text files, or empty for UTF-8
}

// Read calls found with each pair of a file that has both its sides. The file is TMX,
// TBX, a table, or one of two plain files: see AlignedFiles. One without any pair is an error.
func (r Reader) Read(path string, found func(Pair) error) (err error) {
	count := 0
	keep := func(p Pair) error {
		p.Source, p.Target = strings.TrimSpace(p.Source), strings.TrimSpace(p.Target)
		if p.Source == "" || p.Target == "" {
			return nil
		}
		count++
		return found(p)
	}
	switch source, target, plain := r.AlignedFiles(path); {
	case plain:
		err = r.readAlignedFiles(source, target, keep)
	case slices.Contains([]string{".tmx", ".tbx", ".xml"}, files.Ext(path)):
		err = r.readXML(path, keep)
	default:
		err = r.readTable(path, keep)
	}
	if err == nil && count == 0 {
		return files.Errorf(path, 0, "found no text in both %s and %s: expected two columns parted by tabs or under a header, TMX, TBX, or two files named like NAME.%[1]s and NAME.%[2]s", r.From, r.To)
	}
	return err
}

// AlignedFiles returns the two line-aligned files that path is one of. Their names differ only in the
// language that ends them, as news.en and news.es do, or news.en.txt.gz and news.es.txt.gz.
func (r Reader) AlignedFiles(path string) (source, target string, ok bool) {
	stem := strings.TrimSuffix(files.Uncompressed(path), ".txt")
	ending := filepath.Ext(stem)
	name, rest := strings.TrimSuffix(stem, ending)+".", path[len(stem):]
	return name + r.From + rest, name + r.To + rest, ending == "."+r.From || ending == "."+r.To
}

func (r Reader) readAlignedFiles(source, target string, found func(Pair) error) error {
	next, stop := iter.Pull2(files.Lines(target, r.Encoding))
	defer stop()
	unequal := func(longer string, line int, shorter string) error {
		return files.Errorf(longer, line, "this line has no translation, since %s has fewer lines", shorter)
	}
	for line, err := range files.Lines(source, r.Encoding) {
		translation, targetErr, more := next()
		err = errors.Join(err, targetErr)
		if err == nil && !more && strings.TrimSpace(line.Text) != "" {
			err = unequal(source, line.Number, target)
		}
		if err == nil {
			err = found(Pair{Source: line.Text, Target: translation.Text})
		}
		if err != nil {
			return err
		}
	}
	for translation, err, more := next(); more; translation, err, more = next() {
		if err != nil {
			return err
		} else if strings.TrimSpace(translation.Text) != "" {
			return unequal(target, translation.Number, source)
		}
	}
	return nil
}

// readTable takes the columns that a header names by their languages. Otherwise the source is
// first, or so headed, unless the file's name has the languages the other way round, as in news.es-en.tsv.
func (r Reader) readTable(path string, found func(Pair) error) error {
	columns := []table.Column{
		{Name: "source", Chosen: r.From, Aliases: []string{Primary(r.From)}, Required: true},
		{Name: "target", Chosen: r.To, Aliases: []string{Primary(r.To)}, Required: true},
		{Name: "document", Aliases: []string{"doc", "document id", "doc id"}},
	}
	begun, reversed := false, false // The table begins at the first row with both cells: a title has only one.
	for row, err := range table.Read(path, table.Options{Columns: columns, Encoding: r.Encoding, Plain: true}) {
		if err == nil && !begun {
			begun = row.Get("source") != "" && row.Get("target") != ""
			reversed, err = r.checkLanguages(path, row)
		}
		if err == nil {
			source, target := Unquoted(row.Get("source"), row.Get("target"))
			if reversed {
				source, target = target, source
			}
			err = found(Pair{source, target, row.Get("document")})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkLanguages refuses a table whose first row or name has other languages than the reader's.
func (r Reader) checkLanguages(path string, first table.Row) (reversed bool, err error) {
	from, to := Primary(r.From), Primary(r.To)
	if header := first.Header(); header == nil {
		named := languagesAmong(first.Cells)
		if len(named) > 1 || len(named) == 1 && slices.Contains([]string{from, to}, Primary(named[0])) {
			return false, files.Errorf(path, first.Line, "the header names the languages %s, not %s and %s: if this row is no header, put one above it",
				strings.Join(named, " and "), r.From, r.To)
		}
	} else if !strings.EqualFold(strings.Trim(header[first.Index("target")], `" `), "target") {
		return false, nil
	}
	switch named := r.languagesInName(path); {
	case named == nil || slices.Equal(named, []string{from, to}):
		return false, nil
	case slices.Equal(named, []string{to, from}):
		return true, nil
	default:
		return false, files.Errorf(path, 0, "the file's name says that it holds %s and %s, not %s and %s: if it does not, rename it or head the columns with their languages",
			named[0], named[1], r.From, r.To)
	}
}

// languagesInName returns the two languages in a name such as news.en-es.tsv, or nil.
func (r Reader) languagesInName(path string) []string {
	for _, part := range slices.Backward(strings.Split(filepath.Base(path), ".")) {
		first, second, _ := strings.Cut(strings.ReplaceAll(part, "_", "-"), "-")
		regional := first == strings.ToLower(first) && second == strings.ToUpper(second) // as pt-BR is
		first, second = strings.ToLower(first), strings.ToLower(second)
		if from, to := Primary(r.From), Primary(r.To); first == to && second == from && from != to {
			return []string{to, from}
		}
		own := strings.EqualFold(part, r.From) || strings.EqualFold(part, r.To)
		if named := languagesAmong([]string{first, second}); len(named) == 2 && !regional && !own {
			return []string{Primary(first), Primary(second)}
		}
	}
	return nil
}

// languagesAmong returns the distinct cells that are tags of two-letter languages, such as es or pt-BR.
func languagesAmong(cells []string) (tags []string) {
	for _, cell := range cells {
		cell = strings.Trim(cell, `" `)
		if len(Primary(cell)) == 2 && !slices.Contains(tags, cell) {
			if _, err := language.Parse(cell); err == nil {
				tags = append(tags, cell)
			}
		}
	}
	return tags
}

// Unquoted takes the quotes off two cells of a plain table if both have them, as when an
// export quotes every cell. Quotes around only one are part of its text.
func Unquoted(a, b string) (string, string) {
	quoted := func(cell string) bool { return len(cell) > 1 && cell[0] == '"' && cell[len(cell)-1] == '"' }
	inner := func(cell string) string { return strings.ReplaceAll(cell[1:len(cell)-1], `""`, `"`) }
	if quoted(a) && quoted(b) {
		return inner(a), inner(b)
	}
	return a, b
}

// Unqualified returns a title without a final qualifier in brackets: "Mercury" for "Mercury (planet)".
func Unqualified(title string) string {
	if open := strings.LastIndexAny(title, "(（"); open > 0 && (strings.HasSuffix(title, ")") || strings.HasSuffix(title, "）")) {
		// A full-width bracket has its space built in.
		if name := strings.TrimRightFunc(title[:open], unicode.IsSpace); name != "" && (len(name) < open || title[open] != '(') {
			return name
		}
	}
	return title
}

// MatchesLanguage reports whether a text with the given tag is in the wanted language. Where that
// has no region, every region will do.
func MatchesLanguage(tag, wanted string) bool {
	return strings.EqualFold(strings.ReplaceAll(tag, "_", "-"), wanted) || Primary(tag) == strings.ToLower(wanted)
}
