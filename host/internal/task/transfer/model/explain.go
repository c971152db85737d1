package model

import (
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/feature"
	"github.com/postil/postil/host/internal/task/transfer/propose"
	"github.com/postil/postil/host/internal/task/transfer/score"
	"github.com/postil/postil/sdk"
)

// An explanation lists up to maxWords words, and none that adds less than the strongest one's part divided by minorWord.
const maxWords, minorWord = 5, 20

// explain says why a head gave a label to the only candidate of a batch: by the words
// that add most to the sparse score, and by the label's example with the nearest vector.
func (m *Model) explain(ctx context.Context, head int, candidate propose.Batch, label uint32) (*corpus.Explanation, error) {
	batch, err := m.Heads[head].Featurizer.Featurize(ctx, candidate)
	if err != nil {
		return nil, err
	}
	words, err := m.Heads[head].strongestWords(ctx, batch, label)
	if err != nil {
		return nil, err
	}
	explanation := &corpus.Explanation{Words: words}
	if m.Examples == nil {
		m.warnOfExamples.Do(func() {
			hclog.FromContext(ctx).Warn("explanations have no example, since the model holds no source text: train it with --explain to keep some")
		})
		return explanation, nil
	}
	examples, err := m.exampleVectors(ctx, headLabel{head, label})
	if err != nil {
		return nil, err
	}
	var best float32 = -1
	for i := range examples.Len() {
		if similarity := sparse.Dot(batch.Vectors, 0, examples, i); similarity > best {
			best = similarity
			explanation.Example = m.Examples.example(int(m.Examples.first[label]) + i)
		}
	}
	return explanation, nil
}

func (h Head) strongestWords(ctx context.Context, batch feature.Batch, label uint32) ([]string, error) {
	occurrences, err := h.Featurizer.Occurrences(ctx, batch.Batch, nil)
	if err != nil {
		return nil, err
	}
	type contribution struct {
		word  string
		score float32
	}
	var contributions []contribution
	counted, positions := map[uint32]bool{}, map[uint64]int{}
	for _, occurrence := range occurrences {
		number, known := h.Featurizer.Vocabulary.Find(occurrence)
		if !known || occurrence.Word < 0 || counted[number] {
			continue
		}
		form := batch.Doc.Form(int(occurrence.Word))
		if form.Stop && batch.Spans[0].Len() > 1 {
			continue
		}
		counted[number] = true
		i, listed := positions[form.Lower.Hash]
		if !listed {
			i = len(contributions)
			positions[form.Lower.Hash] = i
			contributions = append(contributions, contribution{word: form.Exact.Text})
		}
		contributions[i].score += score.ValueAt(batch.Vectors, 0, number) * score.ValueAt(h.Scorers.Sparse.Rows, int(label), number)
	}
	slices.SortStableFunc(contributions, func(a, b contribution) int { return cmp.Compare(b.score, a.score) })
	words := []string{}
	for _, c := range contributions[:min(len(contributions), maxWords)] {
		if c.score > max(0, contributions[0].score/minorWord) {
			words = append(words, c.word)
		}
	}
	return words, nil
}

// exampleVectors returns the feature vectors of a label's examples under one head.
func (m *Model) exampleVectors(ctx context.Context, key headLabel) (sdk.Matrix, error) {
	e := m.Examples
	if stored, ok := e.vectors.Load(key); ok {
		return stored.(sdk.Matrix), nil
	}
	var vectors sdk.Matrix
	scanner := m.Analyzer.NewScanner()
	for i := e.first[key.label]; i < e.first[key.label+1]; i++ {
		excerpt, span := e.at(int(i))
		analysed, err := scanner.AnalyseWith(ctx, m.Plugins.Tokenizer, excerpt)
		if err != nil {
			return vectors, err
		}
		doc := &dataset.Document{Document: analysed}
		batch, err := m.Heads[key.head].Featurizer.Featurize(ctx, propose.Batch{Doc: doc, Spans: []window.Span{doc.At(span)}})
		if err != nil {
			return vectors, err
		}
		features, values := batch.Vectors.Row(0)
		known, _ := slices.BinarySearch(features, window.Unknown)
		vectors.Append(features[known:], values[known:])
	}
	e.vectors.Store(key, vectors)
	return vectors, nil
}
