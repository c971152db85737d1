package rerank

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/format/wordlist"
	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/nlp/wordvec"
	"github.com/postil/postil/host/internal/platform/work"
)

// segment finds the key terms of each query, and relaxes it if the settings say so.
func (r *ranker) segment(ctx context.Context) (err error) {
	if r.settings.Terms == "" {
		return nil
	}
	r.dictionary, err = wordlist.Files{}.Dictionary(string(r.settings.Terms), r.cfg.Vectors.Encoding, r.domain)
	if err != nil {
		return err
	}
	matched := 0
	for t, query := range r.queries {
		r.keyTerms[t] = r.dictionary.Segments(query)
		if len(r.keyTerms[t]) == 0 {
			continue
		}
		matched++
		for _, match := range r.keyTerms[t] {
			r.rankings[t].Terms = append(r.rankings[t].Terms, r.spell(query[match.Start:match.End]))
		}
		if r.settings.Relax {
			r.queries[t] = relax(query, r.keyTerms[t])
		}
	}
	level := hclog.Info
	if matched == 0 {
		level = hclog.Warn
	}
	hclog.FromContext(ctx).Log(level, "queries with a key term", "found", matched, "of", len(r.queries))
	return nil
}

func (r *ranker) spell(words []uint32) string {
	names := make([]string, len(words))
	for i, word := range words {
		names[i] = r.domain.Name(word)
	}
	return strings.Join(names, " ")
}

func (r *ranker) segments() bool { return r.dictionary != nil && r.settings.Segment }

// addPhrases counts each key term of several words in a column of its own.
func (r *ranker) addPhrases(row *sparse.Accumulator, matches iter.Seq[wordvec.Match]) {
	for match := range matches {
		if match.End-match.Start > 1 {
			row.Add(uint32(r.stems.width)+match.ID, 1)
		}
	}
}

// relax returns the words of a query's key terms, and the word on each side of them.
func relax(query []uint32, keyTerms []wordvec.Match) []uint32 {
	var kept []uint32
	done := 0
	for _, match := range keyTerms {
		end := min(len(query), match.End+1)
		kept, done = append(kept, query[max(done, match.Start-1):end]...), end
	}
	return kept
}

// expansionTerm is a term that expansion adds to a query.
type expansionTerm struct {
	term   uint32
	weight float32
}

// expand adds the neighbours of each query's words to it.
func (r *ranker) expand(ctx context.Context, texts []string) error {
	mode := r.settings.Expand
	if mode == "none" {
		return nil
	}
	space, err := r.vectors(ctx, texts)
	if err != nil {
		return err
	}
	keys := make([]string, len(r.domain.Words))
	for word := range keys {
		keys[word] = r.domain.Key(uint32(word), space)
	}
	keysOf := func(texts ...[]uint32) []string {
		words := slices.Concat(texts...)
		slices.Sort(words)
		var found []string
		for _, word := range slices.Compact(words) {
			found = append(found, keys[word])
		}
		return found
	}
	queryWords := keysOf(r.queries...)
	if space.Among(queryWords).Len() == 0 {
		return errors.New("no word of any query has a vector: check the language of the vectors")
	}
	global := map[string][]wordvec.Neighbour{}
	if mode != "thread" {
		found, err := space.Neighbours(ctx, queryWords, r.settings.Neighbours)
		if err != nil {
			return err
		}
		for i, key := range queryWords {
			global[key] = found[i]
		}
	}
	progress := work.Start(ctx, "expanding queries", len(r.queries))
	defer progress.Done()
	return work.For(ctx, len(r.queries), func(_, t int) (err error) {
		defer progress.Add(1)
		lo, hi := r.starts[t], r.starts[t+1]
		concept := slices.Concat(r.questions[lo:hi], r.answers[lo:hi])
		var sets [][]wordvec.Neighbour
		if mode == "thread" {
			sets, err = space.NeighboursIn(work.WithThreads(ctx, 1), space.Among(keysOf(concept...)), keysOf(r.queries[t]), r.settings.Neighbours)
		} else {
			for _, key := range keysOf(r.queries[t]) {
				sets = append(sets, global[key])
			}
		}
		var allowed map[uint32]bool
		if mode == "filtered" {
			allowed = r.termsOf(concept...)
		}
		r.add(t, slices.Concat(sets...), allowed)
		return err
	})
}

// vectors returns those that cfg names or trains, adapted if rerank.adapt is set.
func (r *ranker) vectors(ctx context.Context, texts []string) (*wordvec.Space, error) {
	cfg := r.cfg.Config
	cfg.Text = r.domain.Analyzer.Settings()
	cfg.Vectors.Terms = cmp.Or(cfg.Vectors.Terms, r.settings.Terms)
	if !r.settings.Adapt {
		cfg.Vectors.Method = "none"
	}
	// A candidate of several queries must not count its pairs several times.
	built, err := wordvec.Build(ctx, &cfg, wordlist.Files{}, slices.Compact(slices.Sorted(slices.Values(texts))))
	if err != nil {
		return nil, err
	}
	r.adaptation = built
	return built.After, nil
}

func (r *ranker) termsOf(texts ...[]uint32) map[uint32]bool {
	terms := map[uint32]bool{}
	for _, words := range texts {
		for _, word := range words {
			terms[r.domain.Words[word].Term] = true
		}
	}
	return terms
}

// add expands a query by each neighbour's stem that is new to it, once, at its
// highest cosine. If allowed is not nil, the stem must be in it.
func (r *ranker) add(t int, neighbours []wordvec.Neighbour, allowed map[uint32]bool) {
	slices.SortStableFunc(neighbours, func(a, b wordvec.Neighbour) int { return cmp.Compare(b.Cosine, a.Cosine) })
	held := r.termsOf(r.queries[t])
	for _, neighbour := range neighbours {
		word := r.domain.Analyzer.Word(neighbour.Word)
		term, known := r.domain.Terms.Find(word.Term)
		if known && !word.Stop && neighbour.Cosine > 0 && !held[term] && (allowed == nil || allowed[term]) {
			held[term] = true
			r.expansions[t] = append(r.expansions[t], expansionTerm{term, float32(r.settings.NeighbourWeight) * neighbour.Cosine})
			r.rankings[t].Expansion = append(r.rankings[t].Expansion, neighbour.Word)
		}
	}
}
