package rerank

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"
	"pgregory.net/rapid"

	"github.com/postil/postil/host/internal/nlp/wordvec"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files/filestest"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/sdk"
)

const example = "../../../../examples/rerank/threads.jsonl"

func TestMain(m *testing.M) { os.Exit(filestest.Run(m.Run)) }

func quiet(t testing.TB) context.Context {
	return hclog.WithContext(t.Context(), hclog.NewNullLogger())
}

func file(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func mustRead(t testing.TB, path string) ([]Thread, Gold) {
	t.Helper()
	threads, gold, err := Read(path, "", "")
	if err != nil {
		t.Fatal(err)
	}
	return threads, gold
}

func rank(ctx context.Context, threads []Thread, sets ...string) ([]Ranking, error) {
	cfg, err := config.Load[Config]("", sets)
	if err != nil {
		return nil, err
	}
	rankings, _, err := Rank(ctx, cfg, threads)
	return rankings, err
}

func mustRank(t testing.TB, threads []Thread, sets ...string) []Ranking {
	t.Helper()
	rankings, err := rank(quiet(t), threads, sets...)
	if err != nil {
		t.Fatal(err)
	}
	return rankings
}

// thread names its candidates a, b, c and so on.
func thread(query string, texts ...string) []Thread {
	t := Thread{ID: "q", Query: query}
	for i, text := range texts {
		t.Candidates = append(t.Candidates, Candidate{ID: string(rune('a' + i)), Text: text})
	}
	return []Thread{t}
}

func ids(r Ranking) (joined string) {
	for _, candidate := range r.Candidates {
		joined += candidate.ID
	}
	return joined
}

func onlyWords(sets ...string) []string {
	return append([]string{"text.language=en", "rerank.weights={words=1,grams=0,latent=0,feedback=0}"}, sets...)
}

func TestEachStepChangesTheOrder(t *testing.T) {
	terms := "rerank.terms=" + file(t, "terms.txt", "blood pressure\n")
	space := "vectors.file=" + file(t, "a.vec", "ache 1 0\nhurt 1 0.1\npain 1 0.5\nshoe 0 1\n")
	for name, c := range map[string]struct {
		threads       []Thread
		sets          []string
		before, after string
	}{
		"segment": {thread("blood pressure", "pressure blood", "blood pressures"), []string{terms}, "ab", "ba"},
		"relax": {thread("greetings doctor, high blood pressure", "greetings doctor", "high", "shoe"),
			[]string{terms, "rerank.relax=true"}, "abc", "bac"},
		"expand in the thread": {thread("ache", "shoe", "pain"), []string{space, "rerank.neighbours=1"}, "ab", "ba"},
		"expand globally, to a word that the thread lacks": {thread("ache", "shoe", "pain"),
			[]string{space, "rerank.neighbours=1", "rerank.expand=global"}, "ab", "ab"},
		"expand globally": {thread("ache", "shoe", "pain"), []string{space, "rerank.neighbours=2", "rerank.expand=global"}, "ab", "ba"},
		"adapt": {thread("shoe", "pain", "ache"),
			[]string{space, "rerank.adapt=true", "vectors.attract.epochs=99", "vectors.attract.margin=1", "vectors.pairs=" + file(t, "p.txt", "shoe ache\n")}, "ab", "ba"},
		"grams":      {thread("hypertension", "shoe", "hypertention"), []string{"rerank.weights.grams=1"}, "ab", "ba"},
		"similarity": {thread("cat dog", "cat dog", "cat cat cat", "cat"), []string{"similarity.use=dot"}, "abc", "bac"},
		"feedback":   {thread("cat", "cat milk", "shoe", "milk"), []string{"rerank.weights.feedback=0.5"}, "abc", "acb"},
	} {
		before, after := mustRank(t, c.threads, onlyWords()...), mustRank(t, c.threads, onlyWords(c.sets...)...)
		if ids(before[0]) != c.before || ids(after[0]) != c.after {
			t.Errorf("%s: %s became %s, want %s and %s", name, ids(before[0]), ids(after[0]), c.before, c.after)
		}
	}
}

func TestFilteringKeepsOnlyWordsOfTheThread(t *testing.T) {
	threads := append(thread("ache", "shoe", "pain"), Thread{ID: "other", Query: "hurt"})
	space := "vectors.file=" + file(t, "a.vec", "ache 1 0\nhurt 1 0.1\npain 1 0.5\n")
	for mode, want := range map[string][]string{"global": {"hurt", "pain"}, "filtered": {"pain"}} {
		if got := mustRank(t, threads, onlyWords(space, "rerank.expand="+mode)...)[0].Expansion; !slices.Equal(got, want) {
			t.Errorf("%s added %v", mode, got)
		}
	}
}

func TestArabicSpellingsMatch(t *testing.T) {
	threads := thread("إلتهابُ المعـدة", "كسر القدم", "التهاب معده")
	if got := ids(mustRank(t, threads, onlyWords("text.language=ar")...)[0]); got != "ba" {
		t.Errorf("got %s", got)
	}
}

func TestRelaxKeepsEachWordOnce(t *testing.T) {
	got := relax([]uint32{0, 1, 2, 3, 4, 5, 6, 7}, []wordvec.Match{{Start: 0, End: 1}, {Start: 2, End: 4}, {Start: 7, End: 8}})
	if !slices.Equal(got, []uint32{0, 1, 2, 3, 4, 6, 7}) {
		t.Errorf("got %v", got)
	}
}

func TestBM25Formula(t *testing.T) {
	var rows sdk.Matrix
	rows.Width = 2
	rows.Append([]uint32{0, 1}, []float32{2, 1})
	rows.Append([]uint32{1}, []float32{1})
	if _, err := (bm25{1.2, 0.75}).Rows(rows); err != nil {
		t.Fatal(err)
	}
	if want := math.Ln2 * 2 / (2 + 1.2*(0.25+0.75*3/2)); math.Abs(float64(rows.Values[0])-want) > 1e-6 {
		t.Errorf("got %v, want %v", rows.Values[0], want)
	}
}

func TestEchoFavoursWhatAnswersRepeat(t *testing.T) {
	f := features{2, [][]uint32{{0}, {1}}}
	got := f.echo([][]uint32{{0, 1, 1}, {0, 1}, {0}}, [][]uint32{{1, 1}, {1}, nil}, 1, 2)
	if want := []float32{0.25, 0.75}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// reversing prefers the row with the lower first count.
type reversing struct{ bm25 }

func (reversing) Depth() int { return 1 }

func (reversing) Rescore(rows, _, best sdk.Matrix) error {
	for i, row := range best.Columns {
		_, counts := rows.Row(int(row))
		best.Values[i] = -counts[0]
	}
	return nil
}

func TestRescorerSeesPlainCounts(t *testing.T) {
	rows := sdk.Matrix{Width: 1, Offsets: []uint32{0, 1, 2}, Columns: []uint32{0, 0}, Values: []float32{3, 7}}
	query := sdk.Matrix{Width: 1, Offsets: []uint32{0, 1}, Columns: []uint32{0}, Values: []float32{1}}
	r := ranker{similarity: reversing{bm25{1, 1}}, starts: []int{0, 2}}
	if got, err := r.compare(t.Context(), rows, query); err != nil || !slices.Equal(got, []float32{-3, -7}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestSettingsWithoutEffectAreRefused(t *testing.T) {
	for sets, want := range map[string]string{
		"rerank.relax=true":                           "needs a dictionary",
		"rerank.adapt=true":                           "needs vectors",
		"influence.use=uniform":                       "would have no effect",
		"similarity.use=dot rerank.weights.words=0":   "would have no effect",
		"rerank.expand=thread rerank.weights.words=0": "would have no effect",
		"rerank.expand=sideways":                      "must be one of",
		"rerank.neighbours=1001":                      fmt.Sprint("to ", MaxExpansion),
		"rerank.dimensions=1001":                      fmt.Sprint("to ", wordvec.MaxLearnedDimensions),
		"vectors.train.window=11":                     fmt.Sprint("to ", wordvec.MaxVectorWindow),
		"vectors.attract.batch=2001":                  fmt.Sprint("to ", wordvec.MaxPairBatch),
	} {
		if _, err := rank(quiet(t), thread("a", "b"), strings.Fields(sets)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", sets, err)
		}
	}
}

func TestThreadCountChangesNothing(t *testing.T) {
	few, _ := mustRead(t, example)
	threads := slices.Repeat(few, 8) // several chunks of rows
	sets := []string{"rerank.expand=thread", "rerank.adapt=true", "rerank.terms=../../../../examples/vectors/terms.csv", "rerank.dimensions=20", "vectors.train.dimensions=20"}
	one, err := rank(work.WithThreads(quiet(t), 1), threads, sets...)
	many, other := rank(work.WithThreads(quiet(t), 8), threads, sets...)
	if err != nil || other != nil || !reflect.DeepEqual(one, many) {
		t.Errorf("the rankings differ: %v, %v", err, other)
	}
}

func TestEveryCandidateIsRankedOnceWithAFallingScore(t *testing.T) {
	ctx := quiet(t)
	text := rapid.StringMatching(`((cat|dog|the|7|ألم|x) ){0,4}`)
	rapid.Check(t, func(t *rapid.T) {
		var threads []Thread
		for range rapid.IntRange(0, 3).Draw(t, "threads") {
			one := thread(text.Draw(t, "query"), rapid.SliceOfN(text, 0, 5).Draw(t, "texts")...)[0]
			for i := range one.Candidates {
				one.Candidates[i].Answer = text.Draw(t, "answer")
			}
			threads = append(threads, one)
		}
		rankings, err := rank(ctx, threads, "text.language=en")
		if err != nil {
			t.Fatal(err)
		}
		for i, ranking := range rankings {
			if got := slices.Sorted(slices.Values([]byte(ids(ranking)))); string(got) != "abcde"[:len(threads[i].Candidates)] {
				t.Fatalf("got %s", got)
			}
			last := 3.0
			for _, candidate := range ranking.Candidates {
				if !(candidate.Score < last && candidate.Score > -3) {
					t.Fatalf("got %v", ranking)
				}
				last = candidate.Score
			}
		}
	})
}
