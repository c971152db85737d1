package embed

import (
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
)

func TestASampleKeepsReviewedDocumentsAndRareLabels(t *testing.T) {
	documents := make([]dataset.Document, 1000)
	for i := range documents {
		documents[i] = dataset.Document{Document: &window.Document{Words: make([]text.Token, 10)}, Annotations: []dataset.Annotation{{Label: 0}}}
	}
	documents[500].Annotations[0].Label = 1
	documents[999].Origin = dataset.Reviewed
	chosen := sample(documents, 2, 500)
	if len(chosen) != 50 || !slices.Contains(chosen, &documents[500]) || !slices.Contains(chosen, &documents[999]) {
		t.Errorf("got %d documents", len(chosen))
	}
}
