package dataset

import (
	"cmp"
	"strings"

	"github.com/postil/postil/host/internal/nlp/text"
)

// Languages holds the ISO 639-1 code of each corpus's language, "other" for one that
// Postil has no rules for, or "" if the corpus is too small to tell.
type Languages struct{ Source, Target string }

// Differ reports whether the corpora are known to be in different languages.
func (l Languages) Differ() bool { return l.Source != "" && l.Target != "" && l.Source != l.Target }

// English reports whether neither corpus is known to be in another language than English.
func (l Languages) English() bool {
	return cmp.Or(l.Source, "en") == "en" && cmp.Or(l.Target, "en") == "en"
}

// languagesOf returns the language that the settings name for both corpora, or else detects each one's.
// A source of terms that show no language is taken to be in the target's.
func languagesOf(settings text.Settings, source, target []string) Languages {
	if named := strings.ToLower(settings.Language); named != "auto" && named != "none" {
		return Languages{named, named}
	}
	languages := Languages{text.Identify(source...), text.Identify(target...)}
	if languages.Source == text.OtherLanguage && languages.Target != "" && text.AreTerms(source...) {
		languages.Source = languages.Target
	}
	return languages
}

// forTarget returns the analyzer of the target's language, given that of the source's.
func (a Analyzer) forTarget(languages Languages) (_ Analyzer, err error) {
	settings := a.Text.Settings()
	settings.Language = languages.Target
	if settings.Language == text.OtherLanguage {
		settings.Language = "none"
	}
	a.Text, err = text.New(settings)
	return a, err
}
