package phrasetable

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/trie"
)

func TestExtractsOnlyConsistentPhrases(t *testing.T) {
	c := bitext.New("en", "es")
	c.Add("the cargo ship sank", "el buque de carga zozobró", bitext.Sentence, 0)
	c.Add("ship", "buque", bitext.Term, 0)
	c.SetLinks([][]bitext.Link{{{}, {Source: 1, Target: 3}, {Source: 2, Target: 1}, {Source: 3, Target: 4}}, {{}}})
	if err := c.Finish(); err != nil {
		t.Fatal(err)
	}
	filter, source := trie.New(0), c.Source.Text(0)
	for start := range source {
		filter.Insert(source[start:])
	}
	table, err := Extract(context.Background(), c, []int{0, 1}, CountWords(c, []int{0, 1}), filter, func(pair int) float32 { return float32(pair) / 2 })
	if err != nil {
		t.Fatal(err)
	}
	rows := func(phrase string) []PhrasePair {
		return table.Translations[filter.Find(c.Source.Intern(strings.Fields(phrase)))]
	}
	for phrase, want := range map[string]string{"cargo": "carga", "cargo ship": "buque de carga", "the cargo": "", "ship sank": "", "ship": "buque"} {
		var got []string
		for _, row := range rows(phrase) {
			got = append(got, c.Target.Tokens(row.Target)...)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", phrase, got, want)
		}
	}
	ship := rows("ship")[0]
	if ship.Weighted() != 3 || ship.TargetCount != 3 || ship.Whole != 1 || ship.Domain != 0.5 {
		t.Errorf("the counts of ship are %+v", ship)
	}
	if direct, inverse := LexicalWeights([]*Table{table}, source[2:3], ship.Target); direct != inverse || math.Abs(float64(direct[0])-math.Log(0.75)) > 1e-6 {
		t.Errorf("the lexical weights of ship are %g and %g", direct[0], inverse[0])
	}
}

func TestSamplingKeepsTheCountsOfACommonWord(t *testing.T) {
	const pairs = 4 * commonCount
	c := bitext.New("en", "es")
	for range pairs {
		c.Add("of ships", "de buques", bitext.Sentence, 0)
	}
	c.SetLinks(slices.Repeat([][]bitext.Link{{{}, {Source: 1, Target: 1}}}, pairs))
	if err := c.Finish(); err != nil {
		t.Fatal(err)
	}
	filter, all := trie.New(0), c.Pairs(bitext.Sentence)
	filter.Insert(c.Source.Text(0))
	table, err := Extract(context.Background(), c, all, CountWords(c, all), filter, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, rows := range table.Translations[1:] {
		if len(rows) != 1 || rows[0].Weighted() != pairs || rows[0].TargetCount != pairs {
			t.Errorf("got %+v", rows)
		}
	}
}

func TestMosesErrors(t *testing.T) {
	for text, want := range map[string]string{
		"a ||| b ||| 1 1 1 1\na ||| b\n": "table:2: expected source",
		"a ||| b ||| 1 -0.5 1 1 ||| 0-0": `table:1: "-0.5" is not a probability`,
		"\n":                             "is empty",
	} {
		path := filepath.Join(t.TempDir(), "table")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := ReadMoses(context.Background(), bitext.New("en", "es"), path, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
