package config

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
)

// The TOML library does not say on which line a key stands, so this file works that out.

// statement is one table header, or one key with its whole value.
type statement struct {
	text string
	line int
}

// tokens matches strings, comments, and the punctuation that gives TOML its structure.
var tokens = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)"""(?:\\.|[^\\])*?"{3,5}|'''.*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#[^\n]*|[\[\]{}.,=\n]`)
})

// split cuts TOML into statements, unless it is nested past MaxNesting: then it returns that line.
func split(source string) (statements []statement, tooDeep int) {
	source += "\n"
	start, line, depth, dots := 0, 1, 0, 0
	for _, at := range tokens().FindAllStringIndex(source, -1) {
		switch source[at[0]] {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case '.':
			dots++
		case ',', '=':
			dots = 0
		case '\n':
			dots = 0
			if depth <= 0 {
				text := source[start:at[1]]
				statements = append(statements, statement{strings.TrimSpace(text), line})
				start, line = at[1], line+strings.Count(text, "\n")
			}
		}
		if depth+dots > MaxNesting {
			return nil, line
		}
	}
	return statements, 0
}

// locate returns the first line of each key in valid TOML. An element of an
// array of tables has its index in the key, as in "adapter.0.use".
func locate(statements []statement) map[string]int {
	lines, elements := map[string]int{}, map[string]int{}
	table := ""
	for _, s := range statements {
		var tree map[string]any
		meta, err := toml.Decode(s.text, &tree)
		if err != nil || len(meta.Keys()) == 0 {
			continue
		}
		header := s.text[0] == '['
		if header {
			table = ""
		}
		key := table
		note := func(part string) {
			key = join(key, part)
			if lines[key] == 0 {
				lines[key] = s.line
			}
		}
		// An inline table lists the keys within it too; the statement's own is the shortest.
		parts := meta.Keys()[0]
		for _, other := range meta.Keys() {
			if len(other) < len(parts) {
				parts = other
			}
		}
		for i, part := range parts {
			note(part)
			if i == len(parts)-1 && strings.HasPrefix(s.text, "[[") {
				elements[key]++
			}
			if n := elements[key]; n > 0 {
				note(strconv.Itoa(n - 1))
			}
		}
		if header {
			table = key
		}
	}
	return lines
}
