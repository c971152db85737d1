package html

import (
	"bytes"
	"fmt"
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// MaxElements is the most elements in the tree of a page.
	MaxElements = 4_000_000
	// maxDepth is the parser's own limit on nesting.
	maxDepth = 512
)

// Parse is [html.Parse] for a page whose tree has at most about [MaxElements].
func Parse(page []byte) (*html.Node, error) {
	if hasTooManyElements(page) {
		return nil, fmt.Errorf("holds more elements than the limit of %d, where an unclosed one such as <font> counts again at each later tag", MaxElements)
	}
	return html.Parse(bytes.NewReader(page))
}

// hasTooManyElements estimates the tree from the tags. The parser copies each unclosed formatting
// element into all later blocks, so a small page can make a tree that fills the memory.
func hasTooManyElements(page []byte) bool {
	// A table's cell inherits no formatting, and passes none on. So each open table has a list.
	lists := []formatting{nil}
	elements := 0
	tokens := html.NewTokenizer(bytes.NewReader(page))
	for kind := tokens.Next(); kind != html.ErrorToken && elements <= MaxElements; kind = tokens.Next() {
		starts := kind == html.StartTagToken || kind == html.SelfClosingTagToken
		if starts {
			elements++
		} else if kind != html.EndTagToken {
			continue
		}
		name, _ := tokens.TagName()
		unclosed := &lists[len(lists)-1]
		switch tag := atom.Lookup(name); {
		case isFormatting(tag) && starts:
			unclosed.open(startTag{tag, string(tokens.Raw())})
		case isFormatting(tag):
			unclosed.close(tag)
		case tag == atom.Table && starts:
			lists = append(lists, nil)
		case tag == atom.Table && len(lists) > 1:
			lists = lists[:len(lists)-1]
		case (tag == atom.Td || tag == atom.Th) && len(lists) > 1:
			*unclosed = nil
		default:
			elements += len(*unclosed)
		}
	}
	return elements > MaxElements
}

type startTag struct {
	name atom.Atom
	raw  string
}

// formatting approximates the HTML standard's list of active formatting elements.
type formatting []startTag

// open adds a tag. As in the standard, a link ends the one before it, and three equal tags are kept.
func (f *formatting) open(tag startTag) {
	if tag.name == atom.A {
		f.close(atom.A)
	}
	equal := 0
	for _, other := range *f {
		if other == tag {
			equal++
		}
	}
	if equal < 3 && len(*f) < maxDepth {
		*f = append(*f, tag)
	}
}

func (f *formatting) close(name atom.Atom) {
	for i, tag := range slices.Backward(*f) {
		if tag.name == name {
			*f = slices.Delete(*f, i, i+1)
			return
		}
	}
}

func isFormatting(tag atom.Atom) bool {
	return slices.Contains([]atom.Atom{
		atom.A, atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I,
		atom.Nobr, atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U,
	}, tag)
}
