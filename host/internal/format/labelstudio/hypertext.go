package labelstudio

import (
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/postil/postil/host/internal/corpus"
	htmlformat "github.com/postil/postil/host/internal/format/html"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// page is the text of a task that is HTML. Label Studio places a region by XPaths, and by global
// offsets into the text nodes joined without separators. The document's text has a line
// break between blocks, so that their words stay apart.
type page struct {
	text   string
	units  offsetmap.Unit // of the joined nodes, since an offset within a node counts UTF-16 units
	nodes  []textNode
	starts map[string]int // the global offset of each node and element, by XPath
}

// textNode is a node whose text the document has.
type textNode struct {
	path                   string
	global, offset, length int // offset is in the document's text
}

// markup matches a text that starts with a common block and ends with a tag.
var markup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)^\s*<(!doctype|html|body|article|section|div|p|h[1-6]|table|ul|ol)[\s>].*>\s*$`)
})

func looksLikeHTML(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "<") && markup().MatchString(text)
}

// pageBuilder walks the body of a page.
type pageBuilder struct {
	page
	joined, shown  strings.Builder
	global, offset int
	newBlock       bool
}

func parsePage(source string) (*page, error) {
	root, err := htmlformat.Parse([]byte(source))
	if err != nil {
		return nil, fmt.Errorf("bad HTML: %w", err)
	}
	b := &pageBuilder{page: page{starts: map[string]int{"": 0}}}
	for n := range root.Descendants() {
		if n.Type == html.ElementNode && n.Data == "body" {
			b.addChildren(n, "")
			break
		}
	}
	b.text, b.units = b.shown.String(), offsetmap.UTF16(b.joined.String())
	return &b.page, nil
}

func isInline(element string) bool {
	return slices.Contains(strings.Fields("a abbr b bdi cite code del em font i ins kbd mark q s small span strong sub sup time tt u var wbr"), element)
}

func (b *pageBuilder) addChildren(parent *html.Node, above string) {
	count := map[string]int{}
	for n := range parent.ChildNodes() {
		name := n.Data
		if n.Type == html.TextNode {
			name = "text()"
		} else if n.Type != html.ElementNode {
			continue
		}
		count[name]++
		path := fmt.Sprintf("%s/%s[%d]", above, name, count[name])
		b.starts[path] = b.global
		switch {
		case n.Type == html.TextNode:
			b.addText(n.Data, path, parent.Data != "script" && parent.Data != "style")
		case name == "br":
			b.addText("\n", path, false)
			b.newBlock = true
		default:
			b.newBlock = b.newBlock || !isInline(name)
			b.addChildren(n, path)
			b.newBlock = b.newBlock || !isInline(name)
		}
	}
}

func (b *pageBuilder) addText(text, path string, shown bool) {
	length := utf8.RuneCountInString(text)
	if shown {
		if b.newBlock && b.offset > 0 && !strings.HasSuffix(b.shown.String(), "\n") && !strings.HasPrefix(text, "\n") {
			b.shown.WriteByte('\n')
			b.offset++
		}
		b.nodes = append(b.nodes, textNode{path, b.global, b.offset, length})
		b.shown.WriteString(text)
		b.offset, b.newBlock = b.offset+length, false
	}
	b.joined.WriteString(text)
	b.global += length
}

// place returns a region's offsets in the text, by the first of its XPaths, its global offsets
// and its quote that fits the quote.
func (p *page) place(v regionValue, text *offsetmap.Map) (corpus.Span, error) {
	var ranges [][2]int
	from, hasStart := p.starts[rawjson.Text(v.Start)]
	to, hasEnd := p.starts[rawjson.Text(v.End)]
	if hasStart && hasEnd {
		ranges = append(ranges, [2]int{p.units.ToPoints(p.units.ToUTF16(from) + v.StartOffset.Value), p.units.ToPoints(p.units.ToUTF16(to) + v.EndOffset.Value)})
	}
	if v.Global.End.Given {
		ranges = append(ranges, [2]int{v.Global.Start.Value, v.Global.End.Value})
	}
	quote := v.quote()
	visible := func(s string) string { return corpus.NewVisible(strings.ReplaceAll(s, `\n`, "")).String() }
	for _, r := range ranges {
		first := sort.Search(len(p.nodes), func(i int) bool { return p.nodes[i].global+p.nodes[i].length > r[0] })
		last := sort.Search(len(p.nodes), func(i int) bool { return p.nodes[i].global >= r[1] }) - 1
		if first > last {
			continue
		}
		a, z := p.nodes[first], p.nodes[last]
		span := corpus.Span{Start: a.offset + max(0, r[0]-a.global), End: z.offset + min(z.length, r[1]-z.global)}
		if span.Check(text.Length) == nil && (quote == "" || visible(text.Slice(span.Start, span.End)) == visible(quote)) {
			return span, nil
		}
	}
	start, end, err := text.Find(quote)
	if err != nil {
		return corpus.Span{}, fmt.Errorf("a region of hypertext, %.60q, is not where its offsets say: has the page been changed?", quote)
	}
	return corpus.Span{Start: start, End: end}, nil
}

// appendPlace undoes place. It reports false for a span that holds only line breaks between blocks.
func (p *page) appendPlace(o rawjson.Builder, span corpus.Span) (rawjson.Builder, bool) {
	first := sort.Search(len(p.nodes), func(i int) bool { return p.nodes[i].offset+p.nodes[i].length > span.Start })
	last := sort.Search(len(p.nodes), func(i int) bool { return p.nodes[i].offset >= span.End }) - 1
	if first > last {
		return o, false
	}
	a, z := p.nodes[first], p.nodes[last]
	start, end := a.global+max(0, span.Start-a.offset), z.global+min(z.length, span.End-z.offset)
	o = o.Key("start").Text(a.path).Key("startOffset").Int(p.units.ToUTF16(start) - p.units.ToUTF16(a.global))
	o = o.Key("end").Text(z.path).Key("endOffset").Int(p.units.ToUTF16(end) - p.units.ToUTF16(z.global))
	return o.Key("globalOffsets").Begin().Key("start").Int(start).Key("end").Int(end).End(), true
}

// asHTML returns a page whose text is the given one.
func asHTML(text string) string {
	return `<div style="white-space: pre-wrap">` + html.EscapeString(text) + "</div>"
}
