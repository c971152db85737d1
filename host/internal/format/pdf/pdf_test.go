package pdf_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/formattest"
)

const picture = "q 99 0 0 99 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"

// file returns a PDF of 340 by 400 points, where 40 characters fill a line from x = 50.
// It has no table of offsets, which PDFium rebuilds.
func file(pages ...string) string {
	var kids, objects strings.Builder
	for i, content := range pages {
		fmt.Fprintf(&kids, "%d 0 R ", 3+2*i)
		fmt.Fprintf(&objects, "%d 0 obj <</Type/Page/Parent 2 0 R/Contents %d 0 R>> endobj\n%[2]d 0 obj <</Length %d>> stream\n%s\nendstream endobj\n", 3+2*i, 4+2*i, len(content), content)
	}
	return fmt.Sprintf("%%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n2 0 obj <</Type/Pages/Kids[%s]/Count %d/MediaBox[0 0 340 400]"+
		"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>>> endobj\n%strailer <</Root 1 0 R>>\n%%%%EOF\n", &kids, len(pages), &objects)
}

// lines sets lines downward from y, 12 points apart.
func lines(size, y int, texts ...string) (content string) {
	for i, text := range texts {
		content += fmt.Sprintf("BT /F %d Tf 50 %d Td (%s) Tj ET\n", size, y-12*i, text)
	}
	return content
}

func TestLinesAreJoinedIntoParagraphs(t *testing.T) {
	path := formattest.Put(t, "a.pdf", file(
		lines(10, 380, "Ship's log")+lines(16, 330, "The crossing")+lines(10, 310,
			"We left the harbour of Bergen well before",
			"dawn, on a well-known route, and a fresh",
			"Norwegian wind. The crew had been prepar-",
			"ing for weeks.",
			"Nobody slept.",
			"",
			"The cook, who was by all accounts a well-",
			"known man, spoke for most of the night of")+lines(7, 80, "1 A footnote.")+lines(10, 20, "Page 1"),
		lines(10, 380, "Ship's log")+lines(10, 330, "Oslo and its bakers.", "Then it rained.")+lines(10, 20, "Page 2"),
	))
	formattest.Equal(t, formattest.Load(t, path)[0].Text, strings.Join([]string{
		"The crossing",
		"We left the harbour of Bergen well before dawn, on a well-known route, and a fresh Norwegian wind. The crew had been preparing for weeks.",
		"Nobody slept.",
		"The cook, who was by all accounts a well-known man, spoke for most of the night of Oslo and its bakers.",
		"1 A footnote.",
		"Then it rained.",
	}, "\n\n"))
}

func TestTextBesideAPictureIsOneParagraph(t *testing.T) {
	path := formattest.Put(t, "a.pdf", file(lines(10, 300,
		"The ship was built", "in a small yard at", "Bergen, and she was", "the last of a kind.", "",
		"She sailed for forty years without a loss.")))
	formattest.Contains(t, formattest.Load(t, path)[0].Text, "built in a small yard at Bergen, and she was the last of a kind.\n\nShe")
}

func TestALandscapePageIsReadAlongItsLines(t *testing.T) {
	turned := "0 1 -1 0 340 0 cm " + lines(10, 300, "We left the harbour of Bergen early for", "Oslo, where it rained.", "", "Nobody slept.")
	path := formattest.Put(t, "a.pdf", strings.Replace(file(turned), "/MediaBox", "/Rotate 90/MediaBox", 1))
	formattest.Equal(t, formattest.Load(t, path)[0].Text, "We left the harbour of Bergen early for Oslo, where it rained.\n\nNobody slept.")
}

func TestHeadsThatChangeAreKnownByTheirNumbers(t *testing.T) {
	var pages []string
	for i, chapter := range []string{"North", "South", "East"} {
		pages = append(pages, lines(10, 380, fmt.Sprint(chapter, " ", 11+i))+lines(10, 300, "Rain."))
	}
	formattest.Equal(t, formattest.Load(t, formattest.Put(t, "a.pdf", file(pages...)))[0].Text, "Rain.\n\nRain.\n\nRain.")
}

func TestAScanIsNamed(t *testing.T) {
	dir := formattest.Put(t, "scan.pdf", file(picture), "some.pdf", file(lines(10, 300, "Rain."), picture, ""))
	_, err := corpus.Collect(format.Read(filepath.Join(dir, "scan.pdf"), format.Options{}))
	formattest.Contains(t, fmt.Sprint(err), "scan.pdf: has no text", "OCR")

	documents := formattest.Load(t, dir)
	formattest.Equal(t, formattest.Show(documents), `scan "" | some "Rain."`)
	formattest.Contains(t, fmt.Sprint(documents[0].Origin.Flaws), "scan.pdf has no text")
	formattest.Contains(t, fmt.Sprint(documents[1].Origin.Flaws), "only pictures (1, the first page 2)")
}

func TestFaults(t *testing.T) {
	for content, want := range map[string]string{"plain text": "is no PDF", "": "is no PDF", file(make([]string, 20_001)...): "more pages than the limit"} {
		_, err := corpus.Collect(format.Read(formattest.Put(t, "a.pdf", content), format.Options{}))
		formattest.Contains(t, fmt.Sprint(err), "a.pdf", want)
	}
}
