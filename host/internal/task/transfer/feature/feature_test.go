package feature_test

import (
	"math"
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/transfer/feature"
	"github.com/postil/postil/host/internal/task/transfer/propose"
	"github.com/postil/postil/host/internal/task/transfer/score"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
	"github.com/postil/postil/sdk"
)

// fitted returns a featurizer of words alone, and the batches that it was fitted to.
// Oak is in all three training spans and elm in one. The last batch is the target's.
func fitted(t *testing.T) (feature.Featurizer, []feature.Batch) {
	_, in := transfertest.NewModel(t, transfertest.Documents("[oak elm|A]", "[oak|A]", "[oak|B]"), transfertest.Documents("[elm|?] [elm ash|?]"))
	in.Space.Settings.Columns.Groups = []string{"word"}
	result := transfertest.Must(in.Space.Fit(t.Context(), in.Data.Documents(true), propose.Given{}.Propose))
	return feature.Featurizer{Space: in.Space, Vocabulary: result.Vocabulary}, result.Batches
}

// valueOf returns a word's value in the first row.
func valueOf(f feature.Featurizer, m sdk.Matrix, word string) float32 {
	number, _ := f.Vocabulary.OfTerm(window.Word, word)
	return score.ValueAt(m, 0, number)
}

func TestIDFIsCountedInTheTrainingDocumentsAlone(t *testing.T) {
	f, batches := fitted(t)
	// By idf = 1 + ln((1 + 3) / (1 + df)), oak has 1 and elm 1 + ln 2.
	if got := valueOf(f, batches[0].Raw, "elm") / valueOf(f, batches[0].Raw, "oak"); !transfertest.Near(got, 1+math.Ln2) {
		t.Errorf("elm counts %v times as much as oak", got)
	}
}

func TestACandidateHasTheSameFeaturesInTrainingAndAfterIt(t *testing.T) {
	f, batches := fitted(t)
	for _, want := range batches {
		got := transfertest.Must(f.Featurize(t.Context(), want.Batch))
		if !slices.Equal(got.Raw.Columns, want.Raw.Columns) || !slices.Equal(got.Raw.Values, want.Raw.Values) {
			t.Errorf("%s: got %v, want %v", want.Doc.Text, got.Raw, want.Raw)
		}
	}
}

func TestTermWeightsScaleRawValuesAndTheCosineNormalisesVectors(t *testing.T) {
	f, batches := fitted(t)
	f.Scale = feature.TermFactors(f.Vocabulary, []string{"oak"}, []float32{3})
	got := transfertest.Must(f.Featurize(t.Context(), batches[0].Batch))
	for word, factor := range map[string]float32{"oak": 3, "elm": 1} {
		if value := valueOf(f, got.Raw, word); !transfertest.Near(value, float64(factor*valueOf(f, batches[0].Raw, word))) {
			t.Errorf("%s has %v", word, value)
		}
	}
	if square := sparse.Dot(got.Vectors, 0, got.Vectors, 0); !transfertest.Near(square, 1) {
		t.Errorf("the vector's squared length is %v", square)
	}
}

func TestProjectionsAppendProductsInTurnAndAreSaved(t *testing.T) {
	f, batches := fitted(t)
	words := f.Width()
	// The first new feature is half the sum of the words. The second is minus twice the first.
	first, second := slices.Repeat([][]float32{{0.5}}, words), append(make([][]float32, words), []float32{-2})
	f.Projections = []sdk.Matrix{transfertest.Matrix(first...), transfertest.Matrix(second...)}
	f.Scale = feature.TermFactors(f.Vocabulary, []string{"oak"}, []float32{1 + math.Ln2})
	file := transfertest.Reopened(func(w *store.Writer) {
		f.Vocabulary.Save(w, "columns")
		f.Save(w, "")
	})
	for name, f := range map[string]feature.Featurizer{"fitted": f, "loaded": feature.Load(file, "", f.Space, 2)} {
		got := transfertest.Must(f.Featurize(t.Context(), batches[0].Batch)).Vectors
		want := []float64{1 / math.Sqrt2, 1 / math.Sqrt2, 1 / math.Sqrt2, -math.Sqrt2}
		if f.Width() != words+2 || got.Width != words+2 || !slices.EqualFunc(got.Values, want, transfertest.Near) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestWithoutRationalesKeepsOnlyTheSentences(t *testing.T) {
	f, _ := fitted(t)
	doc := &transfertest.Analysed(t, "There is an [oak|A] here. It rains.")[0]
	whole := transfertest.Must(f.Featurize(t.Context(), propose.SentenceExamples(doc, doc.Annotations)))
	got := whole.WithoutRationales()
	if sizes := []int{len(whole.Spans), len(got.Spans), got.Gold.Len(), got.Raw.Len(), got.Vectors.Len()}; !slices.Equal(sizes, []int{3, 2, 2, 2, 2}) {
		t.Errorf("got the sizes %v", sizes)
	}
}
