package window

import (
	"slices"
	"strings"
	"unicode"
)

// An abbreviation has this many letters and digits.
const minAbbreviation, maxAbbreviation = 2, 10

// abbreviations finds definitions of the kind "long form (LF)", by the rule of
// Schwartz and Hearst: the short form's letters occur in order in the long form,
// and its first letter begins it. The first definition of a short form holds.
func (d *Document) abbreviations() map[uint32]Run {
	var found map[uint32]Run
	for i := 1; i < len(d.Words); i++ {
		form, token := d.Form(i), d.Words[i]
		if form.Exact.Hash == form.Lower.Hash || d.Gap(i) != "(" || strings.IndexAny(d.Gap(i+1), "),;") != 0 {
			continue
		}
		if _, defined := found[token.Form]; defined {
			continue
		}
		if long, ok := d.longForm(i); ok {
			if found == nil {
				found = map[uint32]Run{}
			}
			found[token.Form] = long
		}
	}
	return found
}

// longForm returns the shortest run that ends before word i and spells it.
func (d *Document) longForm(i int) (Run, bool) {
	short := slices.DeleteFunc([]rune(d.Form(i).Lower.Text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(short) < minAbbreviation || len(short) > maxAbbreviation {
		return Run{}, false
	}
	next := len(short) - 1
	for word := i - 1; word >= max(0, i-min(len(short)+5, 2*len(short))); word-- {
		if d.Words[word].Form == d.Words[i].Form {
			break
		}
		letters := []rune(d.Form(word).Lower.Text)
		for j, letter := range slices.Backward(letters) {
			if letter != short[next] {
				continue
			}
			if next > 0 {
				next--
			} else if j == 0 && !d.Form(word).Stop {
				return Run{word, i}, true
			}
		}
	}
	return Run{}, false
}
