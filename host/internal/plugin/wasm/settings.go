package wasm

// Guards holds the settings under [plugins]: the limits on a plugin's time and
// memory. Both grow with the data that a plugin is handed.
type Guards struct {
	// Timeout is the seconds that one call on a small input may take.
	Timeout float64 `toml:"timeout"`
	// Memory is the MiB that one instance may use on a small input.
	Memory int `toml:"memory"`
}

// SetDefaults gives every setting its default.
func (g *Guards) SetDefaults() { *g = Guards{Timeout: 10, Memory: 512} }
