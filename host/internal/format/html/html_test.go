package html_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/formattest"
)

func TestBlocksAreParagraphs(t *testing.T) {
	for page, want := range map[string]string{
		"<title>Tab</title><style>p{}</style><nav>Home</nav><h1>Log</h1><p>We <b>le</b>ft\n  Bergen&nbsp;&amp; Oslo.<p hidden>x<p>a<br>b<br><br>c<script>1</script>": "Log\n\nWe left Bergen & Oslo.\n\na\nb\n\nc",
		"<ul><li>one<li>two</ul><table><tr><td>3<td>4</table><pre>a\n b</pre><!-- note -->":                                                                          "one\n\ntwo\n\n3\n\n4\n\na\nb",
		"<meta charset=iso-8859-1><p>Troms\xf8":        "Tromsø",
		strings.Repeat("<i></i>", 200) + "<p>Tromsø 🙂": "Tromsø 🙂",
	} {
		formattest.Equal(t, formattest.Load(t, formattest.Put(t, "a.html", page))[0].Text, want)
	}
}

func TestUTF8IsNotReadInAnotherEncoding(t *testing.T) {
	for _, head := range []string{"<meta charset=iso-8859-1>", "<script charset=utf-8 src=a.js></script>"} {
		page := head + strings.Repeat(" ", 1024) + "<p>Tromsø"
		formattest.Equal(t, formattest.Load(t, formattest.Put(t, "a.html", page))[0].Text, "Tromsø")
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	_, err := corpus.Collect(format.Read(formattest.Put(t, "a.html", strings.Repeat("<div>", 100_000)), format.Options{}))
	formattest.Contains(t, fmt.Sprint(err), "a.html", "512")
}

func TestEmptyElementsOfXHTMLHideNothing(t *testing.T) {
	page := `<html xmlns="http://www.w3.org/1999/xhtml"><head><title/><script src="a.js"/></head><body><p>a<br/>b<span hidden=""/>c</p></body></html>`
	formattest.Equal(t, formattest.Load(t, formattest.Put(t, "a.xhtml", page))[0].Text, "a\nbc")
}

// numbered repeats a pattern, with another number each time.
func numbered(pattern string, times int) string {
	var page strings.Builder
	for i := range times {
		fmt.Fprintf(&page, pattern, i)
	}
	return page.String()
}

func TestUnclosedFormattingCannotFillTheMemory(t *testing.T) {
	page := numbered("<p><font color=%d>", 400) + strings.Repeat("<p>x", 11_000)
	_, err := corpus.Collect(format.Read(formattest.Put(t, "a.html", page), format.Options{}))
	formattest.Contains(t, fmt.Sprint(err), "a.html", "limit of 4000000")
}

func TestUnclosedFormattingThatDoesNotPileUpIsRead(t *testing.T) {
	for _, pattern := range []string{"<tr><td><font color=%d><p>x", "<p><a name=%d>x", "<p id=%d><font size=2>x", "<p><b id=%d>x</b>"} {
		text := formattest.Load(t, formattest.Put(t, "a.html", "<table>"+numbered(pattern, 10_000)))[0].Text
		formattest.Equal(t, fmt.Sprint(strings.Count(text, "x")), "10000")
	}
}
