package text

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/work"
)

func TestVocabularyNumbersAnyStringsInOrder(t *testing.T) {
	// Words that differ only in length, or only past the size of a key, are the hard ones.
	word := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat("a", rapid.IntRange(0, keySize+1).Draw(t, "length")) + rapid.StringOfN(rapid.RuneFrom([]rune("\x00\x10bé")), 0, 2, -1).Draw(t, "end")
	})
	rapid.Check(t, func(t *rapid.T) {
		var v Vocabulary
		var want []string
		for _, word := range rapid.SliceOfN(word, 0, 200).Draw(t, "words") {
			at := slices.Index(want, word)
			if number, found := v.Find(word); found != (at >= 0) || found && int(number) != at {
				t.Fatalf("%q is found at %d, %v, want %d", word, number, found, at)
			}
			if at < 0 {
				at, want = len(want), append(want, word)
			}
			if number := v.Add(word); int(number) != at {
				t.Fatalf("%q got the number %d, want %d", word, number, at)
			}
		}
	})
}

// manyTexts is enough for several batches, each with spellings of its own and of the others.
func manyTexts() []string {
	texts := make([]string, 400)
	for i := range texts {
		var text strings.Builder
		for j := range 200 {
			fmt.Fprintf(&text, "%s%d ", strings.Repeat("w", 1+j%20), i*j%977)
		}
		texts[i] = text.String()
	}
	return texts
}

func TestEveryTokenHasItsSpellingOnAnyThreads(t *testing.T) {
	texts := manyTexts()
	analyzer, _ := New(*config.Default[Settings](), texts...)
	one, _ := analyzer.Analyse(work.WithThreads(t.Context(), 1), texts)
	many, _ := analyzer.Analyse(work.WithThreads(t.Context(), 8), texts)
	if !reflect.DeepEqual(one, many) {
		t.Error("the thread count changed the result")
	}
	var met Vocabulary
	for i, text := range texts {
		for _, token := range many.Tokens[i] {
			if spelling := text[token.Start:token.End]; many.Forms[token.Form].Spelling != spelling || met.Add(spelling) != token.Form {
				t.Fatalf("%q has the form %d, which is %q", spelling, token.Form, many.Forms[token.Form].Spelling)
			}
		}
	}
	if len(met.Words) == 0 || len(met.Words) != len(many.Forms) {
		t.Errorf("%d spellings have %d forms", len(met.Words), len(many.Forms))
	}
}

func TestScanEndsWithTheErrorOfItsTexts(t *testing.T) {
	broken := errors.New("broken")
	err := new(Corpus).Scan(t.Context(), func(yield func(string, error) bool) {
		for _, text := range manyTexts() {
			yield(text, nil)
		}
		yield("", broken)
	})
	if !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}
