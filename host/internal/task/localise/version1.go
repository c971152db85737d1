package localise

import (
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/feature"
)

// upgradeWeights carries the weights of a saved system of version 1 over to today's features. Tuning had moved
// them from the defaults of that version, and they move as far from today's. In a system that was never
// tuned, any weight that is not its default was fixed by the user, and stays.
func (s *system) upgradeWeights() {
	stored, then := s.weights, feature.Version1Defaults()
	tuned := len(s.corpus.Pairs(bitext.Known)) >= minTuningLabels
	s.weights = feature.Defaults()
	for f := range stored {
		if tuned {
			s.weights[f] += stored[f] - then[f]
		} else if stored[f] != then[f] {
			s.weights[f] = stored[f]
		}
	}
}
