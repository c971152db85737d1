package config

// Plugins holds the settings under [plugins].
type Plugins struct{}

func defaultPlugins() Plugins { return Plugins{} }
