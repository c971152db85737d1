package localise

import (
	"regexp"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/task/localise/bitext"
)

// singleQuoted matches words in single quotes. Only the spaces around them tell such quotes from apostrophes.
var singleQuoted = regexp.MustCompile(`(^|[\s(\[])(['‘])([\pL\pN](?:.*?\S)??)(['’])($|[\s)\].,;:])`)

// withDoubleQuotes returns a label with its single quotes as double ones, which the models know
// and which pair up, and the marks that it had. A label with double quotes of its own stays.
func withDoubleQuotes(text string) (replaced string, quotes []string) {
	if !strings.ContainsAny(text, "'‘") || strings.Contains(text, `"`) {
		return text, nil
	}
	// A match takes the space that the next may need, so they are replaced one by one.
	for match := singleQuoted.FindStringSubmatch(text); match != nil; match = singleQuoted.FindStringSubmatch(text) {
		text, quotes = strings.Replace(text, match[0], match[1]+`"`+match[3]+`"`+match[5], 1), []string{match[2], match[4]}
	}
	return text, quotes
}

// withQuotes is the inverse of withDoubleQuotes, for a translation.
func withQuotes(text string, quotes []string) string {
	for i := 0; quotes != nil && strings.Contains(text, `"`); i++ {
		text = strings.Replace(text, `"`, quotes[i%2], 1)
	}
	return text
}

// keepsMarks reports whether a phrase pair can stand in a translation without leaving a bracket or quote
// open: either both sides close their own, or they have the same. It also refuses a colon that the source
// lacks, which marks a wiki's namespace, as in "Anexo:Isótopos".
func keepsMarks(source, target []string) bool {
	hasColon := func(token string) bool { return strings.Contains(token, ":") }
	if slices.ContainsFunc(target, hasColon) && !slices.ContainsFunc(source, hasColon) {
		return false
	}
	return slices.Equal(unmatchedMarks(source), unmatchedMarks(target))
}

func unmatchedMarks(tokens []string) (marks []string) {
	for _, i := range bitext.Unmatched(tokens) {
		marks = append(marks, tokens[i])
	}
	return marks
}

// strayMarks returns the positions of a translation's faulty marks: brackets and quotes without a partner,
// and a hyphen or slash at an edge. Faults that the label has too, as in `5" disk`, are its author's.
func strayMarks(label, translation []string) (positions []int) {
	faults := func(tokens []string) []int {
		found := bitext.Unmatched(tokens)
		for _, edge := range []int{0, len(tokens) - 1} {
			if len(tokens) > 1 && bitext.IsJoiner(tokens[edge]) && !slices.ContainsFunc(tokens, func(token string) bool { return token == "‘" || token == "‚" }) {
				found = append(found, edge)
			}
		}
		return found
	}
	var allowed []string
	for _, i := range faults(label) {
		allowed = append(allowed, label[i])
	}
	for _, i := range faults(translation) {
		if at := slices.Index(allowed, translation[i]); at >= 0 {
			allowed = slices.Delete(allowed, at, at+1)
		} else {
			positions = append(positions, i)
		}
	}
	return positions
}

// withoutStrayMarks removes a translation's faulty marks, and those that their removal lays bare.
func withoutStrayMarks(label, translation []string) []string {
	for stray := strayMarks(label, translation); len(stray) > 0; stray = strayMarks(label, translation) {
		translation = slices.Delete(translation, stray[0], stray[0]+1)
	}
	return translation
}
