package transfertest

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/nlp/encoder/encodertest"
	"github.com/postil/postil/host/internal/task/transfer/embed"
	"github.com/postil/postil/host/internal/task/transfer/train"
)

// Encoder returns the folder of a tiny encoder with random weights. It knows no meaning,
// but gives each made-up word up to Word(999) a vector of its own. The test gets caches
// of its own, so that it neither fills nor clears the user's.
func Encoder(t *testing.T) string {
	encodertest.Isolate(t)
	tiny := encodertest.Tiny()
	for i := range 1000 {
		tiny.Words = append(tiny.Words, Word(i))
	}
	return tiny.Folder(t)
}

// Embedded returns the inputs with the tiny encoder, and the sample that was encoded. With words, it gives word vectors.
func Embedded(t *testing.T, in train.Inputs, words bool) (train.Inputs, embed.Sample) {
	embedder := embed.New(Quiet(t), Must(encoder.Open(Quiet(t), Encoder(t))), words)
	t.Cleanup(embedder.Close)
	sample := embedder.Sample(in.Data)
	if err := embedder.Fit(Quiet(t), sample); err != nil {
		t.Fatal(err)
	}
	in.Data, in.Space.Embedder = sample.Data, embedder
	return in, sample
}

// Names returns documents in which names of one or two words stand among common words.
// A name's last word says its label, of which there are that many.
func Names(seed uint64, documents, labels int) []corpus.Document {
	const commonWords, firstNames = 30, 5
	random := rand.New(rand.NewPCG(seed, 0))
	texts := make([]string, documents)
	for i := range 4 * documents {
		name := Word(commonWords + firstNames + i%labels)
		if random.IntN(2) == 0 {
			name = Word(commonWords+random.IntN(firstNames)) + " " + name
		}
		texts[i/4] += fmt.Sprintf("The %s [%s|L%03d] %s. ", Word(random.IntN(commonWords)), name, i%labels, Word(random.IntN(commonWords)))
	}
	return Documents(texts...)
}
