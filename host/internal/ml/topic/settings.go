package topic

import (
	"cmp"
	"slices"

	"github.com/postil/postil/host/internal/platform/config"
)

// MaxTopics is the most topics that a model may have.
const MaxTopics = 1000

// Settings holds the settings under [topics].
type Settings struct {
	// Count is the number of topics, or several to choose from by held-out perplexity.
	Count      []int `toml:"count"`
	Iterations int   `toml:"iterations"`
	// Alpha is the prior weight of all topics together in a document, in words.
	Alpha float64 `toml:"alpha"`
	// Beta is the prior count of the average word in each topic.
	Beta float64 `toml:"beta"`
}

// SetDefaults gives every setting its default.
func (s *Settings) SetDefaults() {
	*s = Settings{Count: []int{15}, Iterations: 100, Alpha: 5, Beta: 0.002}
}

// Validate returns an error if a setting is out of range.
func (s *Settings) Validate() error {
	if len(s.Count) == 0 {
		return config.Invalid("count", "is an empty list")
	}
	// Beyond these priors, products of probabilities leave the range of float32.
	const least, most = 1e-6, 1e6
	return cmp.Or(
		config.Within("count", slices.Min(s.Count), 1, MaxTopics),
		config.Within("count", slices.Max(s.Count), 1, MaxTopics),
		config.AtLeast("iterations", s.Iterations, 1),
		config.Within("alpha", s.Alpha, least, most),
		config.Within("beta", s.Beta, least, most))
}
