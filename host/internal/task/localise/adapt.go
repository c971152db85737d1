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

const (
	// A word's morphological variants differ from it in at most maxEnding final letters, and only
	// its maxVariants most frequent are used: each one adds phrases to extract.
	maxEnding, maxVariants = 3, 3
	// minSentenceWeight is the weight of an irrelevant document in the language model, which keeps its words in the vocabulary.
	minSentenceWeight = 0.1
)

// label is a tokenised label of the ontology.
type label struct {
	*ontology.Label
	tokens []string
	quotes []string      // the single quotes that stand as double ones among the tokens, or nil
	words  []bitext.Word // none if it is too long to translate
	pair   int           // the corpus pair that holds its existing translation, or -1
}

// adaptedSystem is a system with the models that its general training data give for one ontology.
type adaptedSystem struct {
	*system
	settings Settings
	seed     uint64
	labels   []label
	written  []ontology.Label // the labels before their identifiers were split
	style    style
	citation citation
	useTopic bool // whether the topic feature is on

	phrases  *trie.Trie                    // every phrase of a label, and its variants
	variants map[bitext.Word][]bitext.Word // other forms of the labels' words
	parts    map[bitext.Word][]bitext.Word // the two parts of each label word that is a compound
	table    *phrasetable.Table

	words           *ngram.Model        // the general language model, or else the weighted one
	targetCompounds *spelling.Compounds // nil unless the target language compounds
	source, target  *domain.Space       // nil if nothing needs them
}

// adapt trains the models that the labels need. pairs is the result of addExisting.
func (s *system) adapt(ctx context.Context, cfg *Config, labels []ontology.Label, pairs []int) (*adaptedSystem, error) {
	progress := work.Start(ctx, "adapting to the ontology", 0)
	defer progress.Done()
	a := &adaptedSystem{system: s, settings: cfg.Localise, seed: cfg.Seed, labels: make([]label, len(labels)), phrases: trie.New(0)}
	for i := range labels {
		text, quotes := withDoubleQuotes(labels[i].Text)
		l := label{Label: &labels[i], tokens: bitext.Tokenise(text), quotes: quotes, pair: pairs[i]}
		if len(l.tokens) <= decode.MaxTokens {
			l.words = s.corpus.Source.Intern(l.tokens)
		}
		a.labels[i] = l
	}
	s.sourceClasses.Extend(&s.corpus.Source)
	a.style = styleOf(s.corpus, a.labels)
	a.useTopic = *cmp.Or(a.settings.TopicFeature, new(len(s.comparable[0]) > 0))
	if err := a.buildSpaces(ctx); err != nil {
		return nil, err
	}
	weights, err := a.sentenceWeights(ctx)
	if err != nil {
		return nil, err
	}
	a.words = s.general.words
	if weights != nil {
		a.words = wordModel(&s.corpus.Target, a.pairs(bitext.Sentence, bitext.Term), weights, a.settings.ModelOrder)
	}
	return a, a.extractPhrases(ctx)
}

// extractPhrases builds the phrase table of the general data.
func (a *adaptedSystem) extractPhrases(ctx context.Context) (err error) {
	if err := a.findVariants(); err != nil {
		return err
	}
	a.citation = a.findCitation()
	a.collectPhrases()
	a.findCompounds()
	a.table, err = phrasetable.Extract(ctx, a.corpus, a.pairs(bitext.Sentence, bitext.Term, bitext.Name), a.general.marginals, a.phrases, a.domainLexicon(ctx))
	if err == nil {
		a.table.AddImported(a.corpus, a.phrases)
	}
	return err
}

// pairs returns the pairs of the given kinds that the settings allow training on.
func (a *adaptedSystem) pairs(kinds ...bitext.Kind) []int {
	return a.general.pairs(a.corpus, kinds...)
}

func (a *adaptedSystem) texts() (texts [][]bitext.Word) {
	for _, l := range a.labels {
		texts = append(texts, l.words)
	}
	return texts
}

// findVariants finds the words of the corpus that have a label word's stem and nearly its spelling.
func (a *adaptedSystem) findVariants() error {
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
	counts := a.general.sourceCounts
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

// count returns how often the training data have a source word, names aside.
func (a *adaptedSystem) count(word bitext.Word) float32 {
	if int(word) >= len(a.general.sourceCounts) {
		return 0
	}
	return a.general.sourceCounts[word]
}

// collectPhrases builds the filter for phrase extraction: each whole label, its phrases up to
// the longest length, and those with a variant as their last word.
func (a *adaptedSystem) collectPhrases() {
	for _, l := range a.labels {
		for start := range l.words {
			node := uint32(trie.Root)
			for end := start; end < len(l.words) && (start == 0 || end-start < a.settings.PhraseLength); end++ {
				for _, variant := range a.variants[l.words[end]] {
					a.phrases.Add(node, variant)
				}
				node = a.phrases.Add(node, l.words[end])
			}
		}
	}
}

// buildSpaces builds both languages' concept spaces for CL-ESA and ONETA, if an adaptation uses them.
func (a *adaptedSystem) buildSpaces(ctx context.Context) (err error) {
	if !a.useTopic && !a.settings.WeightedModel && (!a.settings.DomainLexicon || len(a.comparable[0]) == 0) {
		return nil
	}
	concepts := a.concepts()
	if len(concepts[0]) == 0 {
		return errors.New("localise.topic_feature and localise.weighted_model need comparable documents or parallel text")
	}
	a.source, err = domain.NewSpace(ctx, &a.corpus.Source, concepts[0])
	if err != nil {
		return err
	}
	a.source.Prepare(slices.Concat(a.texts()...))
	a.target, err = domain.NewSpace(ctx, &a.corpus.Target, concepts[1])
	return err
}

// domainLexicon returns the function that gives a pair's share in the domain lexicon, or nil if that is off.
func (a *adaptedSystem) domainLexicon(ctx context.Context) func(pair int) float32 {
	if !a.settings.DomainLexicon {
		return nil
	}
	shares, categories := domain.Lexicon(a.corpus, domain.Selection{
		Labels: a.texts(), Titles: a.titleCategories, Threshold: a.settings.CategoryThreshold, Source: a.source, Target: a.target,
	})
	if len(a.titleCategories) > 0 {
		hclog.FromContext(ctx).Info("chose categories", "count", len(categories), "first", categories[:min(len(categories), 5)])
	}
	return shares
}

// sentenceWeights returns each pair's weight in the general language model, or nil if that is
// not weighted. A sentence counts by its document's ONETA relevance, and the mean stays 1.
func (a *adaptedSystem) sentenceWeights(ctx context.Context) ([]float32, error) {
	if !a.settings.WeightedModel {
		return nil, nil
	}
	weights := slices.Repeat([]float32{1}, a.corpus.Len())
	documents := a.documents()
	if a.arpaModel != nil || len(documents) == 0 {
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
			weights[p] = minSentenceWeight + (1-minSentenceWeight)*relevance[i]*float32(len(documents))/sum
		}
	}
	return weights, err
}
