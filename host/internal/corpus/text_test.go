package corpus_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/corpus"
)

func TestCheckAndVisibleCountTheCharactersOfAnyText(t *testing.T) {
	pieces := []string{"a", "plain words", " ", "\n\n\t  ", "\u00a0", "é", "🙂", "\xff"}
	random := rand.New(rand.NewPCG(1, 0))
	for range 500 {
		var all strings.Builder
		for range 1 + random.IntN(12) {
			all.WriteString(pieces[random.IntN(len(pieces))])
		}
		text := all.String()
		length := utf8.RuneCountInString(text)
		check := func(end int) error { return corpus.Document{Text: text, Spans: []corpus.Span{{End: end}}}.Check() }
		if check(length) != nil || check(length+1) == nil {
			t.Fatalf("%q does not end at %d", text, length)
		}
		visible, want := corpus.NewVisible(text), []rune(strings.Join(strings.Fields(text), ""))
		if visible.String() != string(want) || visible.Offset(length) != len(want) {
			t.Fatalf("%q: got %q", text, visible)
		}
	}
}
