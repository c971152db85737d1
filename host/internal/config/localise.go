package config

// Localise holds the settings under [localise].
type Localise struct{}

func defaultLocalise() Localise { return Localise{} }
