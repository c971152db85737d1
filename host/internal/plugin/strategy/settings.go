package strategy

import (
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/plugin/wasm"
)

// Choices holds the strategy that a config chooses for each kind, and the guards on plugins.
type Choices struct {
	Influence  config.Strategy   `toml:"influence"`
	Similarity config.Strategy   `toml:"similarity"`
	Weighting  config.Strategy   `toml:"weighting"`
	Pruner     config.Strategy   `toml:"pruner"`
	Distance   config.Strategy   `toml:"distance"`
	Alignment  config.Strategy   `toml:"alignment"`
	Adapters   []config.Strategy `toml:"adapter"`
	Plugins    wasm.Guards       `toml:"plugins"`
}
