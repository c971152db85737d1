// Package localise translates the labels of an ontology by phrase-based statistical machine
// translation, adapted to the ontology's domain as in McCrae et al., "Domain Adaptation for
// Ontology Localisation".
//
// The work has three levels. A system holds what does not depend on the ontology, above
// all the word-aligned corpus, and can be saved. An adaptedSystem adds the phrase table
// and the language models for one ontology. An engine adds the models of some of the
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
	"github.com/postil/postil/host/internal/task/localise/align"
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/domain"
	"github.com/postil/postil/host/internal/task/localise/feature"
	"github.com/postil/postil/host/internal/task/localise/ngram"
	"github.com/postil/postil/host/internal/task/localise/ontology"
	"github.com/postil/postil/host/internal/task/localise/order"
)

// format is that of a saved system.
var format = store.Format{Kind: "translation system", Version: 1}

// system is a trained translation system. It serves one ontology, whose words it adds to its vocabularies.
type system struct {
	corpus    *bitext.Corpus
	order     *order.Model // nil until the corpus is aligned
	arpaModel *ngram.Model // from an ARPA file, or nil
	weights   feature.Vector
	data      []dataFile // where the corpus came from

	comparable      [2][]string // the documents in the source and in the target language
	titleCategories []domain.TitleCategory
}

func newSystem(from, to string) *system {
	return &system{corpus: bitext.New(from, to), weights: feature.Defaults()}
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

// train aligns the corpus and trains the reordering model on it.
func (s *system) train(ctx context.Context, rounds int, seed uint64) error {
	c := s.corpus
	if c.Len() == 0 {
		return errors.New("there is nothing to learn from: give parallel text, a lexicon or a saved system, or translate some labels first")
	}
	hclog.FromContext(ctx).Info("training", "sentences", len(c.Pairs(bitext.Sentence)),
		"entries", len(c.Pairs(bitext.Term, bitext.Name, bitext.Phrase)), "translated_labels", len(c.Pairs(bitext.Known)))
	if err := c.Finish(); err != nil {
		return err
	}
	if err := align.Align(ctx, c, rounds); err != nil {
		return err
	}
	s.order = order.Train(c, seed)
	return ctx.Err()
}

// manifest is the part of a saved system that is JSON.
type manifest struct {
	Weights    map[string]float64 `json:"weights"`
	GivenModel bool               `json:"given_model"`
}

func (s *system) save(ctx context.Context, path string) error {
	w := store.NewWriter(format)
	w.JSON("manifest", manifest{s.weights.Named(), s.arpaModel != nil})
	s.corpus.Save(w)
	s.order.Save(w)
	if s.arpaModel != nil {
		s.arpaModel.Save(w)
	}
	var titleCategories []string
	for _, entry := range s.titleCategories {
		titleCategories = append(titleCategories, entry.Title, entry.Category)
	}
	w.Strings("filings", store.NewStrings(titleCategories))
	w.Strings("comparable", store.NewStrings(slices.Concat(s.comparable[:]...)))
	return files.Write(ctx, path, w.Save)
}

func loadSystem(path, from, to string) (*system, error) {
	f, err := store.Load(path, format)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var m manifest
	f.JSON("manifest", &m)
	s := &system{corpus: bitext.Load(f)}
	s.order = order.Load(f, &s.corpus.Target)
	if m.GivenModel {
		s.arpaModel = ngram.Load(f)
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
	s.data = []dataFile{{path, 0, s.corpus.Len()}}
	if source, target := s.corpus.Source.Language, s.corpus.Target.Language; bitext.Primary(source) != bitext.Primary(from) || bitext.Primary(target) != bitext.Primary(to) {
		return nil, fmt.Errorf("%s: this system translates from %s to %s, not from %s to %s", path, source, target, from, to)
	}
	return s, nil
}
