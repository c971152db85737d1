package encoder

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/nlp/encoder/bert"
	"github.com/postil/postil/host/internal/nlp/encoder/encodertest"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/platform/work"
)

func opened(t *testing.T, use string) *Encoder {
	t.Helper()
	e := must(Open(t.Context(), use))(t)
	t.Cleanup(func() { e.Close() })
	return e
}

// randomTexts returns texts from empty to several windows long.
func randomTexts(n int) []Text {
	random, words := rand.New(rand.NewPCG(3, 4)), strings.Fields("the pump, Valve naïve 北京 re-run 42 a of unbelievable")
	texts := make([]string, n)
	for i := range texts {
		for range random.IntN(1 + random.IntN(150)) {
			texts[i] += words[random.IntN(len(words))] + " "
		}
	}
	return withWords(texts...)
}

var everything = Request{Layers: []int{3, 1}, Pooled: true}

func TestATextAlwaysGivesTheSameBytes(t *testing.T) {
	encodertest.Isolate(t)
	for _, kind := range []string{"bert", "roberta", "xlm-roberta"} {
		model := encodertest.Tiny()
		model.Type = kind
		dir := model.Folder(t)
		e, texts := opened(t, dir), randomTexts(30)
		var alone []Vectors
		for i := range texts {
			alone = append(alone, must(e.Encode(t.Context(), texts[i:i+1], everything))(t)...)
		}
		cached := everything
		cached.Cache = OpenCache(t.Context())
		defer cached.Cache.Close()
		for name, c := range map[string]struct {
			e       *Encoder
			threads int
			request Request
		}{
			"one thread": {e, 1, everything}, "seven threads": {e, 7, everything},
			"cached": {e, 2, cached}, "cached again": {e, 2, cached},
			"opened again": {opened(t, dir), 2, everything}, "from a model file": {stored(t, e), 2, everything},
		} {
			got := must(c.e.Encode(work.WithThreads(t.Context(), c.threads), slices.Concat(texts, texts[:3]), c.request))(t)
			if !reflect.DeepEqual(got, slices.Concat(alone, alone[:3])) {
				t.Errorf("%s, %s: the vectors differ", kind, name)
			}
		}
		if hits, misses := cached.Cache.Counts(); hits != misses || hits == 0 {
			t.Errorf("%d hits and %d misses", hits, misses)
		}
	}
}

func stored(t *testing.T, e *Encoder) *Encoder {
	var file bytes.Buffer
	if err := e.save(&file); err != nil {
		t.Fatal(err)
	}
	return must(Load(must(store.Read("model", &file, packedFormat))(t), packedSection))(t)
}

// statesOf returns a layer's states for a text that fits into one window.
func statesOf(e *Encoder, s string, layer int) (states dense.Matrix) {
	e.forward([]bert.Sequence{e.sequence(e.tokenizer.Append(nil, s))}, layer, func(_ int, m dense.Matrix) {
		states = m
		states.Data = slices.Clone(m.Data)
	})
	return states
}

func TestAWordIsTheMeanOfItsPieces(t *testing.T) {
	e := opened(t, encodertest.Folder(t))
	// The tokens are <s> ab ##cd ##e fg </s>.
	input := Text{Text: "abcde  fg", Words: []text.Range{{Start: 7, End: 9}, {Start: 0, End: 5}, {Start: 3, End: 8}, {Start: 5, End: 7}}}
	got := must(e.Encode(t.Context(), []Text{input}, Request{Layers: []int{2, 0}}))(t)[0]
	for word, rows := range [][2]int{{4, 5}, {1, 4}, {2, 5}} {
		var want []float32
		for _, layer := range []int{2, 0} {
			for j, v := range meanOfRows(statesOf(e, input.Text, layer), rows[0], rows[1]) {
				want = append(want, v-e.Centre(layer)[j])
			}
		}
		if d := largestDifference(wordVector(got, word), want); d > 0.02 {
			t.Errorf("word %d is off by %g", word, d)
		}
	}
	if space := wordVector(got, 3); dot(space, space) != 0 || got.Pooled != nil {
		t.Error("there is a vector for nothing")
	}
	if _, err := e.Encode(t.Context(), nil, Request{Layers: []int{4}}); err == nil {
		t.Error("a layer beyond the last is accepted")
	}
}

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
		t.Fatal(err)
	}
}

func TestPoolingFollowsTheFolder(t *testing.T) {
	dir, input := encodertest.Folder(t), []Text{{Text: "two words"}}
	states := statesOf(opened(t, dir), input[0].Text, 3)
	highest := slices.Clone(states.Row(0))
	for i := range states.Rows {
		for j, v := range states.Row(i) {
			highest[j] = max(highest[j], v)
		}
	}
	for _, c := range []struct {
		modules, pooling string
		want             []float32
	}{
		{`[]`, `{}`, meanOfRows(states, 0, states.Rows)},
		{`[{"type": "x.Pooling"}, {"type": "x.Normalize"}]`, `{"pooling_mode_cls_token": true}`, unit(states.Row(0))},
		{`[{"type": "x.Pooling"}]`, "\ufeff" + `{"pooling_mode": "max"}`, highest},
		{`[{"type": "x.Dense"}]`, `{}`, nil},
		{`[]`, `{"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": true}`, nil},
	} {
		write(t, dir, modulesFile, c.modules)
		write(t, dir, poolingFile, c.pooling)
		got, err := opened(t, dir).Encode(t.Context(), input, Request{Pooled: true})
		if (err != nil) != (c.want == nil) || err == nil && largestDifference(got[0].Pooled, c.want) > 1e-5 {
			t.Errorf("%s with %s: wrong vector, or %v", c.modules, c.pooling, err)
		}
	}
}

func TestWindowsCoverEachTokenOnceWithContext(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, room := rapid.IntRange(0, 5000).Draw(t, "n"), rapid.IntRange(1, 600).Draw(t, "room")
		next, margin := 0, room/contextShare
		for _, w := range windowsOver(n, room) {
			if w.ownFrom != next || w.to-w.from > room || w.from < 0 || w.to > n || w.from > max(0, w.ownFrom-margin) || w.to < min(n, w.ownTo+margin) {
				t.Fatalf("%+v after %d", w, next)
			}
			next = w.ownTo
		}
		if next != n {
			t.Fatalf("the windows end at %d", next)
		}
	})
}

func TestALongTextIsReadWhole(t *testing.T) {
	e := opened(t, encodertest.Folder(t))
	head := strings.Repeat("ab cd ", 300)
	got := must(e.Encode(t.Context(), withWords(head+strings.Repeat("ef gh ", 300), head, "ab cd", "ef gh"), Request{Layers: []int{0}, Pooled: true}))(t)
	for word := range 1200 {
		alone := wordVector(got[2+word/600], word%2)
		if cosine := dot(unit(wordVector(got[0], word)), unit(alone)); cosine < 0.9 {
			t.Fatalf("word %d has the cosine %g to itself", word, cosine)
		}
	}
	if largestDifference(got[0].Pooled, got[1].Pooled) < 0.3 {
		t.Error("the second half does not count in the pooled vector")
	}
}

func TestScoreReadsAllOfALongPassage(t *testing.T) {
	model := encodertest.Tiny()
	model.CrossEncoder = true
	if _, err := opened(t, encodertest.Folder(t)).Score(t.Context(), nil); err == nil {
		t.Error("a model without a head scores")
	}
	dir, long := model.Folder(t), strings.Repeat("ab cd ", 200)
	pairs := []Pair{{"a query", "its answer"}, {"its answer", "a query"}, {long, long}, {"", ""}}
	for end := range strings.FieldsSeq("ef gh ij kl mn op qr st") {
		pairs = append(pairs, Pair{"a query", long + strings.Repeat(end+" ", 200)})
	}
	got, want := must(opened(t, dir).Score(t.Context(), pairs))(t), must(must(OpenFloat32(t.Context(), dir))(t).Score(t.Context(), pairs))(t)
	if largestDifference(got, want) > 0.1 || got[0] == got[1] || slices.Min(got[4:]) == slices.Max(got[4:]) {
		t.Errorf("int8 gives %v, and float32 %v", got, want)
	}
}

func TestAnInterruptedRunGoesOnFromTheCache(t *testing.T) {
	e, texts := opened(t, encodertest.Folder(t)), randomTexts(40)
	request := Request{Pooled: true, Cache: OpenCache(t.Context())}
	defer request.Cache.Close()
	// The context ends some batches after all texts have been looked up.
	ctx := &expiring{Context: work.WithThreads(t.Context(), 1), checks: len(texts) + 5}
	if _, err := e.Encode(ctx, texts, request); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	got := must(e.Encode(t.Context(), texts, request))(t)
	if hits, _ := request.Cache.Counts(); hits == 0 || !reflect.DeepEqual(got, must(e.Encode(t.Context(), texts, Request{Pooled: true}))(t)) {
		t.Errorf("%d hits, or other vectors", hits)
	}
}

// expiring is a context that ends when it has been checked so many times.
type expiring struct {
	context.Context
	checks int
}

func (c *expiring) Err() error {
	c.checks--
	if c.checks < 0 {
		return context.Canceled
	}
	return nil
}

func TestAutoChoosesByLanguage(t *testing.T) {
	for sample, want := range map[string]string{
		"The valve of the pump was replaced by Søren in the spring, and it has worked since then.": MiniLM,
		"valve": MiniLM, "Das Ventil der Pumpe ist nicht mehr dicht und wird ersetzt.": MultilingualMiniLM, "阀门": MultilingualMiniLM,
	} {
		if got := ForPassages([]string{sample}); got != want {
			t.Errorf("%s: got %s", sample, got)
		}
	}
}
