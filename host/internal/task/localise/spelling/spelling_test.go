package spelling

import (
	"strings"
	"testing"
)

func pairsOf(text string) (pairs []Pair) {
	for field := range strings.FieldsSeq(text) {
		source, target, _ := strings.Cut(field, ":")
		pairs = append(pairs, Pair{source, target})
	}
	return pairs
}

func TestSpellsAnUnseenCognate(t *testing.T) {
	c := LearnCognates(pairsOf(`hypertension:hipertensión hypothesis:hipótesis atrophy:atrofia dystrophy:distrofia
		pertinent:pertinente metric:métrico concert:concierto window:ventana`))
	if got := c.Transliterate("hypertrophy", 3); len(got) == 0 || got[0] != (Candidate{"hipertrofia", 0}) {
		t.Errorf("got %v", got)
	}
	if got := c.Transliterate("сосуд", 3); got != nil {
		t.Errorf("a word in another script is spelled as %v", got)
	}
}

func TestInflectsByAnalogy(t *testing.T) {
	e := LearnEndings(pairsOf("toxic:tóxico toxic:tóxica basic:básico basic:básica basic:esencial"))
	if got := e.Inflect("gástrico"); len(got) != 1 || got[0].Word != "gástrica" {
		t.Errorf("got %v", got)
	}
}
