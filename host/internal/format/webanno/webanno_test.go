package webanno_test

import (
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/formattest"
)

// export has a layer of grammar, stacked spans, a span within a token, and a relation.
var export = strings.ReplaceAll(`#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue
#T_SP=webanno.custom.Place|kind|size
#T_RL=webanno.custom.Near|BT_webanno.custom.Place


#Sentence.id=s1
#Text=🙂 New York.
1-1	0-2	🙂	SYM	_	_	_
1-2	3-6	New	X	big\_city[1]	*[1]	_
1-3	7-11	York	X	big\_city[1]|town[2]	*[1]|small[2]	_
1-4	11-12	.	.	_	_	_

#Text=Oslofjord
#Text=a\_b
2-1	13-22	Oslofjord	X	_	_	1-2[1_0]
2-1.1	13-17	Oslo	_	town	*	_
2-2	23-26	a\_b	X	*	*	_
`, "\n2-2", "\t\n2-2")

const want = `a "🙂 New York. Oslofjord\na_b" 2-10:big_city 6-10:town 12-16:town 22-25:Place`

func TestRead(t *testing.T) {
	read := func(content string, options format.Options) string {
		return formattest.Reading(formattest.Put(t, "a.tsv", content), options)
	}
	formattest.Equal(t, read(export, format.Options{}), want)
	formattest.Equal(t, read(strings.ReplaceAll(export, "\n", "\r\n"), format.Options{}), want)
	formattest.Equal(t, read(strings.NewReplacer("13-22", "0-9", "13-17", "0-4", "23-26", "10-13").Replace(export), format.Options{}), want)
	formattest.Contains(t, read(export, format.Options{LabelColumn: "size"}), "6-10:small")
	formattest.Contains(t, read(export, format.Options{LabelColumn: "pos"}), "0-1:SYM", "!town")

	formattest.Contains(t, read(strings.Replace(export, "\tYork", "\tKent", 1), format.Options{}), `a.tsv:11: the token "Kent"`)
	formattest.Contains(t, read(strings.Replace(export, "\t.\t_\t_\t_", "", 1), format.Options{}), "a.tsv:12: the row lacks a column")
	formattest.Contains(t, read(strings.Replace(export, "13-22", "9000-9009", 1), format.Options{}), "limit")
}

func TestASlotsTargetDoesNotJoinTwoAnnotations(t *testing.T) {
	const slots = "#FORMAT=WebAnno TSV 3.2\n#T_SP=custom.Event|ROLE_custom.Event:args_custom.Link|custom.Event\n\n\n#Text=It hit\n" +
		"1-1\t0-2\tIt\t*[1]\t*\n1-2\t3-6\thit\tagent\t1-1[1]\n"
	formattest.Equal(t, formattest.Reading(formattest.Put(t, "a.tsv", slots), format.Options{}), `a "It hit" 0-2:Event 3-6:Event`)
}

func TestAProjectsExportIsAFolder(t *testing.T) {
	dir := formattest.Put(t, "one.txt/kim.tsv", export, "two.txt/kim.tsv", export)
	formattest.Contains(t, formattest.Reading(dir, format.Options{}), `one.txt/kim "🙂`, `two.txt/kim "🙂`)
}

func TestSuggestionsJoinTheOtherLayers(t *testing.T) {
	document := formattest.Rerun(formattest.Load(t, formattest.Put(t, "a.tsv", export))[0], formattest.Suggestion(16, 21, "town"))
	path, _ := formattest.Save(t, "a.tsv", format.Options{Format: "webanno"}, document)
	content := formattest.Content(t, path)
	formattest.Contains(t, content, "#Sentence.id=s1", "\tSYM\t", "1-2[1_0]", "2-1.2\t17-22\tfjord\t_\ttown[4]\t*[4]\tPostil suggests")

	// The mark is in the file itself, which is all that INCEpTION exports again.
	again := formattest.Load(t, formattest.Put(t, "a.tsv", content))
	formattest.Equal(t, formattest.Show(again), strings.Replace(want, " 22-", " 16-21:town? 22-", 1))
	path, _ = formattest.Save(t, "a.tsv", format.Options{Format: "webanno"}, formattest.Rerun(again[0]))
	formattest.Contains(t, formattest.Content(t, path), "!Postil", "1-2[1_0]")
	formattest.Equal(t, formattest.Reading(path, format.Options{}), want)

	again[0].Spans = nil
	path, log := formattest.Save(t, "a.tsv", format.Options{Format: "webanno"}, again...)
	formattest.Contains(t, formattest.Content(t, path)+log, "!1-2[1_0]", "relations of spans that are gone")
}

func FuzzRead(f *testing.F) { formattest.FuzzRewrite(f, "a.tsv", "webanno", export) }
