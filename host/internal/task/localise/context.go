package localise

import (
	"context"
	"math"
	"slices"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/decode"
	"github.com/postil/postil/host/internal/task/localise/feature"
	"github.com/postil/postil/sdk"
)

// maxLookalikes is how many of the translated labels that are most like a label advise on it.
const maxLookalikes = 6

// translator is one goroutine's decoder, with the memory of its problems.
type translator struct {
	*engine
	decode.Decoder
	searcher *sparse.Searcher
	pool     []decode.Option
}

// problem gives each phrase of a label its options, with the features that depend on the
// label and its neighbours. It is valid until the next call.
func (t *translator) problem(l *label) *decode.Problem {
	p := &decode.Problem{Length: len(l.words), Reordering: t.order.Predict(&t.corpus.Source, l.words)}
	neighbours, similar, topic := t.advisers(l)
	t.pool = t.pool[:0]
	t.wanted.Matches(l.words, func(start, end int, node uint32) {
		if len(t.options[node]) == 0 {
			return
		}
		first := len(t.pool)
		t.pool = append(t.pool, t.options[node]...)
		span := decode.Span{Start: start, End: end, Options: t.pool[first:]}
		source := l.words[start:end]
		byNeighbours, bySimilar := t.holding(neighbours, source), t.holding(similar, source)
		for i := range span.Options {
			o := &span.Options[i]
			f := &o.Features
			if end == len(l.words) {
				f[feature.ShortHead] = f[feature.Shortened]
			}
			if end-start == len(l.words) {
				asItIs := f[feature.Entry] * (1 - f[feature.Variant]) * (1 - f[feature.Inflected])
				f[feature.WholeEntry], f[feature.KnownLabel] = f[feature.Entry], asItIs*min(1, f[feature.KnownPair])
				if t.style.isName(l.tokens, end-1) {
					f[feature.WholeName] = asItIs
				}
			}
			if len(source) == 1 && len(o.Target) == 1 && t.corpus.Target.Words[o.Target[0]] == t.corpus.Source.Words[source[0]] {
				f[feature.KeptName] = t.style.nameness(l.tokens, start)
			}
			f[feature.Neighbours] = t.support(byNeighbours, o.Target) * float32(end-start)
			f[feature.Similar] = t.support(bySimilar, o.Target) * float32(end-start)
			if topic != nil {
				f[feature.Topic] = t.target.Similarity(topic, o.Target) * float32(end-start)
			}
		}
		p.Spans = append(p.Spans, span)
	})
	return p
}

// adviser is a pair of the corpus that holds another label's translation.
type adviser struct {
	pair   int
	weight float32
}

// advisers returns a label's translated neighbours, the translated labels most like it, and its topic if that counts.
func (t *translator) advisers(l *label) (neighbours, similar []adviser, topic []float32) {
	texts := [][]bitext.Word{l.words}
	for _, i := range l.Neighbours {
		if texts = append(texts, t.labels[i].words); t.knows[t.labels[i].pair] {
			neighbours = append(neighbours, adviser{t.labels[i].pair, 1})
		}
	}
	if t.topical {
		topic = t.source.Project(texts...)
	}
	if t.similar == nil {
		return neighbours, nil, topic
	}
	if t.searcher == nil {
		t.searcher = t.similar.index.Searcher()
	}
	words, values := t.similar.vector(l.words)
	for _, hit := range t.searcher.Top(words, values, maxLookalikes) {
		similar = append(similar, adviser{t.similar.pairs[hit.Row], 4 * hit.Score * hit.Score})
	}
	return neighbours, similar, topic
}

// holding returns the advisers whose labels hold a phrase.
func (t *translator) holding(advisers []adviser, phrase []bitext.Word) (found []adviser) {
	for _, a := range advisers {
		if holds(t.corpus.Source.Text(a.pair), phrase) {
			found = append(found, a)
		}
	}
	return found
}

// support returns the weighted share of the advisers whose translations hold a phrase, less that of the others.
func (t *translator) support(advisers []adviser, phrase []bitext.Word) float32 {
	var votes, all float32
	for _, a := range advisers {
		if all += a.weight; holds(t.corpus.Target.Text(a.pair), phrase) {
			votes += a.weight
		}
	}
	if len(phrase) == 0 {
		return 0
	}
	return (2*votes - all) / (all + 1)
}

func holds(text, phrase []bitext.Word) bool {
	for ; len(text) >= len(phrase); text = text[1:] {
		if slices.Equal(text[:len(phrase)], phrase) {
			return true
		}
	}
	return false
}

// lookalikes finds translated labels by the cosine of their words' IDF values.
type lookalikes struct {
	pairs  []int
	counts []float32 // of each word in their labels
	index  *sparse.Index
}

func newLookalikes(ctx context.Context, c *bitext.Corpus, pairs []int) *lookalikes {
	l := &lookalikes{pairs: pairs, counts: c.Source.Counts(pairs)}
	rows := sdk.Matrix{Width: len(l.counts)}
	for _, p := range pairs {
		rows.Append(l.vector(c.Source.Text(p)))
	}
	l.index = sparse.NewIndex(ctx, rows)
	return l
}

func (l *lookalikes) vector(text []bitext.Word) (words []bitext.Word, values []float32) {
	words = slices.Compact(slices.Sorted(slices.Values(text)))
	var squares float32
	for _, word := range words {
		idf := log(1 + float32(len(l.pairs))/(1+l.counts[word]))
		values, squares = append(values, idf), squares+idf*idf
	}
	for i := range values {
		values[i] /= float32(math.Sqrt(float64(squares)))
	}
	return words, values
}
