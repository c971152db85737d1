package markdown

import (
	"bytes"
	"slices"

	"golang.org/x/net/html"
)

// escapeUnclosed turns a tag such as <style> or <title> into text if the page has no end tag for
// it. The writer only mentions such a tag, and as HTML it would swallow the rest of the page.
func escapeUnclosed(page []byte) []byte {
	lower := bytes.ToLower(page)
	swallowing := []string{"title", "script", "style", "template", "noscript", "iframe", "nav", "svg", "select", "del", "annotation", "textarea", "plaintext"}
	unclosed := slices.DeleteFunc(swallowing, func(name string) bool { return bytes.Contains(lower, []byte("</"+name)) })
	escaped := make([]byte, 0, len(page))
	tokens := html.NewTokenizer(bytes.NewReader(page))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		raw := string(tokens.Raw())
		if name, _ := tokens.TagName(); kind == html.StartTagToken && slices.Contains(unclosed, string(name)) {
			raw = html.EscapeString(raw)
			tokens.NextIsNotRawText()
		}
		escaped = append(escaped, raw...)
	}
	return escaped
}
