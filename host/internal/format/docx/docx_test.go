package docx_test

import (
	"archive/zip"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/formattest"
)

const namespaces = ` xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:x="urn:x"`

func wordFile(body, comments, threads string) string {
	link := func(kind string) string {
		return `<Relationship Id="` + kind + `" Type="urn:x/` + kind + `" Target="` + kind + `.xml"/>`
	}
	return formattest.Zipped(
		"_rels/.rels", `<Relationships><Relationship Type="urn:x/officeDocument" Target="/word/document.xml"/></Relationships>`,
		"word/_rels/document.xml.rels", "<Relationships>"+link("comments")+link("commentsExtended")+link("footnotes")+"</Relationships>",
		"word/document.xml", "<w:document"+namespaces+"><w:body>"+body+"</w:body></w:document>",
		"word/comments.xml", "<w:comments"+namespaces+">"+comments+"</w:comments>",
		"word/commentsExtended.xml", "<x:commentsEx"+namespaces+">"+threads+"</x:commentsEx>",
		"word/footnotes.xml", "<w:footnotes"+namespaces+"><w:footnote><w:p><w:r><w:separator/></w:r></w:p></w:footnote></w:footnotes>",
		"word/media/picture.png", "pixels")
}

func run(text string) string { return "<w:r><w:t>" + text + "</w:t></w:r>" }

func on(id int, content string) string {
	return fmt.Sprintf(`<w:commentRangeStart w:id="%d"/>%s<w:commentRangeEnd w:id="%[1]d"/><w:r><w:commentReference w:id="%[1]d"/></w:r>`, id, content)
}

func comment(id int, text string) string {
	return fmt.Sprintf(`<w:comment w:id="%d" w:author="A"><w:p x:paraId="P%[1]d">%s</w:p></w:comment>`, id, run(text))
}

// secondAnswersFirst makes comment 2 a reply to comment 1.
const secondAnswersFirst = `<x:commentEx x:paraId="P2" x:paraIdParent="P1"/>`

func part(t *testing.T, path, name string) string {
	t.Helper()
	archive, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	file, err := archive.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	data, _ := io.ReadAll(file)
	return string(data)
}

var (
	voyage = `<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:rPr><w:b/></w:rPr><w:t>We left </w:t></w:r>` +
		`<w:del><w:r><w:delText>Oslo</w:delText></w:r></w:del><w:r><w:instrText>REF</w:instrText></w:r>` +
		`<w:r><x:Choice><w:txbxContent><w:p>` + run("Box") + `</w:p></w:txbxContent></x:Choice><x:Fallback><w:p>` + run("Box") + `</w:p></x:Fallback></w:r>` +
		on(1, "<w:ins>"+run("Ber")+"</w:ins><w:hyperlink>"+run("gen")+"</w:hyperlink>") + `<w:r><w:tab/><w:t>🙂</w:t></w:r></w:p><w:p/>` +
		`<w:tbl><w:tr><w:tc><w:p>` + on(3, run("Rain")) + `</w:p></w:tc></w:tr></w:tbl>`
	notes = comment(1, "city; port") + comment(2, "Are you sure?") + comment(3, `Postil suggests "weather" (0.5) at 1-5`)
)

func TestCommentsAreAnnotations(t *testing.T) {
	path := formattest.Put(t, "log.docx", wordFile(voyage, notes, secondAnswersFirst))
	formattest.Equal(t, formattest.Show(formattest.Load(t, path)), `log "We left Bergen\t🙂\n\nBox\n\nRain" 8-14:city 8-14:port 23-27:weather?`)
}

func TestSuggestionsGoIntoACopy(t *testing.T) {
	document := formattest.Load(t, formattest.Put(t, "log.docx", wordFile(voyage, notes, secondAnswersFirst)))[0]
	path, _ := formattest.Save(t, "log.docx", format.Options{}, formattest.Rerun(document, formattest.Suggestion(3, 10, "A"), formattest.Suggestion(14, 21, "B")))
	formattest.Equal(t, formattest.Show(formattest.Load(t, path)), `log "We left Bergen\t🙂\n\nBox\n\nRain" 3-10:A? 8-14:city 8-14:port 14-16:B?`)
	formattest.Contains(t, part(t, path, "word/document.xml"), `<w:rPr><w:b/></w:rPr><w:t xml:space="preserve">left </w:t>`, "Oslo", `<w:p><w:r><w:t>Rain</w:t></w:r></w:p>`)
	formattest.Contains(t, part(t, path, "word/comments.xml"), "city; port", "Are you sure?", `w:author="Postil"`, "!weather")
	formattest.Equal(t, part(t, path, "word/media/picture.png"), "pixels")
}

func TestAReplyDecidesASuggestion(t *testing.T) {
	for answer, want := range map[string]string{"Yes.": ` 0-4:A`, "no": ``, "Ask Kim": ` 0-4:A?`} {
		file := wordFile("<w:p>"+on(1, run("Rain"))+"</w:p>", comment(1, `Postil suggests "A" (0.5) at 0-4`)+comment(2, answer), secondAnswersFirst)
		documents := formattest.Load(t, formattest.Put(t, "a.docx", file))
		formattest.Equal(t, formattest.Show(documents), `a "Rain"`+want)

		path, _ := formattest.Save(t, "a.docx", format.Options{}, formattest.Rerun(documents[0]))
		formattest.Equal(t, formattest.Show(formattest.Load(t, path)), `a "Rain"`+strings.TrimSuffix(want, ` 0-4:A?`))
		formattest.Contains(t, part(t, path, "word/comments.xml"), answer)
	}
}

func TestADeletedSuggestionIsRejected(t *testing.T) {
	first, _ := formattest.Save(t, "a.docx", format.Options{}, corpus.Document{ID: "a", Text: "Rain fell", Spans: []corpus.Span{formattest.Suggestion(0, 4, "A")}})
	var edited []string
	for _, name := range []string{"_rels/.rels", "word/_rels/document.xml.rels", "word/document.xml", "customXml/item1.xml"} {
		edited = append(edited, name, part(t, first, name))
	}
	document := formattest.Load(t, formattest.Put(t, "a.docx", formattest.Zipped(edited...)))[0]
	formattest.Equal(t, fmt.Sprint(document.Spans, document.Rejected), "[] [{0 4 A}]")
}

func TestFaults(t *testing.T) {
	for content, want := range map[string]string{
		"plain text":                                      "no zip archive",
		formattest.Zipped("a.xml", "<a/>"):                "no Word document",
		wordFile("<w:p>", "", ""):                         "a.docx/word/document.xml:1:",
		wordFile(strings.Repeat("<w:p>", 10_000), "", ""): "nest deeper",
	} {
		_, err := corpus.Collect(format.Read(formattest.Put(t, "a.docx", content), format.Options{}))
		formattest.Contains(t, fmt.Sprint(err), want)
	}
	err := format.Write(t.Context(), filepath.Join(t.TempDir(), "a.docx"), format.Options{}, corpus.Of([]corpus.Document{{ID: "1"}, {ID: "2"}}))
	formattest.Contains(t, fmt.Sprint(err), "--output-format docx")
}

// FuzzCopy checks that a copy with one more comment has the same text.
func FuzzCopy(f *testing.F) {
	f.Add(voyage, notes, uint8(3), uint8(9))
	f.Fuzz(func(t *testing.T, body, comments string, start, length uint8) {
		documents, err := corpus.Collect(format.Read(formattest.Put(t, "a.docx", wordFile(body, comments, secondAnswersFirst)), format.Options{}))
		if err != nil {
			return
		}
		document := formattest.Rerun(documents[0], formattest.Suggestion(int(start), int(start)+int(length), "A"))
		if document.Check() == nil {
			path, _ := formattest.Save(t, "a.docx", format.Options{}, document)
			formattest.Equal(t, formattest.Load(t, path)[0].Text, document.Text)
		}
	})
}

func TestEmbeddedTextIsNotPassedOver(t *testing.T) {
	path := formattest.Put(t, "export.docx", wordFile(`<w:altChunk x:id="page"/>`, "", ""))
	_, err := corpus.Collect(format.Read(path, format.Options{}))
	formattest.Contains(t, fmt.Sprint(err), "export.docx", "save it again")
}
