package localise

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/decode"
	"github.com/postil/postil/host/internal/task/localise/domain"
	"github.com/postil/postil/host/internal/task/localise/ngram"
	"github.com/postil/postil/host/internal/task/localise/ontology"
	"github.com/postil/postil/host/internal/task/localise/phrasetable"
	"github.com/postil/postil/host/internal/task/localise/spelling"
	"github.com/postil/postil/host/internal/task/localise/trie"
)

// label is an ontology's label, cut into words.
type label struct {
	*ontology.Label
	tokens []string
	words  []bitext.Word // none if it is too long to translate
	pair   int           // of the corpus, that holds its existing translation; or -1
}

// adapted is what a system's general data say about one ontology.
type adapted struct {
	*system
	settings Settings
	seed     uint64
	labels   []label
	style    style
	topical  bool // whether the topic feature is on

	wanted   *trie.Trie                    // every phrase of a label, and its variants
	variants map[bitext.Word][]bitext.Word // other forms of the labels' words
	parts    map[bitext.Word][]bitext.Word // of those that are compounds
	table    *phrasetable.Table
	classes  classes

	general, endings *ngram.Model
	speller          *spelling.Cognates // of all the data; may be nil
	linked           []spelling.Pair
	inflections      spelling.Endings
	joiner           *spelling.Compounds // nil unless the target language compounds
	source, target   *domain.Space       // nil if nothing needs them
}

// adapt draws from the system what the labels need. pairs is as remember returns it.
func (s *system) adapt(ctx context.Context, cfg *Config, labels []ontology.Label, pairs []int) (*adapted, error) {
	progress := work.Start(ctx, "adapting to the ontology", 0)
	defer progress.Done()
	a := &adapted{system: s, settings: cfg.Localise, seed: cfg.Seed, labels: make([]label, len(labels)), wanted: trie.New(0)}
	for i := range labels {
		l := label{Label: &labels[i], tokens: bitext.Tokenise(labels[i].Text), pair: pairs[i]}
		if len(l.tokens) <= decode.MaxTokens {
			l.words = s.corpus.Source.Intern(l.tokens)
		}
		a.labels[i] = l
	}
	a.style = styleOf(s.corpus, a.labels)
	a.topical = *cmp.Or(a.settings.TopicFeature, new(len(s.comparable[0]) > 0))
	if err := a.openSpaces(ctx); err != nil {
		return nil, err
	}
	weights, err := a.sentenceWeights(ctx)
	if err != nil {
		return nil, err
	}
	// The stages only read the corpus and its vocabularies.
	stages := []func() error{
		func() error { return a.extractPhrases(ctx) },
		func() error { a.trainGeneral(weights); return nil },
		func() error { a.learnSpelling(); return nil },
		func() error { a.trainEndings(); return nil },
	}
	return a, work.For(ctx, len(stages), func(_, i int) error {
		defer progress.Add(1)
		return stages[i]()
	})
}

// extractPhrases builds the phrase table of the general data.
func (a *adapted) extractPhrases(ctx context.Context) (err error) {
	if err = a.findVariants(); err != nil {
		return err
	}
	a.wantPhrases()
	a.findCompounds()
	if a.table, err = phrasetable.Extract(ctx, a.corpus, a.pairs(bitext.Sentence, bitext.Term, bitext.Name), a.wanted, a.domainLexicon(ctx)); err == nil {
		a.table.AddImported(a.corpus, a.wanted)
	}
	return err
}

// pairs returns the pairs of the given kinds that the settings let count.
func (a *adapted) pairs(kinds ...bitext.Kind) []int {
	return a.corpus.Pairs(slices.DeleteFunc(kinds, func(kind bitext.Kind) bool {
		return !a.settings.DomainLexicon && (kind == bitext.Term || kind == bitext.Name) || !a.settings.LearnFromOntology && kind == bitext.Known
	})...)
}

func (a *adapted) texts() (texts [][]bitext.Word) {
	for _, l := range a.labels {
		texts = append(texts, l.words)
	}
	return texts
}

// findVariants finds the words of the corpus that have a label word's stem and nearly its spelling.
func (a *adapted) findVariants() error {
	const maxEnding, maxVariants = 3, 3
	if !a.settings.Inflections {
		return nil
	}
	side := &a.corpus.Source
	analyzer, err := bitext.Analyzer(side.Language, true)
	if err != nil {
		return err
	}
	start := func(word string) string { return word[:min(len(word), 3)] }
	byStart, listed := map[string][]bitext.Word{}, map[bitext.Word]bool{}
	for _, word := range slices.Concat(a.texts()...) {
		if spelled := side.Words[word]; !listed[word] && !side.IsFunction(word) && len(spelled) > maxEnding {
			byStart[start(spelled)], listed[word] = append(byStart[start(spelled)], word), true
		}
	}
	a.variants = map[bitext.Word][]bitext.Word{}
	counts := side.Counts(a.pairs(bitext.Sentence, bitext.Term, bitext.Known))
	for other, count := range counts {
		if count == 0 || side.IsFunction(bitext.Word(other)) {
			continue
		}
		for _, word := range byStart[start(side.Words[other])] {
			if x, y := side.Words[word], side.Words[other]; x != y && spelling.DifferInSuffix(x, y, maxEnding) && analyzer.Word(x).Term == analyzer.Word(y).Term {
				a.variants[word] = append(a.variants[word], bitext.Word(other))
			}
		}
	}
	for word, others := range a.variants {
		slices.SortStableFunc(others, func(x, y bitext.Word) int { return int(counts[y] - counts[x]) })
		a.variants[word] = others[:min(len(others), maxVariants)]
	}
	return nil
}

// wantPhrases lists each label, its phrases up to the longest length, and their variants.
func (a *adapted) wantPhrases() {
	for _, l := range a.labels {
		for start := range l.words {
			node := uint32(trie.Root)
			for end := start; end < len(l.words) && (start == 0 || end-start < a.settings.PhraseLength); end++ {
				for _, variant := range a.variants[l.words[end]] {
					a.wanted.Add(node, variant)
				}
				node = a.wanted.Add(node, l.words[end])
			}
		}
	}
}

// openSpaces builds the concept spaces, if an adaptation uses them.
func (a *adapted) openSpaces(ctx context.Context) (err error) {
	if !a.topical && !a.settings.WeightedModel && (!a.settings.DomainLexicon || len(a.comparable[0]) == 0) {
		return nil
	}
	concepts := a.concepts()
	if len(concepts[0]) == 0 {
		return errors.New("localise.topic_feature and localise.weighted_model need comparable documents or parallel text")
	}
	if a.source, err = domain.NewSpace(ctx, &a.corpus.Source, concepts[0]); err != nil {
		return err
	}
	a.source.Prepare(slices.Concat(a.texts()...))
	a.target, err = domain.NewSpace(ctx, &a.corpus.Target, concepts[1])
	return err
}

// domainLexicon returns each pair's share in the domain lexicon, or nil if that is off.
func (a *adapted) domainLexicon(ctx context.Context) []float32 {
	if !a.settings.DomainLexicon {
		return nil
	}
	shares, categories := domain.Lexicon(a.corpus, domain.Selection{
		Labels: a.texts(), Titles: a.filings, Threshold: a.settings.CategoryThreshold, Source: a.source, Target: a.target,
	})
	if len(a.filings) > 0 {
		hclog.FromContext(ctx).Info("chose categories", "count", len(categories), "first", categories[:min(len(categories), 5)])
	}
	return shares
}

// sentenceWeights returns how much each pair counts in the general language model. Where
// that is weighted, a sentence counts by its document's relevance, and the mean stays 1.
func (a *adapted) sentenceWeights(ctx context.Context) ([]float32, error) {
	const floor = 0.1 // what a document of no relevance still counts, so that its words are known
	weights := slices.Repeat([]float32{1}, a.corpus.Len())
	if !a.settings.WeightedModel {
		return weights, nil
	}
	documents := a.documents()
	if a.given != nil || len(documents) == 0 {
		return nil, errors.New("localise.weighted_model needs parallel text, and cannot weigh a ready-made language model")
	}
	texts := make([][][]bitext.Word, len(documents))
	for i, pairs := range documents {
		for _, p := range pairs {
			texts[i] = append(texts[i], a.corpus.Target.Text(p))
		}
	}
	relevance, err := domain.Relevance(ctx, a.source, a.target, a.texts(), texts)
	var sum float32
	for _, r := range relevance {
		sum += r
	}
	for i := 0; sum > 0 && i < len(documents); i++ {
		for _, p := range documents[i] {
			weights[p] = floor + (1-floor)*relevance[i]*float32(len(documents))/sum
		}
	}
	return weights, err
}
