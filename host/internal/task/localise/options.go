package localise

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/decode"
	"github.com/postil/postil/host/internal/task/localise/feature"
	"github.com/postil/postil/host/internal/task/localise/phrasetable"
	"github.com/postil/postil/host/internal/task/localise/spelling"
	"github.com/postil/postil/host/internal/task/localise/trie"
)

const (
	// A phrase keeps at most maxOptions translation options, within optionMargin of the best
	// estimate. Decoding time grows with their number.
	maxOptions, optionMargin = 16, 10
	// A word gets up to maxCognates transliterations. Only the best inflectedCognates of those,
	// and the best inflectedTop of its extracted translations, are also inflected: the forms of
	// worse ones would be pruned.
	maxCognates, inflectedCognates, inflectedTop = 4, 2, 3
	// A word that occurs commonWord times has reliable translations, and needs no cognates.
	commonWord = 50
	// minDropShare is the share of a word's occurrences that must be unaligned before it may be
	// left out. It keeps a word such as "not" from ever being dropped.
	minDropShare = 0.2
	// smoothing is added to the denominators of both phrase probabilities, so that a pair seen once is not certain.
	smoothing = 0.5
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

// generateWords gives each word of the labels an option that copies it and, if it is rare, its cognates.
func (e *engine) generateWords(ctx context.Context, cognates *spelling.Cognates) error {
	var words []bitext.Word
	for _, i := range e.pending {
		words = append(words, e.labels[i].words...)
	}
	slices.Sort(words)
	words = slices.Compact(words)
	source, target, candidates := &e.corpus.Source, &e.corpus.Target, make([][]spelling.Candidate, len(words))
	err := work.For(ctx, len(words), func(_, i int) error {
		word, seen := source.Words[words[i]], e.seen(e.phrases.Child(trie.Root, words[i]))
		if cognates != nil && e.settings.Cognates && seen.Weighted() < commonWord && spelling.Eligible(word) {
			candidates[i] = cognates.Transliterate(word, maxCognates)
		}
		return nil
	})
	e.generated = map[uint32][]decode.Option{}
	for i, word := range words {
		node := e.phrases.Child(trie.Root, word)
		e.addGenerated(node, target.Add(source.Words[word]), feature.Vector{feature.Unknown: 1}, fromCopy)
		for rank, candidate := range candidates[i] {
			features := feature.Vector{feature.Spelled: 1, feature.Spelling: candidate.Score}
			e.addGenerated(node, target.Add(candidate.Word), features, fromCognate)
			if rank >= inflectedCognates {
				continue
			}
			for _, form := range e.inflect(word, candidate.Word) {
				features[feature.Inflected], features[feature.Inflection], features[feature.ClassInflection] = 1, form.Score, form.ClassScore
				e.addGenerated(node, target.Add(form.Word), features, fromCognate)
			}
		}
	}
	return err
}

// addGenerated gives a phrase an option of one generated word.
func (e *engine) addGenerated(node uint32, word bitext.Word, features feature.Vector, origin string) {
	features[feature.Phrases], features[feature.Words] = 1, 1
	if !e.attested(word) {
		features[feature.Unattested] = 1
	}
	e.generated[node] = append(e.generated[node], decode.Option{Target: []bitext.Word{word}, Features: features, Origin: origin})
}

// pendingPhrases returns the nodes of all phrases of the pending labels.
func (e *engine) pendingPhrases() (nodes []uint32) {
	for _, i := range e.pending {
		e.phrases.Matches(e.labels[i].words, func(_, _ int, node uint32) { nodes = append(nodes, node) })
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// listOptions lists the options of each of the phrases.
func (e *engine) listOptions(ctx context.Context, nodes []uint32) error {
	e.options = make([][]decode.Option, e.phrases.Len())
	scratch := make([][]decode.Option, work.Threads(ctx))
	err := work.Chunks(ctx, len(nodes), 256, func(worker, lo, hi int) error {
		for _, node := range nodes[lo:hi] {
			scratch[worker] = e.candidates(scratch[worker][:0], node)
			e.options[node] = e.prune(e.phrases.Sequence(node), scratch[worker])
		}
		return nil
	})
	for i := 0; err == nil && e.useTopic && i < len(nodes); i++ {
		for _, option := range e.options[nodes[i]] {
			e.target.Prepare(option.Target)
		}
	}
	return err
}

// candidates appends every option of a phrase: those that are extracted for it and for
// its variants, and those that are generated.
func (e *engine) candidates(options []decode.Option, node uint32) []decode.Option {
	edge, words := e.phrases.Edges[node], e.corpus.Source.Words
	options = e.extracted(options, node)
	own := len(options)
	for _, variant := range e.variants[edge.Symbol] {
		other, before := e.phrases.Child(edge.Parent, variant), len(options)
		shortened := len(words[variant]) < len(words[edge.Symbol])
		if seen := e.seen(node); other == trie.Root || !shortened && seen.Weighted() >= commonWord {
			continue
		}
		options = e.extracted(options, other)
		for i := before; i < len(options); i++ {
			f := &options[i].Features
			f[feature.Variant] = 1
			if isBaseForm(words[variant], words[edge.Symbol]) {
				f[feature.Shortened], f[feature.BaseRatio] = 1, log((e.count(variant)+1)/(e.count(edge.Symbol)+1))
			}
		}
		if edge.Parent == trie.Root && isBaseForm(words[variant], words[edge.Symbol]) {
			options = append(options, e.byAnalogy(edge.Symbol, options[before:])...)
		}
	}
	if edge.Parent != trie.Root {
		return append(options, e.generated[node]...)
	}
	seen := e.seen(node)
	for _, variant := range e.variants[edge.Symbol] {
		seen.Add(e.seen(e.phrases.Child(trie.Root, variant)))
	}
	for _, generated := range e.generated[node] {
		at := slices.IndexFunc(options[:own], func(o decode.Option) bool { return slices.Equal(o.Target, generated.Target) })
		if at >= 0 && generated.Origin == fromCognate {
			options[at].Features[feature.Confirmed] = 1
		}
		generated.Features[feature.Needless] = log(1 + seen.Weighted())
		options = append(options, generated)
	}
	return options
}

// extracted appends the options that the tables hold for a phrase, and other inflections of the best.
func (e *engine) extracted(options []decode.Option, node uint32) []decode.Option {
	rows := e.rows(node)
	if len(rows) == 0 {
		return options
	}
	first, source, seen := len(options), e.phrases.Sequence(node), e.seen(node)
	for i := range rows {
		if e.usable(source, &seen, &rows[i]) {
			options = append(options, e.option(source, &seen, &rows[i]))
		}
	}
	if len(source) > 1 || e.corpus.Source.IsFunction(source[0]) {
		return options
	}
	for _, option := range e.topOptions(slices.Clone(options[first:]), inflectedTop) {
		if len(option.Target) != 1 {
			continue
		}
		options = e.appendForms(options, option, e.inflect(source[0], e.corpus.Target.Words[option.Target[0]]))
	}
	return options
}

// rows returns the phrase pairs that the tables hold for a phrase.
func (e *engine) rows(node uint32) (rows []phrasetable.PhrasePair) {
	for _, table := range e.tables {
		rows = phrasetable.Merge(rows, table.Translations[node])
	}
	return rows
}

// topOptions sorts options by their score without the language models, and returns the n best.
func (e *engine) topOptions(options []decode.Option, n int) []decode.Option {
	slices.SortStableFunc(options, func(a, b decode.Option) int {
		return cmp.Compare(b.Features.Dot(&e.weights), a.Features.Dot(&e.weights))
	})
	return options[:min(len(options), n)]
}

// usable reports whether a phrase pair neither drops a word that is mostly translated, nor has stray punctuation.
func (e *engine) usable(source []bitext.Word, seen *phrasetable.Counts, row *phrasetable.PhrasePair) bool {
	if !keepsMarks(e.corpus.Source.Tokens(source), e.corpus.Target.Tokens(row.Target)) {
		return false
	}
	if len(row.Target) == 0 {
		return row.Weighted() >= minDropShare*seen.Weighted()
	}
	words := e.corpus.Target.Words
	return row.Whole > 0 || row.Imported != nil || !bitext.IsPunctuation(words[row.Target[0]]) && !bitext.IsPunctuation(words[row.Target[len(row.Target)-1]]) ||
		slices.ContainsFunc(e.corpus.Source.Tokens(source), bitext.IsPunctuation)
}

// prune returns a copy of the options with the highest estimates. A word's copy always stays, since
// a label may show it to be a name.
func (e *engine) prune(source []bitext.Word, options []decode.Option) (kept []decode.Option) {
	estimates, ranks := make([]float32, len(options)), make([]int, len(options))
	for i := range options {
		e.addClassFeatures(source, &options[i])
		e.addWordCounts(source, &options[i])
		options[i].Isolated = e.models.Isolated(options[i].Target)
		estimates[i], ranks[i] = options[i].Estimate(&e.weights), i
	}
	slices.SortStableFunc(ranks, func(a, b int) int { return cmp.Compare(estimates[b], estimates[a]) })
	for _, i := range ranks {
		o := &options[i]
		repeats := func(other decode.Option) bool {
			return other.Features[feature.Shortened] == o.Features[feature.Shortened] && slices.Equal(other.Target, o.Target)
		}
		if (o.Origin == fromCopy || len(kept) < maxOptions && estimates[i] > estimates[ranks[0]]-optionMargin) && !slices.ContainsFunc(kept, repeats) {
			kept = append(kept, *o)
		}
	}
	return kept
}
