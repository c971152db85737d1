// Package localise translates the labels of an ontology by phrase-based statistical machine
// translation, adapted to the ontology's domain as in McCrae et al., "Domain Adaptation for
// Ontology Localisation".
//
// The work has three levels. A system holds what does not depend on the ontology, above
// all the word-aligned corpus and the language models, and can be saved. An adaptedSystem
// adds the phrase table for one ontology. An engine adds the models of some of the
// ontology's existing translations, and decodes labels.
package localise

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/localise/align"
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/domain"
	"github.com/postil/postil/host/internal/task/localise/feature"
	"github.com/postil/postil/host/internal/task/localise/ngram"
	"github.com/postil/postil/host/internal/task/localise/ontology"
	"github.com/postil/postil/host/internal/task/localise/order"
	"github.com/postil/postil/host/internal/task/localise/wordclass"
)

// format is that of a saved system.
var format = store.Format{Kind: "translation system", Version: 2, Oldest: 1}

// system is a trained translation system. It serves one ontology, whose words it adds to its vocabularies.
type system struct {
	corpus      *bitext.Corpus
	arpaModel   *ngram.Model // from an ARPA file, or nil
	weights     feature.Vector
	calibration calibration
	data        []dataFile  // where the corpus came from
	file        *store.File // the saved system whose memory it uses, or nil

	// These are nil until they are trained on the aligned corpus.
	sourceClasses, targetClasses *wordclass.Map
	order                        *order.Model
	general                      *generalModels

	comparable      [2][]string // the documents in the source and in the target language
	titleCategories []domain.TitleCategory
}

func newSystem(from, to string) *system {
	return &system{corpus: bitext.New(from, to), weights: feature.Defaults(), calibration: defaultCalibration()}
}

// addExisting adds the ontology's existing translations that the corpus lacks. It returns the
// corpus pair of each label, or -1, and whether any pair was new.
func (s *system) addExisting(labels []ontology.Label) (pairs []int, grew bool) {
	c, held := s.corpus, map[[2]string]int{}
	key := func(source, target []string) [2]string {
		return [2]string{strings.ToLower(strings.Join(source, " ")), strings.ToLower(strings.Join(target, " "))}
	}
	for _, p := range c.Pairs(bitext.Known) {
		held[key(c.Source.Tokens(c.Source.Text(p)), c.Target.Tokens(c.Target.Text(p)))] = p
	}
	pairs = slices.Repeat([]int{-1}, len(labels))
	for i, label := range labels {
		if label.Existing == "" || label.Ambiguous {
			continue
		}
		k := key(bitext.Tokenise(label.Text), bitext.Tokenise(label.Existing))
		if p, ok := held[k]; ok {
			pairs[i] = p
		} else if c.Add(label.Text, label.Existing, bitext.Known, 0) {
			pairs[i], held[k], grew = c.Len()-1, c.Len()-1, true
		}
	}
	return pairs, grew
}

// align aligns the corpus, and drops the models of the corpus as it was.
func (s *system) align(ctx context.Context, rounds int) error {
	c := s.corpus
	if c.Len() == 0 {
		return errors.New("there is nothing to learn from: give parallel text, a lexicon or a saved system, or translate some labels first")
	}
	hclog.FromContext(ctx).Info("training", "sentences", len(c.Pairs(bitext.Sentence)),
		"entries", len(c.Pairs(bitext.Term, bitext.Name, bitext.Phrase)), "translated_labels", len(c.Pairs(bitext.Known)))
	if err := c.Finish(); err != nil {
		return err
	}
	s.order, s.general = nil, nil
	return align.Align(ctx, c, rounds)
}

// trainOrder induces the word classes and trains the reordering model, unless the system has them.
func (s *system) trainOrder(ctx context.Context, seed uint64) error {
	if s.order != nil {
		return nil
	}
	progress := work.Start(ctx, "learning word classes and word order", 0)
	defer progress.Done()
	c := s.corpus
	pairs := c.Pairs(bitext.Sentence, bitext.Term, bitext.Known)
	return work.All(ctx,
		func() error {
			s.sourceClasses = wordclass.Induce(&c.Source, pairs)
			s.order = order.Train(c, s.sourceClasses, seed)
			return nil
		},
		func() error {
			s.targetClasses = wordclass.Induce(&c.Target, pairs)
			return nil
		},
	)
}

// close gives up the memory of a saved system.
func (s *system) close() {
	if s.file != nil {
		_ = s.file.Close() // Unmapping memory of its own does not fail.
	}
}

// manifest is the part of a saved system that is JSON.
type manifest struct {
	Weights     map[string]float64 `json:"weights"`
	Calibration calibration        `json:"calibration"`
	GivenModel  bool               `json:"given_model"`
}

func (s *system) save(ctx context.Context, path string) error {
	w := store.NewWriter(format)
	w.JSON("manifest", manifest{s.weights.Named(), s.calibration, s.arpaModel != nil})
	s.corpus.Save(w)
	s.order.Save(w)
	s.sourceClasses.Save(w, "source-classes", &s.corpus.Source)
	s.targetClasses.Save(w, "target-classes", &s.corpus.Target)
	s.general.save(w, s.corpus)
	var titleCategories []string
	for _, entry := range s.titleCategories {
		titleCategories = append(titleCategories, entry.Title, entry.Category)
	}
	w.Strings("filings", store.NewStrings(titleCategories))
	w.Strings("comparable", store.NewStrings(slices.Concat(s.comparable[:]...)))
	return files.Write(ctx, path, w.Save)
}

// loadSystem reads a saved system, which must be closed. One of version 1 has no models
// that still serve, so they are left to be trained on its aligned corpus.
func loadSystem(ctx context.Context, path, from, to string) (s *system, err error) {
	f, err := store.Load(path, format)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = f.Close()
		}
	}()
	m := manifest{Calibration: defaultCalibration()}
	f.JSON("manifest", &m)
	s = &system{corpus: bitext.Load(ctx, f), file: f, calibration: m.Calibration}
	if c := s.corpus; f.Has("models") {
		s.sourceClasses, s.targetClasses = wordclass.Load(f, "source-classes", &c.Source), wordclass.Load(f, "target-classes", &c.Target)
		s.order, s.general = order.Load(f, s.sourceClasses, &c.Target), loadModels(ctx, f, c, s.targetClasses)
		if m.GivenModel {
			s.arpaModel = s.general.words
		}
	} else if m.GivenModel {
		s.arpaModel = ngram.LoadVersion1(f)
	}
	titleCategories, documents := f.Strings("filings").All(), f.Strings("comparable").All()
	for i := 1; i < len(titleCategories); i += 2 {
		s.titleCategories = append(s.titleCategories, domain.TitleCategory{Title: titleCategories[i-1], Category: titleCategories[i]})
	}
	half := len(documents) / 2
	s.comparable = [2][]string{documents[:half], documents[half : 2*half]}
	if err := s.weights.Set(m.Weights); err != nil {
		f.Damaged(err.Error())
	}
	if err := f.Err(); err != nil {
		return nil, err
	}
	if s.general == nil {
		s.upgradeWeights()
	}
	s.data = []dataFile{{path, 0, s.corpus.Len()}}
	if source, target := s.corpus.Source.Language, s.corpus.Target.Language; bitext.Primary(source) != bitext.Primary(from) || bitext.Primary(target) != bitext.Primary(to) {
		return nil, fmt.Errorf("%s: this system translates from %s to %s, not from %s to %s", path, source, target, from, to)
	}
	return s, nil
}
