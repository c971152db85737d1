package wordvec

import (
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/config"
)

func TestCooccurrencesKeepPlacesAndTextsApart(t *testing.T) {
	d := &Domain{Texts: [][]uint32{{0, 2, 1}, {1, 0}}, Words: make([]Word, 3)}
	counts, _ := d.cooccurrences(t.Context(), []uint32{0, 1}, 2)
	// Word 1 has the columns 4 to 7, for two before, one before, one after and two after.
	if columns, _ := counts.Row(0); !slices.Equal(columns, []uint32{5, 7}) {
		t.Errorf("got %v", columns)
	}
}

func TestWordsInTheSameContextsBecomeNeighbours(t *testing.T) {
	var texts []string
	for _, kind := range [][3][]string{
		{{"swallow", "prescribe"}, {"aspirin", "insulin"}, {"daily", "twice"}},
		{{"drive", "park"}, {"cars", "trucks"}, {"slowly", "outside"}},
	} {
		for i := range 40 {
			texts = append(texts, kind[0][i%2]+" "+kind[1][i/2%2]+" "+kind[2][i/4%2])
		}
	}
	domain, err := NewSentences(t.Context(), *config.Default[text.Settings](), append(texts, "rare 1 1 1 1 1"))
	if err != nil {
		t.Fatal(err)
	}
	words, contexts, err := Train(t.Context(), domain, config.Default[Settings]().Train, 1)
	if err != nil || words.Len() != 12 || contexts.Len() != 12 {
		t.Fatal(words, err)
	}
	alike, _ := words.Cosine("aspirin", "insulin")
	unlike, _ := words.Cosine("aspirin", "cars")
	if alike < 0.99 || unlike > 0.1 {
		t.Errorf("the cosines are %v and %v", alike, unlike)
	}
}
