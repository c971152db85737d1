package localise

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/task/localise/bitext"
)

func TestQuotesAndBracketsStayAroundTheirWords(t *testing.T) {
	for _, marks := range [][2]string{{`"`, `"`}, {"'", "'"}, {"‘", "’"}, {"“", "”"}, {"„", "“"}, {"«", "»"}, {"(", ")"}, {"[", "]"}} {
		label := "Port " + marks[0] + "anchor" + marks[1] + " crew"
		if got := best(t, exampleJob(file(t, "list.tsv", "id\tlabel\n1\t"+label)))[label]; !strings.Contains(got, " "+marks[0]+"ancla"+marks[1]+" ") {
			t.Errorf("%s became %s", label, got)
		}
	}
}

func TestNoSuggestionLeavesAMarkOpen(t *testing.T) {
	random, words := rand.New(rand.NewPCG(1, 2)), strings.Fields("port crew anchor cargo vessel of")
	phrase := func() string { return words[random.IntN(6)] + " " + words[random.IntN(5)] }
	rows := []string{"id\tlabel"}
	for range 40 {
		marks := [][2]string{{"(", ")"}, {`"`, `"`}, {"«", "»"}}[random.IntN(3)]
		rows = append(rows, "1\t"+phrase()+" "+marks[0]+phrase()+marks[1]+" "+phrase())
	}
	job := exampleJob(file(t, "list.tsv", strings.Join(rows, "\n")))
	job.Lexicons = append(job.Lexicons, file(t, "l.tsv", strings.Repeat("port\tpuerto (de\ncrew\tla «tripulación\ncargo\tAnexo:Carga\n", 20)))
	labels, err := Run(quiet(), settings(t), job)
	check(t, err)
	for _, l := range labels {
		for _, translation := range l.Translations {
			if text := translation.Text; bitext.Unmatched(bitext.Tokenise(text)) != nil || strings.Contains(text, ":") {
				t.Errorf("%s became %s", l.Text, text)
			}
		}
	}
}

func TestOnlyTheLabelsOwnFaultsStay(t *testing.T) {
	for _, c := range [][3]string{
		{"a (b)", "x ) y ( z", "x y z"},
		{"a (b)", "x y ( )", "x y"},
		{"a/b c", "z x y /", "z x y"},
		{`5" disk`, `disco de 5 "`, `disco de 5"`},
		{"a) b", "a ) y )", "a) y"},
	} {
		if got := bitext.Detokenise(withoutStrayMarks(bitext.Tokenise(c[0]), strings.Fields(c[1]))); got != c[2] {
			t.Errorf("%s for %s became %s, want %s", c[1], c[0], got, c[2])
		}
	}
}
