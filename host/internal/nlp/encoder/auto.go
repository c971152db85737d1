package encoder

import (
	"context"
	"errors"
	"fmt"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/go-hclog"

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

// OpenAuto opens the model that Auto came to. With neither cache nor hub, it warns and
// returns nil, unless need says why the work cannot be done without an encoder.
func OpenAuto(ctx context.Context, name, need string) (*Encoder, error) {
	opened, err := Open(ctx, name)
	if !errors.Is(err, ErrUnavailable) {
		return opened, err
	}
	remedy := "run `postil encoder get " + name + "` with a network, or name a folder with --encoder"
	if need != "" {
		return nil, fmt.Errorf("%s: %s: %w", need, remedy, err)
	}
	hclog.FromContext(ctx).Warn("running without an encoder, which is less accurate: "+remedy, "reason", err)
	return nil, nil
}
