package localise

import (
	"context"
	"slices"

	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/localise/decode"
	"github.com/postil/postil/host/internal/task/localise/feature"
	"github.com/postil/postil/host/internal/task/localise/order"
	"github.com/postil/postil/host/internal/task/localise/phrasetable"
	"github.com/postil/postil/host/internal/task/localise/spelling"
)

// engine decodes a set of labels, with models that are also trained on a set of the ontology's
// existing translations. In cross-validation the two sets are disjoint.
type engine struct {
	*adaptedSystem
	pending   []int        // the labels that it translates
	trainedOn map[int]bool // the existing translations that it is trained on, as corpus pairs
	tables    []*phrasetable.Table
	order     *order.Model
	models    decode.Models
	memory    *translationMemory

	generated map[uint32][]decode.Option // by node of phrases: copies, cognates and compounds
	options   [][]decode.Option          // by node of phrases
}

// learnCognates returns the transliteration model of the general data and the given pairs, which count
// twice. It returns nil if cognates are off, or too few.
func (a *adaptedSystem) learnCognates(known []int) *spelling.Cognates {
	if !a.settings.Cognates {
		return nil
	}
	own := spelling.AlignedWords(a.corpus, known)
	if rules := spelling.LearnCognates(slices.Concat(a.wordPairs, own, own)); rules.Examples >= minCognates {
		return rules
	}
	return nil
}

func (a *adaptedSystem) newEngine(ctx context.Context, pending, known []int, cognates *spelling.Cognates) (*engine, error) {
	e := &engine{adaptedSystem: a, pending: pending, trainedOn: map[int]bool{}, tables: []*phrasetable.Table{a.table}, order: a.order}
	var words, endings decode.Model
	if len(known) > 0 {
		table, err := phrasetable.Extract(ctx, a.corpus, known, a.phrases, nil)
		if err != nil {
			return nil, err
		}
		for _, p := range known {
			e.trainedOn[p] = true
		}
		e.tables, e.order, e.memory = append(e.tables, table), a.order.FineTune(a.corpus, known, a.seed), newTranslationMemory(ctx, a.corpus, known)
		words.Model, endings.Model = a.wordModel(known, nil), a.endingModel(known)
	}
	if err := e.generateWords(ctx, cognates); err != nil {
		return nil, err
	}
	nodes := e.pendingPhrases()
	e.generateCompounds(nodes)
	a.classes.extend(&a.corpus.Target)
	endings.Classes = a.classes.of
	e.models = decode.Models{{Model: a.general}, {Model: a.endings, Classes: a.classes.of}, words, endings}
	return e, e.listOptions(ctx, nodes)
}

// translate calls found, on any goroutine, with the n best translations of the i-th pending label.
func (e *engine) translate(ctx context.Context, weights *feature.Vector, n int, found func(i int, best []decode.Translation)) error {
	workers := make([]translator, work.Threads(ctx))
	return work.Chunks(ctx, len(e.pending), 16, func(worker, lo, hi int) error {
		t := &workers[worker]
		t.engine, t.Models, t.Weights, t.Beam, t.DistortionLimit = e, &e.models, weights, e.settings.Beam, e.settings.DistortionLimit
		for i := lo; i < hi; i++ {
			found(i, t.Translate(t.problem(&e.labels[e.pending[i]]), n))
		}
		return nil
	})
}
