package docx

import (
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/xmltree"
)

// withdrawn starts a comment that no longer annotates, and stays for the sake of its replies.
const withdrawn = "Withdrawn:"

// thread is a comment with its replies.
type thread struct {
	node    *xmltree.Node
	replies []string
	spans   []corpus.Span
}

func commentText(comment *xmltree.Node) string {
	var b body
	b.ranges = map[string]corpus.Fragment{}
	b.story(comment)
	return strings.TrimSpace(b.text.String())
}

// paragraphID is how other parts refer to a comment: by the id of its last paragraph.
func paragraphID(comment *xmltree.Node) string {
	if paragraphs := comment.All("p"); len(paragraphs) > 0 {
		return paragraphs[len(paragraphs)-1].Attr("paraId")
	}
	return ""
}

// readThreads returns the comments that are no replies, with the spans that they stand for.
func readThreads(a *archive, b *body) (threads []thread) {
	parents := map[string]string{}
	for _, entry := range a.part(a.related(a.main, "commentsExtended")).All("commentEx") {
		parents[entry.Attr("paraId")] = entry.Attr("paraIdParent")
	}
	replies := map[string][]string{}
	for _, comment := range a.part(a.related(a.main, "comments")).All("comment") {
		if parent := parents[paragraphID(comment)]; parent != "" {
			replies[parent] = append(replies[parent], commentText(comment))
		} else {
			threads = append(threads, thread{node: comment})
		}
	}
	for i := range threads {
		t := &threads[i]
		t.replies = replies[paragraphID(t.node)]
		if at := b.ranges[t.node.Attr("id")]; at.Start < at.End {
			t.spans = t.annotations(at)
		}
	}
	return threads
}

// annotations returns the spans of a thread on some text. The offsets in a suggestion's
// mark do not count, since a comment moves with its text when that is edited.
func (t thread) annotations(at corpus.Fragment) (spans []corpus.Span) {
	text := commentText(t.node)
	if strings.HasPrefix(text, withdrawn) {
		return nil
	}
	first, rest, _ := strings.Cut(text, "\n")
	span, marked := marker.Parse(first)
	if !marked && span.Label == "" {
		for _, label := range splitLabels(text) {
			spans = append(spans, corpus.Span{Start: at.Start, End: at.End, Label: label})
		}
		return spans
	}
	span.Start, span.End = at.Start, at.End
	switch answer(append([]string{rest}, t.replies...)) {
	case no:
		return nil
	case yes:
		span.Accept()
	}
	return []corpus.Span{span}
}

type verdict uint8

const (
	undecided verdict = iota
	yes
	no
)

// answer returns what the last reply that is an answer says of a suggestion.
func answer(replies []string) (v verdict) {
	for _, reply := range replies {
		switch strings.ToLower(strings.Trim(reply, " \n.!")) {
		case "yes", "ok", "accept", "accepted":
			v = yes
		case "no", "reject", "rejected":
			v = no
		}
	}
	return v
}

// splitLabels cuts a comment at semicolons and line ends, unless all of it is in quotes.
func splitLabels(text string) (labels []string) {
	if label, err := strconv.Unquote(text); err == nil && text[0] == '"' {
		return []string{label}
	}
	for label := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ';' || r == '\n' }) {
		if strings.TrimSpace(label) != "" {
			labels = append(labels, strings.TrimSpace(label))
		}
	}
	return labels
}

// note returns the text of a span's comment.
func note(span corpus.Span) string {
	if span.Suggested {
		return marker.Format(span)
	}
	quoted := strconv.Quote(span.Label)
	plain := span.Label != "" && quoted == `"`+span.Label+`"` && span.Label == strings.TrimSpace(span.Label)
	if plain && !strings.Contains(span.Label, ";") && !strings.HasPrefix(span.Label, withdrawn) {
		return span.Label
	}
	return quoted
}
