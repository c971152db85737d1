// Package report lays out results: tables for the terminal, Markdown and LaTeX,
// and one HTML page that works offline. All strings are plain text, and stay so.
package report

import (
	"embed"
	"html/template"
	"io"
	"net/url"
	"slices"
	"strings"
	"sync"
)

//go:embed page/*.html page/*.css page/*.js
var assets embed.FS

// Page is a whole report.
type Page struct {
	Title    string
	Subtitle string
	// Chapters are listed in the page's menu, with the sections directly in them.
	Chapters []Section
}

// Block is a part of a page, such as a Section, a Table or a Plot.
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

// FromCorpus is blocks that may quote the user's corpora. It must stand directly in a chapter.
// A page that has any says so, and offers a copy of itself without them.
type FromCorpus []Block

// Facts is a list of names and values.
type Facts []Detail

// File is a text that the reader can copy or download.
type File struct {
	Name, Content string
}

// Files offers each of its files, without showing them.
type Files []File

// Listing shows a file, and offers it.
type Listing File

func (s Section) layout() (string, any, error)    { return "section", s, nil }
func (t Text) layout() (string, any, error)       { return "text", string(t), nil }
func (r Row) layout() (string, any, error)        { return "row", []Block(r), nil }
func (c FromCorpus) layout() (string, any, error) { return "blocks", []Block(c), nil }
func (f Facts) layout() (string, any, error)      { return "facts", []Detail(f), nil }
func (f Files) layout() (string, any, error)      { return "files", []File(f), nil }
func (l Listing) layout() (string, any, error)    { return "listing", l, nil }

// Link leads to a Documents or Cases block, and sets its filters.
type Link string

// LinkTo returns a link to the block with the given ID. filters holds pairs of a filter's name and its value.
func LinkTo(id string, filters ...string) Link {
	query := url.Values{"view": {id}}
	for pair := range slices.Chunk(filters, 2) {
		query.Set(pair[0], pair[1])
	}
	return Link("#" + query.Encode())
}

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
	data := struct {
		Page
		TablesAlone *File
	}{Page: p}
	if bare, cut := p.withoutCorpus(); cut {
		var content strings.Builder
		if err := bare.Write(&content); err != nil {
			return err
		}
		data.TablesAlone = &File{"report-tables.html", content.String()}
	}
	return templates().ExecuteTemplate(w, "page.html", data)
}

// withoutCorpus returns the page without its FromCorpus blocks, and whether it had any.
func (p Page) withoutCorpus() (bare Page, cut bool) {
	bare = Page{Title: p.Title, Subtitle: p.Subtitle}
	for _, chapter := range p.Chapters {
		var kept []Block
		for _, block := range chapter.Blocks {
			if _, quotes := block.(FromCorpus); quotes {
				cut = true
			} else {
				kept = append(kept, block)
			}
		}
		if kept != nil {
			bare.Chapters = append(bare.Chapters, Section{Title: chapter.Title, Blocks: kept})
		}
	}
	return bare, cut
}
