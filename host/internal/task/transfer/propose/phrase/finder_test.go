package phrase

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/config"
)

func analysed(s string) *window.Document {
	scanner := text.NewScanner(func(spelling string) window.Form {
		return window.NewForm(spelling, text.Word{Term: strings.ToLower(spelling)})
	})
	tokens := scanner.Scan(nil, s)
	return window.NewDocument(s, tokens, scanner.Forms, *config.Default[window.Settings]())
}

func TestItProposesKnownPhrasesAndNewOnesThatLookLikeThem(t *testing.T) {
	var texts []Text
	for i := range 40 {
		doc := analysed(fmt.Sprintf("we wrote to Mr A%cx B%cy about the rent", 'a'+i%26, 'a'+i/2))
		texts = append(texts, Text{Doc: doc, Phrases: []window.Run{{Lo: 4, Hi: 6}}, Weight: 1})
	}
	finder := NewFinder(texts, 1)
	for s, want := range map[string]string{
		"they ran into Aax Bay twice":            "Aax Bay",
		"we wrote to Mr Quill Zed about a fence": "Quill Zed",
		"we wrote about the rent":                "",
	} {
		doc := analysed(s)
		var got []string
		runs, _ := finder.Find(doc, nil)
		for _, run := range runs {
			got = append(got, doc.Over(run).Of(s))
		}
		if want == "" && len(got) > 0 || want != "" && !slices.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", s, got, want)
		}
	}
}
