package window

import (
	"slices"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/nlp/text"
)

// An endless number is one word in many sentences, and each would read all of it.
func TestGramsReadOnlyTheStartOfAWord(t *testing.T) {
	grams := func(letters int) []Feature {
		doc := &Document{Words: make([]text.Token, 1), Forms: []Form{NewForm(strings.Repeat("𝟙", letters), text.Word{})}}
		c := Extractor{doc: doc, out: &Features{}, uses: [groupCount]bool{Gram: true}}
		if c.grams(weighted{0, 1}); len(c.starts) > 1000 {
			t.Errorf("%d letters were read", len(c.starts))
		}
		return c.out.All
	}
	if long, short := grams(10_000), grams(maxGrams+gramSize); len(long) != maxGrams || !slices.Equal(long, short) {
		t.Errorf("got %v, want %v", long, short)
	}
}
