package format_test

import (
	"testing"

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
