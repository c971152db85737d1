package qdpx_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/formattest"
	"github.com/postil/postil/host/internal/format/qdpx"
	"github.com/postil/postil/host/internal/platform/files"
)

// projectXML returns a project's XML, after checking it against the schema where that is at hand.
func projectXML(t *testing.T, path string) string {
	t.Helper()
	data, _, err := qdpx.ReadIndex(path)
	if err != nil {
		t.Fatal(err)
	}
	schema := formattest.Shared + "refi-qda/Project.xsd"
	check := exec.Command("xmllint", "--noout", "--nonet", "--schema", schema, "-")
	if _, err := os.Stat(schema); err == nil && check.Err == nil {
		check.Stdin = bytes.NewReader(data)
		if output, err := check.CombinedOutput(); err != nil {
			t.Errorf("%s", output)
		}
	}
	return string(data)
}

func TestProjectIsKept(t *testing.T) {
	documents := formattest.Load(t, formattest.Put(t, "a.qdpx", formattest.Zipped("project.qde", formattest.CodedProject, "Sources/photo.jpg", "pixels")))
	formattest.Equal(t, formattest.Show(documents), `Ann `+formattest.Fever+` 2-7:Body::Other`)

	first, log := formattest.Save(t, "a.qdpx", codec.Options{}, formattest.Rerun(documents[0], formattest.Suggestion(8, 13, "Time")), corpus.Document{ID: "Bo", Text: "new"})
	formattest.Contains(t, log+projectXML(t, first)+formattest.Content(t, first), "ask her", "<Link ", `guid="`+formattest.StubGUID+`6"`, `name="Postil"`, "Sources/photo.jpg", "!WARN")
	formattest.Equal(t, formattest.Show(formattest.Load(t, first)), `Ann `+formattest.Fever+` 2-7:Body::Other 8-13:Time? | Bo "new"`)

	second, _ := formattest.Save(t, "a.qdpx", codec.Options{}, formattest.Rerun(formattest.Load(t, first)[0]))
	formattest.Contains(t, projectXML(t, second), `!startPosition="8"`, "!Postil suggests")

	third, _ := formattest.Save(t, "a.qdpx", codec.Options{}, formattest.Relabel(documents[0], "Body"))
	formattest.Contains(t, projectXML(t, third), `<PlainTextSelection guid="`+formattest.StubGUID+`5"`, "ask her\nPostil suggests")
	formattest.Equal(t, formattest.Show(formattest.Load(t, third)), `Ann `+formattest.Fever+` 2-7:Body?`)
}

func TestNewProjectIsValid(t *testing.T) {
	path, _ := formattest.Save(t, "a.qdpx", codec.Options{}, corpus.Document{ID: "d", Text: "a\x0cb", Spans: []corpus.Span{{End: 3, Label: "<A>", Name: "First"}, formattest.Suggestion(0, 3, "B")}})
	formattest.Contains(t, projectXML(t, path), `name="&lt;A&gt;" isCodable="true"><Description>First</Description>`)
}

func TestProjectFaults(t *testing.T) {
	var huge bytes.Buffer
	archive := zip.NewWriter(&huge)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: "project.qde", UncompressedSize64: qdpx.MaxProject + 1})
	_ = archive.Close()
	for data, want := range map[string]string{
		huge.String():                  "limit of 256 MiB",
		formattest.Zipped("a.txt", ""): "no project.qde",
		formattest.Zipped("p.qde", formattest.CodedProject[:99]):                                                       "bad XML",
		formattest.Zipped("p.qde", strings.Repeat("<a>", files.MaxXMLDepth+1)):                                         "nest deeper",
		formattest.Zipped("p.qde", `<Project><Sources><TextSource plainTextPath="absolute://a"/></Sources></Project>`): "not in the archive",
	} {
		_, err := corpus.Collect(format.Read(formattest.Put(t, "a.qdpx", data), codec.Options{}))
		formattest.Contains(t, fmt.Sprint(err), want)
	}
}

// The shared export from ATLAS.ti lacks its texts, so this gives it blank ones.
func TestProjectOfAnotherTool(t *testing.T) {
	index, locations, err := qdpx.ReadIndex(formattest.Shared + "refi-qda/TestProject.qdpx")
	if err != nil {
		t.Skip("no shared data")
	}
	entries, seen := []string{"Project.qde", string(index)}, 0
	for _, location := range locations {
		entries = append(entries, strings.Replace(location, "internal://", "Sources/", 1), strings.Repeat("x", 9999))
	}
	documents := formattest.Load(t, formattest.Put(t, "a.qdpx", formattest.Zipped(entries...)))
	for i := range documents {
		seen, documents[i] = seen+len(documents[i].Spans), formattest.Rerun(documents[i], formattest.Suggestion(0, 3, "milk"))
	}
	path, _ := formattest.Save(t, "a.qdpx", codec.Options{}, documents...)
	if got, want := strings.Count(projectXML(t, path), "<Coding "), bytes.Count(index, []byte("<Coding "))+len(documents); got != want || seen == 0 {
		t.Errorf("read %d spans, and wrote %d codings, want %d", seen, got, want)
	}
	formattest.Equal(t, formattest.Show(formattest.Load(t, path)), formattest.Show(documents))
}
