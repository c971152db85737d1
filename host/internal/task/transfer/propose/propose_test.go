package propose_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/propose"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
)

// listed returns a batch's candidates, each with its gold labels if the batch has gold.
func listed(b propose.Batch) string {
	var all []string
	for i, span := range b.Spans {
		candidate := span.Of(b.Doc.Text)
		if b.Gold.Len() > 0 {
			labels, _ := b.Gold.Row(i)
			candidate += fmt.Sprint(labels)
		}
		all = append(all, candidate)
	}
	return strings.Join(all, "; ")
}

func TestEachProposerChoosesItsCandidates(t *testing.T) {
	doc := &transfertest.Analysed(t, "Red [oak|A] trees. Tall [elm trees|B].")[0]
	for want, proposer := range map[string]propose.Proposer{
		"oak; elm trees":                  propose.Given{},
		"Red oak trees.; Tall elm trees.": propose.Sentences{},
		"Red oak trees. Tall; elm trees":  propose.Tumbling{Find: window.FindSize, Size: 4},
		"Red oak; trees. Tall; elm trees": propose.Tumbling{Find: window.FindCount, Count: 3},
	} {
		if got := listed(proposer.Propose(doc)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestASpanWithTwoLabelsIsOneCandidate(t *testing.T) {
	doc := &transfertest.Analysed(t, "An [oak|A] and an [elm|B].")[0]
	annotations := slices.Insert(slices.Clone(doc.Annotations), 1, dataset.Annotation{Span: doc.Annotations[0].Span, Label: 1})
	if got := listed(propose.Annotated(doc, annotations)); got != "oak[0 1]; elm[1]" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyACandidateOnTheSameWordsIsGold(t *testing.T) {
	doc := &transfertest.Analysed(t, "[red oak|A] trees")[0]
	batch := propose.Batch{Doc: doc}
	for hi := 1; hi <= 3; hi++ {
		batch.Spans = append(batch.Spans, doc.Over(window.Run{Hi: hi}))
	}
	if got := listed(batch.WithExactGold(doc.Annotations)); got != "red[]; red oak[0]; red oak trees[]" {
		t.Errorf("got %q", got)
	}
}

func TestSentencesTakeLabelsByOverlapAndSmallAnnotationsAreRationales(t *testing.T) {
	for _, c := range []struct {
		marked, want string
		rationales   int
	}{
		{"[Pay the bill.|A] It rains.", "Pay the bill.[0]; It rains.[]", 0},
		{"Now [pay the whole bill|A].", "Now pay the whole bill.[0]", 0},
		{"[Pay the bill. Do it now.|A]", "Pay the bill.[0]; Do it now.[0]", 0},
		{"[Pay the bill. It|A] rains all day.", "Pay the bill.[0]; It rains all day.[]", 0},
		{"You must pay [the bill|A] today. It rains.", "You must pay the bill today.[0]; It rains.[]; the bill[0]", 1},
	} {
		doc := &transfertest.Analysed(t, c.marked)[0]
		if got := propose.SentenceExamples(doc, doc.Annotations); listed(got) != c.want || got.Rationales != c.rationales {
			t.Errorf("%s: got %q with %d rationales", c.marked, listed(got), got.Rationales)
		}
	}
}

func TestPhrasesAreLearnedOnlyFromDocumentsWithWeight(t *testing.T) {
	documents := transfertest.Analysed(t, "He has a [cough|A] today.", "She has a [rash|B] today.", "A cough and a rash.")
	annotations := func(doc *dataset.Document) []dataset.Annotation { return doc.Annotations }
	batch := transfertest.Must(propose.PhraseLearner{Documents: documents, Annotations: annotations, Seed: 1}.Fit(t.Context(), []float32{1, 0, 0})).Propose(&documents[2])
	var known []string
	for i, span := range batch.Spans {
		if batch.Evidence[i].Known() {
			known = append(known, span.Of(batch.Doc.Text))
			// The one occurrence that counts is in the first document.
			if got := batch.Evidence[i].Terms.LogSeen; !transfertest.Near(got, math.Ln2) {
				t.Errorf("ln(1 + occurrences) is %v", got)
			}
		}
	}
	if !slices.Equal(known, []string{"cough"}) {
		t.Errorf("got %q", known)
	}
}
