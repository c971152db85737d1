package bitext

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestJoinUndoesSplit(t *testing.T) {
	for _, text := range []string{"Griego (moderno)", "anti-TRIM9/TRIM67, 1.5", "Mano - pie", `¿Un "buque" de l'eau?`, "血管壁", "Oil & Gas"} {
		if got := Detokenise(Tokenise(text)); got != text {
			t.Errorf("%q came back as %q", text, got)
		}
	}
}

func TestUnqualified(t *testing.T) {
	for title, want := range map[string]string{"Vessel (ship)": "Vessel", "水星（惑星）": "水星", "poly(A)": "poly(A)", "（注）": "（注）"} {
		if got := Unqualified(title); got != want {
			t.Errorf("%q became %q", title, got)
		}
	}
}

func TestAdd(t *testing.T) {
	c := New("en", "es")
	c.Add("European Union", "Unión Europea", Term, 0)
	c.Add("Culture of Africa", "cultura de África", Sentence, 0)
	c.Add("Blood vessel", "Vaso sanguíneo", Term, 0)
	if c.Add(strings.Repeat("a ", MaxTokens+1), "b", Sentence, 0) || !c.Add(strings.Repeat("a ", MaxTokens), "b", Sentence, 0) {
		t.Error("the limit is not at MaxTokens")
	}
	if want := []Kind{Name, Sentence, Term, Sentence}; !slices.Equal(c.Kinds, want) {
		t.Errorf("kinds are %v, want %v", c.Kinds, want)
	}
	spell := func(word string, inName bool) string { return c.Truecaser.Form(c.Target.Add(word), inName) }
	if got := []string{spell("áfrica", false), spell("europea", false), spell("europea", true), spell("vaso", false)}; !slices.Equal(got, []string{"África", "", "Europea", ""}) {
		t.Errorf("spellings are %q", got)
	}
}

// read writes files, given as names and contents, and reads the first.
func read(t *testing.T, files ...string) (string, error) {
	dir := t.TempDir()
	for pair := range slices.Chunk(files, 2) {
		if err := os.WriteFile(filepath.Join(dir, pair[0]), []byte(pair[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var pairs []string
	err := Reader{From: "en", To: "es"}.Read(filepath.Join(dir, files[0]), func(p Pair) error {
		pairs = append(pairs, p.Source+"="+p.Target)
		return nil
	})
	return strings.Join(pairs, ";"), err
}

const (
	sampleTMX = `<tmx><body><tu><tuv xml:lang="es-419"><seg>un <bpt>{b}</bpt>buque</seg></tuv><tuv lang="EN-GB"><seg>a <hi>ship</hi></seg></tuv>
<tuv xml:lang="de"><seg>Schiff</seg></tuv></tu><tu><tuv xml:lang="en"><seg>alone</seg></tuv></tu></body></tmx>`
	sampleTBX = `<martif><termEntry><langSet xml:lang="en"><tig><term>a ship</term></tig></langSet><langSet xml:lang="es">
<tig><term>nao</term><termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig><tig><term>un buque</term></tig></langSet></termEntry></martif>`
)

func TestEveryFormatGivesTheSamePair(t *testing.T) {
	for _, files := range [][]string{
		{"a.tsv", "a ship\tun buque\tdoc\r\n\nalone\n"},
		{"a.tsv", "\"a ship\"\t\"un buque\"\n"},
		{"a.es-en.tsv", "un buque\ta ship\n"},
		{"a.ES_EN.tsv", "source\ttarget\nun buque\ta ship\n"},
		{"a.en-de.tsv", "en\tde\tes\na ship\tein Schiff\tun buque\n"},
		{"a.es-AR.tsv", "a ship\tun buque\n"},
		{"a.en-es-419.tsv", "a ship\tun buque\n"},
		{"a.csv", "Terms\nES;de;EN\nun buque;Schiff;a ship\n"},
		{"a.es.txt", "\nun buque\n\n", "a.en.txt", "alone\na ship"},
		{"a.tmx", sampleTMX},
		{"a.tbx", sampleTBX},
	} {
		if got, err := read(t, files...); got != "a ship=un buque" || err != nil {
			t.Errorf("%s: got %q, %v", files[0], got, err)
		}
	}
}

func TestBadFiles(t *testing.T) {
	for want, files := range map[string][]string{
		"a.en:2: this line has no translation":            {"a.en", "a\nb\n", "a.es", "a\n"},
		"a.es:2: this line has no translation":            {"a.en", "a\n", "a.es", "a\nb\n"},
		"found no text in both en and es":                 {"a.txt", "one column\n"},
		"it holds en and de, not en and es":               {"a.en-de.tsv", "a ship\tein Schiff\n"},
		"it holds fr and en, not en and es":               {"fr-en.csv", "source,target\nun navire,a ship\n"},
		"a.tsv:1: the header names the languages es, not": {"a.tsv", "es\tdocument\nun buque\tports\n"},
		"a.tmx:2: bad XML":                                {"a.tmx", "<tmx>\n</tu>"},
	} {
		if _, err := read(t, files...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSynonymsAreLimited(t *testing.T) {
	terms := strings.Repeat("<term>x</term>", 2*MaxSynonyms)
	got, err := read(t, "a.tbx", `<conceptEntry><langSec lang="en">`+terms+`</langSec><langSec lang="es">`+terms+`</langSec></conceptEntry>`)
	if n := strings.Count(got, "="); err != nil || n != MaxSynonyms*MaxSynonyms {
		t.Errorf("got %d pairs, %v", n, err)
	}
}

func TestOtherToolsFiles(t *testing.T) {
	for name, least := range map[string]int{"Example_Astronomy_DCA_VALID.tbx": 30, "all.en-es-419.tmx.gz": 3000} {
		path, pairs := "../../../../../../shared/data/formats/termbase/"+name, 0
		if _, err := os.Stat(path); err != nil {
			t.Skip("no shared data")
		}
		if err := (Reader{From: "en", To: "es"}).Read(path, func(Pair) error { pairs++; return nil }); err != nil || pairs < least {
			t.Errorf("%s: %d pairs, %v", name, pairs, err)
		}
	}
}

func FuzzXML(f *testing.F) {
	f.Add(sampleTMX)
	f.Add(sampleTBX)
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := read(t, "a.xml", text); err == nil && got == "" {
			t.Error("no pairs and no error")
		}
	})
}
