package encoder

import (
	"unicode"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/nlp/text"
)

// Defaults returns the models among which Auto chooses.
func Defaults() []string { return []string{MiniLM, RoBERTa, MultilingualMiniLM, XLMRoBERTa} }

// ForPassages returns the model that Auto stands for where whole texts like the sample are embedded.
func ForPassages(sample []string) string {
	// English has a few accented names, and most other languages far more letters beyond ASCII.
	const mostForeign = 0.02
	letters, foreign := 0, 0
	for _, s := range sample {
		for _, r := range s {
			if !unicode.IsLetter(r) {
				continue
			}
			letters++
			if r >= utf8.RuneSelf {
				foreign++
			}
		}
	}
	language := text.Detect(sample...)
	if (language == "en" || language == "none") && float64(foreign) <= mostForeign*float64(letters) {
		return MiniLM
	}
	return MultilingualMiniLM
}
