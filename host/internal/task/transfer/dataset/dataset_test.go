package dataset_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
)

func TestLabelsAreNumberedInOrderAndTheTargetsAreDropped(t *testing.T) {
	source := transfertest.Documents("🙂 A [dry cough|Z] and a [fever|B].")
	source[0].Spans = append(source[0].Spans, source[0].Spans[0])
	data := transfertest.Dataset(t, dataset.Inputs{Source: corpus.Of(source), Target: corpus.Of(transfertest.Documents("A [rash|Z]."))})
	var got []string
	for _, doc := range data.Documents(true) {
		for _, a := range doc.Annotations {
			got = append(got, fmt.Sprint(a.Of(doc.Text), " ", a.Label))
		}
	}
	if want := []string{"dry cough 1", "fever 0", "rash 0"}; !slices.Equal(got, want) || !slices.Equal(data.Labels, []string{"B", "Z"}) {
		t.Errorf("got %q with the labels %q, want %q", got, data.Labels, want)
	}
}

func TestReviewsAndNamesAreTrainingDocuments(t *testing.T) {
	data := transfertest.Dataset(t, dataset.Inputs{
		Source:   corpus.Of(transfertest.Documents("A [cough|A].")),
		Reviewed: corpus.Of(transfertest.Documents("A [rash|B].")),
		Target:   corpus.Of(transfertest.Documents("A rash.", "No news.")),
		Labels:   []corpus.Label{{ID: "C", Name: "Urticaria", Synonyms: []string{"hives"}}},
	})
	var got []string
	for _, doc := range data.Training {
		got = append(got, doc.Text+"|"+data.Labels[doc.Annotations[0].Label])
	}
	if want := []string{"A cough.|A", "A rash.|B", "Urticaria|C", "hives|C"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if len(data.Target) != 1 || data.Target[0].Text != "No news." {
		t.Errorf("the target has %d documents, want only the one without a review", len(data.Target))
	}
}

func TestHalvesPartEachPairAndNeverHoldOutAName(t *testing.T) {
	source := transfertest.Passages{Documents: 40, Topics: 2}.Generate()
	data := transfertest.Dataset(t, dataset.Inputs{Source: corpus.Of(source), Labels: []corpus.Label{{ID: "C", Name: "hives"}}})
	halves := data.Halves(1)
	for i := 0; i < len(source); i += 2 {
		if min(halves[i], halves[i+1]) != 0 || max(halves[i], halves[i+1]) != 1 {
			t.Errorf("documents %d and %d are in the folds %v", i, i+1, halves[i:i+2])
		}
	}
	if name := halves[len(source)]; name != -1 {
		t.Errorf("the name is in fold %d", name)
	}
	if !slices.Equal(halves, data.Halves(1)) || slices.Equal(halves, data.Halves(2)) {
		t.Error("the seed does not decide the folds")
	}
}

func TestUncheckedSuggestionsAreNeitherPositivesNorNegatives(t *testing.T) {
	source := transfertest.Documents("A [rash|A] and a [cough|B].", "A [cough|B].", "Nothing.")
	source[0].Spans[1].Suggested = true
	source[1].Spans[0].Suggested = true
	got := transfertest.Must(corpus.Collect(dataset.WithoutSuggestions(corpus.Of(source), hclog.NewNullLogger())))
	if len(got) != 2 || transfertest.Found(got[0]) != "rash|A; cough|?" || got[1].Text != "Nothing." {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyANewWordWithANearVectorGetsASubstitute(t *testing.T) {
	path := filepath.Join(t.TempDir(), "words.vec")
	if err := os.WriteFile(path, []byte("3 2\nfever 1 0\npyrexia 0.8 0.6\ntrain 0.28 0.96\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	features := *config.Default[window.Settings]()
	features.Columns.Vectors = config.Path(path)
	in := dataset.Inputs{Source: corpus.Of(transfertest.Documents("He has a [fever|A].")), Target: corpus.Of(transfertest.Documents("fever pyrexia train"))}
	got := transfertest.Must(dataset.New(transfertest.Quiet(t), text.Settings{Language: "en"}, features, in)).Analyzer.Substitutes
	if len(got) != 1 || got["pyrexia"].Term != "fever" || !transfertest.Near(got["pyrexia"].Cosine, 0.8) {
		t.Errorf("got %v", got)
	}
}
