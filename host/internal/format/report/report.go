// Package report lays out results: tables for the terminal, Markdown and LaTeX,
// and one HTML page that works offline. All strings are plain text, and stay so.
package report

import (
	"embed"
	"html/template"
	"io"
	"strings"
	"sync"
)

//go:embed page
var assets embed.FS

// Page is a whole report.
type Page struct {
	Title    string
	Subtitle string
	// Chapters are listed in the page's menu, with the sections directly in them.
	Chapters []Section
}

// Block is a part of a page: a Section, Text, Row, Table, Plot, Bars, Matrix or Documents.
type Block interface {
	// layout returns the name of the block's template, and its data.
	layout() (name string, data any, err error)
}

// Section is blocks under a heading.
type Section struct {
	Title  string
	Blocks []Block
	// Folded hides the blocks until the reader clicks on the heading.
	Folded bool
}

// Text is a paragraph.
type Text string

// Row sets blocks side by side, as far as they fit.
type Row []Block

func (s Section) layout() (string, any, error) { return "section", s, nil }
func (t Text) layout() (string, any, error)    { return "text", string(t), nil }
func (r Row) layout() (string, any, error)     { return "row", []Block(r), nil }

var templates = sync.OnceValue(func() *template.Template {
	t := template.New("")
	return template.Must(t.Funcs(template.FuncMap{
		"render": func(b Block) (template.HTML, error) { return render(t, b) },
		"style":  asset[template.CSS],
		"script": asset[template.JS],
	}).ParseFS(assets, "page/*.html"))
})

func asset[T ~string](name string) (T, error) {
	data, err := assets.ReadFile("page/" + name)
	return T(data), err
}

func render(t *template.Template, b Block) (template.HTML, error) {
	name, data, err := b.layout()
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = t.ExecuteTemplate(&out, name, data)
	return template.HTML(out.String()), err
}

// Write writes the page as one HTML file, which loads nothing from elsewhere.
func (p Page) Write(w io.Writer) error {
	return templates().ExecuteTemplate(w, "page.html", p)
}
