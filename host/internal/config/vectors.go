package config

// Vectors holds the settings under [vectors].
type Vectors struct{}

func defaultVectors() Vectors { return Vectors{} }
