package localise

import (
	"context"

	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/localise/decode"
	"github.com/postil/postil/host/internal/task/localise/feature"
	"github.com/postil/postil/host/internal/task/localise/order"
	"github.com/postil/postil/host/internal/task/localise/phrasetable"
	"github.com/postil/postil/host/internal/task/localise/spelling"
	"github.com/postil/postil/host/internal/task/localise/wordclass"
)

// engine decodes a set of labels, with models that are also trained on a set of the ontology's
// existing translations. In cross-validation the two sets are disjoint.
type engine struct {
	*adaptedSystem
	pending      []int        // the labels that it translates
	trainedOn    map[int]bool // the existing translations that it is trained on, as corpus pairs
	tables       []*phrasetable.Table
	order        *order.Model
	models       decode.Models
	memory       *translationMemory
	knownClasses *wordclass.Translations // nil without existing translations

	generated map[uint32][]decode.Option // by node of phrases: copies, cognates and compounds
	options   [][]decode.Option          // by node of phrases
}

func (a *adaptedSystem) newEngine(ctx context.Context, pending, known []int, cognates *spelling.Cognates) (*engine, error) {
	e := &engine{adaptedSystem: a, pending: pending, trainedOn: map[int]bool{}, tables: []*phrasetable.Table{a.table}, order: a.order}
	c, g := a.corpus, a.general
	if len(known) > 0 {
		table, err := phrasetable.Extract(ctx, c, known, phrasetable.CountWords(c, known), a.phrases, nil)
		if err != nil {
			return nil, err
		}
		for _, p := range known {
			e.trainedOn[p] = true
		}
		e.tables, e.order, e.memory = append(e.tables, table), a.order.FineTune(a.corpus, known, a.seed), newTranslationMemory(ctx, a.corpus, known)
		e.knownClasses = wordclass.LearnTranslations(c, a.sourceClasses, a.targetClasses, known, g.classTranslations)
	}
	if err := e.generateWords(ctx, cognates); err != nil {
		return nil, err
	}
	nodes := e.pendingPhrases()
	e.generateCompounds(nodes)
	e.generateInflections(nodes)
	g.endingMap.Extend(&c.Target)
	a.targetClasses.Extend(&c.Target)
	e.models = decode.Models{
		decode.NGrams(a.words, nil),
		decode.NGrams(g.endings, g.endingMap.Of),
		decode.NGrams(wordModel(&c.Target, known, nil, a.settings.ModelOrder), nil),
		decode.NGrams(classModel(&c.Target, known, g.endingMap, classOrder), g.endingMap.Of),
		decode.NGrams(g.classes, a.targetClasses.Of),
		decode.NGrams(classModel(&c.Target, known, a.targetClasses, classOrder), a.targetClasses.Of),
		decode.NGrams(g.termClasses, a.targetClasses.Of),
		{Scorer: g.agreement},
	}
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
