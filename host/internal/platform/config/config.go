// Package config holds every setting, and layers defaults, a TOML file and the
// command line.
package config

// Version is the config format that this build reads and writes.
const Version = 1

// Config is the settings of one run of any task.
type Config struct {
	Version int    `toml:"version"`
	Seed    uint64 `toml:"seed"`
	Text    Text   `toml:"text"`

	Influence  Strategy   `toml:"influence"`
	Similarity Strategy   `toml:"similarity"`
	Weighting  Strategy   `toml:"weighting"`
	Pruner     Strategy   `toml:"pruner"`
	Distance   Strategy   `toml:"distance"`
	Alignment  Strategy   `toml:"alignment"`
	Adapters   []Strategy `toml:"adapter"`
	Plugins    Plugins    `toml:"plugins"`

	Transfer
	Topics     Topics     `toml:"topics"`
	Triage     Triage     `toml:"triage"`
	Vectors    Vectors    `toml:"vectors"`
	Rerank     Rerank     `toml:"rerank"`
	Localise   Localise   `toml:"localise"`
	Experiment Experiment `toml:"experiment"`

	history history
}

// Default returns the settings that apply when nothing is set.
func Default() *Config {
	return &Config{
		Version:    Version,
		Seed:       1,
		Text:       Text{Language: "auto", Lowercase: true, StopWords: true, Stem: true},
		Plugins:    defaultPlugins(),
		Transfer:   defaultTransfer(),
		Topics:     defaultTopics(),
		Triage:     defaultTriage(),
		Vectors:    defaultVectors(),
		Rerank:     defaultRerank(),
		Localise:   defaultLocalise(),
		Experiment: defaultExperiment(),
	}
}

// Text says how words are normalised.
type Text struct {
	// Language is an ISO 639-1 code, "none", or "auto" to tell it from the text.
	Language  string `toml:"language"`
	Lowercase bool   `toml:"lowercase"`
	StopWords bool   `toml:"stop_words"`
	Stem      bool   `toml:"stem"`
}

// Path is a setting that names a file. Loading resolves it against the folder
// of the config file that set it.
type Path string
