package config

import (
	"fmt"
)

// MaxTopics is the most topics that a model may have.
const MaxTopics = 1000

// Topics holds the settings under [topics].
type Topics struct {
	// Count is the number of topics, or several to choose from by held-out perplexity.
	Count      Counts `toml:"count"`
	Iterations int    `toml:"iterations"`
	// Alpha is the prior weight of all topics together in a document, in words.
	Alpha float64 `toml:"alpha"`
	// Beta is the prior count of the average word in each topic.
	Beta float64 `toml:"beta"`
}

func defaultTopics() Topics {
	return Topics{Count: Counts{15}, Iterations: 100, Alpha: 5, Beta: 0.002}
}

// Validate returns an error if a setting is out of range.
func (t Topics) Validate() error {
	if len(t.Count) == 0 {
		return Invalid("count", "is an empty list")
	}
	for _, count := range t.Count {
		if count < 1 || count > MaxTopics {
			return Invalid("count", "must be from 1 to %d, not %d", MaxTopics, count)
		}
	}
	if t.Iterations < 1 {
		return Invalid("iterations", "must be at least 1, not %d", t.Iterations)
	}
	// Beyond these, products of probabilities leave the range of float32.
	const least, most = 1e-6, 1e6
	switch {
	case !(least <= t.Alpha && t.Alpha <= most):
		return Invalid("alpha", "must be from %g to %g, not %g", least, most, t.Alpha)
	case !(least <= t.Beta && t.Beta <= most):
		return Invalid("beta", "must be from %g to %g, not %g", least, most, t.Beta)
	}
	return nil
}

// Counts is a list of whole numbers, of which a single one needs no brackets.
type Counts []int

// UnmarshalTOML takes a whole number or a list of them.
func (c *Counts) UnmarshalTOML(value any) error {
	list, ok := value.([]any)
	if !ok {
		list = []any{value}
	}
	*c = make(Counts, len(list))
	for i, item := range list {
		count, ok := item.(int64)
		if !ok {
			return fmt.Errorf("expected a whole number or a list of them, not %v", item)
		}
		(*c)[i] = int(count)
	}
	return nil
}
