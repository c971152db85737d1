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

// fewestCognates is how many cognates it takes to learn rules that beat copying a word.
const fewestCognates = 300

// engine translates some labels with the help of some of the ontology's own translations.
// Tuning makes engines that do not know the translations of the labels that they are given.
type engine struct {
	*adapted
	pending []int        // the labels that it translates
	knows   map[int]bool // the pairs that it has learned from
	tables  []*phrasetable.Table
	order   *order.Model
	models  decode.Models
	similar *lookalikes

	madeUp  map[uint32][]decode.Option // by node of wanted: copies, cognates and compounds
	options [][]decode.Option          // by node of wanted
}

// learnCognates returns the cognate rules of the general data and the given pairs, which count
// twice. It returns nil if cognates are off, or too few.
func (a *adapted) learnCognates(known []int) *spelling.Cognates {
	if !a.settings.Cognates {
		return nil
	}
	own := spelling.AlignedWords(a.corpus, known)
	if rules := spelling.LearnCognates(slices.Concat(a.linked, own, own)); rules.Examples >= fewestCognates {
		return rules
	}
	return nil
}

func (a *adapted) newEngine(ctx context.Context, pending, known []int, speller *spelling.Cognates) (*engine, error) {
	e := &engine{adapted: a, pending: pending, knows: map[int]bool{}, tables: []*phrasetable.Table{a.table}, order: a.order}
	var words, endings decode.Model
	if len(known) > 0 {
		table, err := phrasetable.Extract(ctx, a.corpus, known, a.wanted, nil)
		if err != nil {
			return nil, err
		}
		for _, p := range known {
			e.knows[p] = true
		}
		e.tables, e.order, e.similar = append(e.tables, table), a.order.FineTune(a.corpus, known, a.seed), newLookalikes(ctx, a.corpus, known)
		words.Model, endings.Model = a.wordModel(known, nil), a.endingModel(known)
	}
	if err := e.makeUpWords(ctx, speller); err != nil {
		return nil, err
	}
	nodes := e.phrases()
	e.makeCompounds(nodes)
	a.classes.extend(&a.corpus.Target)
	endings.Classes = a.classes.of
	e.models = decode.Models{{Model: a.general}, {Model: a.endings, Classes: a.classes.of}, words, endings}
	return e, e.listOptions(ctx, nodes)
}

// translate calls found, on any goroutine, with the n best translations of the i-th label to do.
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
