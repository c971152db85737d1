package localise

import (
	"context"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/decode"
	"github.com/postil/postil/host/internal/task/localise/feature"
	"github.com/postil/postil/host/internal/task/localise/spelling"
	"github.com/postil/postil/host/internal/task/localise/tune"
)

const (
	// The existing translations are also training data, so tuning cross-validates over them.
	tuningFolds = 4
	// Fewer translated labels than minTuningLabels are too few to tune on. More than maxTuningLabels only cost time.
	minTuningLabels, maxTuningLabels = 20, 2400
	// tuningNBest is the length of the n-best lists.
	tuningNBest = 40
	// A translation's gain is the sum of its chrF, its F1 over words, and whether it is the reference, on these
	// scales. chrF alone would hardly notice a wrong ending.
	chrfGain, wordGain, exactGain = 8, 6, 2
)

// validationFold is a validation fold: an engine for its labels, and their n-best lists, merged over all rounds.
type validationFold struct {
	*engine
	lists [][]tune.Candidate
	tried []map[string]bool
}

func newValidationFold(e *engine) *validationFold {
	return &validationFold{e, make([][]tune.Candidate, len(e.pending)), make([]map[string]bool, len(e.pending))}
}

// extend decodes with the given weights, and adds the new translations to the n-best lists.
func (t *validationFold) extend(ctx context.Context, weights *feature.Vector) error {
	return t.translate(ctx, weights, tuningNBest, func(i int, best []decode.Translation) {
		if t.tried[i] == nil {
			t.tried[i] = map[string]bool{}
		}
		reference := strings.ToLower(strings.Join(bitext.Tokenise(t.labels[t.pending[i]].Existing), " "))
		for _, translation := range best {
			text := strings.Join(t.corpus.Target.Tokens(translation.Target), " ")
			if t.tried[i][text] {
				continue
			}
			gain := chrfGain * float32(metric.ChrF(text, reference)) / 100
			gain += wordGain * wordF(strings.Fields(text), strings.Fields(reference))
			if text == reference {
				gain += exactGain
			}
			t.tried[i][text], t.lists[i] = true, append(t.lists[i], tune.Candidate{Features: translation.Features, Gain: gain, Exact: text == reference})
		}
	})
}

// fit tunes weights on the folds. As in MERT, each round decodes and then optimises on the merged lists.
func fit(ctx context.Context, folds []*validationFold, rounds int, prior feature.Vector, fixed []feature.Feature) (feature.Vector, error) {
	progress := work.Start(ctx, "tuning", rounds*len(folds))
	defer progress.Done()
	weights := prior
	for range rounds {
		var lists [][]tune.Candidate
		for _, t := range folds {
			if err := t.extend(ctx, &weights); err != nil {
				return prior, err
			}
			lists = append(lists, t.lists...)
			progress.Add(1)
		}
		var err error
		weights, err = tune.Fit(ctx, lists, weights, prior, fixed)
		if err != nil {
			return prior, err
		}
	}
	return weights, nil
}

// validationFolds splits the ontology's translated labels into folds. Each fold's engine is trained
// on the translations outside it. There are no folds if the labels are too few.
func (a *adaptedSystem) validationFolds(ctx context.Context) (folds []*validationFold, err error) {
	var examples []int
	for i, l := range a.labels {
		if l.pair >= 0 && len(l.words) > 0 {
			examples = append(examples, i)
		}
	}
	examples = bitext.Sample(examples, maxTuningLabels)
	if len(examples) < minTuningLabels {
		return nil, nil
	}
	without := func(labels []int) []int {
		hidden := map[int]bool{}
		for _, i := range labels {
			hidden[a.labels[i].pair] = true
		}
		return slices.DeleteFunc(a.pairs(bitext.Known), func(p int) bool { return hidden[p] })
	}
	cognates := learnCognates(a.corpus, spelling.AlignedWords(a.corpus, a.pairs(bitext.Sentence, bitext.Term)), without(examples))
	for fold := range tuningFolds {
		var pending []int
		for i := fold; i < len(examples); i += tuningFolds {
			pending = append(pending, examples[i])
		}
		e, err := a.newEngine(ctx, pending, without(pending), cognates)
		if err != nil {
			return nil, err
		}
		folds = append(folds, newValidationFold(e))
	}
	return folds, nil
}

// wordF returns the F1 of a translation's words against the reference's.
func wordF(words, reference []string) float32 {
	all, matched := len(words)+len(reference), 0
	for _, word := range words {
		if at := slices.Index(reference, word); at >= 0 {
			reference[at] = ""
			matched++
		}
	}
	return 2 * float32(matched) / float32(all)
}
