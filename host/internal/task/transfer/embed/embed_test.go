package embed_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/embed"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
)

// meanSquare returns the mean square of the mean of the documents' standardised word vectors.
func meanSquare(e *embed.Embedder, documents []dataset.Document) float32 {
	sum, word, words := make([]float32, e.WordWidth()), make([]float32, e.WordWidth()), 0
	for i := range documents {
		for w := range documents[i].Words {
			e.Word(word, &documents[i], w)
			f32.Add(sum, sum, word)
			words++
		}
	}
	return f32.SumOfSquares(sum) / float32(words*words*len(sum))
}

func TestCentringRemovesAShiftOfDomain(t *testing.T) {
	far := transfertest.Documents(slices.Repeat([]string{transfertest.Word(900) + " " + transfertest.Word(901) + "."}, 5000)...)
	_, in := transfertest.NewModel(t, transfertest.Names(1, 300, 6), far)
	in, sample := transfertest.Embedded(t, in, true)
	e := in.Space.Embedder
	before, shift := meanSquare(e, in.Data.Target), e.MeasureShift(sample)
	e.Centre(shift)
	if after := meanSquare(e, in.Data.Target); before < 0.1 || shift.Distance < 0.1 || after > before/20 || meanSquare(e, in.Data.Training) > 1e-4 {
		t.Errorf("the mean went from %v to %v, at a distance of %v", before, after, shift.Distance)
	}
}

func TestAShiftTellsHowManyMentionsTheTargetHas(t *testing.T) {
	var plain []string
	for i := range 3000 {
		plain = append(plain, "The "+transfertest.Word(i%30)+" "+transfertest.Word(i/30%30)+".")
	}
	for want, target := range map[float32][]corpus.Document{0: transfertest.Documents(plain...), 1: transfertest.Names(2, 300, 6)} {
		_, in := transfertest.NewModel(t, transfertest.Names(1, 300, 6), target)
		in, sample := transfertest.Embedded(t, in, true)
		if shift := in.Space.Embedder.MeasureShift(sample); max(shift.MentionRatio-want, want-shift.MentionRatio) > 0.3 || want == 1 && shift.LosesRecall() {
			t.Errorf("got the ratio %v at a distance of %v, want %v", shift.MentionRatio, shift.Distance, want)
		}
	}
	if !(embed.Shift{Distance: 0.02, MentionRatio: -0.3}).LosesRecall() || (embed.Shift{Distance: 0.02, MentionRatio: 0.3}).LosesRecall() {
		t.Error("only a negative ratio is a loss of recall")
	}
}

func TestEveryWordOfALongDocumentGetsItsOwnVector(t *testing.T) {
	var content strings.Builder
	for i := range 500 {
		fmt.Fprintf(&content, "The %s 🙂 %s.\r\n", transfertest.Word(i), transfertest.Word(0))
	}
	_, in := transfertest.NewModel(t, transfertest.Documents("[A|a] "+content.String()), nil)
	in, _ = transfertest.Embedded(t, in, true)
	e, doc := in.Space.Embedder, &in.Data.Training[0]
	cosine := func(i, j int) float32 {
		a, b := make([]float32, e.WordWidth()), make([]float32, e.WordWidth())
		e.Word(a, doc, i)
		e.Word(b, doc, j)
		f32.Normalize(a, a)
		f32.Normalize(b, b)
		return f32.DotProduct(a, b)
	}
	last := len(doc.Words) - 1
	if !e.Covers(doc) || cosine(6, last) <= max(cosine(6, last-1), cosine(6, last-2)) {
		t.Errorf("%d vectors for %d words, and the same word has the cosine %v", doc.Vectors.Rows, len(doc.Words), cosine(6, last))
	}
}
