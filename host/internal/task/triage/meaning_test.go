package triage

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/nlp/encoder/encodertest"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files/filestest"
	"github.com/postil/postil/host/internal/platform/work"
)

func TestMain(m *testing.M) { os.Exit(filestest.Run(m.Run)) }

const subjectWords = 300

func madeUp(i int) string {
	const letters = "bdfgklmnprstvz"
	n := len(letters)
	return fmt.Sprintf("%ca%ca%cak", letters[i%n], letters[i/n%n], letters[i/n/n])
}

// tinyEncoder returns the setting for an encoder that knows the words of three subjects.
func tinyEncoder(t *testing.T) string {
	encodertest.Isolate(t)
	tiny := encodertest.Tiny()
	for i := range 3 * subjectWords {
		tiny.Words = append(tiny.Words, madeUp(i))
	}
	return fmt.Sprintf("encoder.use=%q", tiny.Folder(t))
}

// about returns sentences in the words of a subject. Each has a few of its commonest.
func about(subject int, seed uint64, n int) []string {
	random := rand.New(rand.NewPCG(seed, 1))
	sentences := make([]string, n)
	for i := range sentences {
		words := make([]string, 10)
		for j := range words {
			words[j] = madeUp(subject*subjectWords + random.IntN([]int{subjectWords, subjectWords, 8}[j%3]))
		}
		sentences[i] = strings.ToUpper(words[0][:1]) + strings.Join(words, " ")[1:] + "."
	}
	return sentences
}

// restated changes every word for wording and none for the encoder, whose tokenizer drops accents.
func restated(sentences []string) string { return strings.ReplaceAll(join(sentences), "a", "ā") }

func subjectCorpus() []corpus.Document {
	var texts []string
	for i := range 8 {
		texts = append(texts, join(about(0, uint64(i), 12+2*i)))
	}
	return numbered(texts...)
}

func TestRelatedTakesInWhatIsOnTheSubject(t *testing.T) {
	short, long := join(about(0, 100, 12)), join(about(0, 101, 20))
	candidates := numbered(short, join(about(1, 102, 20)), long, long, "")
	for _, use := range []string{"encoder.use=none", "encoder.use=auto", tinyEncoder(t)} {
		for related, want := range map[bool]string{false: "[out0 out0 out0 out0 out0]", true: "[in2 out0 in1 in3 out0]"} {
			r := run(t, subjectCorpus(), candidates, use, fmt.Sprint("triage.related=", related), "triage.min_relevance=0.8")
			var got []string
			for _, v := range r.Verdicts {
				got = append(got, fmt.Sprintf("%s%d", v.Decision, v.Rank))
				if v.Class != Unrelated || v.Relevance < 0 || v.Relevance > 1 {
					t.Errorf("%s: %s is %s, of relevance %v", use, v.ID, v.Class, v.Relevance)
				}
			}
			grown := len(must(corpus.Collect(r.Accepted()))) - len(subjectCorpus())
			if fmt.Sprint(got) != want || r.Summary.Related != 3 || related && grown != 2 || !related && grown != 0 {
				t.Errorf("%s, related %v: got %v, %d on the subject and %d more documents", use, related, got, r.Summary.Related, grown)
			}
			if ran := r.Summary.Encoder != encoder.None; ran != strings.Contains(use, "tiny") {
				t.Errorf("%s: the summary names %s", use, r.Summary.Encoder)
			}
		}
	}
}

func TestVersionsInTheCorpusDoNotRaiseTheBar(t *testing.T) {
	var versions []corpus.Document
	for range 5 {
		versions = append(versions, subjectCorpus()...)
	}
	for name, documents := range map[string][]corpus.Document{"versions": numbered(textsOf(versions)...), "one document": subjectCorpus()[:1]} {
		v := run(t, documents, numbered(join(about(0, 100, 20)), join(about(1, 100, 20)))).Verdicts
		if least := map[string]float32{"versions": 0.9, "one document": 0.3}[name]; v[0].Relevance < least || v[1].Relevance > 0.05 {
			t.Errorf("%s: the relevances are %v and %v", name, v[0].Relevance, v[1].Relevance)
		}
	}
}

func TestTheEncoderFindsRestatements(t *testing.T) {
	documents, a, long := subjectCorpus(), about(0, 1, 14), about(0, 7, 26)
	documents[1].Spans = []corpus.Span{{End: len(a[0]), Label: "first"}}
	counted := func(n int) []string {
		return append(slices.Clone(a), strings.Replace(a[0], ".", fmt.Sprint(" ", n, "."), 1))
	}
	documents[1].Text = join(counted(7))
	cases := []struct {
		name, text string
		class      Class
		base       string // of a restatement
	}{
		{"restated", restated(counted(7)), Known, "1"},
		{"long enough to be probed", restated(long), Known, "7"},
		{"half reworded and half restated", strings.ReplaceAll(join(a[:7]), ".", " "+madeUp(0)+".") + " " + restated(a[7:]), Known, "1"},
		{"restated and extended", restated(slices.Concat(a, about(2, 50, 3))), Extended, "1"},
		{"restated with another number", restated(counted(8)), Extended, "1"},
		{"on the same subject", restated(about(0, 51, 14)), Unrelated, ""},
		{"revised", join(a[:8], about(0, 52, 6)), Revised, ""},
	}
	var texts []string
	for _, c := range cases {
		texts = append(texts, c.text)
	}
	use := tinyEncoder(t)
	with, without := run(t, documents, numbered(texts...), use), run(t, documents, numbered(texts...), "encoder.use=none")
	for i, c := range cases {
		v := with.Verdicts[i]
		if v.Class != c.class || v.Restated != (c.base != "") || v.Restated && baseOf(v) != c.base || without.Verdicts[i].Class == Known {
			t.Errorf("%s: %s of %q with %+v, and by wording %s", c.name, v.Class, baseOf(v), v.Coverage, without.Verdicts[i].Class)
		}
	}
	if spans := with.Verdicts[0].Spans; len(spans) != 1 || spans[0].Label != "first" || !spans[0].Suggested || spans[0].End != len(a[0]) {
		t.Errorf("the restatement has the spans %+v", spans)
	}
	if grown := must(corpus.Collect(with.Accepted())); slices.ContainsFunc(grown, func(d corpus.Document) bool { return d.Text == cases[2].text }) {
		t.Error("a restatement was accepted")
	}
	alone := must(Run(work.WithThreads(quiet(t), 1), must(config.Load[Config]("", []string{use})), corpus.Of(documents), corpus.Of(numbered(texts...))))
	if string(must(json.Marshal(alone))) != string(must(json.Marshal(with))) {
		t.Error("the number of threads or the cache changes the result")
	}
}

func TestWhatWordingSettlesIsNotEncoded(t *testing.T) {
	documents := subjectCorpus()
	r := run(t, documents, numbered(documents[2].Text, documents[3].Text+" "+join(about(0, 60, 5))), tinyEncoder(t))
	if r.Summary.Encoder != encoder.None || r.Verdicts[0].Relevance != 1 || r.Verdicts[1].Class != Extended {
		t.Errorf("%s ran, and gave %+v", r.Summary.Encoder, r.Verdicts)
	}
}

func TestWithoutTheHubAutoIsNoneUnlessTheLanguagesDiffer(t *testing.T) {
	english := strings.Repeat("The ferry is in the harbour and it will not sail before the storm has passed. ", 5)
	german := strings.Repeat("Die Fähre liegt im Hafen und sie wird nicht vor dem Ende des Sturms ablegen. ", 5)
	if r := run(t, numbered(english), numbered(german, english, english)); r.Summary.Encoder != encoder.None {
		t.Errorf("the encoder is %s", r.Summary.Encoder)
	}
	for setting, want := range map[string]string{"encoder.use=auto": "postil encoder get " + encoder.MultilingualMiniLM, "encoder.use=" + encoder.MiniLM: "cache"} {
		_, err := Run(quiet(t), must(config.Load[Config]("", []string{setting})), corpus.Of(numbered(english)), corpus.Of(numbered(german)))
		if !errors.Is(err, encoder.ErrUnavailable) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", setting, err)
		}
	}
}
