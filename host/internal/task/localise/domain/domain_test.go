package domain

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/task/localise/bitext"
)

func words(side *bitext.Side, text string) []bitext.Word { return side.Intern(strings.Fields(text)) }

func spaces(t *testing.T, c *bitext.Corpus, labels ...[]bitext.Word) (source, target *Space) {
	source, err := NewSpace(context.Background(), &c.Source, []string{"blood vein vessel", "port crew vessel", "bank loan"})
	if err != nil {
		t.Fatal(err)
	}
	target, err = NewSpace(context.Background(), &c.Target, []string{"sangre vena vaso", "puerto tripulación buque", "banco préstamo"})
	if err != nil {
		t.Fatal(err)
	}
	source.Prepare(slices.Concat(labels...))
	return source, target
}

func TestContextChoosesTheSense(t *testing.T) {
	c := bitext.New("en", "es")
	context, vaso, buque := words(&c.Source, "vessel vein"), words(&c.Target, "vaso"), words(&c.Target, "buque")
	source, target := spaces(t, c, context)
	target.Prepare(slices.Concat(vaso, buque))
	if topic := source.Project(context); target.Similarity(topic, vaso) < 0.9 || target.Similarity(topic, buque) > 0.3 {
		t.Errorf("vaso scores %g and buque %g", target.Similarity(topic, vaso), target.Similarity(topic, buque))
	}
}

// The first two concepts share "vessel", so CL-ESA confuses them, and ONETA must not.
func TestRelevanceTellsOverlappingConceptsApart(t *testing.T) {
	c := bitext.New("en", "es")
	label := words(&c.Source, "blood vein vessel")
	source, target := spaces(t, c, label)
	documents := [][][]bitext.Word{{words(&c.Target, "sangre vaso")}, {words(&c.Target, "buque")}, {words(&c.Target, "nada")}}
	got, err := Relevance(context.Background(), source, target, [][]bitext.Word{label}, documents)
	if err != nil || math.Abs(float64(got[0])-1) > 0.01 || got[1] > 0.03 || got[2] != 0 {
		t.Errorf("got %v, %v", got, err)
	}
	if esa := Cosine(source.Project(label), target.Project(documents[1]...)); esa < 0.1 {
		t.Errorf("the concepts do not overlap: %g", esa)
	}
}

func TestLexicon(t *testing.T) {
	c := bitext.New("en", "es")
	c.Add("the vein is blue", "la vena es azul", bitext.Sentence, 0)
	c.Add("the sky is blue", "el cielo es azul", bitext.Sentence, 0)
	for _, entry := range [][2]string{{"aorta", "aorta"}, {"anchor", "ancla"}, {"vessel", "vaso"}, {"vessel", "buque"}} {
		c.Add(entry[0], entry[1], bitext.Term, 0)
	}
	s := Selection{
		Labels:    [][]bitext.Word{words(&c.Source, "vein"), words(&c.Source, "blood vessel")},
		Titles:    []TitleCategory{{"Vein", "Anatomy"}, {"Aorta", "Anatomy"}, {"Anchor", "Ships"}},
		Threshold: 0.1,
	}
	s.Source, s.Target = spaces(t, c, s.Labels...)
	share, categories := Lexicon(c, s)
	var shares []float32
	for p := range c.Len() {
		shares = append(shares, share(p))
	}
	if !slices.Equal(categories, []string{"Anatomy"}) || !slices.Equal(shares[:4], []float32{1, 0, 1, 0}) || shares[4] < 0.9 || shares[5] > 0.2 {
		t.Errorf("got %v and %v", shares, categories)
	}
}
