package ngram

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFractionalCountsGiveDistributions(t *testing.T) {
	const symbols = 9
	random := rand.New(rand.NewPCG(1, 1))
	for order := 1; order <= 5; order++ {
		counter := NewCounter(order, 0)
		for range 40 {
			counter.Add([]uint32{random.Uint32N(3), random.Uint32N(7), random.Uint32N(5), random.Uint32N(7)}, 0.01+2*random.Float32())
		}
		m := counter.Model(symbols)
		for state := range State(len(m.histories)) {
			end, _ := m.Score(state, End)
			sum := math.Exp(float64(end))
			for symbol := range uint32(symbols) {
				score, _ := m.Score(state, symbol)
				sum += math.Exp(float64(score))
			}
			if !(math.Abs(sum-1) < 1e-4) {
				t.Fatalf("order %d: the probabilities in state %d sum to %g", order, state, sum)
			}
		}
	}
}

func log10(m *Model, text ...uint32) (sum float64) {
	state := m.Start()
	for _, symbol := range append(text, End) {
		var score float32
		score, state = m.Score(state, symbol)
		sum += float64(score) / math.Ln10
	}
	return sum
}

func TestWeightsDecide(t *testing.T) {
	counter := NewCounter(3, 0)
	counter.Add([]uint32{0, 1}, 0.9)
	counter.Add([]uint32{0, 2}, 0.1)
	if m := counter.Model(3); log10(m, 0, 1) <= log10(m, 0, 2) {
		t.Error("the heavier text is not the likelier")
	}
}

const sample = `\data\
ngram 1=5

\1-grams:
-99	<s>	-0.5
-1	</s>
-2	a	-0.25
-3	b	-0.125
-6	<unk>

\2-grams:
-0.5	<s> a	-1

\3-grams:
-0.75	<s> a b

\end\
`

func readSample(t *testing.T, text string) (*Model, error) {
	path := filepath.Join(t.TempDir(), "m.arpa")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadARPA(path, "", func(word string) uint32 { return uint32(word[0]) })
}

func TestARPA(t *testing.T) {
	m, err := readSample(t, sample)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[[2]uint32]float64{
		{'a', 'b'}: -0.5 - 0.75 - 0.125 - 1,
		{'a', 'a'}: -0.5 - 1 - 0.25 - 2 - 0.25 - 1,
		{'b', 'z'}: -0.5 - 3 - 0.125 - 6 - 1,
	} {
		if got := log10(m, text[:]...); math.Abs(got-want) > 1e-4 {
			t.Errorf("%c scores %g, want %g", text, got, want)
		}
	}
	if _, err := readSample(t, "\\1-grams:\n-1\t10\u00a0km\t-0.5\n\\end\\\n"); err != nil {
		t.Errorf("a word with a no-break space: %v", err)
	}
	deep := `\1-grams: \2-grams: \3-grams: \4-grams: \5-grams: \6-grams: \7-grams: \8-grams: \9-grams: \10-grams: \11-grams: \12-grams: \13-grams:`
	for text, want := range map[string]string{
		strings.TrimSuffix(sample, "\\end\\\n"): "no whole ARPA model",
		strings.Replace(sample, "-3", "nan", 1): "m.arpa:8: expected a log probability",
		strings.ReplaceAll(deep, " ", "\n"):     "past the limit of 12",
	} {
		if _, err := readSample(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzARPA(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		if m, err := readSample(t, text); err == nil && math.IsNaN(log10(m, 'a', 'b', 'c')) {
			t.Error("a score is not a number")
		}
	})
}
