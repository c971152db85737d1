package format_test

import (
	"runtime"
	"testing"

	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/formattest"
)

func TestAFolderOfMixedDocuments(t *testing.T) {
	dir := formattest.Put(t, "a.txt", "one", "a.md", "*two*", "sub/b.HTML", "<p>three", "c.png", "x")
	formattest.Equal(t, formattest.Show(formattest.Load(t, dir)), `a.md "two" | a "one" | sub/b "three"`)
}

func TestAReadmeDoesNotHideACorpus(t *testing.T) {
	dir := formattest.Put(t, "README.md", "# Notes", "data.jsonl", `{"id":"d","text":"one"}`)
	formattest.Equal(t, formattest.Show(formattest.Load(t, dir)), `d "one"`)
}

func TestNamesInAnotherEncodingStayApart(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems take only names in Unicode")
	}
	documents := formattest.Load(t, formattest.Put(t, "caf\xe8.txt", "one", "caf\xe9.txt", "two"))
	for name, as := range map[string]string{"out.jsonl": "jsonl", "word": "docx", "brat": "brat"} {
		path, _ := formattest.Save(t, name, format.Options{Format: as}, documents...)
		formattest.Equal(t, formattest.Show(formattest.Load(t, path)), `caf%E8 "one" | caf%E9 "two"`)
	}
}
