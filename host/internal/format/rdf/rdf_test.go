package rdf

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

const (
	base         = "http://example.org/dir/doc"
	sampleTurtle = `@prefix : <http://example.org/> . PREFIX s: <skos#>
:vessel a s:Concept ; s:prefLabel "Vessel"@en, 'Buque'@es-419 ; :note """two
"lines"\t\u00e9\u0001""" ; :size 1.5e3, -2, true ; :parts ( :hull [ :name "mast" ] ) ; :see <../up>, :a\.b\. .`
	sampleXML = `<!DOCTYPE rdf:RDF [<!ENTITY ex "http://example.org/">]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="&ex;" xml:lang="en">
  <Ship rdf:about="&ex;vessel"><label>Vessel</label><part rdf:resource="a hull"/>
    <note rdf:parseType="Literal"><b z="1" a="&lt;">x</b></note></Ship>
</rdf:RDF>`
)

// shape spells a graph so that neither order nor the labels of blank nodes
// matter: a blank node is named by a hash of its surroundings.
func shape(g *Graph) string {
	names := map[string]string{}
	spell := func(t Term) string {
		if t.Kind == Blank {
			return "_:" + names[t.Value]
		}
		return fmt.Sprintf("%d%q%s%s", t.Kind, t.Value, strings.ToLower(t.Language), t.Datatype)
	}
	var lines []string
	for range 6 {
		lines = nil
		around := map[string][]string{}
		for _, t := range g.Triples {
			line := spell(t.Subject) + " " + t.Predicate + " " + spell(t.Object)
			lines = append(lines, line)
			for side, node := range []Term{t.Subject, t.Object} {
				if node.Kind == Blank {
					around[node.Value] = append(around[node.Value], fmt.Sprint(side, line))
				}
			}
		}
		for label, seen := range around {
			slices.Sort(seen)
			names[label] = fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(nil, slices.Compact(seen))))
		}
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "\n")
}

func written(t *testing.T, g *Graph) map[Syntax][]byte {
	texts := map[Syntax][]byte{}
	for syntax, write := range map[Syntax]func(io.Writer) error{Turtle: g.WriteTurtle, NTriples: g.WriteNTriples} {
		var out bytes.Buffer
		if err := write(&out); err != nil {
			t.Fatal(err)
		}
		texts[syntax] = out.Bytes()
	}
	return texts
}

func checkRoundTrip(t *testing.T, g *Graph) {
	t.Helper()
	for syntax, text := range written(t, g) {
		if again, err := parse("written", text, syntax, base); err != nil || shape(again) != shape(g) {
			t.Errorf("%s does not read back (%v):\n%s", syntax, err, text)
		}
	}
}

func TestSamples(t *testing.T) {
	for _, c := range []struct {
		syntax Syntax
		text   string
		want   []string
	}{
		{Turtle, sampleTurtle, []string{`<http://example.org/dir/skos#prefLabel> "Buque"@es-419 .`,
			`"two\n\"lines\"\té\u0001"`, `"1.5e3"^^<` + xsd + `double>`, "<http://example.org/up>", "<http://example.org/a.b.>"}},
		{XML, sampleXML, []string{`<http://example.org/vessel> <http://example.org/label> "Vessel"@en .`,
			"<http://example.org/dir/a%20hull>", `"<b xmlns=\"http://example.org/\" a=\"&lt;\" z=\"1\">x</b>"`}},
	} {
		g, err := parse("sample", []byte(c.text), c.syntax, base)
		if err != nil {
			t.Fatal(err)
		}
		checkRoundTrip(t, g)
		for _, want := range c.want {
			if got := string(written(t, g)[NTriples]); !strings.Contains(got, want) {
				t.Errorf("%s is missing from\n%s", want, got)
			}
		}
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	long := strings.Repeat("x", MaxIRI)
	for _, c := range []struct {
		syntax     Syntax
		text, want string
	}{
		{Turtle, "\n<a> x:b <c> .", `f:2: the prefix "x:" is not declared`},
		{Turtle, "<a> <b>\n\"open .\n<c>", `f:2: the string has no closing "`},
		{Turtle, "<a> <b> <c>", `f:1: expected ".", but the file ends`},
		{Turtle, "<a> <b> " + strings.Repeat("(", 1e6), "nest more than 1000 deep"},
		{Turtle, "@prefix : <" + long + "> .", errLongIRI.Error()},
		{NTriples, "<a:a> <b> <a:c> .", "f:1: N-Triples needs absolute IRIs"},
		{XML, `<a xmlns="a:` + long + `"/>`, errLongIRI.Error()},
		{XML, "<a:b xmlns:a='a:'>\n<a:c></a:b>", "f:2: the end tag of b"},
		{XML, `<Ontology xmlns="http://www.w3.org/2002/07/owl#" ontologyIRI="a:b"/>`, "OWL/XML"},
	} {
		if _, err := parse("f", []byte(c.text), c.syntax, base); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestRapperReadsWhatIsWritten(t *testing.T) {
	if _, err := exec.LookPath("rapper"); err != nil {
		t.Skip("no rapper")
	}
	g, err := parse("sample", []byte(sampleTurtle), Turtle, base)
	if err != nil {
		t.Fatal(err)
	}
	for syntax, text := range written(t, g) {
		rapper := exec.Command("rapper", "-q", "-i", string(syntax), "-o", "ntriples", "-", base)
		rapper.Stdin = bytes.NewReader(text)
		out, err := rapper.Output()
		if err != nil {
			t.Fatal(syntax, err)
		}
		if theirs, err := parse("rapper", out, NTriples, base); err != nil || shape(theirs) != shape(g) {
			t.Errorf("rapper reads %s differently (%v):\n%s", syntax, err, out)
		}
	}
}

func fuzz(f *testing.F, syntax Syntax, seed string) {
	f.Add([]byte(seed))
	f.Fuzz(func(t *testing.T, data []byte) {
		if g, err := parse("f", data, syntax, base); err == nil && utf8.Valid(data) {
			checkRoundTrip(t, g)
		}
	})
}

func FuzzTurtle(f *testing.F) { fuzz(f, Turtle, sampleTurtle) }
func FuzzXML(f *testing.F)    { fuzz(f, XML, sampleXML) }
func FuzzNTriples(f *testing.F) {
	fuzz(f, NTriples, `_:a <a:\u0062> "c\n"@en-GB . # d`+"\n<a:a> <a:b> \"1\"^^<a:c> .")
}
