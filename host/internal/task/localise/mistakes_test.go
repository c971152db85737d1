package localise

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSwappedLanguagesAreRefused(t *testing.T) {
	const backwards = "corazón\theart\nvena\tvein\nbuque de carga\tcargo vessel\n"
	list := file(t, "labels.csv", "id,label\n1,Heart\n2,Vein\n3,Cargo vessel\n")
	flags := exampleJob(list)
	flags.From, flags.To = "es", "en"
	one := flags
	one.Ontology = file(t, "one.ttl", `<urn:a> <http://www.w3.org/2000/01/rdf-schema#label> "Heart" .`)
	alone := Job{Ontology: list, From: "en", To: "es", Lexicons: []string{file(t, "terms.tsv", backwards)}}
	misheaded := Job{Ontology: list, From: "en", To: "es", Lexicons: []string{file(t, "terms.tsv", "en\tes\n"+backwards)}}
	amongOthers := exampleJob(file(t, "labels.csv", "id,label\n1,Artery\n"))
	amongOthers.Lexicons = append(amongOthers.Lexicons, alone.Lexicons...)
	saved := exampleJob(list)
	saved.Save = filepath.Join(t.TempDir(), "system")
	best(t, saved)
	spanish := Job{Ontology: file(t, "labels.csv", "id,label\n1,Corazón\n2,Vena\n"), From: "en", To: "es", System: saved.Save}
	for name, c := range map[string]struct {
		job  Job
		want string
	}{
		"flags":        {flags, "--from and --to are swapped"},
		"one label":    {one, "--from and --to are swapped"},
		"lexicon":      {alone, "terms.tsv: "},
		"wrong header": {misheaded, "terms.tsv: "},
		"among others": {amongOthers, "terms.tsv: its columns are the other way round"},
		"saved system": {spanish, "system: "},
	} {
		if _, err := Run(quiet(), settings(t), c.job); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestAFalseFriendIsNoSwap(t *testing.T) {
	job := exampleJob(file(t, "labels.csv", "id,label\n1,Heart\n2,Pie\n"))
	job.Lexicons = append(job.Lexicons, file(t, "terms.tsv", "foot\tpie\n"))
	expect(t, best(t, job), "Heart", "Corazón")
}

func TestIdentifiersAreTranslatedWordByWord(t *testing.T) {
	job := exampleJob(file(t, "labels.csv", "label\nHeart valve\nCargo vessel\nHeartValve\nheartValve\nheart_valve\nHeart_Valve\n"+
		"pH\nmRNA\nMcHeart\nHeartBeatz\nQuorbleZent\nHP_0001250\nBlood pressure\nShip engine\nVein wall\nHeart wall\nArtery wall\nPort crane\nHeartMAR value\nMARgitis\n"))
	job.Lexicons = append(job.Lexicons, file(t, "terms.tsv", "HeartBeatz\tHeartBeatz\nmar\testropear\n"))
	got := best(t, job)
	want := got["Heart valve"]
	if !strings.HasPrefix(want, "Válvula") {
		t.Fatalf("Heart valve became %q", want)
	}
	expect(t, got, "HeartValve", want, "Heart_Valve", want, "heartValve", strings.ToLower(want), "heart_valve", strings.ToLower(want))
	if !strings.Contains(got["HeartMAR value"], "HeartMAR") {
		t.Errorf("HeartMAR value became %q", got["HeartMAR value"])
	}
	for _, name := range []string{"pH", "MARgitis", "mRNA", "McHeart", "HeartBeatz", "QuorbleZent", "HP_0001250"} {
		expect(t, got, name, name)
	}
}

func TestAnOntologyOfIdentifiersLearnsFromItsOwn(t *testing.T) {
	list := file(t, "labels.csv", "en,es\nRedBoat,BarcoRojo\nRedCrane,GrúaRoja\nBigBoat,BarcoGrande\nRedTruck,CamiónRojo\nBigCrane,GrúaGrande\nBigTruck,\n")
	expect(t, best(t, Job{Ontology: list, From: "en", To: "es"}), "BigTruck", "Camión grande")
}

func TestRelativeIRIsAndCommentsAreKept(t *testing.T) {
	const turtle = "# Licence: CC BY 4.0\n@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n@prefix : <#> .\n\n" +
		"# the organ\n<#h> rdfs:label \"Heart\"@en ; rdfs:seeAlso <../other.ttl#x>, <>, :v . # checked\n# Copyright the authors\n"
	const xml = `<!-- Licence: CC BY 4.0
Copyright the authors --><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">
<!-- the organ --><rdf:Description rdf:ID="h"><rdfs:label>Heart</rdfs:label><rdfs:seeAlso rdf:resource="../other.ttl#x"/></rdf:Description>
<!-- checked --></rdf:RDF>`
	for name, content := range map[string]string{"a.ttl": turtle, "a.rdf": xml} {
		job := exampleJob(file(t, name, content))
		job.Output = filepath.Join(t.TempDir(), "out.ttl")
		best(t, job)
		data, err := os.ReadFile(job.Output)
		check(t, err)
		out := string(data)
		if !strings.HasPrefix(out, "# Licence: CC BY 4.0\n") || strings.Contains(out, "file:") {
			t.Errorf("%s became\n%s", name, out)
		}
		for _, want := range []string{"# the organ", "# checked", "Copyright the authors", "<../other.ttl#x>", "Corazón"} {
			if strings.Count(out, want) != 1 {
				t.Errorf("%s: want %q once in\n%s", name, want, out)
			}
		}
		labels, err := Run(quiet(), settings(t), exampleJob(job.Ontology))
		check(t, err)
		if labels[0].ID != "#h" {
			t.Errorf("%s: the concept is %q", name, labels[0].ID)
		}
		job.Output = filepath.Join(t.TempDir(), "out.nt")
		if _, err := Run(quiet(), settings(t), job); err == nil || !strings.Contains(err.Error(), "relative") {
			t.Errorf("%s as N-Triples: got %v", name, err)
		}
	}
}
