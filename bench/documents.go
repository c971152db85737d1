package main

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// readOnly has a writer for each extension of documents that Postil only reads.
var readOnly = map[string]func(paragraphs []string) string{"html": asHTML, "md": asMarkdown, "pdf": asPDF}

// documentFolder returns a folder with a file for each document of a corpus.
func (l *lab) documentFolder(name, corpus, extension string) string {
	return l.generated(name+"-"+extension, func(dir string) {
		check(os.MkdirAll(dir, 0o777))
		for i, document := range readAll(corpus) {
			content := readOnly[extension](strings.FieldsFunc(document.Text, func(r rune) bool { return r == '\n' }))
			check(os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".", extension)), []byte(content), 0o666))
		}
	})
}

func asHTML(paragraphs []string) string {
	var page strings.Builder
	page.WriteString("<!DOCTYPE html>\n<meta charset=utf-8>\n")
	for _, paragraph := range paragraphs {
		fmt.Fprintf(&page, "<p>%s</p>\n", html.EscapeString(paragraph))
	}
	return page.String()
}

func asMarkdown(paragraphs []string) string { return strings.Join(paragraphs, "\n\n") }

var (
	printedLine = regexp.MustCompile(`\S.{0,79}(?:\s|$)|\S{80}`)
	unprintable = regexp.MustCompile(`[^ -~]`)
	pdfEscapes  = strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`)
)

// asPDF sets the text on A4 in Courier, which needs no font file and has only ASCII.
func asPDF(paragraphs []string) string {
	const linesOnPage, firstPage = 60, 4
	var lines, pages, kids []string
	for _, paragraph := range paragraphs {
		for _, line := range printedLine.FindAllString(unprintable.ReplaceAllString(paragraph, "?"), -1) {
			lines = append(lines, "("+pdfEscapes.Replace(strings.TrimSpace(line))+") '\n")
		}
		lines = append(lines, "T*\n")
	}
	for page := range slices.Chunk(lines, linesOnPage) {
		number, content := firstPage+len(pages), "BT /F 10 Tf 12 TL 55 790 Td\n"+strings.Join(page, "")+"ET"
		kids = append(kids, fmt.Sprint(number, " 0 R"))
		pages = append(pages, fmt.Sprintf("<</Type/Page/Parent 2 0 R/Contents %d 0 R>>", number+1),
			fmt.Sprintf("<</Length %d>> stream\n%s\nendstream", len(content), content))
	}
	objects := append([]string{
		"<</Type/Catalog/Pages 2 0 R>>",
		fmt.Sprintf("<</Type/Pages/Kids%v/Count %d/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>>>", kids, len(kids)),
		"<</Type/Font/Subtype/Type1/BaseFont/Courier>>",
	}, pages...)
	file, offsets := []byte("%PDF-1.4\n"), fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		offsets = fmt.Appendf(offsets, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj %s endobj\n", i+1, object)
	}
	return fmt.Sprintf("%s%strailer <</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", file, offsets, len(objects)+1, len(file))
}
