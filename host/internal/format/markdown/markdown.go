// Package markdown reads the text of a Markdown file, without its markup.
package markdown

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	renderer "github.com/yuin/goldmark/renderer/html"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/html"
	"github.com/postil/postil/host/internal/platform/files"
)

// The parser's time grows with the square of each of these.
const (
	// MaxNesting is the most characters of indentation, quotes and bullets that start a line.
	MaxNesting = 1000
	// MaxMarkup is the most brackets and marks of emphasis in a paragraph, a list item or a table's row.
	MaxMarkup = 20_000
)

// Format describes the format.
func Format() codec.Format {
	return codec.Format{Name: "markdown", Extensions: []string{".md", ".markdown"}, ReadDocument: read}
}

func read(in files.Input, _ codec.Options, document *corpus.Document) error {
	data, err := in.ReadFile()
	if err != nil {
		return err
	}
	source := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	if len(source) > html.MaxSize {
		return files.Errorf(in.Path, 0, "larger than the limit of %d MiB", html.MaxSize>>20)
	}
	body := withoutFrontMatter(source)
	lines := splitTables(body)
	if err := checkLimits(lines, in.Path, strings.Count(source[:len(source)-len(body)], "\n")); err != nil {
		return err
	}
	// Raw HTML is passed on for the sake of its text. No browser sees the page.
	converter := goldmark.New(goldmark.WithRendererOptions(renderer.WithUnsafe()))
	var page bytes.Buffer
	if err := converter.Convert([]byte(strings.Join(lines, "\n")), &page); err != nil {
		return err
	}
	document.Text, err = html.Text(escapeUnclosed(page.Bytes()), in.Path)
	return err
}

// checkLimits takes the lines of splitTables, which follow the skipped ones in the file.
func checkLimits(lines []string, path string, skipped int) error {
	markup, inParagraph := 0, false
	for i, line := range lines {
		number := skipped + i + 1
		if len(line)-len(strings.TrimLeft(line, " \t>-+*.)0123456789")) > MaxNesting {
			return files.Errorf(path, number, "lists and quotes nest deeper than the limit of %d characters", MaxNesting)
		}
		if strings.TrimSpace(line) == "" || strings.HasPrefix(line, cellStart) || startsItem(line, inParagraph) {
			markup, inParagraph = 0, false
		} else if i == 0 || strings.TrimSpace(lines[i-1]) == "" {
			inParagraph = true
		}
		for _, c := range line {
			if strings.ContainsRune("[<*_`~", c) {
				markup++
			}
		}
		if markup > MaxMarkup {
			return files.Errorf(path, number, "the block has more markup than the limit of %d characters", MaxMarkup)
		}
	}
	return nil
}

// startsItem reports whether a line starts an item of an outermost list. Of the numbers,
// only 1 interrupts a paragraph.
func startsItem(line string, inParagraph bool) bool {
	marker, content, _ := strings.Cut(line, " ")
	if strings.TrimSpace(content) == "" {
		return false
	}
	if marker == "-" || marker == "+" || marker == "*" {
		return true
	}
	end := strings.TrimLeft(marker, "0123456789")
	number := strings.TrimSuffix(marker, end)
	return (end == "." || end == ")") && number != "" && len(number) <= 9 && (number == "1" || !inParagraph)
}

// cellStart has an empty element, which keeps a cell such as "1." or "#" from starting a block.
const cellStart = "\n\n<i></i>"

// splitTables makes a paragraph of each cell of GitHub's tables. Importing goldmark's
// extension for those would compile its patterns at the start of every command.
// The result has one string for each line of the source.
func splitTables(source string) []string {
	lines := strings.Split(source, "\n")
	cells := strings.NewReplacer(`\|`, `\|`, "|", cellStart)
	inTable, fence := false, ""
	for i, line := range lines {
		if fence = fenceAfter(line, fence); fence != "" {
			continue
		}
		starts := i+1 < len(lines) && isDelimiterRow(lines[i+1])
		inTable = (inTable || starts) && strings.Contains(line, "|")
		switch {
		case inTable && isDelimiterRow(line):
			lines[i] = ""
		case inTable:
			lines[i] = cellStart + cells.Replace(line) + "\n"
		}
	}
	return lines
}

// fenceAfter returns the fence of the code block that is open after a line, given the one before it.
func fenceAfter(line, open string) string {
	line = strings.TrimSpace(line)
	info := strings.TrimLeft(line, "`~")
	fence := strings.TrimSuffix(line, info)
	switch {
	case open == "" && (strings.HasPrefix(fence, "~~~") || strings.HasPrefix(fence, "```") && !strings.Contains(info, "`")):
		return fence
	case info == "" && strings.HasPrefix(fence, open):
		return ""
	}
	return open
}

func isDelimiterRow(line string) bool {
	return strings.Contains(line, "|") && strings.Contains(line, "-") && strings.Trim(line, "|-: \t") == ""
}

// withoutFrontMatter drops the YAML that site generators and note takers put at the top.
func withoutFrontMatter(source string) string {
	rest, opened := strings.CutPrefix(source, "---\n")
	matter, body, closed := strings.Cut(rest, "\n---\n")
	key, _, keyed := strings.Cut(matter, ":")
	if opened && closed && keyed && !strings.ContainsAny(key, " \n") && !slices.ContainsFunc(strings.Split(matter, "\n"), isProse) {
		return body
	}
	return source
}

// isProse reports whether a line starts with a word that is no key of YAML.
func isProse(line string) bool {
	first, _ := utf8.DecodeRuneInString(line)
	return unicode.IsLetter(first) && !strings.Contains(line, ":")
}
