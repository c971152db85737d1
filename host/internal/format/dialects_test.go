package format_test

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/formattest"
)

// drawSuggestions draws suggestions over whole words, which neither overlap nor cross a line end.
func drawSuggestions(t *rapid.T, text string) (spans []corpus.Span) {
	runes, open := []rune(text+" "), false
	for start, i := 0, 0; i < len(runes); i++ {
		if !unicode.IsSpace(runes[i]) {
			continue
		}
		switch choice := rapid.IntRange(0, 2).Draw(t, "choice"); {
		case i == start || choice == 0:
			open = false
		case choice == 1 && open:
			spans[len(spans)-1].End = i
		default:
			spans, open = append(spans, formattest.Suggestion(start, i, rapid.SampledFrom([]string{"A", "Old town", "é-B"}).Draw(t, "label"))), true
		}
		start, open = i+1, open && runes[i] == ' '
	}
	return spans
}

// Whatever dialect a target is in, suggestions that are written into it come back in their places, and as suggestions.
func TestSuggestionsReturnFromEveryDialect(t *testing.T) {
	lines := func(line func(number int, word string) string) func([]string) string {
		return func(words []string) (file string) {
			for i, word := range append([]string{"so", "now"}, words...) {
				file += line(i+1, word) + "\n"
			}
			return file
		}
	}
	project := func(origin string) func([]string) string {
		return func(words []string) string {
			return formattest.Zipped("p.qde", `<Project origin="`+origin+`"><Sources><TextSource guid="1" name="d" plainTextPath="internal://t.txt"/></Sources></Project>`,
				"Sources/t.txt", strings.ReplaceAll(strings.Join(words, " "), ", ", ",\r\n"))
		}
	}
	for name, file := range map[string]func(words []string) string{
		"spaces.conll":  lines(func(_ int, word string) string { return word + " X O" }),
		"first.conll":   lines(func(_ int, word string) string { return "O\t" + word }),
		"bare.conll":    lines(func(_ int, word string) string { return word }),
		"numbered.iob2": lines(func(n int, word string) string { return fmt.Sprintf("%d\t%s\tO\t-", n, word) }),
		"a.conllu":      lines(func(n int, word string) string { return fmt.Sprintf("%d\t%s\t_\tX\t_\t_\t0\tdep\t_\t_", n, word) }),
		"nvivo.qdpx":    project("NVivo 14"),
		"atlas.qdpx":    project("ATLAS.ti 24"),
		"hypertext.json": func(words []string) string {
			tags := strings.NewReplacer(", ", ",</p><p>", "🙂", "<b>🙂</b>", "12 ", "12<br>")
			return `{"data":{"html":` + strconv.Quote("<p>"+tags.Replace(html.EscapeString(strings.Join(words, " ")))+"</p>") + "}}"
		},
	} {
		t.Run(name, func(t *testing.T) {
			in, out := filepath.Join(t.TempDir(), name), filepath.Join(t.TempDir(), name)
			rapid.Check(t, func(t *rapid.T) {
				words := rapid.SliceOfN(rapid.SampledFrom([]string{"rain", "🙂", "é🙂x", ",", "12", "<&", "#tag", "I", `"`}), 1, 12).Draw(t, "words")
				_ = os.WriteFile(in, []byte(file(words)), 0o666)
				want, err := corpus.Collect(format.Read(in, codec.Options{}))
				if err != nil || len(want) != 1 {
					t.Fatal(want, err)
				}
				want[0].Spans = drawSuggestions(t, want[0].Text)
				got := through(t, out, codec.Options{}, want)
				if formattest.Show(got) != formattest.Show(want) || len(got[0].Rejected) > 0 {
					t.Fatalf("got %s, want %s", formattest.Show(got), formattest.Show(want))
				}
			})
		})
	}
}
