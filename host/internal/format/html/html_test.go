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

func TestDeepNestingIsRefused(t *testing.T) {
	_, err := corpus.Collect(format.Read(formattest.Put(t, "a.html", strings.Repeat("<div>", 100_000)), format.Options{}))
	formattest.Contains(t, fmt.Sprint(err), "a.html", "512")
}
