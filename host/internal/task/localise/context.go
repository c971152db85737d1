package localise

import (
	"context"
	"slices"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/decode"
	"github.com/postil/postil/host/internal/task/localise/domain"
	"github.com/postil/postil/host/internal/task/localise/feature"
	"github.com/postil/postil/sdk"
)

// A label's phrases are compared with those of its maxFuzzyMatches most similar translated
// labels. Each counts fuzzyWeight·cosine², so that a cosine of 0.5 counts like one neighbour.
const maxFuzzyMatches, fuzzyWeight = 6, 4

// translator is one goroutine's decoder, with the buffers that it reuses.
type translator struct {
	*engine
	decode.Decoder
	searcher *sparse.Searcher
	pool     []decode.Option
}

// problem collects the translation options of a label's phrases, and adds the features that
// depend on the label and its neighbours. The result is valid until the next call.
func (t *translator) problem(l *label) *decode.Problem {
	p := &decode.Problem{Length: len(l.words), Reordering: t.order.Predict(t.corpus, l.words)}
	neighbours, similar, topic := t.labelContext(l)
	head := t.head(l)
	t.pool = t.pool[:0]
	t.phrases.Matches(l.words, func(start, end int, node uint32) {
		if len(t.options[node]) == 0 {
			return
		}
		first := len(t.pool)
		t.pool = append(t.pool, t.options[node]...)
		span := decode.Span{Start: start, End: end, Options: t.pool[first:]}
		source := l.words[start:end]
		byNeighbours, bySimilar := t.containing(neighbours, source), t.containing(similar, source)
		for i := range span.Options {
			o := &span.Options[i]
			f := &o.Features
			if end == head+1 {
				f[feature.ShortHead], f[feature.CitationForm] = f[feature.Shortened], f[feature.Shortened]*t.cited(l.words[head])
			}
			if end-start == len(l.words) {
				exactEntry := f[feature.Entry] * (1 - f[feature.Variant]) * (1 - f[feature.Inflected])
				f[feature.WholeEntry], f[feature.KnownLabel] = f[feature.Entry], exactEntry*min(1, f[feature.KnownPair])
				if t.style.isName(l.tokens, end-1) {
					f[feature.WholeName] = exactEntry
				}
			}
			if len(source) == 1 && len(o.Target) == 1 && t.corpus.Target.Words[o.Target[0]] == t.corpus.Source.Words[source[0]] {
				f[feature.KeptName] = t.style.nameScore(l.tokens, start)
			}
			f[feature.Neighbours] = t.agreement(byNeighbours, o.Target) * float32(end-start)
			f[feature.Similar] = t.agreement(bySimilar, o.Target) * float32(end-start)
			if topic != nil {
				f[feature.Topic] = t.target.Similarity(topic, o.Target) * float32(end-start)
			}
		}
		p.Spans = append(p.Spans, span)
	})
	return p
}

// contextPair is another label's existing translation, as a corpus pair, with its weight as evidence.
type contextPair struct {
	pair   int
	weight float32
}

// labelContext returns a label's translated neighbours, its fuzzy matches in the translation
// memory and, if the topic feature is on, the CL-ESA projection of it and its neighbours.
func (t *translator) labelContext(l *label) (neighbours, similar []contextPair, topic []float32) {
	texts := [][]bitext.Word{l.words}
	for _, i := range l.Neighbours {
		texts = append(texts, t.labels[i].words)
		if t.trainedOn[t.labels[i].pair] {
			neighbours = append(neighbours, contextPair{t.labels[i].pair, 1})
		}
	}
	if t.useTopic {
		topic = t.source.Project(texts...)
	}
	if t.memory == nil {
		return neighbours, nil, topic
	}
	if t.searcher == nil {
		t.searcher = t.memory.index.Searcher()
	}
	words, values := t.memory.vector(l.words)
	for _, hit := range t.searcher.Top(words, values, maxFuzzyMatches) {
		similar = append(similar, contextPair{t.memory.pairs[hit.Row], fuzzyWeight * hit.Score * hit.Score})
	}
	return neighbours, similar, topic
}

// containing returns the pairs whose source contains a phrase.
func (t *translator) containing(pairs []contextPair, phrase []bitext.Word) (found []contextPair) {
	for _, a := range pairs {
		if contains(t.corpus.Source.Text(a.pair), phrase) {
			found = append(found, a)
		}
	}
	return found
}

// agreement returns (for - against) / (all + 1), where the weight of a pair is for the
// target phrase if its translation contains the phrase, and against it otherwise.
func (t *translator) agreement(pairs []contextPair, phrase []bitext.Word) float32 {
	if len(phrase) == 0 {
		return 0
	}
	var votes, all float32
	for _, a := range pairs {
		all += a.weight
		if contains(t.corpus.Target.Text(a.pair), phrase) {
			votes += a.weight
		}
	}
	return (2*votes - all) / (all + 1)
}

func contains(text, phrase []bitext.Word) bool {
	for ; len(text) >= len(phrase); text = text[1:] {
		if slices.Equal(text[:len(phrase)], phrase) {
			return true
		}
	}
	return false
}

// translationMemory finds fuzzy matches among the translated labels, by the cosine of their IDF-weighted words.
type translationMemory struct {
	pairs  []int
	counts []float32 // of each word in their labels
	index  *sparse.Index
}

func newTranslationMemory(ctx context.Context, c *bitext.Corpus, pairs []int) *translationMemory {
	l := &translationMemory{pairs: pairs, counts: c.Source.Counts(pairs)}
	rows := sdk.Matrix{Width: len(l.counts)}
	for _, p := range pairs {
		rows.Append(l.vector(c.Source.Text(p)))
	}
	l.index = sparse.NewIndex(ctx, rows)
	return l
}

func (l *translationMemory) vector(text []bitext.Word) (words []bitext.Word, values []float32) {
	words = slices.Compact(slices.Sorted(slices.Values(text)))
	for _, word := range words {
		values = append(values, log(1+float32(len(l.pairs))/(1+l.counts[word])))
	}
	domain.Normalise(values)
	return words, values
}
