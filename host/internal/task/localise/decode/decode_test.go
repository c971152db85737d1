package decode

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/feature"
	"github.com/postil/postil/host/internal/task/localise/ngram"
	"github.com/postil/postil/host/internal/task/localise/order"
)

const vocabulary = 6

type randomLayout struct {
	objections [MaxTokens][MaxTokens]float32
	joins      [MaxTokens][MaxTokens][]order.Join
}

func (l *randomLayout) Penalty(i, j int) float32    { return l.objections[i][j] }
func (l *randomLayout) Joins(i, j int) []order.Join { return l.joins[i][j] }

func randomCase(random *rand.Rand, length int) (*Decoder, *Problem) {
	words := func(n int) (text []bitext.Word) {
		for range n {
			text = append(text, random.Uint32N(vocabulary))
		}
		return text
	}
	d := &Decoder{Models: &Models{}, Weights: &feature.Vector{}, DistortionLimit: random.IntN(6)}
	for f := range d.Weights {
		d.Weights[f] = 2*random.Float32() - 0.5
	}
	for i := range 2 {
		counter := ngram.NewCounter(3, 0)
		for range 12 {
			counter.Add(words(4), 2*random.Float32())
		}
		d.Models[i].Scorer = counter.Model(vocabulary)
	}
	d.Models[1].Classes = words(vocabulary)
	layout := &randomLayout{}
	p := &Problem{Length: length, Reordering: layout}
	for i := range length {
		for j := range length {
			layout.objections[i][j] = min(0, float32(random.NormFloat64()))
			layout.joins[i][j] = []order.Join{{Score: -random.Float32()}, {Words: words(1), Score: -random.Float32()}}[:1+random.IntN(2)]
			if j < i || j > i && random.IntN(2) == 0 {
				continue
			}
			span := Span{Start: i, End: j + 1}
			for range 1 + random.IntN(2) {
				target := words(random.IntN(3))
				features := feature.Vector{feature.Direct: -3 * random.Float32(), feature.Words: float32(len(target))}
				span.Options = append(span.Options, Option{Target: target, Features: features, Isolated: d.Models.Isolated(target)})
			}
			p.Spans = append(p.Spans, span)
		}
	}
	return d, p
}

// exhaust returns the best score of each translation, by trying every derivation.
func exhaust(d *Decoder, p *Problem) map[string]float32 {
	best, w := map[string]float32{}, d.Weights
	var try func(covered []bool, last Span, target []bitext.Word, score float32)
	try = func(covered []bool, last Span, target []bitext.Word, score float32) {
		gap := slices.Index(covered, false)
		if gap < 0 {
			at, scores := d.Models.start(), [feature.Models]float32{}
			d.Models.advance(&at, append(target, ngram.End), &scores)
			score += weighModels(&scores, w)
			if old, ok := best[fmt.Sprint(target)]; !ok || score > old {
				best[fmt.Sprint(target)] = score
			}
			return
		}
		for _, span := range p.Spans {
			distance := int(math.Abs(float64(span.Start - last.End)))
			if slices.Contains(covered[span.Start:span.End], true) || distance > d.DistortionLimit || span.Start > gap && span.End-gap > d.DistortionLimit {
				continue
			}
			now, placed := slices.Clone(covered), score+w[feature.Distortion]*float32(distance)
			copy(now[span.Start:], slices.Repeat([]bool{true}, span.End-span.Start))
			for j, done := range now {
				for i := span.Start; i < span.End && !done; i++ {
					placed += w[feature.Order] * p.Reordering.Penalty(i, j)
				}
			}
			for _, join := range p.joins(&last, &span) {
				joined := placed + w[feature.Join]*join.Score + (w[feature.Joins]+w[feature.Words])*float32(len(join.Words))
				for _, option := range span.Options {
					try(now, span, slices.Concat(target, join.Words, option.Target), joined+option.Features.Dot(w))
				}
			}
		}
	}
	try(make([]bool, p.Length), Span{}, nil, 0)
	return best
}

func near(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-3 }

func TestUnlimitedBeamEqualsExhaustiveSearch(t *testing.T) {
	const n = 8
	for seed := range uint64(300) {
		d, p := randomCase(rand.New(rand.NewPCG(seed, 0)), 1+int(seed%4))
		want, got := exhaust(d, p), d.Translate(p, n)
		scores := slices.Sorted(maps.Values(want))
		if len(got) != min(n, len(want)) {
			t.Fatalf("seed %d: %d translations of %d", seed, len(got), len(want))
		}
		for rank, g := range got {
			if !near(g.Score, scores[len(scores)-1-rank]) || !near(g.Score, want[fmt.Sprint(g.Target)]) || !near(g.Score, g.Features.Dot(d.Weights)) {
				t.Fatalf("seed %d, rank %d: %v scores %g, its features %g, and exhaustive search has %g there",
					seed, rank, g.Target, g.Score, g.Features.Dot(d.Weights), scores[len(scores)-1-rank])
			}
		}
	}
}

func TestNarrowBeamCoversEveryWordOnce(t *testing.T) {
	for seed := range uint64(40) {
		length := MaxTokens - int(seed)
		d, p := randomCase(rand.New(rand.NewPCG(seed, 1)), length)
		d.Beam = 1 + int(seed%3)
		times := make([]int, length)
		for _, step := range d.Translate(p, 1)[0].Steps {
			for i := step.Span.Start; i < step.Span.End; i++ {
				times[i]++
			}
		}
		if slices.Min(times) != 1 || slices.Max(times) != 1 {
			t.Fatalf("seed %d: words are covered %v times", seed, times)
		}
	}
}
