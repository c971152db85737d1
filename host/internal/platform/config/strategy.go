package config

// Strategy chooses a built-in or an installed plugin by name, or a plugin by file.
// The zero value names none, and leaves the choice to the task.
type Strategy struct {
	Use    string `toml:"use,omitempty"`
	WASM   Path   `toml:"wasm,omitempty"`
	SHA256 string `toml:"sha256,omitempty"`
	// Replace makes the strategy take the place of the default stage that it would add to.
	Replace bool `toml:"replace,omitempty"`
	// Params holds TOML scalars, to be checked against the strategy's manifest.
	Params map[string]any `toml:"params,omitempty"`

	// Dir is the folder against which parameters that name files are resolved.
	Dir string `toml:"-"`
	// Origin says where the strategy was set, such as "run.toml:12", for errors.
	Origin string `toml:"-"`
}

// Named reports whether the config says anything about this strategy.
func (s Strategy) Named() bool {
	return s.Use != "" || s.WASM != "" || s.SHA256 != "" || s.Replace || len(s.Params) > 0
}

// Or returns s, with the given built-in chosen if s chooses nothing.
func (s Strategy) Or(builtin string) Strategy {
	if s.Use == "" && s.WASM == "" {
		s.Use = builtin
	}
	return s
}
