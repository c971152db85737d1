package corpus

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/platform/files"
)

const (
	stub  = "00000000-0000-0000-0000-00000000000"
	coded = `<Project xmlns="urn:QDA-XML:project:1.0" name="Study"><CodeBook><Codes>` +
		`<Code guid="` + stub + `1" name="Body" isCodable="true"><Code guid="` + stub + `a" name="Other" isCodable="true"/></Code>` +
		`<Code guid="` + stub + `3" name="Other" isCodable="true"/></Codes></CodeBook><Sources>` +
		`<TextSource guid="` + stub + `4" name="Ann"><PlainTextContent>🙂 Fever again</PlainTextContent>` +
		`<PlainTextSelection guid="` + stub + `5" startPosition="2" endPosition="7"><Description>ask her</Description>` +
		`<Coding guid="` + stub + `6"><CodeRef targetGUID="{` + stub + `A}"/></Coding></PlainTextSelection></TextSource></Sources>` +
		`<Links><Link guid="` + stub + `7" originGUID="` + stub + `5" targetGUID="` + stub + `1"/></Links></Project>`
)

func zipped(pairs ...string) string {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for pair := range slices.Chunk(pairs, 2) {
		entry, _ := archive.Create(pair[0])
		_, _ = io.WriteString(entry, pair[1])
	}
	_ = archive.Close()
	return data.String()
}

// projectXML returns a project's XML, after checking it against the schema where that is at hand.
func projectXML(t *testing.T, path string) string {
	t.Helper()
	p, err := openProject(files.Input{Path: path})
	if err != nil {
		t.Fatal(err)
	}
	data, _ := files.ReadEntry(p.index, path)
	schema := sharedFormats + "refi-qda/Project.xsd"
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
	documents := load(t, put(t, "a.qdpx", zipped("project.qde", coded, "Sources/photo.jpg", "pixels")))
	equal(t, show(documents), `Ann `+fever+` 2-7:Body::Other`)

	first, log := save(t, "a.qdpx", Options{}, again(documents[0], suggestion(8, 13, "Time")), Document{ID: "Bo", Text: "new"})
	contains(t, log+projectXML(t, first)+content(t, first), "ask her", "<Link ", `guid="`+stub+`6"`, `name="Postil"`, "Sources/photo.jpg", "!WARN")
	equal(t, show(load(t, first)), `Ann `+fever+` 2-7:Body::Other 8-13:Time? | Bo "new"`)

	second, _ := save(t, "a.qdpx", Options{}, again(load(t, first)[0]))
	contains(t, projectXML(t, second), `!startPosition="8"`, "!Postil suggests")

	third, _ := save(t, "a.qdpx", Options{}, given(documents[0], "Body"))
	contains(t, projectXML(t, third), `<PlainTextSelection guid="`+stub+`5"`, "ask her\nPostil suggests")
	equal(t, show(load(t, third)), `Ann `+fever+` 2-7:Body?`)
}

func TestNewProjectIsValid(t *testing.T) {
	path, _ := save(t, "a.qdpx", Options{}, Document{ID: "d", Text: "a\x0cb", Spans: []Span{{End: 3, Label: "<A>", Name: "First"}, suggestion(0, 3, "B")}})
	contains(t, projectXML(t, path), `name="&lt;A&gt;" isCodable="true"><Description>First</Description>`)
}

func TestProjectFaults(t *testing.T) {
	var huge bytes.Buffer
	archive := zip.NewWriter(&huge)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: "project.qde", UncompressedSize64: MaxProject + 1})
	_ = archive.Close()
	for data, want := range map[string]string{
		huge.String():               "limit of 256 MiB",
		zipped("a.txt", ""):         "no project.qde",
		zipped("p.qde", coded[:99]): "bad XML",
		zipped("p.qde", strings.Repeat("<a>", files.MaxXMLDepth+1)):                                         "nest deeper",
		zipped("p.qde", `<Project><Sources><TextSource plainTextPath="absolute://a"/></Sources></Project>`): "not in the archive",
	} {
		_, err := Collect(Read(put(t, "a.qdpx", data), Options{}))
		contains(t, fmt.Sprint(err), want)
	}
}

// The shared export from ATLAS.ti lacks its texts, so this gives it blank ones.
func TestProjectOfAnotherTool(t *testing.T) {
	p, err := openProject(files.Input{Path: sharedFormats + "refi-qda/TestProject.qdpx"})
	if err != nil {
		t.Skip("no shared data")
	}
	index, _ := files.ReadEntry(p.index, "")
	entries, seen := []string{"Project.qde", string(index)}, 0
	for _, source := range textSources(p.root) {
		entries = append(entries, strings.Replace(source.attr("plainTextPath"), "internal://", "Sources/", 1), strings.Repeat("x", 9999))
	}
	documents := load(t, put(t, "a.qdpx", zipped(entries...)))
	for i := range documents {
		seen, documents[i] = seen+len(documents[i].Spans), again(documents[i], suggestion(0, 3, "milk"))
	}
	path, _ := save(t, "a.qdpx", Options{}, documents...)
	if got, want := strings.Count(projectXML(t, path), "<Coding "), bytes.Count(index, []byte("<Coding "))+len(documents); got != want || seen == 0 {
		t.Errorf("read %d spans, and wrote %d codings, want %d", seen, got, want)
	}
	equal(t, show(load(t, path)), show(documents))
}
