package docx

import (
	"maps"
	"slices"
	"sort"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/xmltree"
)

// fit narrows a span to what a comment can be on: text, within one story.
func (b *body) fit(span corpus.Span) (corpus.Span, bool) {
	first := sort.Search(len(b.pieces), func(i int) bool { return b.pieces[i].End > span.Start })
	last := sort.Search(len(b.pieces), func(i int) bool { return b.pieces[i].Start >= span.End }) - 1
	for last > first && b.pieces[last].story != b.pieces[first].story {
		last--
	}
	if last < first {
		return span, false
	}
	span.Start, span.End, span.Fragments = max(span.Start, b.pieces[first].Start), min(span.End, b.pieces[last].End), nil
	return span, true
}

// anchors holds the elements that go between runs, by their offsets in the text.
type anchors struct{ starts, ends map[int][]*xmltree.Node }

func (a anchors) add(span corpus.Span, id string) {
	a.starts[span.Start] = append(a.starts[span.Start], withAttribute(word("commentRangeStart"), "id", id))
	a.ends[span.End] = append(a.ends[span.End],
		withAttribute(word("commentRangeEnd"), "id", id), word("r", withAttribute(word("commentReference"), "id", id)))
}

// insert puts the anchors into the XML. It splits the runs that they fall in, and each
// half keeps the run's formatting.
func (a anchors) insert(b *body) {
	offsets := slices.Concat(slices.Collect(maps.Keys(a.starts)), slices.Collect(maps.Keys(a.ends)))
	slices.Sort(offsets)
	offsets = slices.Compact(offsets)
	touched, parents := map[*xmltree.Node]piece{}, map[*xmltree.Node]bool{}
	for _, p := range b.pieces {
		if i, _ := slices.BinarySearch(offsets, p.Start); i < len(offsets) && offsets[i] <= p.End {
			touched[p.node], parents[p.parent] = p, true
		}
	}
	for parent := range parents {
		var children []*xmltree.Node
		for _, child := range parent.Children {
			if slices.ContainsFunc(child.Children, func(n *xmltree.Node) bool { return touched[n].run == child }) {
				children = append(children, a.split(child, touched, offsets)...)
			} else {
				children = append(children, child)
			}
		}
		parent.Children = children
	}
}

// split returns the runs and the anchors that take the place of one run.
func (a anchors) split(run *xmltree.Node, touched map[*xmltree.Node]piece, offsets []int) (nodes []*xmltree.Node) {
	var open *xmltree.Node
	put := func(content *xmltree.Node) {
		if open == nil {
			open = &xmltree.Node{Name: run.Name, Attrs: run.Attrs, Children: run.All("rPr")}
			nodes = append(nodes, open)
		}
		open.Insert(nil, content)
	}
	anchor := func(elements []*xmltree.Node) {
		if len(elements) > 0 {
			nodes, open = append(nodes, elements...), nil
		}
	}
	for _, child := range run.Children {
		p, ok := touched[child]
		if !ok {
			if child.Name.Local != "rPr" && !child.IsText() {
				put(child)
			}
			continue
		}
		text := []rune(textOf(child))
		for start := p.Start; start < p.End; {
			end := p.End
			if i, _ := slices.BinarySearch(offsets, start+1); i < len(offsets) {
				end = min(end, offsets[i])
			}
			content := child
			if end-start < len(text) {
				content = newText(string(text[start-p.Start : end-p.Start]))
				content.Name = child.Name
			}
			anchor(a.starts[start])
			put(content)
			anchor(a.ends[end])
			start = end
		}
	}
	return nodes
}

// removeAnchors deletes the anchors of the given comments, and the runs that held only those.
func removeAnchors(part *xmltree.Node, ids map[string]bool) {
	isAnchor := func(n *xmltree.Node) bool {
		name := n.Name.Local
		return (name == "commentRangeStart" || name == "commentRangeEnd" || name == "commentReference") && ids[n.Attr("id")]
	}
	hasContent := func(n *xmltree.Node) bool { return !isAnchor(n) && !n.IsText() && n.Name.Local != "rPr" }
	for node := range part.Walk {
		node.Remove(func(n *xmltree.Node) bool {
			return isAnchor(n) || n.Name.Local == "r" && slices.ContainsFunc(n.Children, isAnchor) && !slices.ContainsFunc(n.Children, hasContent)
		})
	}
}
