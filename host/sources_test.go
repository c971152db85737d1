package host_test

import (
	"bytes"
	"fmt"
	"path/filepath"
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
