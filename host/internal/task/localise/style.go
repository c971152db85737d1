package localise

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/decode"
	"github.com/postil/postil/host/internal/task/localise/feature"
)

// minStyleLabels is how many existing translations it takes for their capitalisation to overrule the source labels'.
const minStyleLabels = 5

// A word in lower case outvotes this many with capitals, since names and acronyms have capitals in any style.
const lowerCaseVotes = 4

// capitalisation says how most labels of one language are capitalised.
type capitalisation struct {
	initial bool // the first letter
	title   bool // every word that is no function word
	upper   bool // every letter
}

// style is an ontology's convention of capitalisation, by which translations are recased.
type style struct {
	source, target capitalisation
	heads          map[bitext.Word]bitext.Word // the last part of each joined compound, whose capital it takes
}

func styleOf(c *bitext.Corpus, labels []label) style {
	var sources, targets [][]string
	for _, l := range labels {
		sources = append(sources, l.tokens)
		if l.Existing != "" {
			targets = append(targets, bitext.Tokenise(l.Existing))
		}
	}
	s := style{source: capitalisationOf(&c.Source, sources), heads: map[bitext.Word]bitext.Word{}}
	s.target = s.source
	if len(targets) >= minStyleLabels {
		s.target = capitalisationOf(&c.Target, targets)
	}
	return s
}

func capitalisationOf(side *bitext.Side, texts [][]string) capitalisation {
	var initial, title, upper int // the votes for, less those against
	vote := func(tally *int, yes bool, against int) {
		if yes {
			*tally++
		} else {
			*tally -= against
		}
	}
	for _, tokens := range texts {
		for i, token := range tokens {
			word, known := side.Find(strings.ToLower(token))
			if strings.ToLower(token) == strings.ToUpper(token) || i > 0 && known && side.IsFunction(word) {
				continue
			}
			vote(&upper, token == strings.ToUpper(token), lowerCaseVotes)
			if i == 0 {
				vote(&initial, bitext.IsCapitalised(token), 1)
			} else {
				vote(&title, bitext.IsCapitalised(token), lowerCaseVotes)
			}
		}
	}
	return capitalisation{initial: initial > 0, title: title > 0, upper: upper > 0}
}

// isName reports whether a label's token has capitals or digits that its position does not explain.
func (s style) isName(tokens []string, i int) bool {
	token := tokens[i]
	switch {
	case strings.ContainsFunc(token, unicode.IsDigit):
		return true
	case s.source.upper:
		return false
	case bitext.HasInnerCapital(token):
		return true
	}
	return bitext.IsCapitalised(token) && (utf8.RuneCountInString(token) == 1 || !s.source.title && (i > 0 || !s.source.initial))
}

// nameScore says how surely a label's token should stay as it is: 2 for an acronym or a
// code, 1 for another name or a hyphen before one, and otherwise 0.
func (s style) nameScore(tokens []string, i int) float32 {
	switch {
	case s.isName(tokens, i) && bitext.HasInnerCapital(tokens[i]):
		return 2
	case s.isName(tokens, i), tokens[i] == "-" && i+1 < len(tokens) && s.isName(tokens, i+1):
		return 1
	}
	return 0
}

// isAllName reports whether a label is a name of several words, as "Holy See" is and "Vitamin C" is not.
func isAllName(side *bitext.Side, l *label) bool {
	for i, token := range l.tokens {
		if !bitext.IsCapitalised(token) && !side.IsFunction(l.words[i]) || bitext.HasInnerCapital(token) {
			return false
		}
	}
	return len(l.tokens[len(l.tokens)-1]) > 1 && len(l.tokens) > 1
}

// write recases and detokenises a label's translation, in the ontology's style.
func (s style) write(c *bitext.Corpus, l *label, t *decode.Translation) string {
	var tokens []string
	for _, step := range t.Steps {
		tokens = append(tokens, c.Target.Tokens(step.Join)...)
		inName := false
		for i := step.Span.Start; i < step.Span.End; i++ {
			inName = inName || s.isName(l.tokens, i) || i == 0 && len(l.tokens) > 1 && bitext.IsCapitalised(l.tokens[1]) && s.isName(l.tokens, 1)
		}
		for _, word := range step.Option.Target {
			token := s.recase(c, l, step.Span, word, inName)
			if step.Option.Features[feature.WholeName] > 0 && isAllName(&c.Source, l) && !c.Target.IsFunction(word) {
				token = capitalise(token)
			}
			tokens = append(tokens, token)
		}
	}
	initial := s.target.initial
	if first := l.tokens[0]; s.source == s.target && !bitext.IsPunctuation(first) && (!s.isName(l.tokens, 0) || !initial && !bitext.HasInnerCapital(first)) {
		initial = bitext.IsCapitalised(first)
	}
	if first := slices.IndexFunc(tokens, func(token string) bool { return !bitext.IsPunctuation(token) }); initial && first >= 0 {
		tokens[first] = capitalise(tokens[first])
	}
	text := withQuotes(bitext.Detokenise(withoutStrayMarks(l.tokens, tokens)), l.quotes)
	if s.target.upper {
		return strings.ToUpper(text)
	}
	return text
}

// recase returns a target word as it is written within a label, where it translates part of span.
func (s style) recase(c *bitext.Corpus, l *label, span *decode.Span, word bitext.Word, inName bool) string {
	token := c.Target.Words[word]
	usual := c.Truecaser.Form(word, inName)
	if head, joined := s.heads[word]; joined && usual == "" && bitext.IsCapitalised(c.Truecaser.Form(head, false)) {
		usual = capitalise(token)
	}
	for i := span.Start; i < span.End; i++ {
		// A copied word that no text has in lower case is most likely a name, even at the start of a label.
		if strings.ToLower(l.tokens[i]) == token && (s.isName(l.tokens, i) || usual == "" && !s.source.upper && !s.source.title) {
			return l.tokens[i]
		}
	}
	switch {
	case c.Target.IsFunction(word):
		return token
	case usual == "" && inName && bitext.IsCapitalised(l.tokens[span.Start]):
		return capitalise(token)
	case usual != "":
		token = usual
	}
	if s.target.title {
		return capitalise(token)
	}
	return token
}

// capitalise leaves alone a word such as "pH", whose capitals have a meaning.
func capitalise(token string) string {
	if bitext.HasInnerCapital(token) {
		return token
	}
	first, size := utf8.DecodeRuneInString(token)
	return string(unicode.ToTitle(first)) + token[size:]
}
