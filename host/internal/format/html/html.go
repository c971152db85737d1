// Package html reads the text of a web page, paragraph by paragraph.
package html

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/platform/files"
)

// MaxSize is the most bytes in a page. Its tree takes up to 40 times as much memory.
const MaxSize = 64 << 20

// Format describes the format.
func Format() codec.Format {
	return codec.Format{Name: "html", Extensions: []string{".html", ".htm", ".xhtml"}, ReadDocument: read}
}

func read(in files.Input, _ codec.Options, document *corpus.Document) error {
	page, err := in.ReadBinary()
	if err != nil {
		return err
	}
	// A page names its own encoding. Without a name, the library guesses windows-1252.
	if declared, name, _ := charset.DetermineEncoding(page, ""); name != "utf-8" && declaresCharset(page) && !isUTF8(page) {
		page, err = declared.NewDecoder().Bytes(page)
	} else {
		page, err = in.ReadFile()
	}
	if err != nil {
		return err
	}
	if isXHTML(page) {
		page = closeEmptyElements(page)
	}
	document.Text, err = Text(page, in.Path)
	return err
}

// declaresCharset looks where the HTML standard allows the declaration.
func declaresCharset(page []byte) bool {
	tags := strings.Split(strings.ToLower(string(page[:min(len(page), 1024)])), "<")
	return slices.ContainsFunc(tags, func(tag string) bool { return strings.HasPrefix(tag, "meta") && strings.Contains(tag, "charset") })
}

// isUTF8 reports whether a page is UTF-8 and not plain ASCII. Editors save a page so, and leave its old declaration.
func isUTF8(page []byte) bool {
	return utf8.Valid(page) && utf8.RuneCount(page) < len(page)
}

// isXHTML looks for the namespace, since such a page is often named .html.
func isXHTML(page []byte) bool {
	return bytes.Contains(page[:min(len(page), 1024)], []byte("www.w3.org/1999/xhtml"))
}

// closeEmptyElements gives an end tag to each element such as <title/>. In HTML the slash
// means nothing, so the rest of the page would be the title.
func closeEmptyElements(page []byte) []byte {
	closed := make([]byte, 0, len(page))
	tokens := html.NewTokenizer(bytes.NewReader(page))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		closed = append(closed, tokens.Raw()...)
		// HTML reads </br> as a second break.
		if name, _ := tokens.TagName(); kind == html.SelfClosingTagToken && string(name) != "br" {
			closed = fmt.Appendf(closed, "</%s>", name)
			tokens.NextIsNotRawText()
		}
	}
	return closed
}

// Text returns what a browser shows of a page in UTF-8, without its menus. A blank line
// parts its blocks. Errors call the page path.
func Text(page []byte, path string) (string, error) {
	if len(page) > MaxSize {
		return "", files.Errorf(path, 0, "larger than the limit of %d MiB", MaxSize>>20)
	}
	root, err := Parse(page)
	if err != nil {
		return "", files.At(path, 0, err)
	}
	var r renderer
	r.render(root, false)
	return r.text.String(), nil
}

// renderer collapses white space as a browser does.
type renderer struct {
	text strings.Builder
	gap  string // what goes before the next visible character
}

func (r *renderer) render(node *html.Node, preformatted bool) {
	if node.Type == html.TextNode {
		r.write(node.Data, preformatted)
		return
	}
	if node.Type == html.CommentNode || isHidden(node) {
		return
	}
	if node.Data == "br" {
		r.breakLine()
	}
	block := isBlock(node.Data)
	if block {
		r.gap = codec.ParagraphBreak
	}
	for child := range node.ChildNodes() {
		r.render(child, preformatted || node.Data == "pre")
	}
	if block {
		r.gap = codec.ParagraphBreak
	}
}

// breakLine ends a line. Two breaks in a row end a paragraph.
func (r *renderer) breakLine() {
	if strings.HasPrefix(r.gap, "\n") {
		r.gap = codec.ParagraphBreak
	} else {
		r.gap = "\n"
	}
}

func (r *renderer) write(text string, preformatted bool) {
	for _, c := range text {
		switch {
		case c == '\u00ad': // a soft hyphen is not shown
		case c == '\n' && preformatted:
			r.breakLine()
		case strings.ContainsRune(" \t\n\r\f\u00a0", c):
			if r.gap == "" {
				r.gap = " "
			}
		default:
			if r.text.Len() > 0 {
				r.text.WriteString(r.gap)
			}
			r.text.WriteRune(c)
			r.gap = ""
		}
	}
}

func isHidden(node *html.Node) bool {
	switch node.Data {
	case "head", "title", "script", "style", "template", "noscript", "iframe", "nav", "svg", "select", "rt", "rp", "del", "annotation":
		return true
	}
	return slices.ContainsFunc(node.Attr, func(a html.Attribute) bool {
		return a.Key == "hidden" || a.Key == "role" && a.Val == "navigation" ||
			a.Key == "style" && strings.Contains(strings.ReplaceAll(a.Val, " ", ""), "display:none")
	})
}

func isBlock(element string) bool {
	switch element {
	case "p", "div", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "hr", "address", "center",
		"ul", "ol", "li", "dl", "dt", "dd", "menu", "table", "caption", "tr", "td", "th",
		"main", "article", "section", "aside", "header", "footer", "figure", "figcaption",
		"details", "summary", "dialog", "form", "fieldset", "legend", "button", "textarea":
		return true
	}
	return false
}
