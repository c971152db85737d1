package conll_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/formattest"
)

// universal returns a line of CoNLL-U.
func universal(number, word, misc string) string {
	return number + "\t" + word + "\t_\tX\t_\t_\t0\tdep\t_\t" + misc + "\n"
}

// dialects each hold "To La Paz", with a place from 3 to 9.
func dialects() map[string]string {
	return map[string]string{
		"IOB2":             "To O\nLa B-P\nPaz I-P\n",
		"IOB1":             "To O\nLa I-P\nPaz I-P\n",
		"BILOU":            "To\tO\nLa\tB-P\nPaz\tL-P\n",
		"BMES":             "To O\nLa B_P\nPaz E_P\n",
		"lower case":       "To o\nLa b-P\nPaz i-P\n",
		"suffixes":         "To -\nLa P_B\nPaz P_I\n",
		"labels alone":     "To\tO\nLa\tP\nPaz\tP\n",
		"tag first":        "O\tTo\nB-P\tLa\nI-P\tPaz\n",
		"tag in between":   "To O IN\nLa B-P NNP\nPaz I-P NNP\n",
		"offsets":          "To 0 2 O\nLa 3 5 B-P\nPaz 6 9 I-P\n",
		"chunks":           "To IN B-PP O\nLa NNP B-NP B-P\nPaz NNP I-NP I-P\n",
		"commas":           "word,tag\nTo,O\n\"La\",B-P\nPaz,I-P\n",
		"bars":             "To|IN|O\nLa|NNP|B-P\nPaz|NNP|I-P\n",
		"named":            "d\tTo\tO\nd\tLa\tB-P\nd\tPaz\tI-P\n",
		"CoNLL-U Plus":     "# global.columns = ID FORM NE\n1\tTo\t*\n2\tLa\tB-P\n3\tPaz\tI-P\n",
		"bare in MISC":     universal("1", "To", "O") + universal("2", "La", "Lang=es|B-P") + universal("3", "Paz", "I-P"),
		"header":           "TOKEN\tNE\nTo\tO\nLa\tB-P\nPaz\tI-P\n",
		"from zero":        "0 To O\n1 La B-P\n2 Paz I-P\n",
		"numbered chunks":  "1 To IN B-PP O\n2 La NNP B-NP B-P\n3 Paz NNP I-NP I-P\n",
		"GermEval":         "#\tnews\t[2009]\n1\tTo\tO\tO\n2\tLa\tB-P\tO\n3\tPaz\tI-P\tO\n",
		"Universal NER":    "# text = To La Paz\n1\tTo\tO\t-\t-\n2\tLa\tB-P\t-\tann\n3\tPaz\tI-P\t-\tann\n",
		"comment ending O": "# note = type O\n#made by hand\nTo O\nLa B-P\nPaz I-P\n",
		"CoNLL-U":          universal("1", "To", "_") + universal("2-3", "LaPaz", "_") + universal("2", "La", "Gloss=the|name=B-P") + universal("2.1", "x", "_") + universal("3", "Paz", "name=I-P"),
		"CoNLL-2012":       "#begin document (a); part 0\na 0 0 To IN (TOP(PP* * *\na 0 1 La NNP (NP* (P* (A0*\na 0 2 Paz NNP *))) *) *)\n\n#end document\n",
	}
}

func TestDialectsAreReadAndWrittenAlike(t *testing.T) {
	for name, content := range dialects() {
		t.Run(name, func(t *testing.T) {
			documents := formattest.Load(t, formattest.Put(t, "a.conll", content))
			formattest.Equal(t, formattest.Show(documents), `1 "To La Paz" 3-9:P`)
			path, _ := formattest.Save(t, "a.conll", codec.Options{}, documents...)
			formattest.Equal(t, formattest.Content(t, path), content)

			documents[0].Spans = []corpus.Span{{Start: 3, End: 9, Label: "Q"}}
			path, _ = formattest.Save(t, "a.conll", codec.Options{}, documents...)
			formattest.Equal(t, formattest.Show(formattest.Load(t, path)), `1 "To La Paz" 3-9:Q`)
		})
	}
}

func TestTextsLabelsAndDocuments(t *testing.T) {
	for content, want := range map[string]string{
		"-DOCSTART- -X- O\nin -X- _ O\nRome -X- _ B-Old town\n\nPisa -X- _ B-P\n": `1 "in Rome" 3-7:Old town | 2 "Pisa" 0-4:P`,
		"-DOCSTART- -X- O O\n\nin X O O\n\nPisa X O B-P\n":                        `1 "in\nPisa" 3-7:P`,
		"La B-Old town\nPaz I-Old town\n":                                         `1 "La Paz" 0-6:Old town`,
		"to O\nLa Paz B-P\n#go O\n":                                               `1 "to La Paz #go" 3-9:P`,
		"flu B\nshot I\nnow O\n":                                                  `1 "flu shot now" 0-8:Entity`,
		"Bank B-ORG\nof I-ORG\nRome I-ORG|B-LOC\n":                                `1 "Bank of Rome" 0-12:ORG 8-12:LOC`,
		"a,O\n,,O\n1,000,B-N\n\",O\n":                                             `1 "a , 1,000 \"" 4-9:N`,
		"to|IN|O Rome|NNP|I-P\nPisa|NNP|I-P\n":                                    `1 "to Rome" 3-7:P | 2 "Pisa" 0-4:P`,
		"Sentence,Word,Tag\ns1,to,O\n,go,O\n,Rome,B-P\ns2,Pisa,B-P\n":             `1 "to go Rome" 6-10:P | 2 "Pisa" 0-4:P`,
		"1990 CD B-N\n": `1 "1990" 0-4:N`,
		"1 O\n2 B-N\n":  `1 "1 2" 2-3:N`,
		"# sent_id = s\n# text = Rome, O\n1\tRome\tB-P\n2\t,\tO\n3\tO\tO\n": `s "Rome, O" 0-4:P`,
		"# newdoc id = a\n" + universal("1", "Rome", "NE=U-P|SpaceAfter=No") + universal("2", ".", "_") + "\n" + universal("1", "Go", "_") +
			"\n# newdoc id = a\n" + universal("1", "No", "_"): `a "Rome.\nGo" 0-4:P | a-2 "No"`,
	} {
		formattest.Equal(t, formattest.Show(formattest.Load(t, formattest.Put(t, "a.conll", content))), want)
	}
}

func TestNewTagsFollowTheFile(t *testing.T) {
	for content, want := range map[string]string{
		"a S-X\nb O\nc B-X\nd E-X\n": "a B-Y\nb E-Y\nc S-Y\nd O\n",
		"a\nb\nc\nd\n":               "a\tB-Y\nb\tI-Y\nc\tB-Y\nd\tO\n",
		universal("1", "a", "_") + universal("2", "b", "Lang=en") + universal("3", "c", "_"): universal("1", "a", "NE=B-Y") + universal("2", "b", "Lang=en|NE=I-Y") + universal("3", "c", "NE=B-Y"),
	} {
		document := formattest.Load(t, formattest.Put(t, "a.conll", content))[0]
		document.Spans = []corpus.Span{{End: 3, Label: "Y"}, {Start: 4, End: 5, Label: "Y"}}
		path, _ := formattest.Save(t, "a.conll", codec.Options{}, document)
		formattest.Equal(t, formattest.Content(t, path), want)
	}
}

func TestNothingIsPassedOverInSilence(t *testing.T) {
	for content, want := range map[string]string{
		"a O\nb\nc B-X\n":  "has no tag",
		"a O\n O\nc B-X\n": "has no token",
		"a B-X O\nb O O\n": "column 3 is read",
		"a 0\nb 3\n":       `"3" is no tag`,
		universal("1", "Rome", "Entity=(1-place)"): "CorefUD",
	} {
		documents, err := corpus.Collect(format.Read(formattest.Put(t, "a.conll", content), codec.Options{}))
		formattest.Contains(t, fmt.Sprint(err, formattest.Flaws(documents)), want)
	}
}

// FuzzDialects checks that a file which is read can be tagged anew.
func FuzzDialects(f *testing.F) {
	for _, content := range dialects() {
		f.Add(content)
	}
	path := formattest.Put(f, "a.conll", "")
	f.Fuzz(func(t *testing.T, content string) {
		_ = os.WriteFile(path, []byte(content), 0o666)
		documents, err := corpus.Collect(format.Read(path, codec.Options{}))
		if err != nil {
			return
		}
		for i, d := range documents {
			if strings.TrimSpace(d.Text) != "" {
				documents[i].Spans = []corpus.Span{{End: 1, Label: "New label"}}
			}
		}
		formattest.Save(t, "a.conll", codec.Options{}, documents...)
	})
}
