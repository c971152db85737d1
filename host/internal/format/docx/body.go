package docx

import (
	"strings"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/xmltree"
)

// body is a document's text as it reads with all tracked changes accepted, and where in
// the XML each piece of it stands.
type body struct {
	text   strings.Builder
	length int    // in code points
	gap    string // what goes before the next piece
	pieces []piece
	// ranges holds the text that each comment is on, by the comment's id.
	ranges  map[string]corpus.Fragment
	opening []string // the comments whose ranges start with the next piece
	boxes   []*xmltree.Node
	stories int
	// embeds says that some of the text is a file of another format, which Word converts on opening.
	embeds bool
}

// piece is an element that gives text, such as w:t or w:tab.
type piece struct {
	corpus.Fragment
	place
	node *xmltree.Node
}

// place is the surroundings of an element.
type place struct {
	run, parent *xmltree.Node // the w:r around it, and that run's parent
	story       int           // the body, a text box or a note: a comment cannot leave its story
}

// storyParts returns the parts that hold text: the body, and then the notes.
func (a *archive) storyParts() (parts []*xmltree.Node) {
	for _, name := range []string{a.main, a.related(a.main, "footnotes"), a.related(a.main, "endnotes")} {
		if part := a.part(name); part != nil {
			parts = append(parts, part)
		}
	}
	return parts
}

func readBody(a *archive) *body {
	b := &body{ranges: map[string]corpus.Fragment{}}
	for _, part := range a.storyParts() {
		for _, story := range part.Children {
			b.story(story)
		}
	}
	return b
}

func (b *body) story(node *xmltree.Node) {
	b.stories++
	b.walk(node, place{story: b.stories})
}

func (b *body) walk(parent *xmltree.Node, at place) {
	for _, node := range parent.Children {
		switch node.Name.Local {
		case "del", "moveFrom", "Fallback", "pPr", "rPr", "rt":
		case "txbxContent": // read after the paragraph, so as not to cut a sentence
			b.boxes = append(b.boxes, node)
		case "altChunk":
			b.embeds = true
		case "p":
			b.paragraph(node, at)
		case "r":
			b.walk(node, place{node, parent, at.story})
		case "commentRangeStart":
			b.opening = append(b.opening, node.Attr("id"))
		case "commentRangeEnd":
			if r, ok := b.ranges[node.Attr("id")]; ok {
				b.ranges[node.Attr("id")] = corpus.Fragment{Start: r.Start, End: b.length}
			}
		default:
			if text := textOf(node); text != "" && parent == at.run {
				b.add(text, node, at)
			} else {
				b.walk(node, at)
			}
		}
	}
}

func (b *body) paragraph(node *xmltree.Node, at place) {
	b.gap = codec.ParagraphBreak
	b.walk(node, at)
	boxes := b.boxes
	b.boxes = nil
	for _, box := range boxes {
		b.story(box)
	}
}

func textOf(node *xmltree.Node) string {
	switch node.Name.Local {
	case "t":
		return node.Content()
	case "tab", "ptab":
		return "\t"
	case "br", "cr":
		return "\n"
	case "noBreakHyphen":
		return "-"
	}
	return ""
}

func (b *body) add(text string, node *xmltree.Node, at place) {
	if kind := node.Attr("type"); b.gap != "" && (kind == "page" || kind == "column") {
		return // the paragraph's break says as much
	}
	if b.length > 0 {
		b.text.WriteString(b.gap)
		b.length += len(b.gap)
	}
	for _, id := range b.opening {
		b.ranges[id] = corpus.Fragment{Start: b.length}
	}
	b.gap, b.opening = "", nil
	start := b.length
	b.text.WriteString(text)
	b.length += utf8.RuneCountInString(text)
	b.pieces = append(b.pieces, piece{corpus.Fragment{Start: start, End: b.length}, at, node})
}
