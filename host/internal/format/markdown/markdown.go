// Package markdown reads the text of a Markdown file, without its markup.
package markdown

import (
	"bytes"
	"strings"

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
	// MaxMarkup is the most brackets and marks of emphasis between two blank lines.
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
	if err := checkLimits(source, in.Path); err != nil {
		return err
	}
	// Raw HTML is passed on for the sake of its text. No browser sees the page.
	converter := goldmark.New(goldmark.WithRendererOptions(renderer.WithUnsafe()))
	var page bytes.Buffer
	if err := converter.Convert([]byte(splitTables(withoutFrontMatter(source))), &page); err != nil {
		return err
	}
	document.Text, err = html.Text(page.Bytes(), in.Path)
	return err
}

func checkLimits(source, path string) error {
	if len(source) > html.MaxSize {
		return files.Errorf(path, 0, "larger than the limit of %d MiB", html.MaxSize>>20)
	}
	number, markup := 0, 0
	for line := range strings.Lines(source) {
		number++
		if len(line)-len(strings.TrimLeft(line, " \t>-+*.)0123456789")) > MaxNesting {
			return files.Errorf(path, number, "lists and quotes nest deeper than the limit of %d characters", MaxNesting)
		}
		if strings.TrimSpace(line) == "" {
			markup = 0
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

// splitTables makes a paragraph of each cell of GitHub's tables. Importing goldmark's
// extension for those would compile its patterns at the start of every command.
func splitTables(source string) string {
	lines := strings.Split(source, "\n")
	// An empty element keeps a cell such as "1." or "#" from starting a block.
	const cellStart = "\n\n<i></i>"
	cells := strings.NewReplacer(`\|`, `\|`, "|", cellStart)
	inTable := false
	for i, line := range lines {
		starts := i+1 < len(lines) && isDelimiterRow(lines[i+1])
		inTable = (inTable || starts) && strings.Contains(line, "|")
		switch {
		case inTable && isDelimiterRow(line):
			lines[i] = ""
		case inTable:
			lines[i] = cellStart + cells.Replace(line) + "\n"
		}
	}
	return strings.Join(lines, "\n")
}

func isDelimiterRow(line string) bool {
	return strings.Contains(line, "|") && strings.Contains(line, "-") && strings.Trim(line, "|-: \t") == ""
}

// withoutFrontMatter drops the YAML that site generators and note takers put at the top.
func withoutFrontMatter(source string) string {
	rest, opened := strings.CutPrefix(source, "---\n")
	matter, body, closed := strings.Cut(rest, "\n---\n")
	key, _, keyed := strings.Cut(matter, ":")
	if opened && closed && keyed && !strings.ContainsAny(key, " \n") {
		return body
	}
	return source
}
