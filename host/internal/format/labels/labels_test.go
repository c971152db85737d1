package labels_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/formattest"
)

const (
	thesaurus = `@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/t/> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
:scheme a skos:ConceptScheme ; skos:prefLabel "Signs"@en .
:c1 a skos:Concept ; skos:prefLabel "Fieber"@de, "Fever"@en-GB ; skos:altLabel "pyrexia"@en ;
  skos:definition "Zu warm."@de, "Too warm."@en ; skos:example "She ran a temperature." .
:Descriptor a <http://www.w3.org/2000/01/rdf-schema#Class> .
:c2 a :Descriptor ; skos:notation "R05" ; xl:prefLabel [ xl:literalForm "Cough"@en ] .`

	ontology = `<?xml version="1.0"?>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#"
 xmlns:owl="http://www.w3.org/2002/07/owl#" xmlns:obo="http://purl.obolibrary.org/obo/" xmlns:o="http://www.geneontology.org/formats/oboInOwl#">
<owl:ObjectProperty rdf:about="http://purl.obolibrary.org/obo/XR_1"><rdfs:label>part of</rdfs:label></owl:ObjectProperty>
<owl:Class rdf:about="http://purl.obolibrary.org/obo/XS_01"><rdfs:label>Fever</rdfs:label><obo:IAO_0000115>Too "warm".</obo:IAO_0000115>
<o:hasExactSynonym>pyrexia</o:hasExactSynonym><o:hasBroadSynonym>sign</o:hasBroadSynonym></owl:Class>
<owl:Class rdf:about="http://purl.obolibrary.org/obo/XS_02"><rdfs:label>Ague</rdfs:label><owl:deprecated>true</owl:deprecated></owl:Class>
</rdf:RDF>`

	flatFile = `format-version: 1.2

[Term]
id: XS:01
name: Fever ! a comment
def: "Too \"warm\"." [ref:1]
synonym: "pyrexia" EXACT []
synonym: "sign" BROAD []

[Term]
id: XS:02
name: Ague
is_obsolete: true

[Typedef]
id: part_of
name: part of
`

	owlXML = `<Ontology xmlns="http://www.w3.org/2002/07/owl#" ontologyIRI="http://example.org/o">
<Declaration><Class IRI="#Fever"/></Declaration><Declaration><ObjectProperty IRI="#of"/></Declaration>
<AnnotationAssertion><AnnotationProperty abbreviatedIRI="rdfs:label"/><IRI>#Fever</IRI><Literal xml:lang="en">High temperature</Literal></AnnotationAssertion>
</Ontology>`

	codes = `<CodeBook xmlns="urn:QDA-XML:codebook:1.0"><Codes><Code name="Body" isCodable="false">
<Code name="Pain" isCodable="true"><Description>It hurts.</Description></Code><Code name="Other"/></Code><Code name="Other"/></Codes></CodeBook>`
)

func show(path string) string {
	labels, err := format.ReadLabels(path, "")
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%q", labels)
}

func TestRead(t *testing.T) {
	const (
		named = `[{"D1" "Fever" ["pyrexia" "high, temperature" "heat"] "" []} {"D2" "Cough" [] "" []}]`
		coded = `[{"Noise" "" [] "Unwanted sound." ["too loud; no sleep" "a din"]} {"Staff" "" [] "The crew." []}]`
		fever = `[{"XS:01" "Fever" ["pyrexia"] "Too \"warm\"." []}]`
	)
	for _, c := range [][3]string{
		{"a.csv", "Synonyms,Code,Name\n\"pyrexia; high, temperature|heat\",D1,Fever\n,D2,Cough\n", named},
		{"a.tsv", "D1\tFever\tpyrexia\thigh, temperature\theat\nD2\tCough\n", named},
		{"a.tsv", "id\tname\nD1\tFever\nD2\tCough\nD1\tpyrexia\nD1\thigh, temperature\nD1\theat\n", named},
		{"a.csv", "code,definition,examples\nNoise,Unwanted sound.,\"- too loud; no sleep\n- a din\"\nStaff,The crew.,\n", coded},
		{"a.csv", "Theme,Code,Description,Example 1,Example 2,Counter-example\nShip,,,,,\n,Noise,Unwanted sound.,“too loud; no sleep”,a din,calm\n,Staff,The crew.\n", coded},
		{"a.csv", "Name,Description,Example quote\nNoise,Unwanted sound.,too loud; no sleep\n,,a din\nStaff,The crew.,\n", coded},
		{"a.csv", "code\nNoise\n", `[{"Noise" "" [] "" []}]`},
		{"a.ttl", thesaurus, `[{"c1" "Fever" ["Fieber" "pyrexia"] "Too warm." ["She ran a temperature."]} {"R05" "Cough" [] "" []}]`},
		{"a.owl", ontology, fever},
		{"a.obo", flatFile, fever},
		{"a.owl", owlXML, `[{"Fever" "High temperature" [] "" []}]`},
		{"a.owl", "<http://a.example/x> a <http://www.w3.org/2002/07/owl#Class> .\n<http://b.example/x> a <http://www.w3.org/2002/07/owl#Class> .",
			`[{"http://a.example/x" "" [] "" []} {"http://b.example/x" "" [] "" []}]`},
		{"a.qdc", codes, `[{"Pain" "" [] "It hurts." []} {"Body::Other" "" [] "" []} {"Other" "" [] "" []}]`},
	} {
		formattest.Equal(t, show(formattest.Put(t, c[0], c[1])), c[2])
	}
}

func TestFaults(t *testing.T) {
	for _, c := range [][3]string{
		{"a.txt", "D1,Fever\nD2,Cough\n", "no label has a name or a synonym"},
		{"a.csv", "id,name\nD1,Fever\n,Cough\n", "a.csv:3: the label has no id"},
		{"a.obo", "[Term]\nname: Fever\n", "a.obo:1: the term has no id"},
		{"a.ttl", "<http://example.org/a> <http://example.org/b> 1 .", "holds no label"},
		{"a.owl", "Prefix(:=<http://example.org/>)\nOntology(<http://example.org/>)", "functional"},
	} {
		formattest.Contains(t, show(formattest.Put(t, c[0], c[1])), c[2])
	}
}

func TestALabelTableIsToldFromACorpus(t *testing.T) {
	for content, want := range map[string]bool{
		"code,definition\nNoise,Unwanted sound.\n":                  true,
		"id,name\nD1,Fever\n":                                       true,
		"label,example\nNoise,too loud\nNoise,a din\n":              true,
		"id,text,label\n1,too loud,Noise\n":                         false,
		"label,description\nNoise,too loud\nNoise,a din\n":          false,
		"id,description,label\n1,too loud,Noise\n2,a din,Noise\n":   false,
		"code,segment,comment\nNoise,too loud,ask the night crew\n": false,
		"1,2\n": false,
	} {
		if got := format.IsLabelTable(formattest.Put(t, "a.csv", content), format.Options{}); got != want {
			t.Errorf("%q: got %v", content, got)
		}
	}
	if !format.IsLabelTable(formattest.Put(t, "a.obo", flatFile), format.Options{}) {
		t.Error("an OBO file is taken for a corpus")
	}
}

func FuzzRead(f *testing.F) {
	names := []string{"a.obo", "a.ttl", "a.owl", "b.owl", "a.qdc", "a.csv"}
	for i, seed := range []string{flatFile, thesaurus, ontology, owlXML, codes, "code,definition,examples\na,b,c|d\n"} {
		f.Add(uint8(i), seed)
	}
	f.Fuzz(func(t *testing.T, kind uint8, content string) {
		labels, _ := format.ReadLabels(formattest.Put(t, names[int(kind)%len(names)], content), "")
		seen := map[string]bool{}
		for _, label := range labels {
			if seen[label.ID] || strings.Contains(fmt.Sprintf("%q", label.Synonyms), `[""`) {
				t.Fatalf("%q", label)
			}
			seen[label.ID] = true
		}
	})
}
