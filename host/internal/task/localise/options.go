package localise

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/decode"
	"github.com/postil/postil/host/internal/task/localise/feature"
	"github.com/postil/postil/host/internal/task/localise/phrasetable"
	"github.com/postil/postil/host/internal/task/localise/spelling"
	"github.com/postil/postil/host/internal/task/localise/trie"
)

const (
	maxOptions   = 16 // for one phrase
	optionMargin = 10 // how far below the best promise an option may be
	maxCognates  = 4
	inflectedTop = 3  // how many of a phrase's translations are also inflected
	commonWord   = 50 // a word that is seen this often needs no cognates
	// oftenDropped is how often a word must go untranslated before it may be left out. "Not" must never be.
	oftenDropped = 0.2
)

// Where the phrases of a translation come from.
const (
	fromOntology = "ontology"
	fromLexicon  = "lexicon"
	fromParallel = "parallel text"
	fromTable    = "phrase table"
	fromCognate  = "cognate"
	fromCompound = "compound"
	fromCopy     = "copied"
)

func log(x float32) float32 { return float32(math.Log(float64(x))) }

func (e *engine) seen(node uint32) (seen phrasetable.Counts) {
	for _, table := range e.tables {
		seen.Add(table.SourceCounts[node])
	}
	return seen
}

func (e *engine) attested(word bitext.Word) bool {
	return slices.ContainsFunc(e.tables, func(t *phrasetable.Table) bool { return t.HasTarget(word) })
}

// makeUpWords gives each word of the labels its copy and, if it is rare, its cognates.
func (e *engine) makeUpWords(ctx context.Context, speller *spelling.Cognates) error {
	var words []bitext.Word
	for _, i := range e.pending {
		words = append(words, e.labels[i].words...)
	}
	slices.Sort(words)
	words = slices.Compact(words)
	source, target, guesses := &e.corpus.Source, &e.corpus.Target, make([][]spelling.Candidate, len(words))
	err := work.For(ctx, len(words), func(_, i int) error {
		word, seen := source.Words[words[i]], e.seen(e.wanted.Child(trie.Root, words[i]))
		if speller != nil && seen.Weighted() < commonWord && spelling.Eligible(word) {
			guesses[i] = speller.Transliterate(word, maxCognates)
		}
		return nil
	})
	e.madeUp = map[uint32][]decode.Option{}
	for i, word := range words {
		node := e.wanted.Child(trie.Root, word)
		option := func(spelled, origin string, features feature.Vector) {
			o := decode.Option{Target: []bitext.Word{target.Add(spelled)}, Features: features, Origin: origin}
			if o.Features[feature.Phrases], o.Features[feature.Words] = 1, 1; !e.attested(o.Target[0]) {
				o.Features[feature.Unattested] = 1
			}
			e.madeUp[node] = append(e.madeUp[node], o)
		}
		option(source.Words[word], fromCopy, feature.Vector{feature.Unknown: 1})
		for rank, guess := range guesses[i] {
			features := feature.Vector{feature.Spelled: 1, feature.Spelling: guess.Score}
			option(guess.Word, fromCognate, features)
			if rank > 1 {
				continue
			}
			for _, form := range e.inflections.Inflect(guess.Word) {
				features[feature.Inflected], features[feature.Inflection] = 1, form.Score
				option(form.Word, fromCognate, features)
			}
		}
	}
	return err
}

// phrases returns the nodes of the phrases of the labels to do.
func (e *engine) phrases() (nodes []uint32) {
	for _, i := range e.pending {
		e.wanted.Matches(e.labels[i].words, func(_, _ int, node uint32) { nodes = append(nodes, node) })
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// listOptions lists the options of each of the phrases.
func (e *engine) listOptions(ctx context.Context, nodes []uint32) error {
	e.options = make([][]decode.Option, e.wanted.Len())
	scratch := make([][]decode.Option, work.Threads(ctx))
	err := work.Chunks(ctx, len(nodes), 256, func(worker, lo, hi int) error {
		for _, node := range nodes[lo:hi] {
			scratch[worker] = e.candidates(scratch[worker][:0], node)
			e.options[node] = e.prune(scratch[worker])
		}
		return nil
	})
	for i := 0; err == nil && e.topical && i < len(nodes); i++ {
		for _, option := range e.options[nodes[i]] {
			e.target.Prepare(option.Target)
		}
	}
	return err
}

// candidates appends every option of a phrase: those that are extracted for it and for
// its variants, and those that are made up.
func (e *engine) candidates(options []decode.Option, node uint32) []decode.Option {
	edge, words := e.wanted.Edges[node], e.corpus.Source.Words
	options = e.extracted(options, node)
	own := len(options)
	for _, variant := range e.variants[edge.Symbol] {
		other, before := e.wanted.Child(edge.Parent, variant), len(options)
		shortened := len(words[variant]) < len(words[edge.Symbol])
		if seen := e.seen(node); other == trie.Root || !shortened && seen.Weighted() >= commonWord {
			continue
		}
		options = e.extracted(options, other)
		for i := before; i < len(options); i++ {
			f := &options[i].Features
			if f[feature.Variant] = 1; shortened && isPlainer(words[variant], words[edge.Symbol]) {
				f[feature.Shortened] = 1
			}
		}
	}
	if edge.Parent != trie.Root {
		return append(options, e.madeUp[node]...)
	}
	seen := e.seen(node)
	for _, variant := range e.variants[edge.Symbol] {
		seen.Add(e.seen(e.wanted.Child(trie.Root, variant)))
	}
	for _, made := range e.madeUp[node] {
		at := slices.IndexFunc(options[:own], func(o decode.Option) bool { return slices.Equal(o.Target, made.Target) })
		if at >= 0 && made.Origin == fromCognate {
			options[at].Features[feature.Confirmed] = 1
		}
		made.Features[feature.Needless] = log(1 + seen.Weighted())
		options = append(options, made)
	}
	return options
}

// isPlainer reports whether word is other without an ending, give or take its own last letter.
func isPlainer(word, other string) bool {
	return strings.HasPrefix(other, strings.TrimSuffix(word, bitext.Ending(word, 1)))
}

// extracted appends the options that the tables hold for a phrase, and other inflections of the best.
func (e *engine) extracted(options []decode.Option, node uint32) []decode.Option {
	var rows []phrasetable.PhrasePair
	for _, table := range e.tables {
		rows = phrasetable.Merge(rows, table.Translations[node])
	}
	if len(rows) == 0 {
		return options
	}
	first, source, seen := len(options), e.wanted.Sequence(node), e.seen(node)
	for i := range rows {
		if e.usable(source, &seen, &rows[i]) {
			options = append(options, e.option(source, &seen, &rows[i]))
		}
	}
	if len(source) > 1 || e.corpus.Source.IsFunction(source[0]) {
		return options
	}
	for _, option := range e.leading(slices.Clone(options[first:]), inflectedTop) {
		if len(option.Target) != 1 {
			continue
		}
		for _, form := range e.inflections.Inflect(e.corpus.Target.Words[option.Target[0]]) {
			if word, ok := e.corpus.Target.Find(form.Word); ok && e.attested(word) {
				option.Target, option.Features[feature.Inflected], option.Features[feature.Inflection] = []bitext.Word{word}, 1, form.Score
				options = append(options, option)
			}
		}
	}
	return options
}

// leading sorts options by their own features, and returns the n best.
func (e *engine) leading(options []decode.Option, n int) []decode.Option {
	slices.SortStableFunc(options, func(a, b decode.Option) int {
		return cmp.Compare(b.Features.Dot(&e.weights), a.Features.Dot(&e.weights))
	})
	return options[:min(len(options), n)]
}

// usable reports whether a row neither drops a word that is mostly translated, nor has stray punctuation at an edge.
func (e *engine) usable(source []bitext.Word, seen *phrasetable.Counts, row *phrasetable.PhrasePair) bool {
	if len(row.Target) == 0 {
		return row.Weighted() >= oftenDropped*seen.Weighted()
	}
	words := e.corpus.Target.Words
	return row.Whole > 0 || row.Imported != nil || !bitext.IsPunctuation(words[row.Target[0]]) && !bitext.IsPunctuation(words[row.Target[len(row.Target)-1]]) ||
		slices.ContainsFunc(e.corpus.Source.Tokens(source), bitext.IsPunctuation)
}

// option scores one row. seen counts its source phrase.
func (e *engine) option(source []bitext.Word, seen *phrasetable.Counts, row *phrasetable.PhrasePair) decode.Option {
	o := decode.Option{Target: row.Target}
	f, count := &o.Features, row.Weighted()
	f[feature.Phrases], f[feature.Words] = 1, float32(len(row.Target))
	if count > 0 {
		p := count / (seen.Weighted() + 0.5)
		// favour compares the probability within one part of the corpus, smoothed toward p, with p.
		favour := func(both, sources float32) float32 { return log((both/p + 1) / (sources + 1)) }
		f[feature.Direct], f[feature.Inverse], f[feature.Rare] = log(p), log(count/(row.TargetCount+0.5)), 1/max(1, count)
		f[feature.LexicalDirect], f[feature.LexicalInverse] = phrasetable.LexicalWeights(e.tables, source, row.Target)
		f[feature.Terms] = favour(row.ByKind[bitext.Term], seen.ByKind[bitext.Term])
		f[feature.Known] = favour(row.ByKind[bitext.Known], seen.ByKind[bitext.Known])
		f[feature.Domain] = favour(row.Domain, seen.Domain)
	}
	if row.Imported != nil {
		for i, name := range []feature.Feature{feature.Inverse, feature.LexicalInverse, feature.Direct, feature.LexicalDirect} {
			if count == 0 || row.Imported[i] > f[name] {
				f[name] = row.Imported[i]
			}
		}
	}
	if row.Whole > 0 {
		f[feature.Entry] = 1
	}
	if len(row.Target) == 0 {
		f[feature.Dropped], f[feature.Inverse] = 1, 0
	}
	switch by := row.ByKind; {
	case by[bitext.Known] > 0:
		o.Origin, f[feature.KnownPair] = fromOntology, float32(len(source))
	case count == 0:
		o.Origin = fromTable
	case row.Whole > 0 || by[bitext.Term]+by[bitext.Name] > by[bitext.Sentence]:
		o.Origin = fromLexicon
	default:
		o.Origin = fromParallel
	}
	return o
}

// prune returns a copy of the most promising options. A word's copy always stays, since
// a label may show it to be a name.
func (e *engine) prune(options []decode.Option) (kept []decode.Option) {
	promises, ranks := make([]float32, len(options)), make([]int, len(options))
	for i := range options {
		for _, word := range options[i].Target {
			if e.corpus.Target.Words[word] == "-" {
				options[i].Features[feature.Hyphens]++
			}
		}
		options[i].Isolated = e.models.Isolated(options[i].Target)
		promises[i], ranks[i] = options[i].Estimate(&e.weights), i
	}
	slices.SortStableFunc(ranks, func(a, b int) int { return cmp.Compare(promises[b], promises[a]) })
	for _, i := range ranks {
		o := &options[i]
		repeats := func(other decode.Option) bool {
			return other.Features[feature.Shortened] == o.Features[feature.Shortened] && slices.Equal(other.Target, o.Target)
		}
		if (o.Origin == fromCopy || len(kept) < maxOptions && promises[i] > promises[ranks[0]]-optionMargin) && !slices.ContainsFunc(kept, repeats) {
			kept = append(kept, *o)
		}
	}
	return kept
}
