package localise

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/localise/decode"
	"github.com/postil/postil/host/internal/task/localise/domain"
	"github.com/postil/postil/host/internal/task/localise/feature"
	"github.com/postil/postil/host/internal/task/localise/ontology"
)

const example = "../../../../examples/localise/"

func quiet() context.Context { return hclog.WithContext(context.Background(), hclog.NewNullLogger()) }

func exampleJob(path string) Job {
	return Job{
		Ontology: path, From: "en", To: "es",
		Parallel: []string{example + "parallel.en-es.tsv"}, Lexicons: []string{example + "lexicon.en-es.tsv"},
	}
}

func file(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func settings(t *testing.T, sets ...string) *Config {
	cfg, err := config.Load[Config]("", sets)
	check(t, err)
	return cfg
}

// best returns each label's best translation.
func best(t *testing.T, job Job, sets ...string) map[string]string {
	t.Helper()
	labels, err := Run(quiet(), settings(t, sets...), job)
	check(t, err)
	texts := map[string]string{}
	for _, l := range labels {
		if len(l.Translations) > 0 {
			texts[l.Text] = l.Translations[0].Text
		}
	}
	return texts
}

func expect(t *testing.T, got map[string]string, pairs ...string) {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if got[pair[0]] != pair[1] {
			t.Errorf("%q became %q, want %q", pair[0], got[pair[0]], pair[1])
		}
	}
}

func TestVesselFollowsItsScheme(t *testing.T) {
	for scheme, want := range map[string]string{"anatomy.ttl": "Vaso", "shipping.csv": "Buque"} {
		job := exampleJob(example + scheme)
		job.Comparable = example + "comparable.en-es.tsv"
		expect(t, best(t, job, "localise.learn_from_ontology=false"), "Vessel", want)
	}
}

func TestLearnsFromTheOntology(t *testing.T) {
	expect(t, best(t, exampleJob(example+"anatomy.ttl")), "Pulmonary vein", "Vena pulmonar", "Facial nerve", "Nervio facial", "Renal artery", "Arteria renal")
	list := file(t, "list.csv", "en,es\nVessel,Navío\nVessel,\n")
	expect(t, best(t, exampleJob(list)), "Vessel", "Navío")
}

func TestCapitalsFollowTheOntology(t *testing.T) {
	translated := strings.Repeat("Port Authority,Autoridad portuaria\n", minStyleLabels)
	for labels, want := range map[string]string{
		"fishing boat\nport authority": "barco de pesca",
		"Fishing boat\nPort authority": "Barco de pesca",
		"Fishing Boat\nPort Authority": "Barco de Pesca",
		"FISHING BOAT\nPORT AUTHORITY": "BARCO DE PESCA",
		"Port of Vigo\nPort authority": "Puerto de Vigo",
		"Anchor (XR7)\nPort authority": "Ancla (XR7)",
		"Fishing Boat,\n" + translated: "Barco de pesca",
	} {
		first, _, _ := strings.Cut(labels, "\n")
		got := best(t, exampleJob(file(t, "list.csv", "en,es\n"+labels)))
		if got := got[strings.TrimSuffix(first, ",")]; strings.Replace(got, " del ", " de ", 1) != want {
			t.Errorf("%q became %q, want %q", first, got, want)
		}
	}
}

func TestOtherLanguages(t *testing.T) {
	lexicon := file(t, "l.tsv", "en\tde\tru\tzh\nred wine\troter Wein\tкрасное вино\t红酒\nwhite wine\tweißer Wein\tбелое вино\t白酒\n"+
		"red\troter\tкрасное\t红\nwhite\tweißer\tбелое\t白\nwine\tWein\tвино\t酒\nwhite tea\tweißer Tee\t\t白茶\ntea\tTee\t\t茶\nmilk\t\tмолоко\t\n")
	for to, pair := range map[string][]string{"de": {"Red tea", "Roter Tee"}, "ru": {"White milk", "Белое молоко"}, "zh": {"Red tea", "红茶"}} {
		expect(t, best(t, Job{Ontology: file(t, "list.txt", pair[0]), From: "en", To: to, Lexicons: []string{lexicon}}), pair...)
	}
	expect(t, best(t, exampleJob(file(t, "list.txt", "Белое  море"))), "Белое  море", "Белое  море")
	reverse := exampleJob(file(t, "list.txt", "Barco de pesca"))
	reverse.From, reverse.To = "es", "en"
	expect(t, best(t, reverse), "Barco de pesca", "Fishing boat")
}

func TestCompounds(t *testing.T) {
	lexicon := file(t, "l.en-de.tsv", strings.Repeat("labour\tArbeit\nmarket\tMarkt\ntime\tZeit\ncopper\tKupfer\nprice\tPreis\n"+
		"labour market\tArbeitsmarkt\ncopper price\tKupferpreis\n", 3))
	job := Job{Ontology: file(t, "list.txt", "Labour time"), From: "en", To: "de", Lexicons: []string{lexicon}}
	const eager = "localise.weights.compound=5" // so few words make an unseen one too unlikely
	expect(t, best(t, job, eager), "Labour time", "Arbeitszeit")
	expect(t, best(t, job, eager, "localise.compounds=false"), "Labour time", "Arbeit Zeit")
	job.Ontology, job.From, job.To = file(t, "list.txt", "Kupfermarkt"), "de", "en"
	expect(t, best(t, job), "Kupfermarkt", "Copper market")
}

func TestMosesTableAndARPAModel(t *testing.T) {
	job := Job{Ontology: file(t, "list.txt", "Vessel & port"), From: "en", To: "es", Save: filepath.Join(t.TempDir(), "system")}
	job.PhraseTables = []string{file(t, "table", "vessel ||| vaso ||| .5 .5 .5 .5 2.718\nvessel ||| buque ||| .5 .5 .5 .5\n&amp; port ||| y puerto ||| 1 1 1 1 ||| 0-0\n")}
	for _, word := range []string{"Vaso", "Buque"} {
		job.LanguageModel = file(t, "arpa", "\\data\\\n\\1-grams:\n-1 "+word+"\n-1 y\n-1 puerto\n-1 </s>\n\\end\\\n")
		expect(t, best(t, job), "Vessel & port", word+" y puerto")
		expect(t, best(t, Job{Ontology: job.Ontology, From: "en", To: "es", System: job.Save}), "Vessel & port", word+" y puerto")
	}
}

func TestDecomposedAccentsAreTheSameLetters(t *testing.T) {
	job := Job{Ontology: file(t, "list.txt", "Vessel"), From: "en", To: "es"}
	job.PhraseTables = []string{file(t, "table", "vessel ||| buque ||| .5 .5 .5 .5\nvessel ||| navío ||| .5 .5 .5 .5\n")}
	job.LanguageModel = file(t, "arpa", "\\1-grams:\n-1 navi\u0301o\n-5 buque\n-1 </s>\n\\end\\\n")
	expect(t, best(t, job), "Vessel", "Navío")

	var s system
	job.Categories = file(t, "c.tsv", "Nave\tNavi\u0301os\nBuque\tNavíos\n")
	if err := s.readDomain(&job); err != nil || s.titleCategories[0].Category != s.titleCategories[1].Category {
		t.Errorf("got %q, %v", s.titleCategories, err)
	}
}

// tunable returns a list with enough translations to tune on, all of them singular.
func tunable(t *testing.T) string {
	nouns := []string{"port,puerto", "train,tren", "captain,capitán", "anchor,ancla", "boat,barco", "terminal,terminal"}
	text := []byte("en,es\nCargo vessels,\n")
	for _, use := range []string{"Cargo,carga", "Fishing,pesca", "Passenger,pasajeros", "Insurance,seguro"} {
		for _, noun := range nouns {
			u, n := strings.Split(use, ","), strings.Split(noun, ",")
			text = fmt.Appendf(text, "%s %ss,%s de %s\n", u[0], n[0], n[1], u[1])
		}
	}
	return file(t, "list.csv", string(text))
}

func TestSameBytesAtAnyThreadCountAndFromASavedSystem(t *testing.T) {
	cfg, job := settings(t, "localise.topic_feature=true", "localise.weighted_model=true"), exampleJob(tunable(t))
	job.Categories, job.Comparable, job.Save = example+"categories.tsv", example+"comparable.en-es.tsv", filepath.Join(t.TempDir(), "system")
	var first []Label
	var firstSystem []byte
	for _, threads := range []int{1, 8} {
		labels, err := Run(work.WithThreads(quiet(), threads), cfg, job)
		check(t, err)
		saved, err := os.ReadFile(job.Save)
		check(t, err)
		if first == nil {
			first, firstSystem = labels, saved
		} else if !reflect.DeepEqual(labels, first) || !bytes.Equal(saved, firstSystem) {
			t.Errorf("%d threads give another result: %v, not %v", threads, labels, first)
		}
	}
	labels, err := Run(quiet(), cfg, Job{Ontology: job.Ontology, From: "en", To: "es", System: job.Save})
	if err != nil || !reflect.DeepEqual(labels, first) {
		t.Errorf("the saved system gives %v (%v), not %v", labels, err, first)
	}
}

func TestTuningLeavesNamedWeightsAlone(t *testing.T) {
	job := exampleJob(tunable(t))
	o, err := ontology.Read(job.Ontology, ontology.Options{From: "en", To: "es"})
	check(t, err)
	a := prepared(t, settings(t, "localise.weights.words=0.25"), job, o.Labels)
	if a.weights[feature.Words] != 0.25 || a.weights[feature.Join] == feature.Defaults()[feature.Join] {
		t.Errorf("the weights are %v", a.weights.Named())
	}
}

func TestEachAdaptationTakesEffect(t *testing.T) {
	job := exampleJob(example + "shipping.csv")
	job.Comparable = example + "comparable.en-es.tsv"
	off := []string{"localise.domain_lexicon=false", "localise.topic_feature=false", "localise.weighted_model=false"}
	baseline, err := Run(quiet(), settings(t, off...), job)
	check(t, err)
	for _, set := range off {
		labels, err := Run(quiet(), settings(t, append(off, strings.Replace(set, "false", "true", 1))...), job)
		check(t, err)
		if reflect.DeepEqual(labels, baseline) {
			t.Errorf("%s changes nothing", set)
		}
	}
}

func TestLimits(t *testing.T) {
	longest := strings.TrimSpace(strings.Repeat("port ", decode.MaxTokens))
	got := best(t, exampleJob(file(t, "list.txt", longest+"\n"+longest+" port\n\u200b\n?")))
	if len(got) != 2 || !strings.Contains(got[longest], "puerto") || got["?"] != "?" {
		t.Errorf("got %q", got)
	}
	s := newSystem("en", "es")
	check(t, s.readDomain(&Job{From: "en", To: "es", Comparable: file(t, "c.tsv", strings.Repeat("a\tb\n", domain.MaxConcepts+1))}))
	if n := len(s.comparable[0]); n != domain.MaxConcepts {
		t.Errorf("kept %d concepts", n)
	}
}

func TestReadSegments(t *testing.T) {
	original, gold := file(t, "o.csv", "1,Port,Puerto\n2,Ship\n3,Crew"), file(t, "g.csv", "1,Port,Puerto\n2,Ship,Buque\n3,Crew,Tripulación")
	got, err := ReadSegments(original, gold, file(t, "p.csv", "1,Port,Puerto\n2,ship,Barco"), "en", "es")
	if want := []Segment{{"Ship", "Buque", "Barco"}, {"Crew", "Tripulación", ""}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for predicted, want := range map[string]string{"9,Ship,Barco": "ids differ", "2,Ship," + strings.Repeat("a", MaxScored+1): "limit of 2048"} {
		if _, err := ReadSegments(original, gold, file(t, "p.csv", predicted), "en", "es"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(quiet())
	cancel()
	if _, err := Run(ctx, settings(t), exampleJob(example+"anatomy.ttl")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestPluralsTurnSingularOnlyWhereTheyAreAConvention(t *testing.T) {
	lexicon := file(t, "l.tsv", "port\tpuerto\nports\tpuertos\ncrew\ttripulación\n")
	for others, want := range map[string]string{"Crew\n": "Puertos", "Ports\n": "Puerto"} {
		job := Job{Ontology: file(t, "list.txt", "Ports\n"+strings.Repeat(others, 20)), From: "en", To: "es", Lexicons: []string{lexicon}}
		expect(t, best(t, job), "Ports", want)
	}
}

func TestASavedSystemFollowsOtherSettings(t *testing.T) {
	job := exampleJob(example + "shipping.csv")
	want, err := Run(quiet(), settings(t, "localise.model_order=1"), job)
	check(t, err)
	job.Save = filepath.Join(t.TempDir(), "system")
	best(t, job)
	got, err := Run(quiet(), settings(t, "localise.model_order=1"), Job{Ontology: job.Ontology, From: "en", To: "es", System: job.Save})
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v (%v), want %v", got, err, want)
	}
}
