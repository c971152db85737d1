package localise

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/ontology"
)

const (
	// minIdentifiers is how many labels in camel case it takes to show that as the ontology's convention.
	minIdentifiers = 5
	// minPartLength is the length of the shortest part that can be a word, stop words and
	// acronyms aside. Shorter ones mark names and symbols, such as McDonald, mRNA and pH.
	minPartLength = 3
)

// identifierPattern matches a run of letters, digits and underscores.
var identifierPattern = regexp.MustCompile(`[\pL\pM\pN_]+`)

// splitIdentifiers returns the labels with the words of identifiers such as CargoVessel, hasPart
// and cargo_vessel set apart. A name such as YouTube looks the same, so an identifier stays whole
// if the training data have it. It is split only if they have some of its parts, or all where it
// stands among other words, or if most labels of several words are written that way.
func splitIdentifiers(labels []ontology.Label, source *bitext.Side) ([]ontology.Label, error) {
	analyzer, err := bitext.Analyzer(source.Language, false)
	if err != nil {
		return nil, err
	}
	known := func(word string) bool {
		_, ok := source.Find(strings.ToLower(word))
		return ok
	}
	// A part in capitals is no evidence: LogMAR and BCGitis are names, whatever "mar" and "bc" may mean.
	isWord := func(part string) bool { return known(part) && part != strings.ToUpper(part) }
	identifiers, spaced := 0, 0
	for _, label := range labels {
		if strings.Contains(label.Text, " ") {
			spaced++
		} else if isCompoundIdentifier(analyzer, label.Text) {
			identifiers++
		}
	}
	convention := identifiers >= minIdentifiers && identifiers > spaced
	labels = slices.Clone(labels)
	for i, label := range labels {
		alone := !strings.Contains(strings.TrimSpace(label.Text), " ")
		split := func(identifier string) bool {
			if !isCompoundIdentifier(analyzer, identifier) {
				return false
			}
			parts := identifierParts(identifier)
			switch {
			case alone && (convention || strings.Contains(identifier, "_")) && !slices.ContainsFunc(parts, isCode):
				return convention || !known(identifier)
			case known(identifier):
				return false
			case alone:
				return slices.ContainsFunc(parts, isWord)
			}
			return !slices.ContainsFunc(parts, func(part string) bool { return !isWord(part) })
		}
		original := norm.NFC.String(label.Text)
		if words := spaceOut(original, split); words != original {
			labels[i].Text = words
			labels[i].Existing = spaceOut(label.Existing, func(string) bool { return !strings.Contains(label.Existing, " ") })
		}
	}
	return labels, nil
}

// spaceOut replaces each chosen identifier in s by its parts. Their capitals only marked
// where they start, so all but the first lose them. Acronyms keep theirs.
func spaceOut(s string, chosen func(identifier string) bool) string {
	return identifierPattern.ReplaceAllStringFunc(s, func(identifier string) string {
		if !chosen(identifier) {
			return identifier
		}
		parts := identifierParts(identifier)
		for i, part := range parts {
			if i > 0 && part != strings.ToUpper(part) {
				parts[i] = strings.ToLower(part)
			}
		}
		return strings.Join(parts, " ")
	})
}

// identifierParts cuts at underscores, before a capital that follows a small letter or a
// digit, and before the last capital of an acronym that a word follows, as in XMLFile.
func identifierParts(identifier string) (parts []string) {
	for piece := range strings.FieldsFuncSeq(identifier, func(r rune) bool { return r == '_' }) {
		letters, start := []rune(piece), 0
		for i := 1; i < len(letters); i++ {
			startsWord := i+2 < len(letters) && unicode.IsLower(letters[i+1]) && unicode.IsLower(letters[i+2])
			if unicode.IsUpper(letters[i]) && (unicode.IsLower(letters[i-1]) || startsWord) {
				parts, start = append(parts, string(letters[start:i])), i
			}
		}
		parts = append(parts, string(letters[start:]))
	}
	return parts
}

// isCompoundIdentifier reports whether s has several parts, each of which could be a word.
func isCompoundIdentifier(analyzer *text.Analyzer, s string) bool {
	if !strings.Contains(s, "_") && !bitext.HasInnerCapital(s) {
		return false
	}
	parts := identifierParts(s)
	for i, part := range parts {
		length := utf8.RuneCountInString(part)
		stop := analyzer.Word(part).Stop && (i > 0 || length > 1)
		if length < minPartLength && !stop && part != strings.ToUpper(part) {
			return false
		}
	}
	return len(parts) > 1
}

// isCode reports whether a part has a digit, as in HP_0001250.
func isCode(part string) bool { return strings.ContainsFunc(part, unicode.IsDigit) }
