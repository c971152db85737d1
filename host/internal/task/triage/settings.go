package triage

import (
	"cmp"

	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/plugin/strategy"
)

// Config is all that triage reads of a config file.
type Config struct {
	config.Common
	Text text.Settings `toml:"text"`
	strategy.Choices
	Encoder encoder.Settings `toml:"encoder"`
	Triage  Settings         `toml:"triage"`
}

// The values of Settings.Decide.
const (
	ByCoverage   = "coverage"
	ByIndicators = "indicators"
)

// MaxVariants is the most variants of one class that the indicators are fitted on.
const MaxVariants = 10_000

// Settings holds the settings under [triage].
type Settings struct {
	// Decide is ByCoverage, or ByIndicators for the published decision.
	Decide string `toml:"decide"`
	// Variants is how many documents of each class ByIndicators makes to learn from.
	Variants int `toml:"variants"`
	// Related takes in the unrelated candidates whose relevance is at least MinRelevance.
	Related      bool    `toml:"related"`
	MinRelevance float64 `toml:"min_relevance"`
}

// SetDefaults gives every setting its default.
func (s *Settings) SetDefaults() {
	*s = Settings{Decide: ByCoverage, Variants: 200, MinRelevance: 0.6}
}

// Validate returns an error if a setting is out of range.
func (s *Settings) Validate() error {
	return cmp.Or(
		config.Among("decide", s.Decide, ByCoverage, ByIndicators),
		config.Within("variants", s.Variants, 10, MaxVariants),
		config.Within("min_relevance", s.MinRelevance, 0, 1),
	)
}

// onSubject reports whether a candidate is a new document on the corpus's subject.
func (s *Settings) onSubject(v Verdict) bool {
	return v.Class == Unrelated && len(v.Curve) > 0 && v.Relevance >= float32(s.MinRelevance)
}
