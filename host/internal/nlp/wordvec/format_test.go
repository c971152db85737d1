package wordvec

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"
	"pgregory.net/rapid"

	"github.com/postil/postil/host/internal/platform/work"
)

func file(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func mustRead(t testing.TB, path string) *Space {
	t.Helper()
	s, err := Read(t.Context(), path, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func randomSpace(words, dimensions int) *Space {
	random := rand.New(rand.NewPCG(1, 2))
	s := newSpace(dimensions)
	for i := range words {
		vector := make([]float32, dimensions)
		for j := range vector {
			vector[j] = float32(random.NormFloat64())
		}
		s.add("w"+strconv.Itoa(i), vector)
	}
	return s
}

func TestEveryFormatReadsBackExactly(t *testing.T) {
	want := randomSpace(3000, 40) // several blocks
	want.add("no\u00a0break", slices.Repeat([]float32{1e-30, -3e12}, 20))
	want.add("صفر", make([]float32, 40))
	for _, name := range []string{"a.vec", "a.txt", "a.glove", "a.bin", "a.BIN.gz", "a.vec.zst"} {
		path := filepath.Join(t.TempDir(), name)
		if err := want.Write(t.Context(), path, ""); err != nil {
			t.Fatal(err)
		}
		if got := mustRead(t, path); !reflect.DeepEqual(got, want) {
			t.Errorf("%s changed the vectors", name)
		}
	}
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	want := mustRead(t, file(t, "a.vec", "2 2\na 1 -0.5\n7 0.25 3\n"))
	for _, content := range []string{
		"a 1 -0.5\n7 0.25 3",
		"\ufeff\r\n2 2\r\na 1 -0.5 \r\n\r\n7 0.25 3 \r\n\r\n",
		"a\t1.\t-5e-1\n 7  .25\t+3\n",
	} {
		if got := mustRead(t, file(t, "a.txt", content)); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %v %v", content, got.words, got.rows)
		}
	}
}

func TestRepeatedWordKeepsItsFirstVector(t *testing.T) {
	var log bytes.Buffer
	ctx := hclog.WithContext(t.Context(), hclog.New(&hclog.LoggerOptions{Output: &log}))
	s, err := Read(ctx, file(t, "a.vec", "3 1\na 1\nb 2\na 3\n"), Options{})
	if err != nil || s.Len() != 2 || s.Vector("a")[0] != 1 || !strings.Contains(log.String(), "first=a") {
		t.Fatalf("got %v, %v and the log %q", s, err, &log)
	}
}

func TestBadFiles(t *testing.T) {
	one := string(appendBinary(nil, []float32{1, 2}))
	for _, c := range []struct{ name, content, want string }{
		{"a.vec", "", "a.vec: the file has no vectors"},
		{"a.vec", "3 2\na 1 2\n", "a.vec:1: the header promises 3 words, but the file has 1"},
		{"a.vec", "999999999999 2\na 1 2\n", "a.vec:1: the header promises 999999999999 words"},
		{"a.vec", "1 3\na 1 2\n", `a.vec:2: "a": the row has 2 numbers, but the header promises 3`},
		{"a.vec", "1 0\n", "a.vec:1: vectors must have 1 to 65536 numbers"},
		{"a.vec", fmt.Sprintln(1, MaxDimensions+1), "a.vec:1: vectors must have"},
		{"a.vec", "1 1 2\r2 3 4\r", "a.vec:1: lines end in CR alone"},
		{"a.vec", "300\na 1 2\n", "a.vec:1: expected a header"},
		{"a.vec", "a 1 2\n\nb 1 2 3\n", `a.vec:3: "b": the row has 3 numbers, but the first row has 2`},
		{"a.vec", "a 1 2\nb 1 NaN\n", `a.vec:2: "b": NaN is not a finite number`},
		{"a.vec", "a 1 2\nb 1e16 1\n", `a.vec:2: "b": 1e16 is not a finite number`},
		{"a.vec", "a 1 2\nb 1,5 1\n", `a.vec:2: "b": "1,5" is not a number`},
		{"a.vec", "a 1 2\nb\xff 1 2\n", "a.vec:2: byte 0xFF is not UTF-8"},
		{"a.vec", strings.Repeat("a 1 2\n", 200_000) + "b -\n", "a.vec:200001: "},
		{"a.vec", "a 1\n" + strings.Repeat("b", MaxRow+1), "a.vec:2: the line is longer"},
		{"a.bin", "a 1 2\n", "a.bin:1: expected a header"},
		{"a.bin", "1 2\na 0.5 0.25\n", "a.bin:2: the vectors are text"},
		{"a.bin", fastTextMagic, "give its .vec file"},
		{"a.bin", "2 2\na" + one, "a.bin:1: the header promises 2 words"},
		{"a.bin", "2 2\na" + one + "b" + one[:5], "a.bin: word 2: the file is cut short"},
		{"a.bin", "2 1\na" + one + "b" + one, "word 2: \"\\x00\\x00\\x00@b\" is not a word"},
		{"a.bin", "1 1\na" + string(appendBinary(nil, []float32{float32(math.NaN())})), `word 1: "a": NaN is not`},
	} {
		_, err := Read(t.Context(), file(t, c.name, c.content), Options{})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.30q: got %v, want %s", c.content, err, c.want)
		}
	}
}

func TestPlainDecimalAgreesWithStrconv(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?[0-9]{0,9}\.?[0-9]{0,12}(e-3|x)?`).Draw(t, "text")
		want, err := strconv.ParseFloat(text, 64)
		got, size := plainDecimal([]byte(" " + text))
		if size > 0 && (err != nil || math.Float32bits(got) != math.Float32bits(float32(want))) {
			t.Fatalf("got %v, want %v, %v", got, want, err)
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add("2 2\na 1 -0.5\nb 0 0\n", false)
	f.Add("1 1\na \x00\x00\x80\x3f\n", true)
	f.Fuzz(func(t *testing.T, content string, binary bool) {
		name := map[bool]string{false: "a.vec", true: "a.bin"}[binary]
		ctx := hclog.WithContext(t.Context(), hclog.NewNullLogger())
		s, err := Read(ctx, file(t, name, content), Options{})
		if err != nil {
			return
		}
		path := filepath.Join(t.TempDir(), "b.vec")
		if err := s.Write(ctx, path, ""); err != nil || !reflect.DeepEqual(mustRead(t, path), s) {
			t.Fatalf("what was read does not survive writing: %v", err)
		}
	})
}

func TestNeighboursEqualBruteForceAtAnyThreadCount(t *testing.T) {
	s := randomSpace(256*rowsPerTile+7, 19)
	s.add("zero", make([]float32, 19))
	words := append(slices.Clone(s.words[:queriesPerBatch+3]), "zero", "missing")
	search := func(ctx context.Context) [][]Neighbour {
		found, err := s.Neighbours(ctx, words, 5)
		if err != nil {
			t.Fatal(err)
		}
		return found
	}
	found := search(work.WithThreads(t.Context(), 1))
	if !reflect.DeepEqual(found, search(work.WithThreads(t.Context(), 8))) {
		t.Error("the thread count changed the result")
	}
	if n := len(words); found[n-1] != nil || found[n-2] != nil {
		t.Error("a word without direction has neighbours")
	}
	for _, q := range []int{0, 1, queriesPerBatch + 2} {
		var all []Neighbour
		for _, other := range s.words {
			if cosine, ok := s.Cosine(words[q], other); ok && other != words[q] {
				all = append(all, Neighbour{other, cosine})
			}
		}
		slices.SortFunc(all, func(a, b Neighbour) int { return int(math.Copysign(1, float64(b.Cosine-a.Cosine))) })
		if !slices.EqualFunc(found[q], all[:5], func(a, b Neighbour) bool {
			return a.Word == b.Word && math.Abs(float64(a.Cosine-b.Cosine)) < 1e-5
		}) {
			t.Errorf("%s: got %v, want %v", words[q], found[q], all[:5])
		}
	}
}

func TestNeighboursAmongSomeWords(t *testing.T) {
	s := mustRead(t, file(t, "a.vec", "a 1 0\nb 9 1\nc 0 2\nd -1 0\nzero 0 0\n"))
	got, err := s.NeighboursIn(t.Context(), s.Among([]string{"d", "zero", "c", "absent"}), []string{"a", "c"}, 9)
	if want := [][]Neighbour{{{"c", 0}, {"d", -1}}, {{"d", 0}}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v, %v", got, err)
	}
}
