package order

import (
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/wordclass"
)

func TestLearnsToTurnCompoundsRound(t *testing.T) {
	c := bitext.New("en", "es")
	var links [][]bitext.Link
	for range 30 {
		c.Add("cargo ship", "buque de carga", bitext.Term, 0)
		c.Add("port and crew", "puerto y tripulación", bitext.Term, 0)
		links = append(links, []bitext.Link{{Target: 2}, {Source: 1}}, []bitext.Link{{}, {Source: 1, Target: 1}, {Source: 2, Target: 2}})
	}
	c.SetLinks(links)
	if err := c.Finish(); err != nil {
		t.Fatal(err)
	}
	classes := wordclass.Induce(&c.Source, c.Pairs(bitext.Term))
	model := Train(c, classes, 1)
	words := c.Source.Intern([]string{"wine", "glass", ",", "bread", "and", "salt"})
	slashed := c.Source.Intern([]string{"wine", "/", "beer", "glass"})
	classes.Extend(&c.Source)
	if l := model.Predict(c, slashed); l.Penalty(1, 0) != wallLogOdds || l.Penalty(2, 1) != wallLogOdds || l.Penalty(0, 3) != l.Penalty(2, 3) {
		t.Error("the words around a slash do not move as one")
	}
	l := model.Predict(c, words)
	if l.Penalty(0, 1) >= 0 || l.Penalty(1, 0) != 0 {
		t.Error("an unseen compound keeps its order")
	}
	if l.Penalty(5, 3) >= 0 || l.Penalty(3, 1) != wallLogOdds {
		t.Error("words may move across a conjunction or a comma")
	}
	if joins := l.Joins(1, 0); len(joins) != 2 || !slices.Equal(c.Target.Tokens(joins[1].Words), []string{"de"}) || joins[1].Score <= joins[0].Score {
		t.Errorf("the joins are %v", joins)
	}
}
