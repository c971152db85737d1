package bioc_test

import (
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/formattest"
)

const (
	article = `<?xml version="1.0"?><!DOCTYPE collection SYSTEM "BioC.dtd">
<collection><source>Notes</source><date/><key>k</key><infon key="a">b</infon>
<document><id>9</id>
<passage><infon key="type">title</infon><offset>0</offset><text>On flu</text></passage>
<passage><offset>7</offset><sentence><offset>7</offset><text>α cold or cough</text>
<annotation id="1"><infon key="type">Sign</infon><infon key="MESH">D1|D2</infon><location offset="9" length="4"/><text>cold</text></annotation>
<annotation id="2"><infon key="type">Sign</infon><infon key="identifier">-</infon><location offset="17" length="5"/><text>cough</text></annotation>
</sentence></passage>
<relation id="R1"><node refid="1" role="cause"/><node refid="2" role="effect"/></relation>
</document></collection>`

	exported = `{"PubTator3":[{"_id":"9|None","id":"9","infons":{},"passages":[{"infons":{"type":"title"},"offset":0,"text":"On seasonal flu","sentences":[],` +
		`"annotations":[{"id":"1","infons":{"identifier":"MESH:D3","type":"Disease","valid":true,"normalized":["D3"]},"text":"flu","locations":[{"offset":"12","length":3.0}]}],"relations":[]}],"pmid":9}]}`

	want = `9 "On flu\nα cold or cough" 9-13:D1 9-13:D2 17-22:Sign`
)

// inBytes is the article with offsets that count bytes.
var inBytes = strings.NewReplacer(`offset="9"`, `offset="10"`, `offset="17"`, `offset="18"`).Replace(article)

func TestRead(t *testing.T) {
	read := func(name, content string, options format.Options) string {
		return formattest.Reading(formattest.Put(t, name, content), options)
	}
	formattest.Equal(t, read("a.xml", article, format.Options{}), want)
	formattest.Equal(t, read("a.xml", inBytes, format.Options{}), want)
	formattest.Equal(t, read("a.xml", strings.NewReplacer(">7<", ">0<", `offset="9"`, `offset="2"`, `offset="17"`, `offset="10"`).Replace(article), format.Options{}), want)
	formattest.Contains(t, read("a.xml", article, format.Options{LabelFrom: "type"}), `" 9-13:Sign 17-22:Sign`)
	formattest.Equal(t, read("a.json", exported, format.Options{}), `9 "On seasonal flu" 12-15:MESH:D3`)

	formattest.Contains(t, read("a.xml", "<TEI/>", format.Options{}), "a.xml:1:", "not <TEI>")
	formattest.Contains(t, read("a.xml", strings.Replace(article, ">cold<", ">heat<", 1), format.Options{}), `a.xml:3: document "9": annotation "1"`)
	formattest.Contains(t, read("a.xml", strings.Replace(article, `"17"`, `"x"`, 1), format.Options{}), "a.xml:7:", "no whole number")
	formattest.Contains(t, read("a.xml", article[:300], format.Options{}), "bad XML")
}

func TestASuggestionJoinsWhatWasThere(t *testing.T) {
	for content, location := range map[string]string{article: `offset="14" length="2"`, inBytes: `offset="15" length="2"`} {
		document := formattest.Rerun(formattest.Load(t, formattest.Put(t, "a.xml", content))[0], formattest.Suggestion(14, 16, "D4"))
		path, _ := formattest.Save(t, "a.xml", format.Options{}, document)
		formattest.Contains(t, formattest.Content(t, path), location, "<source>Notes</source>", ">D1|D2<", `refid="2"`, `<annotation id="3">`, `"identifier">D4<`, ">title<")
		formattest.Contains(t, formattest.Reading(path, format.Options{}), "9-13:D2 14-16:D4? 17-22:Sign")

		document.Spans = document.Spans[:2]
		path, log := formattest.Save(t, "a.xml", format.Options{}, document)
		formattest.Contains(t, formattest.Content(t, path)+log, "!refid", "relations of spans that are gone")
	}
}

func TestJSONKeepsOtherValues(t *testing.T) {
	path, _ := formattest.Save(t, "a.json", format.Options{Format: "bioc"}, formattest.Load(t, formattest.Put(t, "a.json", exported))...)
	formattest.Contains(t, formattest.Content(t, path), `"valid":true,"normalized":["D3"]`, `"pmid":9`)
}

func FuzzXML(f *testing.F) { formattest.FuzzRewrite(f, "a.xml", "bioc", article, inBytes) }

func FuzzJSON(f *testing.F) { formattest.FuzzRewrite(f, "a.json", "biocjson", exported) }
