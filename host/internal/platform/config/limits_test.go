package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestSettingsAreTakenUpToTheirLimits(t *testing.T) {
	for key, limit := range map[string]int{
		"windows.size": MaxWindow, "windows.context": MaxWindow, "suggest.top": MaxTop,
		"topics.count": MaxTopics, "topics.alpha": 1e6, "topics.beta": 1e6,
		"experiment.resamples": MaxResamples, "experiment.slurm.shards": MaxShards,
		"triage.variants":          MaxVariants,
		"vectors.train.dimensions": MaxLearnedDimensions, "vectors.train.window": MaxVectorWindow, "vectors.attract.batch": MaxPairBatch,
		"rerank.dimensions": MaxLearnedDimensions, "rerank.neighbours": MaxExpansion,
		"localise.beam": MaxBeam, "localise.phrase_length": MaxPhraseLength, "localise.model_order": MaxModelOrder,
		"localise.align_rounds": MaxRounds, "localise.tune_rounds": MaxRounds, "localise.alternatives": MaxAlternatives,
		"localise.distortion_limit": 64, "training.cost": 1e6, "training.reviewed_weight": 1e6,
		"vectors.attract.epochs": 1e6, "vectors.attract.l2": 1e6, "vectors.min_pairs": 1e6, "vectors.train.min_count": 1e6,
	} {
		if _, err := Load("", []string{fmt.Sprint(key, "=", limit)}); err != nil {
			t.Errorf("at its limit: %v", err)
		}
		for _, value := range []int{limit + 1, -1} {
			if _, err := Load("", []string{fmt.Sprint(key, "=", value)}); !strings.Contains(fmt.Sprint(err), key+": must be") {
				t.Errorf("%s = %d: got %v", key, value, err)
			}
		}
	}
}
