package qdpx_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/formattest"
)

// coding applies the only code, "rain". In a project, each @ starts a GUID.
const coding = `<Coding guid="@c"><CodeRef targetGUID="@1"/></Coding>`

// projectOf returns the path of a project with these sources, and with text as its file t.txt.
func projectOf(t *testing.T, origin, sources, text string) string {
	t.Helper()
	index := `<Project xmlns="urn:QDA-XML:project:1.0" name="p" origin="` + origin + `"><CodeBook><Codes>` +
		`<Code guid="@1" name="rain" isCodable="true"/></Codes></CodeBook><Sources>` + sources + `</Sources></Project>`
	return formattest.Put(t, "a.qdpx", formattest.Zipped("project.qde", strings.ReplaceAll(index, "@", formattest.StubGUID), "Sources/t.txt", text))
}

func coded(name string, start, end int) string {
	return fmt.Sprintf(`<TextSource guid="@2" name="d" plainTextPath="internal://t.txt">`+
		`<PlainTextSelection guid="@3" name=%q startPosition="%d" endPosition="%d">%s</PlainTextSelection></TextSource>`, name, start, end, coding)
}

func TestPositionsAreReadAndWrittenInTheToolsUnit(t *testing.T) {
	const text = "🌧🌧🌧\r\nso\r\nheavy rain fell"
	for _, c := range []struct {
		origin, name string
		start        int // of "heavy", which in code points is 9
	}{
		{"NVivo 14", "", 12}, {"ATLAS.ti 9", "", 7}, {"ATLAS.ti 9", "heavy", 10}, {"ATLAS.ti 9", "heavy", 9},
		{"MAXQDA", "hea…", 12}, {"QualCoder", "", 9}, {"Other", "", 12}, {"NVivo 14", "heavy", 9},
	} {
		document := formattest.Load(t, projectOf(t, c.origin, coded(c.name, c.start, c.start+5), "\ufeff"+text))[0]
		formattest.Equal(t, formattest.Show([]corpus.Document{document}), fmt.Sprintf("d %q 9-14:rain", text))
		path, _ := formattest.Save(t, "a.qdpx", codec.Options{}, formattest.Rerun(document, formattest.Suggestion(20, 24, "verb")))
		formattest.Contains(t, projectXML(t, path), fmt.Sprintf(`name="fell" startPosition="%d" endPosition="%d"`, c.start+11, c.start+15))
		formattest.Equal(t, formattest.Show(formattest.Load(t, path)), fmt.Sprintf("d %q 9-14:rain 20-24:verb?", text))
	}
}

func TestTranscriptsAndWholeSources(t *testing.T) {
	documents := formattest.Load(t, projectOf(t, "x", `<VideoSource guid="@2" name="talk" path="relative:///a.mp4">`+
		`<Transcript guid="@3" plainTextPath="internal://t.txt"><SyncPoint guid="@4" timeStamp="0" position="3"/><SyncPoint guid="@5" timeStamp="9" position="9"/>`+
		`<TranscriptSelection guid="@6" fromSyncPoint="@4" toSyncPoint="@5">`+coding+`</TranscriptSelection></Transcript>`+
		`<VideoSelection guid="@7" begin="0" end="5">`+coding+`</VideoSelection>`+coding+`</VideoSource>`, "it poured"))
	formattest.Equal(t, formattest.Show(documents), `talk "it poured" 3-9:rain [rain]`)
	formattest.Contains(t, formattest.Flaws(documents), "<VideoSelection> have no place in a text")

	document := documents[0].WithSuggestions([]corpus.Span{formattest.Suggestion(0, 2, "it")}, []corpus.DocumentLabel{{Label: "weather", Score: 0.5, Suggested: true}})
	path, _ := formattest.Save(t, "a.qdpx", codec.Options{}, document)
	formattest.Contains(t, projectXML(t, path), "<VideoSelection", `name="`+corpus.CheckedLabel)
	documents = formattest.Load(t, path)
	formattest.Equal(t, formattest.Show(documents), `talk "it poured" 0-2:it? 3-9:rain [rain] [weather?]`)

	path, _ = formattest.Save(t, "a.qdpx", codec.Options{}, documents[0].WithSuggestions(nil, nil))
	formattest.Equal(t, fmt.Sprint(strings.Count(projectXML(t, path), "<SyncPoint")), "2")
	formattest.Equal(t, formattest.Show(formattest.Load(t, path)), `talk "it poured" 3-9:rain [rain]`)
}

func TestPlainFlawsAreWarnings(t *testing.T) {
	for sources, want := range map[string][2]string{
		coded("", 3, 10): {` 3-9:rain`, "cut to fit"},
		coded("", 3, 3):  {"", "is empty"},
		strings.Replace(coded("", 3, 9), `targetGUID="@1"`, `targetGUID="@9"`, 1): {"", "not in the code book"},
	} {
		documents := formattest.Load(t, projectOf(t, "x", sources, "it poured"))
		formattest.Equal(t, formattest.Show(documents), `d "it poured"`+want[0])
		formattest.Contains(t, formattest.Flaws(documents), want[1])
		path, _ := formattest.Save(t, "a.qdpx", codec.Options{}, documents...)
		formattest.Equal(t, fmt.Sprint(strings.Count(projectXML(t, path), "<Coding ")), "1")
	}
}

func TestDeletingASuggestionRejectsIt(t *testing.T) {
	path, _ := formattest.Save(t, "a.qdpx", codec.Options{}, corpus.Document{ID: "d", Text: "a b", Spans: []corpus.Span{formattest.Suggestion(0, 1, "A"), formattest.Suggestion(2, 3, "B")}})
	index := strings.Replace(projectXML(t, path), "plainTextPath=", "richTextPath=", 1)
	index = strings.Replace(index, "</Description><PlainTextSelection", "</Description><PlainTextContent>a b</PlainTextContent><PlainTextSelection", 1)
	before, _, _ := strings.Cut(index, "<Coding ")
	_, after, _ := strings.Cut(index, "</Coding>")
	index = before + after
	documents := formattest.Load(t, formattest.Put(t, "a.qdpx", formattest.Zipped("project.qde", index)))
	formattest.Equal(t, fmt.Sprint(documents[0].Rejected, len(documents[0].Spans)), "[{0 1 A}] 1")
}
