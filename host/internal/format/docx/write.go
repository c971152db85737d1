package docx

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/plaintext"
	"github.com/postil/postil/host/internal/format/table"
	"github.com/postil/postil/host/internal/format/xmltree"
)

func write(ctx context.Context, out *codec.Output, documents corpus.Stream) error {
	return plaintext.WriteFiles(ctx, out, Format(), documents, func(document corpus.Document) ([]byte, error) {
		return encode(out, document)
	})
}

// encode returns a copy of the document's own file, or else a new one, with a comment for each span.
func encode(out *codec.Output, document corpus.Document) ([]byte, error) {
	var a *archive
	if kept := codec.Begin[*original, codec.NoExtra](out, document, codec.HoldsMarkers); kept != nil {
		opened, err := openArchive(kept.data, document.Origin.Position.Path)
		if err != nil {
			return nil, err
		}
		if readBody(opened).text.String() == document.Text {
			a = opened
		}
		out.LoseIf(a == nil, "the layout of a document whose text has changed")
	}
	if a == nil {
		text := table.Printable(document.Text)
		out.LoseIf(text != document.Text, "control characters, which became spaces")
		a = newArchive(text)
	}
	b := readBody(a)
	var spans []corpus.Span
	for _, span := range document.Spans {
		fitted, ok := b.fit(span)
		out.LoseIf(!ok, "spans that lie between paragraphs")
		out.LoseIf(ok && fitted.End-fitted.Start < span.End-span.Start, "the part of a span that lies between paragraphs, or in a note or a text box")
		if ok {
			spans = append(spans, fitted)
		}
	}
	document.Text, document.Spans = b.text.String(), corpus.Distinct(spans)
	addComments(a, removeStale(a, readThreads(a, b), document.Spans))
	a.setRecord(out.Record(document))
	return a.bytes()
}

// removeStale takes out the comments that no longer say what the spans do, and returns
// the spans that have no comment.
func removeStale(a *archive, threads []thread, spans []corpus.Span) []corpus.Span {
	type comment struct {
		corpus.SpanKey
		note string
	}
	of := func(s corpus.Span) comment { return comment{s.Key(), note(s)} }
	wanted, present := map[comment]bool{}, map[comment]bool{}
	for _, span := range spans {
		wanted[of(span)] = true
	}
	ids, paragraphs := map[string]bool{}, map[string]bool{}
	for _, t := range threads {
		switch {
		case !slices.ContainsFunc(t.spans, func(s corpus.Span) bool { return !wanted[of(s)] }):
			for _, span := range t.spans {
				present[of(span)] = true
			}
		case len(t.replies) > 0 || t.spans[0].Suggested && strings.Contains(commentText(t.node), "\n"): // a person's words stay
			t.node.Children = slices.Insert(t.node.Children, 0, newParagraph(withdrawn))
			declareWord(t.node)
		default:
			ids[t.node.Attr("id")], paragraphs[paragraphID(t.node)] = true, true
		}
	}
	if len(ids) > 0 {
		a.part(a.related(a.main, "comments")).Remove(func(n *xmltree.Node) bool { return !n.IsText() && ids[n.Attr("id")] })
		for _, kind := range []string{"commentsExtended", "commentsIds"} {
			if part := a.part(a.related(a.main, kind)); part != nil {
				part.Remove(func(n *xmltree.Node) bool { return paragraphs[n.Attr("paraId")] })
			}
		}
		for _, part := range a.storyParts() {
			removeAnchors(part, ids)
		}
	}
	return slices.DeleteFunc(slices.Clone(spans), func(s corpus.Span) bool { return present[of(s)] })
}

func addComments(a *archive, spans []corpus.Span) {
	if len(spans) == 0 {
		return
	}
	comments := a.part(a.related(a.main, "comments"))
	if comments == nil {
		name := path.Join(path.Dir(a.main), "comments.xml")
		comments = a.add(a.main, "comments", name, wordTypes+"comments+xml", `<w:comments xmlns:w="`+namespaceOf(a.part(a.main))+`"/>`)
	}
	next := 0
	for _, part := range append(a.storyParts(), comments) {
		declareWord(part)
		for node := range part.Walk {
			if id, err := strconv.ParseInt(node.Attr("id"), 10, 31); err == nil && strings.HasPrefix(node.Name.Local, "comment") {
				next = max(next, int(id)+1)
			}
		}
	}
	marks := anchors{map[int][]*xmltree.Node{}, map[int][]*xmltree.Node{}}
	for i, span := range spans {
		id, author := strconv.Itoa(next+i), "Annotator"
		if span.Suggested {
			author = "Postil"
		}
		comment := word("comment", newParagraph(note(span)))
		comments.Insert(nil, withAttribute(withAttribute(withAttribute(comment, "id", id), "author", author), "initials", author[:1]))
		marks.add(span, id)
	}
	marks.insert(readBody(a))
}

// namespaceOf returns the namespace of a part's root, which differs in Strict files.
func namespaceOf(root *xmltree.Node) string {
	for _, attr := range root.Attrs {
		if attr.Name.String() == strings.TrimSuffix("xmlns:"+root.Name.Prefix, ":") {
			return xmltree.Escape(attr.Value)
		}
	}
	return wordNamespace
}

// declareWord binds the prefix w, which new elements use, where a file has chosen another.
func declareWord(node *xmltree.Node) {
	name := xmltree.Name{Prefix: "xmlns", Local: "w"}
	if node.Name.Prefix != "w" && !slices.ContainsFunc(node.Attrs, func(a xmltree.Attr) bool { return a.Name == name }) {
		node.Attrs = append(node.Attrs, xmltree.Attr{Name: name, Value: namespaceOf(node)})
	}
}
