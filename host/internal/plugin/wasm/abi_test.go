package wasm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/sdk"
)

func TestMain(m *testing.M) {
	cache, err := os.MkdirTemp("", "postil-cache")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(cache)
	os.Setenv("XDG_CACHE_HOME", cache)
	m.Run()
}

func logging(ctx context.Context) (context.Context, *bytes.Buffer) {
	var log bytes.Buffer
	return hclog.WithContext(ctx, hclog.New(&hclog.LoggerOptions{Output: &log, DisableTime: true})), &log
}

func loadFixture(ctx context.Context, t *testing.T) *Module {
	t.Helper()
	binary, err := os.ReadFile("testdata/abi1.wasm")
	if err != nil {
		t.Fatal(err)
	}
	m, err := Load(ctx, binary, *config.Default[Guards]())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.Close)
	values, err := sdk.Resolve(m.Manifest.Params, map[string]any{"s": "right", "file": []byte("content")})
	if err == nil {
		err = m.Configure(ctx, values)
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// two is a matrix of two rows, whose values start at first.
func two(first float32) sdk.Matrix {
	return sdk.Matrix{Width: 6, Offsets: []uint32{0, 2, 3}, Columns: []uint32{0, 1, 1}, Values: []float32{first, first + 1, first + 2}}
}

func twoAsText(first int) string {
	return fmt.Sprintf("2 6 0 2 3 | 0 1 1 | %d %d %d | ", first, first+1, first+2)
}

// The fixture is never rebuilt, so this fails if any field of the ABI moves.
func TestAPluginBuiltForABI1StillWorks(t *testing.T) {
	ctx, log := logging(t.Context())
	m := loadFixture(ctx, t)
	s := m.With(ctx)
	saw := func(err error, want string, out []float32) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		want = "[INFO]  echo: " + strings.TrimSpace(want) + "\n"
		if !strings.HasSuffix(log.String(), want) {
			t.Errorf("the plugin saw\n%swant\n%s", log, want)
		}
		for i, v := range out {
			if v != float32(i+1) {
				t.Fatalf("got %v, want 1, 2, 3...", out)
			}
		}
		log.Reset()
	}
	saw(nil, "15 3 1 right content 0", nil)
	want := sdk.Manifest{
		ABI: 1, Kind: sdk.KindSimilarity, Name: "echo", Summary: "s", Version: "v", Author: "a", Licence: "l", Citation: "c",
		Params: []sdk.Param{
			sdk.Float("f", 1.5, "x").Between(0, 9), sdk.Int("i", 3, ""), sdk.Bool("b", true, ""),
			sdk.String("s", "left", "", "left", "right"), sdk.File("file", "").Required(),
		},
	}
	if !reflect.DeepEqual(m.Manifest, want) || s.Depth() != 50 {
		t.Errorf("manifest %+v, depth %d", m.Manifest, s.Depth())
	}

	out := make([]float32, 5)
	saw(s.Influence([]sdk.Window{{Size: 3, Start: 1, End: 2}, {Size: 2, End: 1}}, out), "3 1 2 2 0 1", out)
	if err := s.Influence(nil, nil); fmt.Sprint(err) != "in influence: no windows" {
		t.Errorf("the plugin's error came as %v", err)
	}

	rows := two(10)
	notes, err := s.Rows(rows)
	saw(err, twoAsText(10), rows.Values)
	rows = two(10)
	for range 2 { // the second time, notes and rows are already there
		windows, best := two(20), two(30)
		saw(s.Rescore(rows, windows, best), twoAsText(10)+twoAsText(20)+twoAsText(30), best.Values)
		saw(s.Windows(windows, notes), twoAsText(20)+"7 8 |", windows.Values)
	}
	saw(s.Windows(sdk.Matrix{Width: 4}, []float32{5, 6}), "0 4 0 | | | 5 6 |", nil)
	view := two(20)
	view.Offsets = view.Offsets[1:]
	saw(s.Windows(view, nil), "1 6 0 1 | 1 | 22 | |", view.Values[2:])

	out = make([]float32, 2)
	saw(s.Weigh(sdk.Vocabulary{
		Words:  []string{"fever", "wört"},
		Source: sdk.Usage{Counts: []uint32{1, 2}, Documents: []uint32{3, 4}, Size: 5},
		Target: sdk.Usage{Counts: []uint32{6, 7}, Documents: []uint32{8, 9}, Size: 10},
	}, out), "fever wört | 5 1 2 | 3 4 | 10 6 7 | 8 9 |", out)

	a, b := sdk.Dense{Width: 2, Values: []float32{5, 6}}, sdk.Dense{Width: 2, Values: []float32{7, 8, 9, 10}}
	for _, compare := range []func(a, b, out sdk.Dense) error{s.Distances, s.Align} {
		block := sdk.NewDense(1, 2)
		saw(compare(a, b, block), "1 2 5 6 | 2 2 7 8 9 10 |", block.Values)
	}

	out = make([]float32, 2)
	saw(s.Prune(sdk.Documents{Topics: b, Terms: two(10), Nearest: two(20)}, sdk.Documents{Topics: a, Terms: two(30), Nearest: two(40)}, out),
		"2 2 7 8 9 10 | "+twoAsText(10)+twoAsText(20)+"1 2 5 6 | "+twoAsText(30)+twoAsText(40), out)

	advice, err := s.Adapt(sdk.Situation{
		Round: 1, Seed: 1<<32 + 2, Columns: []string{"word:a", "word:b"}, Labels: []string{"L"},
		Source: sdk.Examples{Windows: two(10), Labels: two(20), Documents: []uint32{3, 4}},
		Target: sdk.Examples{Windows: two(30), Labels: two(40), Documents: []uint32{5, 6}},
	})
	saw(err, "4294967298 1 word:a word:b | L | "+twoAsText(10)+twoAsText(20)+"3 4 | "+twoAsText(30)+twoAsText(40)+"5 6 |", nil)
	wantAdvice := sdk.Advice{SourceWeights: []float32{7, 8}, TargetLabels: two(40), NewColumns: two(10), Bias: []float32{8}}
	if !reflect.DeepEqual(advice, wantAdvice) {
		t.Errorf("advice %+v", advice)
	}
}

func TestOnlyCallsOnBatchesShareAnInstance(t *testing.T) {
	ctx, log := logging(t.Context())
	s := loadFixture(ctx, t).With(ctx)
	for range 2 {
		if _, err := s.Rows(two(1)); err != nil {
			t.Fatal(err)
		}
	}
	for range 5 {
		if err := s.Windows(two(1), nil); err != nil {
			t.Fatal(err)
		}
	}
	if started := strings.Count(log.String(), "right content"); started != 3 {
		t.Errorf("%d instances, want one for each call of Rows and one for the rest", started)
	}
}

func TestNotesAreSentOnceThoughSeveralTakeTurns(t *testing.T) {
	ctx, log := logging(t.Context())
	s := loadFixture(ctx, t).With(ctx)
	first, second := []float32{71}, []float32{72}
	for _, notes := range [][]float32{first, second, first, second} {
		if err := s.Windows(two(1), notes); err != nil {
			t.Fatal(err)
		}
		notes[0] = 0 // which the plugin would see if they were sent again
	}
	if strings.Count(log.String(), "71 |") != 2 || strings.Count(log.String(), "72 |") != 2 {
		t.Errorf("the plugin saw\n%s", log)
	}
}

func TestCompiledCodeIsCachedAndADamagedCacheIsSurvived(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	ctx, _ := logging(t.Context())
	loadFixture(ctx, t)
	dir, _ := os.UserCacheDir()
	cached, _ := filepath.Glob(filepath.Join(dir, "postil", "wasm", "*", "*"))
	if len(cached) == 0 {
		t.Fatal("nothing was cached")
	}
	for _, file := range cached {
		if err := os.Truncate(file, 100); err != nil {
			t.Fatal(err)
		}
	}
	if err := loadFixture(ctx, t).With(ctx).Windows(two(1), nil); err != nil {
		t.Error(err)
	}
}

func TestTheCacheDropsItsOldestEntries(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "v1"), 0o777); err != nil {
		t.Fatal(err)
	}
	for age, name := range []string{"b", "c", "a"} {
		path, written := filepath.Join(dir, "v1", name), time.Now().Add(-time.Duration(age)*time.Hour)
		if err := errors.Join(os.WriteFile(path, make([]byte, 10), 0o666), os.Chtimes(path, written, written)); err != nil {
			t.Fatal(err)
		}
	}
	files.Trim(dir, "*/*", 25)
	if left, _ := fs.Glob(os.DirFS(dir), "*/*"); fmt.Sprint(left) != "[v1/b v1/c]" {
		t.Errorf("left %v", left)
	}
}

func TestAResidentArgumentIsSentAgainAfterItsEviction(t *testing.T) {
	ctx, log := logging(t.Context())
	s := loadFixture(ctx, t).With(ctx)
	var all [][]float32
	for i := range residentSlots + 2 {
		all = append(all, slices.Repeat([]float32{float32(70 + i)}, 1+i%3))
	}
	for _, notes := range slices.Concat(all, all) {
		log.Reset()
		want := twoAsText(1) + strings.Repeat(fmt.Sprint(notes[0], " "), len(notes)) + "|"
		if err := s.Windows(two(1), notes); err != nil || !strings.Contains(log.String(), want) {
			t.Errorf("the plugin saw %s, want %s; the error is %v", log, want, err)
		}
	}
}
