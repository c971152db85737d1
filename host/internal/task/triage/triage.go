// Package triage says which new documents add something to a corpus, after Kuhr,
// Braun, Bender and Möller, "To Extend or Not to Extend?" (2019).
//
// The method is near-duplicate detection by sentence alignment. Each sentence is a TF-IDF
// vector, and an inverted index finds its nearest corpus sentences. Those matches give the
// coverage, the new passages and the annotations to project. The published method matches
// each sentence with the centroid of each label instead, which gives its five indicators.
//
// What wording leaves open goes to the encoder, which measures relevance to the corpus's
// subject, and finds paraphrases and translations.
package triage

import (
	"context"
	"errors"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/sdk"
)

// ErrEmptyCorpus says that there is nothing to compare candidates with.
var ErrEmptyCorpus = errors.New("the corpus has no text")

// Result is the outcome of a triage.
type Result struct {
	// Verdicts are in the order of the candidates.
	Verdicts []Verdict
	Summary  Summary

	corpus   []corpus.Document
	accepted map[int]corpus.Document // the candidates that are not Out, by position
}

// strategies holds the analyzer and the strategies by which texts are compared.
type strategies struct {
	analyzer   *text.Analyzer
	influence  sdk.Influence
	similarity sdk.Similarity
}

// Run classifies each candidate against the corpus, and then ranks them. It holds the
// corpus in memory, and the texts of only the candidates that are accepted or that wording leaves open.
func Run(ctx context.Context, cfg *Config, documents, candidates corpus.Stream) (*Result, error) {
	err := strategy.RefuseUnused(cfg.Choices, "triage compares candidates with the corpus as it is, and adapts nothing",
		sdk.KindInfluence, sdk.KindSimilarity)
	if err != nil {
		return nil, err
	}
	influence, err := strategy.Influence.Open(ctx, cfg.Influence.Or("uniform"), cfg.Plugins)
	if err != nil {
		return nil, err
	}
	defer influence.Close()
	similarity, err := strategy.Similarity.Open(ctx, cfg.Similarity.Or("cosine"), cfg.Plugins)
	if err != nil {
		return nil, err
	}
	defer similarity.Close()

	r := &Result{accepted: map[int]corpus.Document{}}
	r.corpus, err = corpus.Collect(documents)
	if err != nil {
		return nil, err
	}
	m := strategies{influence: influence.With(ctx), similarity: similarity.With(ctx)}
	m.analyzer, err = text.New(cfg.Text, textsOf(r.corpus)...)
	if err != nil {
		return nil, cfg.Errorf("text.language", "%w", err)
	}
	if err := r.classify(ctx, cfg, m, candidates); err != nil {
		return nil, err
	}
	r.Summary.Candidates, r.Summary.RelatedIn = profiles(r.Verdicts), cfg.Triage.Related
	for _, v := range r.Verdicts {
		if cfg.Triage.onSubject(v) {
			r.Summary.Related++
		}
	}
	return r, rank(ctx, m, r.Verdicts)
}

// classify gives each candidate its verdict by wording, and then settles those that this leaves open.
func (r *Result) classify(ctx context.Context, cfg *Config, m strategies, candidates corpus.Stream) (err error) {
	var opened *encoder.Encoder
	if use := cfg.Encoder.Use; use != encoder.Auto && use != encoder.None {
		opened, err = encoder.Open(ctx, use)
		if err != nil {
			return err
		}
		defer opened.Close()
		if opened.CanScore() {
			return cfg.Errorf("encoder.use", "%s is a cross-encoder, and triage needs the vectors of texts", opened.Name())
		}
	}
	ix, err := newCorpusIndex(ctx, "indexing the corpus", m, r.corpus)
	if err != nil {
		return err
	}
	ix.subject, err = newSubject(ctx, ix.indexed)
	if err != nil {
		return err
	}
	decide := byCoverage
	if cfg.Triage.Decide == ByIndicators {
		decide, r.Summary.Variants, err = fitIndicators(ctx, cfg, ix)
		if err != nil {
			return err
		}
	}
	var open []openCandidate
	languages := newLanguages(r.corpus)
	err = ix.classifyAll(ctx, "classifying candidates", candidates, decide, func(candidate corpus.Document, v Verdict) {
		languages.add(candidate.Text, v.language)
		if v.isOpen() && (cfg.Encoder.Use != encoder.None || cfg.Triage.Related) {
			open = append(open, openCandidate{Document: candidate, position: len(r.Verdicts), foreign: languages.isForeign(v.language), nearest: -1})
		}
		if v.Decision != Out {
			r.accepted[len(r.Verdicts)] = candidate
		}
		r.Verdicts = append(r.Verdicts, v)
	})
	if err != nil {
		return err
	}
	if cfg.Encoder.Use == encoder.Auto && len(open) > 0 {
		opened, err = languages.openEncoder(ctx)
		if err != nil {
			return err
		}
		if opened != nil {
			defer opened.Close()
		}
	}
	return r.settle(ctx, &cfg.Triage, ix, opened, open)
}

// decider gives the class of a candidate that has a base.
type decider func(*comparison) Class

// classifyAll classifies the candidates in parallel, and calls take with each one and its verdict, in order.
func (ix *corpusIndex) classifyAll(ctx context.Context, stage string, candidates corpus.Stream, decide decider, take func(corpus.Document, Verdict)) error {
	type classified struct {
		candidate corpus.Document
		verdict   Verdict
	}
	progress := work.Start(ctx, stage, 0)
	defer progress.Done()
	matchers := ix.newMatchers(ctx)
	for j, err := range work.Map(ctx, candidates, func(worker int, candidate corpus.Document) (classified, error) {
		verdict, err := matchers[worker].classify(candidate, decide)
		return classified{candidate, verdict}, err
	}) {
		if err != nil {
			return err
		}
		take(j.candidate, j.verdict)
		progress.Add(1)
	}
	return nil
}

// classify compares one candidate with the corpus, and returns its verdict without a rank.
func (mt *matcher) classify(candidate corpus.Document, decide decider) (Verdict, error) {
	if err := candidate.Check(); err != nil {
		return Verdict{}, err
	}
	c, err := mt.compare(candidate.Text)
	if err != nil {
		return Verdict{}, err
	}
	v := Verdict{ID: candidate.ID, Class: Unrelated}
	if c.base >= 0 {
		v.Class = decide(c)
	}
	if mt.subject != nil {
		v.Relevance, v.language = mt.relevance(c.analysedText), languageOf(candidate.Text)
	}
	v.Decision = v.Class.decision()
	err = mt.describe(&v, c, candidate.Spans)
	return v, err
}

// describe fills in all that follows from a comparison, once a verdict has its decision.
func (mt *matcher) describe(v *Verdict, c *comparison, spans []corpus.Span) (err error) {
	if c.base >= 0 {
		v.Base, v.base = &mt.documents[c.base].ID, c.base
	}
	v.Indicators, v.Coverage, v.overlap = c.indicators, c.Coverage, c.overlap
	v.Curve, v.New, v.Spans = c.curve, c.newPassages(), mt.projectAnnotations(c)
	v.changes, v.Offers = nil, nil
	if v.Decision != Out {
		v.changes = c.changes()
		v.Offers, err = mt.offer(c, spans)
	}
	return err
}

func textsOf(documents []corpus.Document) []string {
	texts := make([]string, len(documents))
	for i, document := range documents {
		texts[i] = document.Text
	}
	return texts
}
