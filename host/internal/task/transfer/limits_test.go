package transfer

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/propose/phrase"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
	"github.com/postil/postil/sdk"
)

func TestAPhraseIsFoundUpToTheLimit(t *testing.T) {
	for _, size := range []int{phrase.MaxWords, phrase.MaxWords + 1} {
		var words []string
		for i := range size {
			words = append(words, fmt.Sprintf("w%c", 'a'+i))
		}
		name, around := strings.Join(words, " "), strings.Repeat(" and so on", size)
		source := transfertest.Documents(slices.Repeat([]string{"She had a [cough|A], a [cold|A] and [" + name + "|A]" + around}, 5)...)
		got := transfertest.Found(suggest(t, settings(t, "", "windows.find=phrases"), source, "He has "+name+around, Options{}))
		if slices.Contains(strings.Split(got, "; "), name+"|A") != (size <= phrase.MaxWords) {
			t.Errorf("%d words: got %q", size, got)
		}
	}
}

func TestALongDocumentIsScoredInBatchesAsAWhole(t *testing.T) {
	in := bundledPair(t)
	m := fit(t, settings(t, ""), in)
	h, text := m.Heads[len(m.Heads)-1], transfertest.Read(t, bundled+"target.jsonl")[0].Text+" "
	doc := &dataset.Document{Document: m.Analyzer.NewScanner().Analyse(strings.Repeat(text, 200_000/len(text)))}
	candidates, err := h.Featurizer.Featurize(transfertest.Quiet(t), h.Proposer.Propose(doc))
	if err != nil {
		t.Fatal(err)
	}
	whole, err := h.Score(transfertest.Quiet(t), candidates)
	if err != nil {
		t.Fatal(err)
	}
	held, similarity := 0, h.Featurizer.Similarity
	h.Featurizer.Similarity = func(ctx context.Context) sdk.Similarity { return watched{similarity(ctx), &held} }
	batched, err := h.Predict(transfertest.Quiet(t), doc)
	if err != nil || !reflect.DeepEqual(batched.Labels(), whole.Labels()) {
		t.Errorf("the scores differ, with the error %v", err)
	}
	if held == 0 || held > len(whole.Spans)/2 {
		t.Errorf("%d of %d vectors were held at once", held, len(whole.Spans))
	}
	ctx, cancel := context.WithCancel(transfertest.Quiet(t))
	cancel()
	if _, err := m.AnnotateOne(ctx, corpus.Document{Text: text}, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call: got %v", err)
	}
}

// watched notes the largest batch that a similarity transforms.
type watched struct {
	sdk.Similarity
	largest *int
}

func (w watched) Windows(vectors sdk.Matrix, notes []float32) error {
	*w.largest = max(*w.largest, vectors.Len())
	return w.Similarity.Windows(vectors, notes)
}
