package encoder

import (
	"encoding/binary"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/nlp/encoder/bert"
	"github.com/postil/postil/host/internal/nlp/subword"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/files"
)

var (
	transformers = flag.String("transformers", "", "a Python with torch and transformers, to compare the real models with")
	documents    = flag.Int("documents", 5, "how many documents of each shared corpus are tokenised")
	references   = flag.String("references", "", "a folder that keeps the results of transformers for a second run")
)

// sentences are encoded. None is in the calibration text.
var sentences = []string{
	"Marta Okafor left Rotterdam for the Siemens office in Nairobi last March.",
	"Mutations in the ATP7B gene cause Wilson's disease, a disorder of copper metabolism.",
	"The keyboard feels cheap, but the fans are quiet and it boots in 8 seconds.",
	"Neither party shall be liable for indirect or consequential damages.",
	"Der Bundesrat hat das Gesetz über erneuerbare Energien gestern gebilligt.",
	"ذَهَبَ الطَّالِبُ إِلَى الجَامِعَةِ فِي الصَّبَاحِ، ثم عاد ٣ مرات.",
	"北京大学的学生今天参观了故宫博物院。",
	"Great trip 👩‍👩‍👧 🇵🇹👍🏽 cafe\u0301 nai\u0308ve!",
}

// awkward texts are only tokenised.
var awkward = []string{
	"", " ", "  two  spaces\t\ttabs\n\nlines \r\n end  ", "it's we'll I'M 'd ''s 'tis",
	"a [SEP] b[MASK]c <s> x <mask> y  <mask></s><pad>[UNK]", "İstanbul ΟΔΥΣΣΕΥΣ Straße ǅ ﬁne ½ ㍿ ｆｕｌｌ ｶﾞｷﾞ",
	"Z\u0351\u036b\u0343a\u0300\u0323lgo e\u0301\u0301 \u0301alone Vie\u0323\u0302t", "한국어 \u1112\u1161\u11ab हिन्दी ภาษาไทย עִבְרִית ﷺ ﻻ",
	"zero\u200bwidth soft\u00adhyphen no\u00a0break \u2028 nul\x00 bell\a \ufffd \ufeff \ue000 \u202ertl\u0085next",
	"𠀀𪜀 ☃☃☃ 𝔘𝔫𝔦 🫠🫨 ❤️ 1️⃣ ▁mark a▁b Ġ a\u061db a\u08d5b a\u08e2b", strings.Repeat("abcdefghij", 11) + " " + strings.Repeat("=", 300),
}

// referenceJob is the input of testdata/reference.py.
type referenceJob struct {
	Models, Cut, Encode []string
	Pairs               []Pair
}

// TestRealModelsAgreeWithTransformers downloads the models: with -short, one for each kind
// of tokenizer and a cross-encoder. Run it with
//
//	go test ./host/internal/nlp/encoder -run RealModels -v -transformers PYTHON
func TestRealModelsAgreeWithTransformers(t *testing.T) {
	if *transformers == "" {
		t.Skip("it needs the hub, and -transformers")
	}
	shared, openings := sharedTexts(t)
	job := referenceJob{
		Models: []string{MiniLM, RoBERTa, MultilingualMiniLM, MSMarcoMiniLM},
		Cut:    slices.Concat(sentences, awkward, shared),
		Encode: slices.Concat(sentences, openings, []string{strings.Repeat(strings.Join(sentences[:4], " ")+" ", 5)}),
		Pairs:  []Pair{{"what causes Wilson's disease?", sentences[1]}, {"what causes Wilson's disease?", sentences[2]}},
	}
	if !testing.Short() {
		job.Models = append(job.Models, E5Small, DistilRoBERTa, BERTCased, XLMRoBERTa)
	}
	dir := reference(t, job)
	for i, name := range job.Models {
		t.Run(filepath.Base(name), func(t *testing.T) {
			prefix := filepath.Join(dir, fmt.Sprint(i))
			exact, quantised := must(OpenFloat32(t.Context(), name))(t), must(Open(t.Context(), name))(t)
			defer quantised.Close()
			compareTokens(t, quantised, job.Cut, numbers[uint32](t, prefix+".tokens"))
			states := splitStates(exact, job.Encode, numbers[float32](t, prefix+".states"))
			compareFloat32(t, exact, job.Encode, states)
			compareInt8(t, quantised, job.Encode, states)
			if exact.CanScore() {
				want := numbers[float32](t, prefix+".scores")
				for e, tolerance := range map[*Encoder]float64{exact: 1e-3, quantised: 0.2} {
					if got := must(e.Score(t.Context(), job.Pairs))(t); largestDifference(got, want) > tolerance {
						t.Errorf("scores %v, want %v within %g", got, want, tolerance)
					}
				}
			}
		})
	}
}

// sharedTexts returns documents of the shared corpora, if they are there, and the opening of each corpus.
func sharedTexts(t *testing.T) (texts, openings []string) {
	const openingWords = 40
	paths, _ := filepath.Glob("../../../../../shared/data/transfer/*/*.jsonl.gz")
	for _, path := range paths {
		for line, err := range files.Lines(path, "") {
			var document struct{ Text string }
			if err != nil || json.Unmarshal([]byte(line.Text), &document) != nil {
				t.Fatalf("%s: %v", path, err)
			}
			if line.Number > *documents {
				break
			}
			texts = append(texts, document.Text)
			if words := strings.Fields(document.Text); line.Number == 1 {
				openings = append(openings, strings.Join(words[:min(len(words), openingWords)], " "))
			}
		}
	}
	return texts, openings
}

func reference(t *testing.T, job referenceJob) (dir string) {
	dir = *references
	if dir == "" {
		dir = t.TempDir()
	}
	path := filepath.Join(dir, "job.json")
	if present(path) {
		return dir
	}
	// Both sides read the same pinned files.
	folders := make([]string, len(job.Models))
	for i, name := range job.Models {
		s := must(locate(t.Context(), name))(t)
		unpinned := *s.snapshot
		unpinned.SHA256 = nil
		must(unpinned.Fetch(t.Context(), tokenizerConfigFile))(t)
		folders[i] = s.dir
	}
	job.Models = folders
	if err := files.WriteJSON(t.Context(), path, job); err != nil {
		t.Fatal(err)
	}
	if output, err := exec.CommandContext(t.Context(), *transformers, "testdata/reference.py", path, dir).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return dir
}

func numbers[T uint32 | float32](t *testing.T, path string) []T {
	data := must(os.ReadFile(path))(t)
	values := make([]T, len(data)/4)
	must(binary.Decode(data, binary.LittleEndian, values))(t)
	return values
}

func compareTokens(t *testing.T, e *Encoder, texts []string, rest []uint32) {
	total, faults := 0, 0
	for _, s := range texts {
		offsets, want := text.NewOffsets(s), make([]subword.Token, rest[0])
		for i := range want {
			fields := rest[1+3*i:]
			want[i] = subword.Token{ID: fields[0], Start: uint32(offsets.Byte(int(fields[1]))), End: uint32(offsets.Byte(int(fields[2])))}
		}
		rest = rest[1+3*len(want):]
		total += len(want)
		got := e.tokenizer.Append(nil, s)
		if slices.Equal(got, want) {
			continue
		}
		for len(got) > 1 && len(want) > 1 && got[0] == want[0] {
			got, want = got[1:], want[1:]
		}
		faults++
		if faults <= 8 {
			t.Errorf("at %+.20q: got %v, want %v", s[slices.Concat(got, want)[0].Start:], got[:min(len(got), 3)], want[:min(len(want), 3)])
		}
	}
	t.Logf("%d of %d texts differ, with %d tokens", faults, len(texts), total)
}

// splitStates returns the states of each text, by layer.
func splitStates(e *Encoder, texts []string, rest []float32) [][]dense.Matrix {
	states := make([][]dense.Matrix, len(texts))
	for i, s := range texts {
		for range e.Layers() + 1 {
			layer := dense.Of(e.Tokens(s), e.Width(), rest)
			states[i] = append(states[i], layer)
			rest = rest[len(layer.Data):]
		}
	}
	return states
}

func compareFloat32(t *testing.T, e *Encoder, texts []string, want [][]dense.Matrix) {
	worst := 0.0
	for i, s := range texts {
		e.forward([]bert.Sequence{e.sequence(e.tokenizer.Append(nil, s))}, e.Layers(), func(layer int, states dense.Matrix) {
			for row := range states.Rows {
				worst = max(worst, largestDifference(states.Row(row), want[i][layer].Row(row)))
			}
		})
		last := want[i][e.Layers()]
		pooled := meanOfRows(last, 0, last.Rows)
		if e.Name() == MiniLM || e.Name() == E5Small {
			pooled = unit(pooled)
		}
		worst = max(worst, largestDifference(must(e.Encode(t.Context(), []Text{{Text: s}}, Request{Pooled: true}))(t)[0].Pooled, pooled))
	}
	t.Logf("float32: the largest difference is %.1e", worst)
	if worst > 1e-3 {
		t.Fail()
	}
}

func compareInt8(t *testing.T, e *Encoder, texts []string, states [][]dense.Matrix) {
	layers, inputs := []int{e.Layers() / 3, 2 * e.Layers() / 3, e.Layers()}, withWords(texts...)
	results := must(e.Encode(t.Context(), inputs, Request{Layers: layers}))(t)
	for place, layer := range layers {
		var got, want []float32
		for i, input := range inputs {
			tokens := e.tokenizer.Append(nil, input.Text)
			for w, word := range input.Words {
				from := slices.IndexFunc(tokens, func(token subword.Token) bool { return int(token.End) > word.Start })
				to, vector := from, wordVector(results[i], w)
				for to < len(tokens) && int(tokens[to].Start) < word.End {
					to++
				}
				for j, centre := range e.Centre(layer) {
					got = append(got, centre+vector[place*e.Width()+j])
				}
				want = append(want, meanOfRows(states[i][layer], 1+from, 1+to)...)
			}
		}
		words := len(want) / e.Width()
		cosine := meanCentredCosine(dense.Of(words, e.Width(), got), dense.Of(words, e.Width(), want))
		t.Logf("int8: at layer %d, the mean centred cosine of %d words is %.4f", layer, words, cosine)
		if cosine < 0.99 || math.IsNaN(cosine) {
			t.Fail()
		}
	}
}
