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
		pertinent:pertinente metric:métrico concert:concierto window:ventana`), 1)
	if got := c.Transliterate("hypertrophy", 3); len(got) == 0 || got[0] != (Candidate{"hipertrofia", 0}) {
		t.Errorf("got %v", got)
	}
	if got := c.Transliterate("сосуд", 3); got != nil {
		t.Errorf("a word in another script is spelled as %v", got)
	}
}

// byLastLetter describes every word as common, with its last letter as its class.
func byLastLetter(source string) (uint32, float32) { return SuffixClass(source), fullCount }

func TestInflectsWithinAClass(t *testing.T) {
	e := LearnEndings(pairsOf("toxic:tóxico toxic:tóxica basic:básico basic:básica basic:esencial doctor:médico editor:crítico"), byLastLetter)
	adjective, noun := e.Inflect("gástrico", 'c'), e.Inflect("gástrico", 'r')
	if len(adjective) != 1 || adjective[0].Word != "gástrica" || noun[0].ClassScore >= adjective[0].ClassScore {
		t.Errorf("got %v for an adjective and %v for a noun", adjective, noun)
	}
}

func TestInflectsByAnalogy(t *testing.T) {
	e := LearnAnalogies(pairsOf("song:canción songs:canciones nation:nación nations:naciones"), byLastLetter)
	if got := e.Inflect("lesión", 's'); len(got) != 1 || got[0].Word != "lesiones" {
		t.Errorf("got %v", got)
	}
}

func TestAnEndingPlacesTheAccent(t *testing.T) {
	model := learnAccents(pairsOf("a:tóxico b:básico c:toxicidad d:basicidad"))
	if accentScore(model, "génico") <= accentScore(model, "genico") || accentScore(model, "génicidad") >= accentScore(model, "genicidad") {
		t.Error("the accent is misplaced")
	}
}
