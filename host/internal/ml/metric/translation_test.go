package metric

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func firstFour(word string) string { return string([]rune(word)[:min(4, len([]rune(word)))]) }

func translationFigures(hypotheses, references []string) map[string]float64 {
	scores, figures := Translations(hypotheses, references, firstFour), map[string]float64{}
	for _, measure := range scores.Measures {
		figures[measure.Name] = measure.Of(scores.Sums())
	}
	return figures
}

func TestTranslationMeasuresOnSmallCases(t *testing.T) {
	for _, c := range []struct {
		hypothesis, reference string
		want                  map[string]float64
	}{
		{"Pared del vaso, 1.5", "pared del vaso, 1.5", map[string]float64{"exact": 100, "chrf": 100, "bleu": 100, "ter": 0, "wer": 0, "nist": math.Log2(5)}},
		{"", "vaso", map[string]float64{"exact": 0, "chrf": 0, "bleu2": 0, "nist": 0, "meteor": 0, "ter": 100, "wer": 100, "per": 100}},
		{"c d a b", "a b c d", map[string]float64{"per": 0, "wer": 100, "ter": 25, "bleu2": 100 * math.Sqrt(2.0/3), "meteor": 100 * (1 - 0.5/8)}},
		{"buques", "buque", map[string]float64{"exact": 0, "meteor": 50}},
		{"ab", "abc", map[string]float64{"chrf": 100 * 5 * (7.0 / 12) / (4 + 7.0/12)}},
	} {
		got := translationFigures([]string{c.hypothesis}, []string{c.reference})
		for name, want := range c.want {
			if !(math.Abs(got[name]-want) < 1e-9) {
				t.Errorf("%s of %q against %q = %g, want %g", name, c.hypothesis, c.reference, got[name], want)
			}
		}
	}
}

const peerMeasures = `
import json, sys
from nltk.translate import meteor_score, nist_score
from sacrebleu import BLEU, CHRF, TER
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

class Plain:
    def stem(self, word): return word[:4]
    def synsets(self, word): return []

def figures(have, want):
    h, w = ([Tokenizer13a()(text).split() for text in texts] for texts in (have, want))
    peers = {"bleu": BLEU(), "bleu2": BLEU(max_ngram_order=2), "chrf": CHRF(), "ter": TER()}
    return {name: peer.corpus_score(have, [want]).score for name, peer in peers.items()} | {
        "nist": nist_score.corpus_nist([[r] for r in w], h),
        "meteor": 100 * sum(meteor_score.single_meteor_score(r, x, stemmer=Plain(), wordnet=Plain()) for r, x in zip(w, h)) / len(h),
    }

print(json.dumps([figures(*corpus) for corpus in json.load(sys.stdin)]))
`

func TestTranslationMeasuresAgreeWithPeers(t *testing.T) {
	python := cmp.Or(os.Getenv("PYTHON"), "python3")
	if exec.Command(python, "-c", "import nltk, sacrebleu").Run() != nil {
		t.Skip("no Python with nltk and sacrebleu: set PYTHON")
	}
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("de la de pared paredes vaso vasos válvula (renal) 1,5 2-3 anti-c1q l'eau niño. a/b x,")
	text := func(least int) (picked []string) {
		for range least + random.IntN(8) {
			picked = append(picked, words[random.IntN(len(words))])
		}
		return picked
	}
	corpora := make([][2][]string, 12)
	for c := range corpora {
		for range 10 + 5*c {
			want := text(1)
			have := append(text(0), want[random.IntN(len(want)):]...)
			if c%2 == 0 {
				have = shift(want, 0, random.IntN(len(want)), len(want))[random.IntN(2):]
			}
			corpora[c] = [2][]string{append(corpora[c][0], strings.Join(have, " ")), append(corpora[c][1], strings.Join(want, " "))}
		}
	}
	input, _ := json.Marshal(corpora)
	peer := exec.Command(python, "-c", peerMeasures)
	peer.Stdin, peer.Stderr = bytes.NewReader(input), os.Stderr
	output, err := peer.Output()
	var theirs []map[string]float64
	err = cmp.Or(err, json.Unmarshal(output, &theirs))
	if err != nil || len(theirs) != len(corpora) {
		t.Fatal(err, len(theirs))
	}
	for c, corpus := range corpora {
		ours := translationFigures(corpus[0], corpus[1])
		for name, want := range theirs[c] {
			if !(math.Abs(ours[name]-want) < 1e-9) {
				t.Errorf("corpus %d: %s = %g, but the peer has %g", c, name, ours[name], want)
			}
		}
	}
}
