package transfer

import (
	"github.com/postil/postil/host/internal/ml/topic"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/plugin/strategy"
)

// Config is all that annotation transfer reads of a config file.
type Config struct {
	config.Common
	Text text.Settings `toml:"text"`
	strategy.Choices
	Transfer
	Topics topic.Settings `toml:"topics"`
}

// Transfer is the name under which a config embeds Settings, whose tables stand at its top level.
type Transfer = Settings

// Settings holds the tables that only annotation transfer reads. A model file stores them.
type Settings struct {
	Windows  window.Windows `toml:"windows"`
	Columns  window.Columns `toml:"columns"`
	Training Training       `toml:"training"`
	Guard    Guard          `toml:"guard"`
	Suggest  Suggest        `toml:"suggest"`
}

// windowing returns the part of the settings that package window takes.
func (s Settings) windowing() window.Settings {
	return window.Settings{Windows: s.Windows, Columns: s.Columns}
}

// Training says how the matrix is fitted to the source's labels.
type Training struct {
	Enabled bool `toml:"enabled"`
	// Cost is the price of a training error: more fits the source more closely.
	Cost float64 `toml:"cost"`
	// Suggestions learns from a source's spans that are marked as suggestions too.
	Suggestions bool `toml:"suggestions"`
	// ReviewedWeight is how many source documents a reviewed one counts for.
	ReviewedWeight float64 `toml:"reviewed_weight"`
}

// Guard says whether an adapter's advice is tested before it is taken.
type Guard struct {
	Enabled bool `toml:"enabled"`
}

// MaxTop is the most labels that a place can be given.
const MaxTop = 1000

// Suggest says what is written.
type Suggest struct {
	// Calibrate turns scores into probabilities, and holds back the unlikely ones.
	Calibrate bool `toml:"calibrate"`
	// Threshold is the least score of a place that is found; 0 leaves it to calibration.
	Threshold float64 `toml:"threshold"`
	// Top is the number of labels at a place, alternatives included.
	Top int `toml:"top"`
}

// SetDefaults gives every setting its default.
func (t *Training) SetDefaults() { *t = Training{Enabled: true, Cost: 0.7, ReviewedWeight: 3} }

// SetDefaults gives every setting its default.
func (g *Guard) SetDefaults() { *g = Guard{Enabled: true} }

// SetDefaults gives every setting its default.
func (s *Suggest) SetDefaults() { *s = Suggest{Calibrate: true, Top: 10} }

// Validate checks the ranges.
func (t *Training) Validate() error {
	const most = 1e6
	switch {
	case !(t.Cost >= 1/most && t.Cost <= most):
		return config.Invalid("cost", "must be from %g to %g", 1/most, most)
	case !(t.ReviewedWeight > 0 && t.ReviewedWeight <= most):
		return config.Invalid("reviewed_weight", "must be above 0 and at most %g", most)
	}
	return nil
}

// Validate checks the ranges.
func (s *Suggest) Validate() error {
	switch {
	case s.Top < 1 || s.Top > MaxTop:
		return config.Invalid("top", "must be from 1 to %d", MaxTop)
	case !(s.Threshold >= 0) || s.Calibrate && s.Threshold > 1:
		return config.Invalid("threshold", "must be a probability, from 0 to 1")
	}
	return nil
}
