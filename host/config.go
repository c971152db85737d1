package host

import (
	"io"

	"github.com/postil/postil/host/internal/app/experiment"
	"github.com/postil/postil/host/internal/ml/topic"
	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/wordvec"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/host/internal/task/localise"
	"github.com/postil/postil/host/internal/task/rerank"
	"github.com/postil/postil/host/internal/task/transfer"
	"github.com/postil/postil/host/internal/task/triage"
)

// Config holds every setting, in the sections that docs/reference/config.md describes.
// Make one with [LoadConfig], which checks the settings, and do not assign to its fields.
type Config struct {
	config.Common                         // Version and Seed
	Text              text.Settings       `toml:"text"`
	strategy.Choices                      // a strategy of each kind, such as Similarity, and the guards on Plugins
	transfer.Transfer                     // Windows, Columns, Training, Guard and Suggest
	Encoder           encoder.Settings    `toml:"encoder"`
	Topics            topic.Settings      `toml:"topics"`
	Triage            triage.Settings     `toml:"triage"`
	Vectors           wordvec.Settings    `toml:"vectors"`
	Rerank            rerank.Settings     `toml:"rerank"`
	Localise          localise.Settings   `toml:"localise"`
	Experiment        experiment.Settings `toml:"experiment"`
}

// Path is a setting that names a file. It is a string.
type Path = config.Path

// LoadConfig layers the defaults, the TOML file at path unless path is empty,
// and settings of the form "key=value".
func LoadConfig(path string, settings ...string) (*Config, error) {
	return config.Load[Config](path, settings)
}

// WithFile returns a copy of c with another file layered above c's own files and below its settings.
func (c *Config) WithFile(path string) (*Config, error) { return config.WithFile(c, path) }

// With returns a copy of c with more layers on top, such as the Set of one of its experiment's systems.
func (c *Config) With(layers ...config.Overrides) (*Config, error) { return config.With(c, layers...) }

// Clone returns a copy of c that shares nothing that can change.
func (c *Config) Clone() *Config { return config.Clone(c) }

// Files returns the config files that set anything, and the files that the settings name.
func (c *Config) Files() []string { return config.Files(c) }

// MapPaths returns a copy of c in which every path is replaced by what change makes of it.
func (c *Config) MapPaths(change func(key string, path Path) Path) *Config {
	return config.MapPaths(c, change)
}

// Write writes every setting as TOML that loads back to the same settings.
func (c *Config) Write(w io.Writer) error { return config.Write(w, c) }
