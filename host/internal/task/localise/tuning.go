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
	"github.com/postil/postil/host/internal/task/localise/tune"
)

const (
	folds          = 4
	fewestExamples = 20   // fewer translated labels than this tune nothing
	mostExamples   = 2400 // the most that are tuned on
	tuningBest     = 40   // the length of the n-best lists
	// A translation's gain is its chrF, from 0 to chrfGain, and exactGain more if it is the reference.
	chrfGain, exactGain = 15, 1
)

// trial holds the translations that have been tried for the labels of one engine.
type trial struct {
	*engine
	lists [][]tune.Candidate
	tried []map[string]bool
}

func newTrial(e *engine) *trial {
	return &trial{e, make([][]tune.Candidate, len(e.pending)), make([]map[string]bool, len(e.pending))}
}

// extend adds the best translations under the given weights that are new.
func (t *trial) extend(ctx context.Context, weights *feature.Vector) error {
	return t.translate(ctx, weights, tuningBest, func(i int, best []decode.Translation) {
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
			if text == reference {
				gain += exactGain
			}
			t.tried[i][text], t.lists[i] = true, append(t.lists[i], tune.Candidate{Features: translation.Features, Gain: gain})
		}
	})
}

// fit tunes weights on the trials, in rounds of translating and optimising.
func fit(ctx context.Context, trials []*trial, rounds int, prior feature.Vector, fixed []feature.Feature) (feature.Vector, error) {
	progress := work.Start(ctx, "tuning", rounds*len(trials))
	defer progress.Done()
	weights := prior
	for range rounds {
		var lists [][]tune.Candidate
		for _, t := range trials {
			if err := t.extend(ctx, &weights); err != nil {
				return prior, err
			}
			lists = append(lists, t.lists...)
			progress.Add(1)
		}
		var err error
		if weights, err = tune.Fit(ctx, lists, weights, prior, fixed); err != nil {
			return prior, err
		}
	}
	return weights, nil
}

// heldOut returns a trial for each fold of the ontology's translated labels, whose engine
// knows all the others. It returns none if there are too few.
func (a *adapted) heldOut(ctx context.Context) (trials []*trial, err error) {
	var examples []int
	for i, l := range a.labels {
		if l.pair >= 0 && len(l.words) > 0 {
			examples = append(examples, i)
		}
	}
	if examples = bitext.Sample(examples, mostExamples); len(examples) < fewestExamples {
		return nil, nil
	}
	without := func(labels []int) []int {
		hidden := map[int]bool{}
		for _, i := range labels {
			hidden[a.labels[i].pair] = true
		}
		return slices.DeleteFunc(a.pairs(bitext.Known), func(p int) bool { return hidden[p] })
	}
	speller := a.learnCognates(without(examples))
	for fold := range folds {
		var pending []int
		for i := fold; i < len(examples); i += folds {
			pending = append(pending, examples[i])
		}
		e, err := a.newEngine(ctx, pending, without(pending), speller)
		if err != nil {
			return nil, err
		}
		trials = append(trials, newTrial(e))
	}
	return trials, nil
}
