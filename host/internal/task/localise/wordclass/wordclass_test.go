package wordclass

import (
	"math/rand/v2"
	"testing"

	"github.com/postil/postil/host/internal/task/localise/bitext"
)

// phrases returns noun phrases with two genders. The ending of some nouns does not show theirs.
func phrases(t *testing.T) *bitext.Corpus {
	nouns := [2][]string{{"barco", "puerto", "libro", "puente", "coche", "monte"}, {"vena", "carga", "mesa", "nave", "torre", "llave"}}
	stems, random, c := []string{"tóxic", "básic", "clínic", "típic"}, rand.New(rand.NewPCG(1, 2)), bitext.New("en", "es")
	for range 2000 {
		gender := random.IntN(2)
		text := []string{"el ", "la "}[gender] + nouns[gender][random.IntN(6)] + []string{" ", " normal "}[random.IntN(2)]
		c.Add("x", text+stems[random.IntN(4)]+[]string{"o", "a"}[gender], bitext.Sentence, 0)
	}
	if err := c.Finish(); err != nil {
		t.Fatal(err)
	}
	return c
}

func TestClassesComeApartByGenderAndPartOfSpeech(t *testing.T) {
	c := phrases(t)
	classes := Induce(&c.Target, c.Pairs(bitext.Sentence))
	words := c.Target.Intern([]string{"puente", "torre", "básica", "gástrica", "básico", "gástrico"})
	classes.Extend(&c.Target)
	of := func(i int) uint32 { return classes.Of[words[i]] }
	if of(0) == of(1) || of(1) == of(2) || of(2) == of(4) {
		t.Errorf("words of different genders or parts of speech share a class: %v", classes.Of)
	}
	if of(2) != of(3) || of(4) != of(5) {
		t.Errorf("an unseen adjective is not with those of its ending: %v", classes.Of)
	}
}

func TestAgreementReachesPastAWordThatDoesNotInflect(t *testing.T) {
	c := phrases(t)
	pairs := c.Pairs(bitext.Sentence)
	agreement := LearnAgreement(&c.Target, pairs, Induce(&c.Target, pairs), ByEnding(&c.Target))
	score := func(tokens ...string) (score float32) {
		state := agreement.Start()
		for _, word := range c.Target.Intern(tokens) {
			score, state = agreement.Score(state, word)
		}
		return score
	}
	if score("torre", "normal", "típica") <= score("torre", "normal", "típico") || score("puente", "normal", "típico") <= score("puente", "normal", "típica") {
		t.Error("the adjective does not follow its noun")
	}
	if got := score("torre", "la", "típico"); got != 0 {
		t.Errorf("a word after a function word scores %g", got)
	}
}
