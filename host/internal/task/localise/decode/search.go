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

// margin is how far below the most promising one a limited beam still tries an extension.
const margin = 8

// Decoder is a stack decoder with cube pruning. It serves one goroutine.
//
// There is a stack for each number of covered words. The extensions that lead to a
// stack are tried in the order of their promise, until Beam have been.
type Decoder struct {
	Models  *Models
	Weights *feature.Vector
	// Beam is the most hypotheses that are scored for one stack; 0 means no limit.
	Beam int
	// DistortionLimit is the longest jump between phrases, in source words.
	DistortionLimit int

	problem    *Problem
	choices    [][]choice // by span, the most promising first
	outlook    [MaxTokens + 1][MaxTokens + 1]float32
	hypotheses []hypothesis
	waiting    [MaxTokens + 1]heap[extension]
	ceiling    [MaxTokens + 1]float32 // the highest promise in waiting
	merged     map[signature]int32
}

type choice struct {
	*Option
	score, promise float32
}

// extension adds a phrase to a hypothesis.
type extension struct {
	from, span, choice int32
	objection          float32
	score              float32 // so far, without the option and the language models
	join               *order.Join
}

// signature is all that a hypothesis's future depends on.
type signature struct {
	covered uint64
	states  states
	span    int32
}

type hypothesis struct {
	signature
	extension extension
	models    [feature.Models]float32 // the scores of its last step
	score     float32
	rival     int32 // the next worse hypothesis with its signature, or 0
}

// Translate returns the n best distinct translations that the search finds, best first.
// Their steps point into p.
func (d *Decoder) Translate(p *Problem, n int) []Translation {
	d.prepare(p)
	d.hypotheses = append(d.hypotheses[:0], hypothesis{signature: signature{states: d.Models.start(), span: -1}})
	stack := []int32{0}
	for size := range p.Length {
		for _, from := range stack {
			d.offer(from, size)
		}
		stack = d.fill(size+1, stack[:0])
	}
	return d.best(stack[0], n)
}

// prepare ranks the options, and works out the best that each stretch of words can add.
func (d *Decoder) prepare(p *Problem) {
	const never = -math.MaxFloat32 / (2 * MaxTokens)
	d.problem = p
	if d.merged == nil {
		d.merged = map[signature]int32{}
	}
	for start := range p.Length + 1 {
		d.waiting[start], d.ceiling[start] = d.waiting[start][:0], never
		for end := start + 1; end <= p.Length; end++ {
			d.outlook[start][end] = never
		}
	}
	for len(d.choices) < len(p.Spans) {
		d.choices = append(d.choices, nil)
	}
	for s, span := range p.Spans {
		choices := d.choices[s][:0]
		for i := range span.Options {
			option := &span.Options[i]
			score := option.Features.Dot(d.Weights)
			choices = append(choices, choice{option, score, score + weighModels(&option.Alone, d.Weights)})
		}
		slices.SortStableFunc(choices, func(a, b choice) int { return cmp.Compare(b.promise, a.promise) })
		d.choices[s], d.outlook[span.Start][span.End] = choices, choices[0].promise
	}
	for end := 2; end <= p.Length; end++ {
		for start := end - 2; start >= 0; start-- {
			for cut := start + 1; cut < end; cut++ {
				d.outlook[start][end] = max(d.outlook[start][end], d.outlook[start][cut]+d.outlook[cut][end])
			}
		}
	}
}

// future estimates what the words that are not covered will add.
func (d *Decoder) future(covered uint64) (sum float32) {
	for left := ^covered & (1<<d.problem.Length - 1); left != 0; {
		start := bits.TrailingZeros64(left)
		end := start + bits.TrailingZeros64(^(left >> start))
		sum += d.outlook[start][end]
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

// offer queues the most promising extension of a hypothesis by each span and join.
func (d *Decoder) offer(from int32, size int) {
	h, w := &d.hypotheses[from], d.Weights
	last, gap := d.lastSpan(h), bits.TrailingZeros64(^h.covered)
	for s := range d.problem.Spans {
		span := &d.problem.Spans[s]
		// A phrase past the first gap must leave a jump back to it possible.
		if h.covered&span.mask() != 0 || jump(last, span) > d.DistortionLimit || span.Start > gap && span.End-gap > d.DistortionLimit {
			continue
		}
		stack := size + span.End - span.Start
		objection := d.problem.objection(span, h.covered)
		score := h.score + w[feature.Distortion]*float32(jump(last, span)) + w[feature.Order]*objection
		ahead := d.choices[s][0].promise + d.future(h.covered|span.mask())
		if d.hopeless(stack, score+ahead) {
			continue
		}
		joins := d.problem.joins(last, span)
		for i := range joins {
			join := &joins[i]
			likely := w[feature.Join] * join.Score
			e := extension{from: from, span: int32(s), objection: objection, join: join, score: score + likely}
			if len(join.Words) > 0 {
				e.score += w[feature.Joins] + w[feature.Words]*float32(len(join.Words))
			}
			// What inserted words earn as words, they are taken to lose in the language models.
			if promise := score + likely + ahead; !d.hopeless(stack, promise) {
				d.ceiling[stack] = max(d.ceiling[stack], promise)
				d.waiting[stack].push(promise, e)
			}
		}
	}
}

func (d *Decoder) hopeless(stack int, promise float32) bool {
	return d.Beam > 0 && promise < d.ceiling[stack]-margin
}

// fill scores the most promising extensions that cover size words, and appends
// the best hypothesis of each signature to stack.
func (d *Decoder) fill(size int, stack []int32) []int32 {
	clear(d.merged)
	waiting := &d.waiting[size]
	for tried := 0; len(*waiting) > 0 && (d.Beam == 0 || tried < d.Beam); tried++ {
		promise, e := waiting.pop()
		if d.hopeless(size, promise) {
			break
		}
		id := int32(len(d.hypotheses))
		d.hypotheses = append(d.hypotheses, d.extend(e, size == d.problem.Length))
		key := d.hypotheses[id].signature
		if place, ok := d.merged[key]; ok {
			d.merge(&stack[place], id)
		} else {
			d.merged[key], stack = int32(len(stack)), append(stack, id)
		}
		if choices := d.choices[e.span]; int(e.choice)+1 < len(choices) {
			e.choice++
			waiting.push(promise-choices[e.choice-1].promise+choices[e.choice].promise, e)
		}
	}
	return stack
}

// merge puts a hypothesis into a chain of rivals, which stays sorted.
func (d *Decoder) merge(link *int32, id int32) {
	for *link != 0 && d.hypotheses[*link].score >= d.hypotheses[id].score {
		link = &d.hypotheses[*link].rival
	}
	d.hypotheses[id].rival, *link = *link, id
}

// extend scores an extension. All complete hypotheses get one signature.
func (d *Decoder) extend(e extension, complete bool) hypothesis {
	from, c := &d.hypotheses[e.from], d.choices[e.span][e.choice]
	h := hypothesis{extension: e, signature: signature{from.covered | d.problem.Spans[e.span].mask(), from.states, e.span}}
	d.Models.advance(&h.states, e.join.Words, &h.models)
	d.Models.advance(&h.states, c.Target, &h.models)
	if complete {
		d.Models.advance(&h.states, []bitext.Word{ngram.End}, &h.models)
		h.signature = signature{covered: h.covered}
	}
	h.score = e.score + c.score + weighModels(&h.models, d.Weights)
	return h
}
