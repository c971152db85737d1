package docx

import (
	"archive/zip"
	"strings"

	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/xmltree"
)

const (
	wordNamespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
	wordTypes     = "application/vnd.openxmlformats-officedocument.wordprocessingml."
)

// newArchive returns a document that reads back as the given text, which XML can hold.
func newArchive(text string) *archive {
	a := &archive{zip: &zip.Reader{}, trees: map[string]*xmltree.Node{}, main: "word/document.xml"}
	a.create(contentTypes, `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">`+
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>`+
		`<Default Extension="xml" ContentType="application/xml"/></Types>`)
	root := a.add("", "officeDocument", a.main, wordTypes+"document.main+xml", `<w:document xmlns:w="`+wordNamespace+`"><w:body/></w:document>`)
	a.add(a.main, "styles", "word/styles.xml", wordTypes+"styles+xml", `<w:styles xmlns:w="`+wordNamespace+`"><w:docDefaults>`+
		`<w:rPrDefault><w:rPr><w:sz w:val="22"/></w:rPr></w:rPrDefault>`+
		`<w:pPrDefault><w:pPr><w:spacing w:after="160"/></w:pPr></w:pPrDefault></w:docDefaults></w:styles>`)
	for more := true; more; {
		end := paragraphEnd(text)
		root.First("body").Insert(nil, newParagraph(text[:end]))
		text, more = strings.CutPrefix(text[end:], codec.ParagraphBreak)
	}
	return a
}

// paragraphEnd returns where a text's first paragraph ends. None is empty, since an empty
// one is not read: further line ends become breaks within a paragraph.
func paragraphEnd(text string) int {
	if len(text) > 1 {
		if i := strings.Index(text[1:len(text)-1], codec.ParagraphBreak); i >= 0 {
			return i + 1
		}
	}
	return len(text)
}

// word makes an element of WordprocessingML.
func word(name string, children ...*xmltree.Node) *xmltree.Node {
	return &xmltree.Node{Name: xmltree.Name{Prefix: "w", Local: name}, Children: children}
}

func withAttribute(node *xmltree.Node, name, value string) *xmltree.Node {
	node.Attrs = append(node.Attrs, xmltree.Attr{Name: xmltree.Name{Prefix: "w", Local: name}, Value: value})
	return node
}

func newText(text string) *xmltree.Node {
	node := word("t", &xmltree.Node{Text: text})
	node.Attrs = []xmltree.Attr{{Name: xmltree.Name{Prefix: "xml", Local: "space"}, Value: "preserve"}}
	return node
}

func newParagraph(text string) *xmltree.Node {
	run := word("r")
	for text != "" {
		end := strings.IndexAny(text, "\n\t")
		switch {
		case end < 0:
			end = len(text)
			fallthrough
		case end > 0:
			run.Insert(nil, newText(text[:end]))
		case text[0] == '\n':
			run.Insert(nil, word("br"))
		default:
			run.Insert(nil, word("tab"))
		}
		text = text[max(end, 1):]
	}
	return word("p", run)
}
