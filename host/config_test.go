package host

import (
	"fmt"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/app/experiment"
	"github.com/postil/postil/host/internal/ml/topic"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/nlp/wordvec"
	"github.com/postil/postil/host/internal/task/localise"
	"github.com/postil/postil/host/internal/task/rerank"
	"github.com/postil/postil/host/internal/task/transfer/model"
	"github.com/postil/postil/host/internal/task/triage"
)

func TestSettingsAreTakenUpToTheirLimits(t *testing.T) {
	for key, limit := range map[string]int{
		"windows.size": window.MaxWindow, "windows.context": window.MaxWindow, "suggest.top": model.MaxTop,
		"topics.count": topic.MaxTopics, "topics.alpha": 1e6, "topics.beta": 1e6,
		"experiment.resamples": experiment.MaxResamples, "experiment.slurm.shards": experiment.MaxShards,
		"triage.variants":          triage.MaxVariants,
		"vectors.train.dimensions": wordvec.MaxLearnedDimensions, "vectors.train.window": wordvec.MaxVectorWindow, "vectors.attract.batch": wordvec.MaxPairBatch,
		"rerank.dimensions": wordvec.MaxLearnedDimensions, "rerank.neighbours": rerank.MaxExpansion,
		"localise.beam": localise.MaxBeam, "localise.phrase_length": localise.MaxPhraseLength, "localise.model_order": localise.MaxModelOrder,
		"localise.align_rounds": localise.MaxRounds, "localise.tune_rounds": localise.MaxRounds, "localise.alternatives": localise.MaxAlternatives,
		"localise.distortion_limit": 64, "training.cost": 1e6, "training.reviewed_weight": 1e6,
		"vectors.attract.epochs": 1e6, "vectors.attract.l2": 1e6, "vectors.min_pairs": 1e6, "vectors.train.min_count": 1e6,
	} {
		if _, err := LoadConfig("", fmt.Sprint(key, "=", limit)); err != nil {
			t.Errorf("at its limit: %v", err)
		}
		for _, value := range []int{limit + 1, -1} {
			if _, err := LoadConfig("", fmt.Sprint(key, "=", value)); !strings.Contains(fmt.Sprint(err), key+": must be") {
				t.Errorf("%s = %d: got %v", key, value, err)
			}
		}
	}
}
