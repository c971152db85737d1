package config

// Triage holds the settings under [triage].
type Triage struct{}

func defaultTriage() Triage { return Triage{} }
