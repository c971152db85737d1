package format_test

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

func rewrite(t *testing.T, path string, pairs ...string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(strings.NewReplacer(pairs...).Replace(formattest.Content(t, path))), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestASidecarTellsSuggestionsInCoNLL(t *testing.T) {
	target := formattest.Load(t, formattest.Put(t, "a.conll", "Our O\nferry O\nleft O\nBergen O\nfor O\nOslo O\n"))[0]
	path, _ := formattest.Save(t, "out.conll", codec.Options{}, target.WithSuggestions([]corpus.Span{
		formattest.Suggestion(4, 7, "Grown"), formattest.Suggestion(15, 21, "Port"), formattest.Suggestion(15, 18, "Dropped"), formattest.Suggestion(26, 30, "Port"),
	}, nil))
	show := func() string {
		documents := formattest.Load(t, path)
		return formattest.Show(documents) + fmt.Sprint(documents[0].Rejected)
	}
	formattest.Equal(t, show(), `1 "Our ferry left Bergen for Oslo" 4-9:Grown? 15-21:Port? 26-30:Port?[]`)
	rewrite(t, path, "Our", "Their", "Oslo B-Port", "Oslo O")
	formattest.Equal(t, show(), `1 "Their ferry left Bergen for Oslo" 6-11:Grown? 17-23:Port?[{28 32 Port}]`)

	rewrite(t, format.RecordPath(path), " u/", " ?/")
	_, err := corpus.Collect(format.Read(path, codec.Options{}))
	formattest.Contains(t, fmt.Sprint(err), "out.conll.postil-record:1: the record of what Postil suggested is damaged")
	if err := format.Write(t.Context(), path, codec.Options{}, corpus.Of([]corpus.Document{target})); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(format.RecordPath(path)); err == nil {
		t.Error("plain annotations kept the sidecar of the file that they replaced")
	}
}

func TestASidecarSaysNothingOfOtherTexts(t *testing.T) {
	path, _ := formattest.Save(t, "out.conll", codec.Options{}, corpus.Document{ID: "1", Text: "To Oslo"}.WithSuggestions([]corpus.Span{formattest.Suggestion(3, 7, "Port")}, nil))
	rewrite(t, path, "To", "Mild", "Oslo", "fever")
	if document := formattest.Load(t, path)[0]; document.InReview() {
		t.Errorf("got %+v", document)
	}
}
