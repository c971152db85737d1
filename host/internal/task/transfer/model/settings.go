package model

import (
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/config"
)

// Settings holds the tables that only annotation transfer reads. A model file stores them.
type Settings struct {
	Windows    window.Windows `toml:"windows"`
	Columns    window.Columns `toml:"columns"`
	Training   Training       `toml:"training"`
	Adaptation Adaptation     `toml:"adaptation"`
	Guard      Guard          `toml:"guard"`
	Suggest    Suggest        `toml:"suggest"`
}

// Features returns the part of the settings that package window takes.
func (s Settings) Features() window.Settings {
	return window.Settings{Windows: s.Windows, Columns: s.Columns}
}

// Training says how the scorers are fitted to the source's labels.
type Training struct {
	Enabled bool `toml:"enabled"`
	// Cost is the SVM's C: more fits the source more closely.
	Cost float64 `toml:"cost"`
	// Suggestions learns from a source's spans that are marked as suggestions too.
	Suggestions bool `toml:"suggestions"`
	// ReviewedWeight is how many source documents a reviewed one counts for.
	ReviewedWeight float64 `toml:"reviewed_weight"`
	// EmptyDocuments says what a source document without annotations is: Auto, Negative or Untouched.
	EmptyDocuments string `toml:"empty_documents"`
	// Annotation says whether the other source documents have all their annotations: Auto, Complete or Partial.
	Annotation string `toml:"annotation"`
}

// The values of Training.EmptyDocuments and Training.Annotation. Auto tells from the data.
const (
	Auto      = "auto"
	Negative  = "negative"
	Untouched = "untouched"
	Complete  = "complete"
	Partial   = "partial"
)

// Adaptation says how a model adapts an encoder's word vectors to the target.
type Adaptation struct {
	// Centre standardises the target's vectors around their own mean.
	Centre bool `toml:"centre"`
}

// SetDefaults gives every setting its default.
func (a *Adaptation) SetDefaults() { *a = Adaptation{Centre: true} }

// Guard says whether an adapter's advice is tested before it is taken.
type Guard struct {
	Enabled bool `toml:"enabled"`
}

// MaxTop is the most labels that a candidate can be given.
const MaxTop = 1000

// Suggest says what is written.
type Suggest struct {
	// Calibrate turns scores into probabilities, and chooses a threshold for them.
	Calibrate bool `toml:"calibrate"`
	// Threshold is the least score of a suggestion; 0 leaves it to calibration.
	Threshold float64 `toml:"threshold"`
	// Top is the number of labels at a candidate, alternatives included.
	Top int `toml:"top"`
}

// SetDefaults gives every setting its default.
func (t *Training) SetDefaults() {
	*t = Training{Enabled: true, Cost: 0.7, ReviewedWeight: 3, EmptyDocuments: Auto, Annotation: Auto}
}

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
	case t.EmptyDocuments != Auto && t.EmptyDocuments != Negative && t.EmptyDocuments != Untouched:
		return config.Invalid("empty_documents", "must be %s, %s or %s", Auto, Negative, Untouched)
	case t.Annotation != Auto && t.Annotation != Complete && t.Annotation != Partial:
		return config.Invalid("annotation", "must be %s, %s or %s", Auto, Complete, Partial)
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
