package dataset

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/nlp/text"
)

// Below these numbers of words, a language that is detected is too often wrong, and none being detected says nothing.
const minWordsToDetect, minWordsToRuleOut = 50, 1000

// Languages holds the ISO 639-1 code of each corpus's language, "other" for one that
// Postil has no rules for, or "" if the corpus is too small to tell.
type Languages struct{ Source, Target string }

// otherLanguage stands for any language without rules.
const otherLanguage = "other"

// Differ reports whether the corpora are known to be in different languages.
func (l Languages) Differ() bool { return l.Source != "" && l.Target != "" && l.Source != l.Target }

// English reports whether neither corpus is known to be in another language than English.
func (l Languages) English() bool {
	return cmp.Or(l.Source, "en") == "en" && cmp.Or(l.Target, "en") == "en"
}

// languagesOf returns the language that the settings name for both corpora, or else detects each one's.
func languagesOf(settings text.Settings, source, target []string) Languages {
	if named := strings.ToLower(settings.Language); named != "auto" && named != "none" {
		return Languages{named, named}
	}
	return Languages{detect(source), detect(target)}
}

func detect(texts []string) string {
	words, latin := 0, 0
	for i := 0; i < len(texts) && words < minWordsToRuleOut; i++ {
		for word := range text.Words(texts[i]) {
			first, _ := utf8.DecodeRuneInString(word.Of(texts[i]))
			words++
			if !unicode.IsLetter(first) || unicode.Is(unicode.Latin, first) {
				latin++
			}
		}
	}
	otherScript := 2*latin < words
	if words < minWordsToDetect && !otherScript {
		return ""
	}
	if language := text.Detect(texts...); language != "none" {
		return language
	}
	if otherScript || words >= minWordsToRuleOut {
		return otherLanguage
	}
	return ""
}

// forTarget returns the analyzer of the target's language, given that of the source's.
func (a Analyzer) forTarget(languages Languages) (_ Analyzer, err error) {
	settings := a.Text.Settings()
	settings.Language = languages.Target
	if settings.Language == otherLanguage {
		settings.Language = "none"
	}
	a.Text, err = text.New(settings)
	return a, err
}
