package host_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host"
	"github.com/postil/postil/host/internal/format/formattest"
)

func TestAMapRenamesMergesAndDrops(t *testing.T) {
	dir := formattest.Put(t, "map.csv", "From;To\nCITY;PLACE\nPORT;PLACE\nDAY;\nA;B\nB;A\nMISSPELT;X\n", "in.jsonl",
		`{"id":"d","text":"Oslo on Monday","spans":[{"start":0,"end":4,"label":"CITY","suggested":true},{"start":0,"end":4,"label":"PORT","by":"me"},`+
			`{"start":5,"end":7,"label":"A"},{"start":8,"end":14,"label":"DAY"},{"start":8,"end":11,"label":"KEPT"}]}`)
	var log bytes.Buffer
	job := host.ConvertJob{Input: filepath.Join(dir, "in.jsonl"), Output: filepath.Join(dir, "out.jsonl"), Map: filepath.Join(dir, "map.csv")}
	if err := job.Convert(hclog.WithContext(t.Context(), hclog.New(&hclog.LoggerOptions{Output: &log}))); err != nil {
		t.Fatal(err)
	}
	formattest.Equal(t, formattest.Show(formattest.Load(t, job.Output)), `d "Oslo on Monday" 0-4:PLACE 5-7:B 8-11:KEPT`)
	formattest.Contains(t, formattest.Content(t, job.Output), `"by":"me"`)
	formattest.Contains(t, log.String(), "occur nowhere", "B, MISSPELT")
}

func TestARenamedSpanKeepsItsNotes(t *testing.T) {
	const project = `<Project xmlns="urn:QDA-XML:project:1.0"><CodeBook><Codes><Code guid="c" name="CITY"/></Codes></CodeBook><Sources><TextSource guid="s" name="d">` +
		`<PlainTextContent>Oslo</PlainTextContent><PlainTextSelection guid="p" startPosition="0" endPosition="4">` +
		`<Coding guid="k"><CodeRef targetGUID="c"/><NoteRef targetGUID="REMARK"/></Coding></PlainTextSelection></TextSource></Sources></Project>`
	for _, c := range []struct{ format, name, content, written string }{
		{"brat", "in/d.ann", "T1\tCITY 0 4\tOslo\n#1\tAnnotatorNotes T1\tREMARK\nE1\tCITY:T1\n", "d.ann"},
		{"csv", "in.csv", "id,text,passage,label,note\nd,Oslo,Oslo,CITY,REMARK\n", ""},
		{"spacy", "in.jsonl", `{"id":"d","text":"Oslo","ents":[{"start":0,"end":4,"label":"CITY","kb_id":"REMARK"}]}`, ""},
		{"biocjson", "in.json", `{"documents":[{"id":"d","passages":[{"offset":0,"text":"Oslo","annotations":[` +
			`{"id":"1","infons":{"type":"CITY","note":"REMARK"},"text":"Oslo","locations":[{"offset":0,"length":4}]}]}]}]}`, ""},
		{"webanno", "d.tsv", "#FORMAT=WebAnno TSV 3.3\n#T_SP=webanno.custom.Place|value|note\n\n\n#Text=Oslo\n1-1\t0-4\tOslo\tCITY\tREMARK\n", "d.tsv"},
		{"qdpx", "in.qdpx", formattest.Zipped("project.qde", project), ""},
	} {
		t.Run(c.format, func(t *testing.T) {
			dir := formattest.Put(t, "map.csv", "from,to\nCITY,PLACE\n", "in/d.txt", "Oslo", c.name, c.content)
			input, _, _ := strings.Cut(c.name, "/")
			job := host.ConvertJob{Input: filepath.Join(dir, input), Map: filepath.Join(dir, "map.csv"), Output: filepath.Join(dir, "out"), Out: host.Format{Format: c.format}}
			if c.written == "" {
				job.Output += filepath.Ext(c.name)
			}
			if err := job.Convert(t.Context()); err != nil {
				t.Fatal(err)
			}
			formattest.Equal(t, formattest.Show(formattest.Load(t, job.Output)), `d "Oslo" 0-4:PLACE`)
			content := formattest.Content(t, filepath.Join(job.Output, c.written))
			if archive, err := zip.NewReader(strings.NewReader(content), int64(len(content))); err == nil {
				index, _ := fs.ReadFile(archive, "project.qde")
				content = strings.Replace(string(index), "CITY", "", 1) // The old code stays in the code book.
			}
			formattest.Contains(t, content, "REMARK", "!CITY")
		})
	}
}

func TestAMapWithTwoNamesForALabelIsRefused(t *testing.T) {
	_, err := host.ReadLabelMap(formattest.Put(t, "map.csv", "from,to\nA,B\nA,C\n"), "")
	formattest.Contains(t, fmt.Sprint(err), `map.csv:3: "A" is mapped to both "B" and "C"`)
}

func TestJoinKeepsIDsApart(t *testing.T) {
	var ids []string
	for document := range host.Join(host.Documents(host.Document{}), host.Documents(host.Document{}, host.Document{})) {
		ids = append(ids, document.ID)
	}
	formattest.Equal(t, fmt.Sprint(ids), "[1 2/1 2]")
}

func TestAllSourcesAreLearnedUnderTheMap(t *testing.T) {
	dir := formattest.Put(t,
		"a.csv", "id,text,passage,label\n1,We left Bergen at dawn.,Bergen,CITY\n",
		"b.csv", "id,text,passage,label\n1,She had a fever at night.,fever,SIGN\n",
		"c.csv", "id,name\nFOOD,porridge\n",
		"map.csv", "from,to\nCITY,PLACE\nFOOD,MEAL\n",
		"target.csv", "id,text,passage,label\nt,Bergen gave me a fever and porridge.,Bergen,?\nt,,fever,?\nt,,porridge,?\n")
	at := func(name string) string { return filepath.Join(dir, name) }
	job := host.TransferJob{Source: at("a.csv"), Sources: []string{at("b.csv"), at("c.csv")}, Map: at("map.csv"), Target: at("target.csv"), Output: at("out.jsonl")}
	job.Given = true
	cfg, err := host.LoadConfig("")
	if err == nil {
		_, err = job.Transfer(t.Context(), cfg)
	}
	if err != nil {
		t.Fatal(err)
	}
	formattest.Contains(t, formattest.Show(formattest.Load(t, job.Output)), "0-6:PLACE? 17-22:SIGN? 27-35:MEAL?")
}
