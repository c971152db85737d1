package vectors

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"
	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/format/wordlist"
	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/wordvec"
	"github.com/postil/postil/host/internal/platform/config"
)

func build(t *testing.T, texts []string, sets ...string) (*wordvec.Result, error) {
	t.Helper()
	cfg, err := config.Load[wordvec.Config]("", sets)
	if err != nil {
		t.Fatal(err)
	}
	return wordvec.Build(hclog.WithContext(t.Context(), hclog.NewNullLogger()), cfg, wordlist.Files{}, texts)
}

func mustBuild(t *testing.T, texts []string, sets ...string) *wordvec.Result {
	t.Helper()
	built, err := build(t, texts, sets...)
	if err != nil {
		t.Fatal(err)
	}
	return built
}

func file(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAdaptingMovesOnlyPairedWords(t *testing.T) {
	space := file(t, "a.vec", "a 3 0 0\nb 0 2 0\nidle 1 2 3\nzero 0 0 0\n")
	sets := []string{"vectors.file=" + space, "vectors.context=" + space, "vectors.pairs=" + file(t, "p.txt", "A b\nidle zero\nidle idle\nidle absent\n")}
	for _, method := range []string{"attract", "average"} {
		built := mustBuild(t, nil, append(sets, "vectors.method="+method)...)
		before, after := built.Before, built.After
		cosine, _ := after.Cosine("a", "b")
		if cosine < 0.3 || method == "average" && math.Abs(float64(cosine)-math.Sqrt(0.5)) > 1e-6 {
			t.Errorf("%s: the cosine is %v", method, cosine)
		}
		if length := math.Sqrt(float64(f32.SumOfSquares(after.Vector("a")))); math.Abs(length-3) > 1e-5 {
			t.Errorf("%s: the length became %v", method, length)
		}
		if !slices.Equal(after.Words(), before.Words()) || !slices.Equal(after.Vector("idle"), []float32{1, 2, 3}) ||
			!slices.Equal(after.Vector("zero"), []float32{0, 0, 0}) || before.Vector("a")[1] != 0 {
			t.Errorf("%s: %v became %v", method, before, after)
		}
	}
}

func TestPairsAroundKeyTerms(t *testing.T) {
	texts := slices.Repeat([]string{"Very high blood pressures are dangerous indeed. Take 20 Aspirin."}, 5)
	texts = append(texts, slices.Repeat([]string{"Low blood pressures."}, 4)...)
	terms := file(t, "terms.csv", "Glossary\nde;en\nx;blood pressure (BP)\ny;pressure | aspirin\n")
	built := mustBuild(t, texts, "vectors.terms="+terms, "vectors.file="+file(t, "a.vec", "blood 1 0\nhigh 0 1\n"))
	want := []wordvec.Pair{{Left: "blood", Right: "pressures", Count: 9}, {Left: "high", Right: "blood", Count: 5}, {Left: "pressures", Right: "dangerous", Count: 5}}
	if !slices.Equal(built.Pairs, want) {
		t.Fatalf("got %v", built.Pairs)
	}
	for _, name := range []string{"p.tsv", "p.csv", "p.txt", "p.xlsx"} {
		path := filepath.Join(t.TempDir(), name)
		if err := wordlist.WritePairs(t.Context(), path, want); err != nil {
			t.Fatal(err)
		}
		if got, err := (wordlist.Files{}).Pairs(path, ""); err != nil || len(got) != 3 || got[1] != (wordvec.Pair{Left: "high", Right: "blood"}) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestPairsInAListWithoutAHeader(t *testing.T) {
	for _, line := range []string{"pain ache", "pain,ache", "pain, ache", "pain;ache;8,5", "pain ache 8,5"} {
		if got, err := (wordlist.Files{}).Pairs(file(t, "a.txt", line), ""); err != nil || !slices.Equal(got, []wordvec.Pair{{Left: "pain", Right: "ache"}}) {
			t.Errorf("%q: got %v, %v", line, got, err)
		}
	}
	if _, err := ReadRatings(file(t, "a.csv", "word1,word2,score\n,,-\n"), ""); err == nil || !strings.Contains(err.Error(), "a.csv:2: expected two words") {
		t.Errorf("got %v", err)
	}
}

func TestArabicPairsAreSpeltAsTheVectorsAre(t *testing.T) {
	texts := append(slices.Repeat([]string{"الم المعده"}, 3), "ألم المعدة", "ألم في المعدة")
	built := mustBuild(t, texts, "text.language=ar", "vectors.terms="+file(t, "t.txt", "مَعِدَة\n"), "vectors.file="+file(t, "a.vec", "ألم 1 0\nالمعدة 0 1\n"))
	if want := []wordvec.Pair{{Left: "ألم", Right: "المعدة", Count: 5}}; !slices.Equal(built.Pairs, want) {
		t.Errorf("got %v", built.Pairs)
	}
}

func TestSegmentsAreLongestFirst(t *testing.T) {
	domain, err := wordvec.NewDomain(t.Context(), text.Settings{Language: "none"}, []string{"a b c d a"})
	if err != nil {
		t.Fatal(err)
	}
	dictionary, err := wordlist.Files{}.Dictionary(file(t, "t.txt", "a\na b\nb c\nd\nd a x\n"), "", domain)
	if err != nil {
		t.Fatal(err)
	}
	var got [][2]int
	for _, match := range dictionary.Segments(domain.Texts[0]) {
		got = append(got, [2]int{match.Start, match.End})
	}
	if !slices.Equal(got, [][2]int{{0, 2}, {3, 4}, {4, 5}}) {
		t.Errorf("got %v", got)
	}
}

func TestWhatCannotBeBuiltIsExplained(t *testing.T) {
	space := "vectors.file=" + file(t, "a.vec", "a 1 0\nb 0 1\n")
	pairs := func(content string) string { return "vectors.pairs=" + file(t, "p.txt", content) }
	terms := func(content string) string { return "vectors.terms=" + file(t, "t.txt", content) }
	for want, sets := range map[string][]string{
		"adapting needs --pairs":      {space},
		"too small to train on":       {"vectors.method=none"},
		"needs the context vectors":   {space, pairs("a b"), "vectors.method=average"},
		"have 1 dimensions":           {space, pairs("a b"), "vectors.method=average", "vectors.context=" + file(t, "c.vec", "b 1\n")},
		"p.txt:2: expected two words": {space, pairs("a b\nc\n")},
		"p.txt:1: expected two words": {space, pairs("a b c\n")},
		"p.txt: the file has no":      {space, pairs("\n")},
		"has two words with vectors":  {space, pairs("x y\n")},
		"no term stands beside":       {space, terms("cat\n")},
		"t.txt: the dictionary has":   {space, terms("\n")},
		"t.txt:2: the term has more":  {space, terms("cat\n" + strings.Repeat("mouse ", wordvec.MaxTermWords+1))},
	} {
		if _, err := build(t, []string{"cat dog"}, sets...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestShiftsShowAPairClosing(t *testing.T) {
	built := mustBuild(t, nil, "vectors.file="+file(t, "a.vec", "a 1 0 0\nb 0 1 0\nc 0 0 1\n"), "vectors.pairs="+file(t, "p.txt", "a b\n"))
	shifts, missing, err := built.Shifts(t.Context(), []string{"a B", "absent", "a"})
	if err != nil || len(shifts) != 2 || !slices.Equal(missing, []string{"absent"}) {
		t.Fatalf("got %v, %v, %v", shifts, missing, err)
	}
	apart := func(a, b wordvec.Position) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }
	if before, after := apart(shifts[0].Before, shifts[1].Before), apart(shifts[0].After, shifts[1].After); math.Abs(before-math.Sqrt2) > 1e-5 || after > 1.2 {
		t.Errorf("%v apart became %v", before, after)
	}
}

func TestSynonymsLiftSimLex(t *testing.T) {
	const dir = "../../../../../shared/data/vectors/"
	if _, err := os.Stat(dir); err != nil {
		t.Skip("needs the shared data")
	}
	built := mustBuild(t, nil, "vectors.file="+dir+"glove-10k.vec.gz", "vectors.pairs="+dir+"ppdb_synonyms.txt")
	ratings, err := ReadRatings(dir+"SimLex-999.txt", "")
	if err != nil {
		t.Fatal(err)
	}
	spearman := func(s *wordvec.Space) float64 {
		scores, _, err := Rate(s, ratings)
		if err != nil {
			t.Fatal(err)
		}
		return metric.Runs{scores}.Values()[0]
	}
	if before, after := spearman(built.Before), spearman(built.After); fmt.Sprintf("%.3f", before) != "0.374" || after < 0.42 {
		t.Errorf("%.3f became %.3f", before, after)
	}
}
