package rerank

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/hashicorp/go-hclog"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/nlp/wordvec"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/sdk"
)

// Ranking is the candidates of one query, best first.
type Ranking struct {
	ID         string   `json:"id"`
	Candidates []Scored `json:"candidates"`
	// Terms are the key terms that were found in the query, and Expansion the
	// words that were added to it.
	Terms     []string `json:"terms,omitempty"`
	Expansion []string `json:"expansion,omitempty"`
}

// Scored is a candidate with the weighted mean of its signals, each in standard
// deviations from the mean of its thread. No two scores in a ranking are equal,
// so that every evaluator sees the same order.
type Scored struct {
	ID    string  `json:"id"`
	Score float64 `json:"score"`
}

// ranker holds a file's threads as words. The candidates of all threads are
// numbered in one sequence, in which thread t has starts[t] to starts[t+1].
type ranker struct {
	cfg        *Config
	settings   Settings
	similarity sdk.Similarity
	cache      *encoder.Cache

	domain                      *wordvec.Domain
	stems                       features
	starts                      []int
	queries, questions, answers [][]uint32

	dictionary *wordvec.Dictionary
	keyTerms   [][]wordvec.Match
	expansions [][]expansionTerm
	adaptation *wordvec.Result
	rankings   []Ranking

	candidates  sdk.Matrix // see candidateTFIDF
	termWeights []float32
	gramCosines []float32
	means       []float64 // of the signals so far
}

// Rank orders the candidates of each thread; ties keep the search engine's order.
// The weights of words are learned from all the threads together. It also returns
// the vectors that expanded the queries, or nil.
func Rank(ctx context.Context, cfg *Config, threads []Thread) ([]Ranking, *wordvec.Result, error) {
	settings, err := effectiveSettings(cfg)
	if err != nil {
		return nil, nil, err
	}
	r := &ranker{cfg: cfg, settings: settings, similarity: bm25{settings.K1, settings.B}}
	if cfg.Similarity.Named() {
		similarity, err := strategy.Similarity.Open(ctx, cfg.Similarity, cfg.Plugins)
		if err != nil {
			return nil, nil, err
		}
		defer similarity.Close()
		r.similarity = similarity.With(ctx)
	}
	opened, err := openEncoder(ctx, cfg, threads)
	if err != nil {
		return nil, nil, err
	}
	if opened != nil {
		defer opened.Close()
	}
	texts, err := r.analyse(ctx, threads)
	if err != nil {
		return nil, nil, err
	}
	if err := r.segment(ctx); err != nil {
		return nil, nil, err
	}
	if err := r.expand(ctx, texts); err != nil {
		return nil, nil, err
	}
	if err := r.scoreWording(ctx); err != nil {
		return nil, nil, err
	}
	if opened != nil && len(r.means) > 0 {
		if err := r.addMeaning(ctx, opened, threads); err != nil {
			return nil, nil, err
		}
	}
	for t, thread := range threads {
		r.rankings[t].ID, r.rankings[t].Candidates = thread.ID, order(thread.Candidates, r.means[r.starts[t]:])
	}
	return r.rankings, r.adaptation, nil
}

// effectiveSettings replaces "auto" by what it means here, and refuses what could have no effect.
func effectiveSettings(cfg *Config) (Settings, error) {
	s := cfg.Rerank
	if s.Expand == "auto" {
		s.Expand = "none"
		if cfg.Vectors.File != "" {
			s.Expand = "thread"
		}
	}
	switch {
	case s.Relax && s.Terms == "":
		return s, cfg.Errorf("rerank.relax", "needs a dictionary: give --terms, or set rerank.terms")
	case s.Adapt && s.Expand == "none":
		return s, cfg.Errorf("rerank.adapt", "needs vectors: give --vectors, or set rerank.expand to train them")
	case s.Weights.Words == 0 && s.Expand != "none":
		return s, cfg.Errorf("rerank.weights.words", "is 0, so expansion would have no effect")
	case s.Weights.Words == 0:
		return s, strategy.RefuseUnused(cfg.Choices, "rerank.weights.words is 0")
	}
	return s, strategy.RefuseUnused(cfg.Choices, "re-ranking takes only a similarity", sdk.KindSimilarity)
}

// analyse fills the ranker from the threads, and returns all their texts.
func (r *ranker) analyse(ctx context.Context, threads []Thread) (texts []string, err error) {
	r.starts = []int{0}
	for t, thread := range threads {
		r.starts = append(r.starts, r.starts[t]+len(thread.Candidates))
	}
	queries, questions, answers := textsOf(threads)
	texts = slices.Concat(queries, questions, answers)
	r.domain, err = wordvec.NewDomain(ctx, r.cfg.Text, texts)
	if err != nil {
		return nil, err
	}
	n, all := len(threads), r.domain.Texts
	r.queries, r.questions, r.answers = all[:n], all[n:n+len(questions)], all[n+len(questions):]
	r.stems = stemFeatures(r.domain)
	r.keyTerms, r.expansions, r.rankings = make([][]wordvec.Match, n), make([][]expansionTerm, n), make([]Ranking, n)
	hclog.FromContext(ctx).Info("re-ranking", "queries", n, "candidates", len(questions), "language", r.domain.Analyzer.Settings().Language)
	return texts, nil
}

// scoreWording sets r.means to the weighted mean of the standardised signals that compare words.
func (r *ranker) scoreWording(ctx context.Context) error {
	w := r.settings.Weights
	if w.Words+w.Grams+w.Latent == 0 {
		w.Feedback = 0 // there is nothing to feed back
	}
	signals := []struct {
		weight float64
		scores func(context.Context) ([]float32, error)
	}{{w.Words, r.words}, {w.Grams, r.grams}, {w.Latent, r.latent}, {w.Feedback, r.feedback}}
	progress := work.Start(ctx, "scoring candidates", len(signals))
	defer progress.Done()
	r.means = make([]float64, len(r.questions))
	var sum float64
	for _, signal := range signals {
		if signal.weight > 0 && len(r.means) > 0 {
			scores, err := signal.scores(ctx)
			if err != nil {
				return err
			}
			sum += signal.weight
			for i, z := range r.standardise(scores) {
				r.means[i] += signal.weight / sum * (z - r.means[i])
			}
		}
		progress.Add(1)
	}
	return nil
}

// addMeaning moves r.means toward the encoder's standardised scores, as far as it is trusted.
func (r *ranker) addMeaning(ctx context.Context, e *encoder.Encoder, threads []Thread) error {
	r.cache = encoder.OpenCache(ctx)
	defer r.cache.Close()
	log, w := hclog.FromContext(ctx), r.settings.Weights
	weight, share := w.Meaning, 1.0
	if w.Words+w.Grams+w.Latent > 0 {
		if r.settings.Trust {
			trust, err := r.trust(ctx, e, threads)
			if err != nil {
				return err
			}
			if trust < minTrust {
				log.Info("ranking by wording alone, which does far better on this file than the encoder; rerank.trust = false uses it anyway", "encoder", e.Name())
				return nil
			}
			weight *= trust
		}
		share = weight / (1 + weight)
	}
	log.Info("ranking by meaning too", "encoder", e.Name(), "share", hclog.Fmt("%.2f", share))
	scores, err := r.meaning(ctx, e, threads)
	if err != nil {
		return err
	}
	for i, z := range r.standardise(scores) {
		r.means[i] += share * (z - r.means[i])
	}
	return nil
}

// standardise returns the z-scores within each thread, or makes them all 0
// if they differ only by rounding.
func (r *ranker) standardise(scores []float32) []float64 {
	const rounding = 1e-5
	z := make([]float64, len(scores))
	for i, score := range scores {
		z[i] = float64(score)
	}
	for t := range r.queries {
		thread := z[r.starts[t]:r.starts[t+1]]
		if mean, spread := stat.PopMeanStdDev(thread, nil); spread > rounding*math.Abs(mean) {
			floats.AddConst(-mean, thread)
			floats.Scale(1/spread, thread)
		} else {
			clear(thread)
		}
	}
	return z
}

// order sorts the candidates, and rounds their scores to four decimals that fall strictly.
func order(candidates []Candidate, scores []float64) []Scored {
	const steps = 1e4
	ranked := make([]Scored, len(candidates))
	for i, candidate := range candidates {
		ranked[i] = Scored{candidate.ID, scores[i]}
	}
	sortByScore(ranked)
	last := math.MaxInt
	for i := range ranked {
		last = min(last-1, int(math.Round(ranked[i].Score*steps)))
		ranked[i].Score = float64(last) / steps
	}
	return ranked
}

func sortByScore(candidates []Scored) {
	slices.SortStableFunc(candidates, func(a, b Scored) int { return cmp.Compare(b.Score, a.Score) })
}
