package transfer

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/phrase"
)

func TestALargeTargetIsStudiedInAnEvenSample(t *testing.T) {
	const fitting = 32
	text := strings.Repeat("x", maxStudied/fitting)
	for size, stride := range map[int]int{fitting: 1, fitting + 1: 2, 3 * fitting: 4} {
		var target []corpus.Document
		var got, want []string
		for i := range size {
			if target = append(target, corpus.Document{ID: fmt.Sprint(i), Text: text}); i%stride == 0 {
				want = append(want, fmt.Sprint(i))
			}
		}
		m, err := gather(quiet(t), Inputs{Target: corpus.Of(target)})
		if err != nil {
			t.Fatal(err)
		}
		for _, d := range m.Documents[fromTarget] {
			got = append(got, d.ID)
		}
		if !slices.Equal(got, want) {
			t.Errorf("of %d documents: got %v, want %v", size, got, want)
		}
	}
}

func TestAdaptersSeeASampleOfManyWindows(t *testing.T) {
	const fitting = 100
	one := []sheet{{places: make([]window.Span, mostAdapted/fitting)}}
	for size, least := range map[int]int{fitting - 1: fitting - 1, fitting + 1: fitting / 2, 50 * fitting: fitting - 5} {
		if got := len(sample(slices.Repeat(one, size))); got < least || got > fitting {
			t.Errorf("of %d documents: got %d", size, got)
		}
	}
}

func TestAModelKeepsOnlySoManyExamplesOfALabel(t *testing.T) {
	source := documents(append(slices.Repeat([]string{"a high [fever|A]"}, maxExamples+1), "a dry [cough|B]")...)
	m := fit(t, settings(t, ""), pair(source, documents("a fever")))
	if want := []uint32{0, maxExamples, maxExamples + 1}; !slices.Equal(m.examples.first, want) {
		t.Errorf("got %v, want %v", m.examples.first, want)
	}
}

func TestAPhraseIsFoundUpToTheLimit(t *testing.T) {
	for _, size := range []int{phrase.MaxWords, phrase.MaxWords + 1} {
		var words []string
		for i := range size {
			words = append(words, fmt.Sprintf("w%c", 'a'+i))
		}
		name, around := strings.Join(words, " "), strings.Repeat(" and so on", size)
		source := documents(slices.Repeat([]string{"She had a [cough|A], a [cold|A] and [" + name + "|A]" + around}, 5)...)
		got := found(suggest(t, settings(t, "", "windows.find=phrases"), source, "He has "+name+around, Options{}))
		if slices.Contains(strings.Split(got, "; "), name+"|A") != (size <= phrase.MaxWords) {
			t.Errorf("%d words: got %q", size, got)
		}
	}
}

func TestALongDocumentIsScoredInBatchesAsAWhole(t *testing.T) {
	in := bundledPair(t)
	m := fit(t, settings(t, ""), in)
	a, h := m.newAnnotator(quiet(t)), m.heads[len(m.heads)-1]
	text := read(t, bundled+"target.jsonl")[0].Text + " "
	batched := h.openSheet(a.analyse(strings.Repeat(text, 20*batchWords/len(text))), m.settings.Windows)
	if err := a.runInBatches(quiet(t), h, &batched); err != nil {
		t.Fatal(err)
	}
	held := len(a.features.Ends)
	whole := h.openSheet(batched.doc, m.settings.Windows)
	if err := a.run(h, &whole); err != nil || !reflect.DeepEqual(batched.best(), whole.best()) {
		t.Errorf("the scores differ, with the error %v", err)
	}
	if held > len(whole.places)/2 {
		t.Errorf("%d of %d windows were held at once", held, len(whole.places))
	}
	ctx, cancel := context.WithCancel(quiet(t))
	cancel()
	if _, err := m.AnnotateOne(ctx, corpus.Document{Text: text}, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call: got %v", err)
	}
}
