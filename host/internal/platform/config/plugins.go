package config

// Plugins holds the settings under [plugins]: the guards on WASM strategies. Both
// grow with the data that a plugin is handed.
type Plugins struct {
	// Timeout is the seconds that one call on a small input may take.
	Timeout float64 `toml:"timeout"`
	// Memory is the MiB that one instance may use on a small input.
	Memory int `toml:"memory"`
}

func defaultPlugins() Plugins { return Plugins{Timeout: 10, Memory: 512} }
