package labels

import (
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/platform/files"
)

// readOBO reads the [Term] stanzas of an OBO flat file, version 1.2 or 1.4. It leaves out
// obsolete terms, and broad synonyms, which name more than the term does.
func readOBO(in files.Input) ([]corpus.Label, error) {
	var (
		all  set
		term corpus.Label
		from int // the line of the open stanza, or 0 if it is not wanted
	)
	finish := func() error {
		if from > 0 && term.ID == "" {
			return files.Errorf(in.Path, from, "the term has no id")
		}
		if from > 0 {
			all.add(term)
		}
		term, from = corpus.Label{}, 0
		return nil
	}
	for line, err := range in.Lines() {
		if err != nil {
			return nil, err
		}
		text := strings.TrimSpace(line.Text)
		if strings.HasPrefix(text, "[") {
			if err := finish(); err != nil {
				return nil, err
			}
			if strings.EqualFold(text, "[Term]") {
				from = line.Number
			}
			continue
		}
		tag, rest, _ := strings.Cut(text, ":")
		value, after := oboValue(strings.TrimSpace(rest))
		switch strings.TrimSpace(tag) {
		case "id":
			term.ID = value
		case "name":
			term.Name = value
		case "def":
			term.Definition = value
		case "synonym", "exact_synonym", "narrow_synonym", "related_synonym":
			if !strings.HasPrefix(after, "BROAD") {
				term.Synonyms = append(term.Synonyms, value)
			}
		case "is_obsolete":
			if value == "true" {
				from = 0
			}
		}
	}
	err := finish()
	return all.list(), err
}

// oboValue unescapes a tag's value, and returns what follows it. The value ends at its
// closing quote or, if it has none, before a comment or trailing modifiers.
func oboValue(s string) (value, after string) {
	s, quoted := strings.CutPrefix(s, `"`)
	var text strings.Builder
	for i := 0; i < len(s); i++ {
		c := s[i]
		switch {
		case c == '\\' && i+1 < len(s):
			i++
			c = s[i]
			if strings.IndexByte("ntW", c) >= 0 {
				c = ' '
			}
		case quoted && c == '"', !quoted && (strings.HasPrefix(s[i:], " !") || strings.HasPrefix(s[i:], " {") && strings.Contains(s[i:], `="`)):
			return strings.TrimSpace(text.String()), strings.TrimSpace(s[i+1:])
		}
		text.WriteByte(c)
	}
	return strings.TrimSpace(text.String()), ""
}
