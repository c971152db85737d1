package wordvec

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/platform/work"
)

// adaGradStart is AdaGrad's initial sum of squared gradients. It is TensorFlow's
// default, and keeps the first steps small.
const adaGradStart = 0.1

// trainable is the training state of a word that occurs in a pair.
type trainable struct {
	origin   []float32 // its direction before training
	vector   []float32 // what is trained
	unit     []float32 // vector's direction
	scale    float32   // 1/‖vector‖
	gradient []float32
	squares  []float32 // AdaGrad's sums
	inBatch  bool
}

func newTrainable(unit []float32) *trainable {
	return &trainable{
		origin: unit, vector: slices.Clone(unit), unit: slices.Clone(unit), scale: 1,
		gradient: make([]float32, len(unit)), squares: slices.Repeat([]float32{adaGradStart}, len(unit)),
	}
}

// normalise brings unit and scale up to date with vector.
func (m *trainable) normalise() {
	m.scale = inverseLength(m.vector)
	f32.Scale(m.unit, m.vector, m.scale)
}

// triple is one term of the margin loss: a word should be nearer to its partner
// than to the negative, which is nil if the batch has no third word.
type triple struct{ word, partner, negative *trainable }

// attract is the ATTRACT half of ATTRACT-REPEL (Mrkšić and others, 2017): it pulls
// the rows of each pair together by mini-batch AdaGrad on a margin loss. Here a
// row keeps its length, and rows that are in no pair stay as they are.
func (s *Space) attract(ctx context.Context, rows [][2]int, settings Attract, seed uint64) (*Space, error) {
	words := map[int]*trainable{}
	pairs := make([][2]*trainable, len(rows))
	for i, pair := range rows {
		for side, row := range pair {
			if words[row] == nil {
				words[row] = newTrainable(s.unit(row))
			}
			pairs[i][side] = words[row]
		}
	}
	progress := work.Start(ctx, "adapting vectors", settings.Epochs*len(pairs))
	defer progress.Done()
	random := rand.New(rand.NewPCG(seed, 0))
	b := batch{settings: settings, scratch: make([]float32, s.dimensions)}
	for range settings.Epochs {
		random.Shuffle(len(pairs), func(i, j int) { pairs[i], pairs[j] = pairs[j], pairs[i] })
		for some := range slices.Chunk(pairs, settings.Batch) {
			if ctx.Err() != nil {
				return nil, context.Cause(ctx)
			}
			b.fill(some, random)
			b.differentiate()
			b.step()
			progress.Add(len(some))
		}
	}
	changed := make(map[int][]float32, len(words))
	for row, word := range words {
		f32.Scale(word.unit, word.unit, 1/s.scales[row])
		changed[row] = word.unit
	}
	return s.with(changed), nil
}

// batch is the pairs of one step, with their negatives.
type batch struct {
	settings Attract
	words    []*trainable // distinct
	triples  []triple

	units         [][]float32
	dots, scratch []float32
}

func (b *batch) fill(pairs [][2]*trainable, random *rand.Rand) {
	for _, word := range b.words {
		word.inBatch = false
	}
	b.words, b.units, b.triples = b.words[:0], b.units[:0], b.triples[:0]
	for _, pair := range pairs {
		for _, word := range pair {
			if !word.inBatch {
				word.inBatch = true
				b.words, b.units = append(b.words, word), append(b.units, word.unit)
			}
		}
	}
	b.dots = slices.Grow(b.dots[:0], len(b.words))[:len(b.words)]
	for _, pair := range pairs {
		for side, word := range pair {
			partner := pair[1-side]
			b.triples = append(b.triples, triple{word, partner, b.negative(word, partner, random)})
		}
	}
}

// negative picks a third word of the batch: a random one, or the hardest, which
// is the closest to word.
func (b *batch) negative(word, partner *trainable, random *rand.Rand) *trainable {
	if len(b.words) <= 2 {
		return nil
	}
	var chosen *trainable
	if random.Float64() < b.settings.Random {
		for chosen == nil || chosen == word || chosen == partner {
			chosen = b.words[random.IntN(len(b.words))]
		}
		return chosen
	}
	f32.DotProductBatch(b.dots, b.units, word.unit)
	var closest float32
	for i, other := range b.words {
		if other != word && other != partner && (chosen == nil || b.dots[i] > closest) {
			chosen, closest = other, b.dots[i]
		}
	}
	return chosen
}

// differentiate sets each word's gradient to that of the batch's loss,
//
//	Σ max(0, margin + u·t − u·p) + λ Σ ‖u − û‖,
//
// with respect to its vector. u, p and t are the directions of a triple's word,
// partner and negative, and û is a word's direction before training.
func (b *batch) differentiate() {
	for _, word := range b.words {
		f32.Sub(word.gradient, word.unit, word.origin)
		f32.Scale(word.gradient, word.gradient, float32(b.settings.L2)*inverseLength(word.gradient))
	}
	for _, t := range b.triples {
		excess := float32(b.settings.Margin) - f32.DotProduct(t.word.unit, t.partner.unit)
		if t.negative != nil {
			excess += f32.DotProduct(t.word.unit, t.negative.unit)
		}
		if excess <= 0 {
			continue
		}
		f32.AddScaled(t.word.gradient, -1, t.partner.unit)
		f32.AddScaled(t.partner.gradient, -1, t.word.unit)
		if t.negative != nil {
			f32.AddScaled(t.word.gradient, 1, t.negative.unit)
			f32.AddScaled(t.negative.gradient, 1, t.word.unit)
		}
	}
	// Through u = x/‖x‖, a gradient g becomes (g − (g·u)u)/‖x‖.
	for _, word := range b.words {
		f32.AddScaled(word.gradient, -f32.DotProduct(word.gradient, word.unit), word.unit)
		f32.Scale(word.gradient, word.gradient, word.scale)
	}
}

// step makes one AdaGrad update: x ← x − rate × g / √Σg².
func (b *batch) step() {
	for _, word := range b.words {
		f32.MulAdd(word.squares, word.gradient, word.gradient)
		f32.Sqrt(b.scratch, word.squares)
		f32.Div(b.scratch, word.gradient, b.scratch)
		f32.AddScaled(word.vector, -float32(b.settings.Rate), b.scratch)
		word.normalise()
	}
}

// average turns the left word of each pair halfway to the mean direction of the
// context vectors of its right words. It keeps its length.
func (s *Space) average(rows [][2]int, contexts *Space) *Space {
	changed := map[int][]float32{}
	for _, pair := range rows {
		if changed[pair[0]] == nil {
			changed[pair[0]] = make([]float32, s.dimensions)
		}
		f32.AddScaled(changed[pair[0]], contexts.scales[pair[1]], contexts.rows[pair[1]])
	}
	for row, vector := range changed {
		f32.Scale(vector, vector, inverseLength(vector))
		f32.AddScaled(vector, s.scales[row], s.rows[row])
		if scale := inverseLength(vector); scale > 0 {
			f32.Scale(vector, vector, scale/s.scales[row])
		} else {
			delete(changed, row) // the two cancel
		}
	}
	return s.with(changed)
}
