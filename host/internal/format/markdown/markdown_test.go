package markdown_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/formattest"
)

func TestMarkupIsLeftOut(t *testing.T) {
	source := "---\ntitle: Notes\n---\n# Log\n\nWe *left*\n[Bergen](https://example.org) <b>early</b>.\n\n- one\n- two\n\n| # | b\\|c |\n|---|---|\n| `c` | d \\* |\n"
	for _, lineEnd := range []string{"\n", "\r\n"} {
		path := formattest.Put(t, "a.md", strings.ReplaceAll(source, "\n", lineEnd))
		formattest.Equal(t, formattest.Load(t, path)[0].Text, "Log\n\nWe left Bergen early.\n\none\n\ntwo\n\n#\n\nb|c\n\nc\n\nd *")
	}
}

func TestNoTextIsLostOrAdded(t *testing.T) {
	for source, want := range map[string]string{
		"Dear <Title> Lee,\n\nUse the <style> tag.\n\nBye":         "Dear <Title> Lee,\n\nUse the <style> tag.\n\nBye",
		"<script>if (a<b) go()</script>\n\nBye":                    "Bye",
		"---\nAnna: How was it?\n\nIt was clean.\n\n---\n\nBye":    "Anna: How was it?\n\nIt was clean.\n\nBye",
		"---\ntags:\n- a\n# note\nabout: >\n  long text\n---\nBye": "Bye",
		"```md\n| a |\n|---|\n```\n\n| b | c |\n|---|---|\n":       "| a |\n|---|\n\nb\n\nc",
	} {
		formattest.Equal(t, formattest.Load(t, formattest.Put(t, "a.md", source))[0].Text, want)
	}
}

func TestLimits(t *testing.T) {
	for _, source := range []string{strings.Repeat(">", 100_000), strings.Repeat("[a](", 100_000)} {
		_, err := corpus.Collect(format.Read(formattest.Put(t, "a.md", source), format.Options{}))
		formattest.Contains(t, fmt.Sprint(err), "a.md:1:", "limit")
	}
}

func TestALongListOrTableIsNotOneBlock(t *testing.T) {
	const links = "[x](a) [y](b) **z** `w`\n"
	for head, start := range map[string]string{"Links:\n": "- ", "": "2. ", "| a |\n|---|\n": "| "} {
		text := formattest.Load(t, formattest.Put(t, "a.md", head+strings.Repeat(start+links, 3000)))[0].Text
		formattest.Equal(t, fmt.Sprint(strings.Count(text, "x y z w")), "3000")
	}
	// These numbers start no list, since they are in a paragraph.
	source := "---\na: b\n---\nLinks:\n" + strings.Repeat("2. "+links, 3000)
	_, err := corpus.Collect(format.Read(formattest.Put(t, "a.md", source), format.Options{}))
	formattest.Contains(t, fmt.Sprint(err), "a.md:2505:", "limit")
}
