package decode

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/feature"
	"github.com/postil/postil/host/internal/task/localise/ngram"
	"github.com/postil/postil/host/internal/task/localise/order"
)

const (
	// beamThreshold is the threshold of the beam: an extension whose estimate is this far below the best is pruned.
	beamThreshold = 8
	// pathsPerResult bounds the paths walked for each entry of an n-best list when the beam is
	// limited, since many paths yield the same words.
	pathsPerResult = 8
)

// Decoder is a stack decoder with cube pruning (Huang and Chiang, 2007) and hypothesis
// recombination. It reuses its memory, and is not safe for concurrent use.
//
// There is a stack for each number of covered source words. The extensions that lead to a
// stack are scored in the order of their estimate, which is the score so far plus the
// future score, until Beam of them have been.
type Decoder struct {
	Models  *Models
	Weights *feature.Vector
	// Beam is the most hypotheses that are scored for one stack; 0 means no limit.
	Beam int
	// DistortionLimit is the longest jump between phrases, in source words.
	DistortionLimit int

	problem       *Problem
	choices       [][]rankedOption // by span, the highest estimate first
	futureScores  [MaxTokens + 1][MaxTokens + 1]float32
	hypotheses    []hypothesis
	queues        [MaxTokens + 1]heap[extension]
	bestEstimates [MaxTokens + 1]float32 // the highest estimate in each queue
	recombined    map[searchState]int32
	paths         heap[tail]
	tails         []tail
}

type rankedOption struct {
	*Option
	score, estimate float32
}

// extension adds a phrase to a hypothesis.
type extension struct {
	from, span, choice int32
	orderPenalty       float32
	score              float32 // so far, without the option and the language models
	join               *order.Join
}

// searchState is the key for recombination: all that a hypothesis's future score depends on.
type searchState struct {
	covered uint64
	states  states
	span    int32
}

type hypothesis struct {
	searchState
	extension   extension
	models      [feature.Models]float32 // the scores of its last step
	score       float32
	alternative int32 // the next worse hypothesis that was recombined with it, or 0
}

// Translate returns the n best distinct translations that the search finds, best first.
// Their steps point into p.
func (d *Decoder) Translate(p *Problem, n int) []Translation {
	d.prepare(p)
	d.hypotheses = append(d.hypotheses[:0], hypothesis{searchState: searchState{states: d.Models.start(), span: -1}})
	stack := []int32{0}
	for size := range p.Length {
		for _, from := range stack {
			d.expand(from, size)
		}
		stack = d.fillStack(size+1, stack[:0])
	}
	return d.nBest(stack[0], n)
}

// prepare ranks the options, and fills the table of future scores by dynamic programming:
// the best estimate for each span of source words, reordering aside.
func (d *Decoder) prepare(p *Problem) {
	const never = -math.MaxFloat32 / (2 * MaxTokens)
	d.problem = p
	if d.recombined == nil {
		d.recombined = map[searchState]int32{}
	}
	for start := range p.Length + 1 {
		d.queues[start], d.bestEstimates[start] = d.queues[start][:0], never
		for end := start + 1; end <= p.Length; end++ {
			d.futureScores[start][end] = never
		}
	}
	d.choices = append(d.choices, make([][]rankedOption, max(0, len(p.Spans)-len(d.choices)))...)
	for s, span := range p.Spans {
		choices := d.choices[s][:0]
		for i := range span.Options {
			option := &span.Options[i]
			score := option.Features.Dot(d.Weights)
			choices = append(choices, rankedOption{option, score, score + weighModels(&option.Isolated, d.Weights)})
		}
		slices.SortStableFunc(choices, func(a, b rankedOption) int { return cmp.Compare(b.estimate, a.estimate) })
		d.choices[s], d.futureScores[span.Start][span.End] = choices, choices[0].estimate
	}
	for end := 2; end <= p.Length; end++ {
		for start := end - 2; start >= 0; start-- {
			for cut := start + 1; cut < end; cut++ {
				d.futureScores[start][end] = max(d.futureScores[start][end], d.futureScores[start][cut]+d.futureScores[cut][end])
			}
		}
	}
}

// futureScore returns the future score of the words that are not covered.
func (d *Decoder) futureScore(covered uint64) (sum float32) {
	for left := ^covered & (1<<d.problem.Length - 1); left != 0; {
		start := bits.TrailingZeros64(left)
		end := start + bits.TrailingZeros64(^(left >> start))
		sum += d.futureScores[start][end]
		left &^= 1<<end - 1
	}
	return sum
}

func (d *Decoder) lastSpan(h *hypothesis) *Span {
	if h.covered == 0 {
		return &Span{}
	}
	return &d.problem.Spans[h.extension.span]
}

// expand queues the best extension of a hypothesis by each span and join: the corners of cube pruning.
func (d *Decoder) expand(from int32, size int) {
	h, w := &d.hypotheses[from], d.Weights
	last, gap := d.lastSpan(h), bits.TrailingZeros64(^h.covered)
	for s := range d.problem.Spans {
		span := &d.problem.Spans[s]
		// A phrase past the first gap must leave a jump back to it possible.
		if h.covered&span.mask() != 0 || distortion(last, span) > d.DistortionLimit || span.Start > gap && span.End-gap > d.DistortionLimit {
			continue
		}
		stack := size + span.End - span.Start
		orderPenalty := d.problem.orderPenalty(span, h.covered)
		score := h.score + w[feature.Distortion]*float32(distortion(last, span)) + w[feature.Order]*orderPenalty
		ahead := d.choices[s][0].estimate + d.futureScore(h.covered|span.mask())
		if d.belowThreshold(stack, score+ahead) {
			continue
		}
		joins := d.problem.joins(last, span)
		for i := range joins {
			join := &joins[i]
			joinScore := w[feature.Join] * join.Score
			e := extension{from: from, span: int32(s), orderPenalty: orderPenalty, join: join, score: score + joinScore}
			if len(join.Words) > 0 {
				e.score += w[feature.Joins] + w[feature.Words]*float32(len(join.Words)) + w[feature.FunctionLetters]*join.Letters
			}
			// The estimate assumes that the inserted words' bonus and their language-model cost cancel.
			if estimate := score + joinScore + ahead; !d.belowThreshold(stack, estimate) {
				d.bestEstimates[stack] = max(d.bestEstimates[stack], estimate)
				d.queues[stack].push(estimate, e)
			}
		}
	}
}

func (d *Decoder) belowThreshold(stack int, estimate float32) bool {
	return d.Beam > 0 && estimate < d.bestEstimates[stack]-beamThreshold
}

// fillStack scores the best queued extensions that cover size words, recombines them, and
// appends the survivors to stack. Each one that is popped queues its span's next option.
func (d *Decoder) fillStack(size int, stack []int32) []int32 {
	clear(d.recombined)
	queue := &d.queues[size]
	for tried := 0; len(*queue) > 0 && (d.Beam == 0 || tried < d.Beam); tried++ {
		estimate, e := queue.pop()
		if d.belowThreshold(size, estimate) {
			break
		}
		id := int32(len(d.hypotheses))
		d.hypotheses = append(d.hypotheses, d.extend(e, size == d.problem.Length))
		key := d.hypotheses[id].searchState
		if position, ok := d.recombined[key]; ok {
			d.recombine(&stack[position], id)
		} else {
			d.recombined[key], stack = int32(len(stack)), append(stack, id)
		}
		if choices := d.choices[e.span]; int(e.choice)+1 < len(choices) {
			e.choice++
			queue.push(estimate-choices[e.choice-1].estimate+choices[e.choice].estimate, e)
		}
	}
	return stack
}

// recombine inserts a hypothesis into a chain of recombined ones, which stays sorted by score.
func (d *Decoder) recombine(link *int32, id int32) {
	for *link != 0 && d.hypotheses[*link].score >= d.hypotheses[id].score {
		link = &d.hypotheses[*link].alternative
	}
	d.hypotheses[id].alternative, *link = *link, id
}

// extend scores an extension. All complete hypotheses get the same state, so that they recombine.
func (d *Decoder) extend(e extension, complete bool) hypothesis {
	from, c := &d.hypotheses[e.from], d.choices[e.span][e.choice]
	h := hypothesis{extension: e, searchState: searchState{from.covered | d.problem.Spans[e.span].mask(), from.states, e.span}}
	d.Models.advance(&h.states, e.join.Words, &h.models)
	d.Models.advance(&h.states, c.Target, &h.models)
	if complete {
		d.Models.advance(&h.states, []bitext.Word{ngram.End}, &h.models)
		h.searchState = searchState{covered: h.covered}
	}
	h.score = e.score + c.score + weighModels(&h.models, d.Weights)
	return h
}
