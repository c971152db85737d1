package config

// The values of Triage.Decide.
const (
	ByCoverage   = "coverage"
	ByIndicators = "indicators"
)

// MaxVariants is the most variants of one class that the indicators are fitted on.
const MaxVariants = 10_000

// Triage holds the settings under [triage].
type Triage struct {
	// Decide is ByCoverage, or ByIndicators for the published decision.
	Decide string `toml:"decide"`
	// Variants is how many documents of each class ByIndicators makes to learn from.
	Variants int `toml:"variants"`
}

func defaultTriage() Triage { return Triage{Decide: ByCoverage, Variants: 200} }

// Validate returns an error if a setting is out of range.
func (t Triage) Validate() error {
	if err := choiceAmong("decide", t.Decide, ByCoverage, ByIndicators); err != nil {
		return err
	}
	return numberWithin("variants", t.Variants, 10, MaxVariants)
}
