package config

// Experiment holds the settings under [experiment].
type Experiment struct{}

func defaultExperiment() Experiment { return Experiment{} }
