package model

import (
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
)

func TestAModelKeepsOnlySoManyExamplesOfALabel(t *testing.T) {
	source := slices.Repeat([]corpus.Document{{Text: "a high fever", Spans: []corpus.Span{{Start: 7, End: 12, Label: "A"}}}}, MaxExamples+1)
	source = append(source, corpus.Document{Text: "a dry cough", Spans: []corpus.Span{{Start: 6, End: 11, Label: "B"}}})
	data, err := dataset.New(t.Context(), *config.Default[text.Settings](), window.Settings{}, dataset.Inputs{Source: corpus.Of(source)})
	if err != nil {
		t.Fatal(err)
	}
	got := ChooseExamples(data, slices.Repeat([]float32{1}, len(source))).first
	if want := []uint32{0, MaxExamples, MaxExamples + 1}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
