package ontology

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func read(t *testing.T, name, content string) (*Ontology, error) {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path, Options{From: "en", To: "es"})
}

// translate writes the ontology with each label's text in brackets as its translation.
func translate(t *testing.T, name, content, output string) string {
	o, err := read(t, name, content)
	if err != nil {
		t.Fatal(err)
	}
	var translations []string
	for _, label := range o.Labels {
		translations = append(translations, "["+label.Text+"]")
	}
	path := filepath.Join(t.TempDir(), output)
	if err := o.Write(context.Background(), path, "", translations); err != nil {
		t.Fatal(err)
	}
	written, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(written)
}

const prefixes = "@prefix : <a:> . @prefix s: <" + skos + "> . @prefix r: <http://www.w3.org/2000/01/rdf-schema#> .\n"

func TestGraphGainsOnlyMissingTranslations(t *testing.T) {
	got := translate(t, "a.ttl", prefixes+`
		:a s:prefLabel "Colour"@en-GB, "Color"@en, "Farbe"@de ; s:altLabel "Hue"@en .
		:b s:prefLabel "Ship"@EN, "Buque"@es-MX ; r:label "ship" .`, "out.nt")
	for _, want := range []string{`#prefLabel> "[Color]"@es`, `#label> "[ship]"@es`, `"Buque"@es-MX`, `"Farbe"@de`, `"Hue"@en`} {
		if !strings.Contains(got, want) {
			t.Errorf("%s is missing from\n%s", want, got)
		}
	}
	if n := strings.Count(got, "\n"); n != 7+2 {
		t.Errorf("wrote %d triples:\n%s", n, got)
	}
}

func TestNeighboursAreLimited(t *testing.T) {
	text := []byte(prefixes + `:top r:label "top" .`)
	for i := range 2 * MaxNeighbours {
		text = fmt.Appendf(text, ":c%d r:label 'child' ; r:subClassOf :top .", i)
	}
	o, err := read(t, "a.ttl", string(text))
	if err != nil {
		t.Fatal(err)
	}
	if top, last := o.Labels[0].Neighbours, o.Labels[2*MaxNeighbours].Neighbours; len(top) != MaxNeighbours || len(last) != 1 || last[0] != 0 {
		t.Errorf("the neighbours are %v and %v", top, last)
	}
}

func TestListsKeepTheirCells(t *testing.T) {
	for content, want := range map[string]string{
		"Ship\nPort\n":            "en,es\nShip,[Ship]\nPort,[Port]\n",
		"1,Ship,Buque\n2,Port\n":  "id,en,es\n1,Ship,Buque\n2,Port,[Port]\n",
		"Note;Name\nx;Ship\ny;\n": "Note,Name,es\nx,Ship,[Ship]\ny,,\n",
		"es,en\nBuque,Ship\n,=A1": "es,en\nBuque,Ship\n[=A1],'=A1\n",
	} {
		if got := translate(t, "a.csv", content, "out.csv"); strings.TrimPrefix(got, "\ufeff") != want {
			t.Errorf("%q became %q, want %q", content, got, want)
		}
	}
	if got := translate(t, "a.tsv", "id\tlabel\nS 1\tShip\n", "out.nt"); !strings.Contains(got, `<urn:label:S%201> <`+prefLabel+`> "[Ship]"@es .`) {
		t.Errorf("as a graph: %s", got)
	}
}

func TestUnclearColumnsAreRefused(t *testing.T) {
	for _, content := range []string{"Ship,Buque\nPort,\n", "id,de\n1,Schiff\n"} {
		if _, err := read(t, "a.csv", content); err == nil || !strings.Contains(err.Error(), "a.csv:1: cannot tell which column") {
			t.Errorf("%q: got %v", content, err)
		}
	}
}

func TestWrongLanguageIsNamed(t *testing.T) {
	if _, err := read(t, "a.ttl", prefixes+`:a r:label "Schiff"@de .`); err == nil || !strings.Contains(err.Error(), "no label in en, but some in de") {
		t.Errorf("got %v", err)
	}
}
