package topic

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/sdk"
)

const plantedTopics, wordsPerTopic = 5, 30

// planted returns documents that each mix two topics. A topic has words of its own.
func planted(seed uint64, documents int) sdk.Matrix {
	random := rand.New(rand.NewPCG(seed, 1))
	m := sdk.Matrix{Width: plantedTopics * wordsPerTopic}
	var row sparse.Accumulator
	for range documents {
		main, side := random.IntN(plantedTopics), random.IntN(plantedTopics)
		for _, topic := range slices.Repeat([]int{main, main, side}, 30) {
			row.Add(uint32(topic*wordsPerTopic+random.IntN(wordsPerTopic)), 1)
		}
		row.Flush(&m)
	}
	return m
}

func settings(counts ...int) Settings {
	s := *config.Default[Settings]()
	s.Count = counts
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Like any fit of LDA, Train can stop with two planted topics merged, so the test counts starts.
func TestTrainRecoversPlantedTopics(t *testing.T) {
	const starts, enough = 20, 16
	recovered := 0
	for seed := range uint64(starts) {
		model := must(Train(t.Context(), planted(seed, 200), plantedTopics, settings(), seed))
		found := map[int]bool{}
		for topic := range plantedTopics {
			words := model.Topics.Row(topic)
			if own := f32.MaxIdx(words) / wordsPerTopic; f32.Sum(words[own*wordsPerTopic:][:wordsPerTopic]) > 0.95 {
				found[own] = true
			}
		}
		if len(found) == plantedTopics {
			recovered++
		}
	}
	t.Logf("%d of %d starts recover every topic", recovered, starts)
	if recovered < enough {
		t.Fail()
	}
}

func TestFitChoosesTheCountByPerplexity(t *testing.T) {
	pair := must(Fit(t.Context(), planted(1, 200), planted(2, 200), settings(plantedTopics, 1, 2), 1))
	if pair.Count() != plantedTopics || len(pair.Trials) != 3 {
		t.Fatalf("chose %d from %v", pair.Count(), pair.Trials)
	}
	// One topic can do no better than guess among all words.
	if got := pair.Trials[0].Perplexity; math.Abs(got-plantedTopics*wordsPerTopic) > 5 {
		t.Errorf("one topic has perplexity %g", got)
	}
}

// given aligns any topics by a fixed mapping.
type given []float32

func (g given) Align(_, _, mapping sdk.Dense) error {
	copy(mapping.Values, g)
	return nil
}

// firstTopic is the difference in the first topic.
type firstTopic struct{}

func (firstTopic) Distances(a, b, out sdk.Dense) error {
	for i := range a.Len() {
		for j := range b.Len() {
			out.Row(i)[j] = float32(math.Abs(float64(a.Row(i)[0] - b.Row(j)[0])))
		}
	}
	return nil
}

func TestCompareByHand(t *testing.T) {
	pairs := func(values ...float32) sdk.Dense { return sdk.Dense{Width: 2, Values: values} }
	pair := &Pair{
		Source: Model{Topics: pairs(0.9, 0.1, 0.2, 0.8), Documents: pairs(1, 0, 0.5, 0.5)},
		Target: Model{Topics: pairs(0.3, 0.7, 0.6, 0.4), Documents: pairs(0.125, 0.875)},
	}
	// The first source topic is the target's second; the other has no counterpart.
	got := must(Compare(t.Context(), pair, given{0, 4, 0, 0}, firstTopic{}))
	want := &Comparison{
		Source: sdk.Documents{
			Topics:  pairs(0, 1, 0.25, 0.75),
			Nearest: sdk.Matrix{Width: 1, Offsets: []uint32{0, 1, 2}, Columns: []uint32{0, 0}, Values: []float32{0.125, 0.125}},
		},
		Target: sdk.Documents{
			Topics:  pairs(0.125, 0.875),
			Nearest: sdk.Matrix{Width: 2, Offsets: []uint32{0, 2}, Columns: []uint32{0, 1}, Values: []float32{0.125, 0.125}},
		},
		Mapping:     pairs(0, 1, 0, 0),
		SourceWords: [][]uint32{{0, 1}, {1, 0}},
		TargetWords: [][]uint32{{1, 0}, {0, 1}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestNearestAcrossBlocksEqualsBruteForce(t *testing.T) {
	pair := must(Fit(t.Context(), planted(1, sourceBlock+20), planted(2, targetBlock+20), settings(2), 1))
	c := must(Compare(t.Context(), pair, given{1, 0, 0, 1}, firstTopic{}))
	for _, sides := range [][2]sdk.Documents{{c.Source, c.Target}, {c.Target, c.Source}} {
		own, other := sides[0], sides[1]
		all := sdk.NewDense(own.Topics.Len(), other.Topics.Len())
		_ = firstTopic{}.Distances(own.Topics, other.Topics, all)
		want := make([]uint32, all.Width)
		for i := range all.Len() {
			for j := range want {
				want[j] = uint32(j)
			}
			slices.SortStableFunc(want, func(a, b uint32) int { return cmp.Compare(all.Row(i)[a], all.Row(i)[b]) })
			slices.Sort(want[:neighbours])
			if got, _ := own.Nearest.Row(i); !slices.Equal(got, want[:neighbours]) {
				t.Fatalf("document %d: got %v, want %v", i, got, want[:neighbours])
			}
		}
	}
}

func TestSameBytesAtAnyThreadCount(t *testing.T) {
	run := func(threads int) []byte {
		ctx := work.WithThreads(t.Context(), threads)
		pair := must(Fit(ctx, planted(1, 300), planted(2, 100), settings(2), 1))
		var out bytes.Buffer
		encoder := gob.NewEncoder(&out)
		if err := errors.Join(encoder.Encode(pair), encoder.Encode(must(Compare(ctx, pair, given{1, 0, 0, 1}, firstTopic{})))); err != nil {
			t.Fatal(err)
		}
		return out.Bytes()
	}
	if want := run(1); !bytes.Equal(run(2), want) || !bytes.Equal(run(8), want) {
		t.Error("threads change the result")
	}
}

func TestOddCorporaGiveDistributions(t *testing.T) {
	odd := planted(1, 1)
	odd.Append(nil, nil)
	extreme := Settings{Count: []int{MaxTopics}, Iterations: 20, Alpha: 1e-6, Beta: 1e-6}
	for _, s := range []Settings{settings(1), settings(15), extreme} {
		pair := must(Fit(t.Context(), odd, planted(2, 3), s, 1))
		for _, d := range []sdk.Dense{pair.Source.Topics, pair.Source.Documents} {
			for i := range d.Len() {
				if sum := f32.Sum(d.Row(i)); !(0.999 < sum && sum < 1.001) {
					t.Fatalf("%v: a row sums to %g", s, sum)
				}
			}
		}
	}
}

func TestFitRefuses(t *testing.T) {
	one := planted(1, 1)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Fit(cancelled, one, one, settings(2), 1); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gives %v", err)
	}
	for want, c := range map[string]struct {
		target   sdk.Matrix
		settings Settings
	}{
		"the target has no words": {sdk.Matrix{}, settings(2)},
		"too small to choose":     {one, settings(2, 3)},
		"from 1 to 1000":          {one, settings(MaxTopics + 1)},
		"empty list":              {one, settings()},
	} {
		if _, err := Fit(t.Context(), one, c.target, c.settings, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCountIsANumberOrAList(t *testing.T) {
	for set, want := range map[string][]int{"20": {20}, "[5, 10]": {5, 10}, "0": nil, "1.5": nil, `"many"`: nil} {
		cfg, err := config.Load[struct {
			config.Common
			Topics Settings
		}]("", []string{"topics.count=" + set})
		if (err != nil) != (want == nil) || err == nil && !slices.Equal(cfg.Topics.Count, want) {
			t.Errorf("%s gives %v, %v", set, cfg, err)
		}
	}
}
