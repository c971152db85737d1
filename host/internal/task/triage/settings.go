package triage

import (
	"cmp"

	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/plugin/strategy"
)

// Config is all that triage reads of a config file.
type Config struct {
	config.Common
	Text text.Settings `toml:"text"`
	strategy.Choices
	Triage Settings `toml:"triage"`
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
}

// SetDefaults gives every setting its default.
func (s *Settings) SetDefaults() {
	*s = Settings{Decide: ByCoverage, Variants: 200}
}

// Validate returns an error if a setting is out of range.
func (s *Settings) Validate() error {
	return cmp.Or(config.Among("decide", s.Decide, ByCoverage, ByIndicators), config.Within("variants", s.Variants, 10, MaxVariants))
}
