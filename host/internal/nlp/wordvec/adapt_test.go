package wordvec

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tphakala/simd/f32"
	"gonum.org/v1/gonum/floats"

	"github.com/postil/postil/host/internal/platform/config"
)

// cost is the formula that differentiate documents, in float64, with one number moved.
func cost(b *batch, moved *trainable, at int, by float64) (sum float64) {
	direction := func(m *trainable) []float64 {
		v := widen(m.vector)
		if m == moved {
			v[at] += by
		}
		floats.Scale(1/floats.Norm(v, 2), v)
		return v
	}
	for _, t := range b.triples {
		u := direction(t.word)
		excess := b.settings.Margin - floats.Dot(u, direction(t.partner))
		if t.negative != nil {
			excess += floats.Dot(u, direction(t.negative))
		}
		sum += max(0, excess)
	}
	for _, word := range b.words {
		sum += b.settings.L2 * floats.Distance(direction(word), widen(word.origin), 2)
	}
	return sum
}

func widen(v []float32) (wide []float64) {
	for _, x := range v {
		wide = append(wide, float64(x))
	}
	return wide
}

func TestGradientAgreesWithFiniteDifferences(t *testing.T) {
	s := randomSpace(20, 6)
	for _, rows := range [][][2]int{{{0, 1}, {2, 3}, {0, 4}, {5, 6}, {7, 2}, {8, 9}}, {{0, 1}}} {
		words := make([]*trainable, 10)
		for i := range words {
			words[i] = newTrainable(s.unit(i))
			f32.AddScaled(words[i].vector, 0.4, s.rows[10+i]) // off its origin, and off length 1
			words[i].normalise()
		}
		var pairs [][2]*trainable
		for _, pair := range rows {
			pairs = append(pairs, [2]*trainable{words[pair[0]], words[pair[1]]})
		}
		b := &batch{settings: Attract{Margin: 0.6, L2: 0.3, Random: 0.5}}
		b.fill(pairs, rand.New(rand.NewPCG(1, 1)))
		b.differentiate()
		for w, word := range b.words {
			for at, got := range word.gradient {
				const step = 1e-6
				if want := (cost(b, word, at, step) - cost(b, word, at, -step)) / (2 * step); math.Abs(float64(got)-want) > 1e-4 {
					t.Errorf("word %d, number %d: got %v, want %v", w, at, got, want)
				}
			}
		}
	}
}

func TestClosestNegativeIsOutsideThePair(t *testing.T) {
	a, partner, near, far := newTrainable([]float32{1, 0}), newTrainable([]float32{1, 0}), newTrainable([]float32{0.6, 0.8}), newTrainable([]float32{0, 1})
	var b batch
	b.fill([][2]*trainable{{a, partner}, {far, near}, {far, a}}, rand.New(rand.NewPCG(1, 1)))
	if b.triples[0].negative != near {
		t.Errorf("got %v", b.triples[0].negative.unit)
	}
}

func TestAdaptingStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := randomSpace(2, 2).attract(ctx, [][2]int{{0, 1}}, config.Default[Settings]().Attract, 1); err == nil {
		t.Error("it went on")
	}
}

func TestAPlotHasALimit(t *testing.T) {
	s := randomSpace(MaxPlotted+1, 1)
	if shifts, _, _ := (&Result{Before: s, After: s}).Shifts(t.Context(), s.words); len(shifts) != MaxPlotted {
		t.Errorf("%d words were placed", len(shifts))
	}
}
