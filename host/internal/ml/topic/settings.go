package topic

import "github.com/postil/postil/host/internal/platform/config"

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
	for _, count := range s.Count {
		if count < 1 || count > MaxTopics {
			return config.Invalid("count", "must be from 1 to %d, not %d", MaxTopics, count)
		}
	}
	if s.Iterations < 1 {
		return config.Invalid("iterations", "must be at least 1, not %d", s.Iterations)
	}
	// Beyond these, products of probabilities leave the range of float32.
	const least, most = 1e-6, 1e6
	switch {
	case !(least <= s.Alpha && s.Alpha <= most):
		return config.Invalid("alpha", "must be from %g to %g, not %g", least, most, s.Alpha)
	case !(least <= s.Beta && s.Beta <= most):
		return config.Invalid("beta", "must be from %g to %g, not %g", least, most, s.Beta)
	}
	return nil
}
