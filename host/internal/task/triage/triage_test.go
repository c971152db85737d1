package triage

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/work"
)

const example = "../../../../examples/triage/"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func quiet(t *testing.T) context.Context {
	return hclog.WithContext(t.Context(), hclog.NewNullLogger())
}

func analyse(path string) []corpus.Document {
	return must(corpus.Collect(format.Read(path, format.Options{})))
}

func run(t *testing.T, documents, candidates []corpus.Document, settings ...string) *Result {
	t.Helper()
	result, err := Run(quiet(t), must(config.Load[Config]("", settings)), corpus.Of(documents), corpus.Of(candidates))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// numbered returns documents with the ids "0", "1" and so on.
func numbered(texts ...string) (documents []corpus.Document) {
	for i, text := range texts {
		documents = append(documents, corpus.Document{ID: fmt.Sprint(i), Text: text})
	}
	return documents
}

func baseOf(v Verdict) string {
	if v.Base == nil {
		return ""
	}
	return *v.Base
}

func excerpt(text string, start, end int) string { return string([]rune(text)[start:end]) }

// prose returns sentences of twelve made-up words, a few of them common.
func prose(seed uint64, n int) []string {
	random := rand.New(rand.NewPCG(seed, 0))
	sentences := make([]string, n)
	for i := range sentences {
		words := make([]string, 12)
		for j := range words {
			words[j] = fmt.Sprint("w", random.IntN(1+random.IntN(1+random.IntN(20_000))))
		}
		sentences[i] = "W" + strings.Join(words, " ")[1:] + "."
	}
	return sentences
}

// reword replaces two words of each sentence.
func reword(sentences []string) (reworded []string) {
	for i, sentence := range sentences {
		words := strings.Fields(sentence)
		words[3], words[8] = fmt.Sprint("other", i), fmt.Sprint("w", 15_000+i)
		reworded = append(reworded, strings.Join(words, " "))
	}
	return reworded
}

func join(parts ...[]string) string { return strings.Join(slices.Concat(parts...), " ") }

func TestKindsOfCandidate(t *testing.T) {
	a, b, fresh := prose(0, 20), prose(1, 20), prose(1<<20, 200)
	reversed := slices.Clone(a)
	slices.Reverse(reversed)
	cases := []struct {
		name, text string
		class      Class
		base       string // "" for any
		new        string
	}{
		{"the same", join(a), Known, "0", ""},
		{"in other case and lines", strings.ToUpper(strings.Join(a, "\r\n")), Known, "0", ""},
		{"reordered", join(reversed), Known, "0", ""},
		{"lightly reworded throughout", join(reword(a)), Revised, "0", ""},
		{"an excerpt", join(b[5:9]), Known, "1", ""},
		{"a reworded excerpt", join(reword(b[5:9])), Known, "1", ""},
		{"an excerpt that goes on", join(b[5:9], fresh[:4]), Extended, "1", join(fresh[:4])},
		{"stitched", join(a[:9], b[:12]), Known, "1", ""},
		{"stitched and reworded", join(reword(a[:12]), reword(b[:9])), Known, "0", ""},
		{"half a document and a little of another", join(reword(a[:11]), b[:2]), Known, "0", ""},
		{"stitched around new text", join(a[:12], fresh[:4], b[:9]), Extended, "0", join(fresh[:4])},
		{"one known sentence", b[3], Known, "1", ""},
		{"one new sentence", fresh[0], Unrelated, "", fresh[0]},
		{"extended", join(a[:7], fresh[:5], a[7:]), Extended, "0", join(fresh[:5])},
		{"extended tenfold", join(a, fresh), Extended, "0", join(fresh)},
		{"revised", join(a[:12], fresh[:8]), Revised, "0", join(fresh[:8])},
		{"new but for a quotation", join(fresh[:20], a[:1]), Unrelated, "0", join(fresh[:20])},
		{"empty", "", Unrelated, "", ""},
		{"without a word", " … \n", Unrelated, "", ""},
	}
	var texts []string
	for _, c := range cases {
		texts = append(texts, c.text)
	}
	for _, size := range []int{2, maxExactRows/20 + 50} { // searched with all words, and with probes
		var documents []string
		for i := range size {
			documents = append(documents, join(prose(uint64(i), 20)))
		}
		for i, v := range run(t, numbered(documents...), numbered(texts...)).Verdicts {
			c, passages := cases[i], ""
			for _, p := range v.New {
				passages += excerpt(c.text, p.Start, p.End)
			}
			if v.Class != c.class || c.base != "" && baseOf(v) != c.base || passages != c.new {
				t.Errorf("%s, among %d: %s of %q with %+v, and new: %q", c.name, size, v.Class, baseOf(v), v.Coverage, passages)
			}
			if c.text == "" && (v.Base != nil || v.Decision != Out) {
				t.Errorf("the empty candidate got %+v", v)
			}
		}
	}
}

func TestBoilerplateTiesNothing(t *testing.T) {
	notice := prose(100, 8)
	var documents []string
	for i := range 30 {
		documents = append(documents, join(notice, prose(uint64(i%10), 10))) // each three times
	}
	got := run(t, numbered(documents...), numbered(join(notice, prose(50, 10)), join(notice, prose(3, 10), prose(51, 6)))).Verdicts
	if got[0].Class != Unrelated || got[1].Class != Extended || baseOf(got[1]) != "3" {
		t.Errorf("got %s, and %s of %s", got[0].Class, got[1].Class, baseOf(got[1]))
	}
}

func TestTextWithoutStops(t *testing.T) {
	flat := func(parts ...[]string) string { return strings.ReplaceAll(join(parts...), ".", "") }
	a := prose(0, MaxSentence/3)
	v := run(t, numbered(flat(a)), numbered(flat(a[:40], prose(1, 30), a[40:]))).Verdicts[0]
	if v.Class != Extended || v.Coverage.Added < 0.15 || v.Coverage.Added > 0.3 {
		t.Errorf("got %s with %+v", v.Class, v.Coverage)
	}
}

func TestIndicators(t *testing.T) {
	a := prose(0, 3)
	v := run(t, numbered(join(a)), numbered(join(a)+" Nothing like this stands anywhere. Scrap.")).Verdicts[0]
	want := Indicators{Indicator{1, "+"}, Indicator{0, "-"}, Indicator{1, "+"}, Indicator{0.75, "+"}, Indicator{1, "+"}}
	if v.Indicators != want {
		t.Errorf("got %v", v.Indicators)
	}
	if levels := indicator(0.3).Level + indicator(0.31).Level + indicator(0.69).Level + indicator(0.7).Level; levels != "-oo+" {
		t.Errorf("the levels are %s", levels)
	}
}

func TestIndicatorsUseTheAnnotations(t *testing.T) {
	documents := numbered("Red apples ripen slowly. Green pears rot quickly. Trains leave every hour.")
	documents[0].Spans = []corpus.Span{{Start: 0, End: 49, Label: "fruit"}}
	v := run(t, documents, numbered(documents[0].Text)).Verdicts[0]
	if v.Class != Known || v.Indicators.Max.Value != 0.7071 || v.Indicators.Min.Value != 0 {
		t.Errorf("got %s with %v", v.Class, v.Indicators)
	}
}

func TestTheIndicatorsAloneDecide(t *testing.T) {
	var documents []string
	for i := range 20 {
		documents = append(documents, join(prose(uint64(i), 15)))
	}
	result := run(t, numbered(documents...), numbered(documents[4], join(prose(99, 15)), documents[4]+" "+join(prose(98, 4))), "triage.decide=indicators")
	if v := result.Verdicts; v[0].Class != Known || v[1].Class != Unrelated || v[2].Decision == Out {
		t.Errorf("got %s, %s and %s", v[0].Class, v[1].Class, v[2].Class)
	}
	if fitted := result.Summary.Variants; len(fitted) != 4 || fitted[0].Indicators.Mean.Level != "+" || fitted[3].Indicators.Mean.Level != "-" {
		t.Errorf("the variants are %v", fitted)
	}
}

func TestStrategiesTakeEffectAndThreadsDoNot(t *testing.T) {
	documents, candidates := analyse(example+"corpus.jsonl"), analyse(example+"candidates.jsonl")
	// Scaled, a dot product differs from the cosine only for a window that is flatter than its row.
	candidates = append(candidates, corpus.Document{ID: "run-on", Text: strings.ReplaceAll(documents[0].Text, ".", ",")})
	documents = numbered(textsOf(documents)...)
	seen := map[string]string{}
	for _, setting := range []string{"seed=1", "influence=gaussian", "influence=span", "similarity=dot", "similarity=bhattacharyya", "triage.decide=indicators"} {
		var outputs []string
		for _, threads := range []int{1, 8} {
			r := must(Run(work.WithThreads(quiet(t), threads), must(config.Load[Config]("", []string{setting})), corpus.Of(documents), corpus.Of(candidates)))
			outputs = append(outputs, string(must(json.Marshal(r))))
		}
		if outputs[0] != outputs[1] {
			t.Errorf("%s: the number of threads changes the result", setting)
		}
		if other, ok := seen[outputs[0]]; ok {
			t.Errorf("%s gives what %s does", setting, other)
		}
		seen[outputs[0]] = setting
	}
}

func TestAnswersMayStandInAList(t *testing.T) {
	path := t.TempDir() + "/gold.json"
	if err := os.WriteFile(path, []byte(`[{"id": 7, "Class": "Revised", "base": "b"},
 {"id": "c", "class": "unrelated"}]`), 0o666); err != nil {
		t.Fatal(err)
	}
	if got, want := must(ReadAnswers(path, "")), []Answer{{"7", "b", Revised}, {"c", "", Unrelated}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRealRevisions(t *testing.T) {
	for _, name := range []string{"factbook", "peps"} {
		dir := "../../../../../shared/data/triage/" + name + "/"
		if _, err := os.Stat(dir); err != nil {
			t.Skip("no shared data")
		}
		var predicted []Answer
		for _, v := range run(t, analyse(dir+"corpus.jsonl.gz"), analyse(dir+"candidates.jsonl.gz")).Verdicts {
			predicted = append(predicted, Answer{v.ID, baseOf(v), v.Class})
		}
		values := metric.Runs{must(Score(must(ReadAnswers(dir+"gold.jsonl", "")), predicted))}.Values()
		if values[0] < 0.97 || values[1] < 0.98 {
			t.Errorf("%s: macro F1 is %.3f, and %.3f of the bases are right", name, values[0], values[1])
		}
	}
}

func TestScore(t *testing.T) {
	gold := []Answer{{"a", "x", Known}, {"b", "y", Known}, {"c", "", Unrelated}, {"d", "", Unrelated}}
	scores := must(Score(gold, []Answer{{"a", "x", Known}, {"b", "x", Revised}, {"c", "x", Unrelated}}))
	if got := fmt.Sprintf("%.3f", metric.Runs{scores}.Values()); got != "[0.667 0.500 0.667 0.000 0.000 0.667]" {
		t.Errorf("the measures are %s", got)
	}
	if got := fmt.Sprint(Confusion(scores)); got != "[[1 0 1 0] [0 0 0 0] [0 0 0 0] [0 0 0 1]]" {
		t.Errorf("the confusion is %s", got)
	}
	if _, err := Score(gold, []Answer{{"z", "", Known}}); err == nil {
		t.Error("a gold of other candidates was scored")
	}
}
