package decode

import (
	"slices"

	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/feature"
)

// tail is the end of a path: a hypothesis, and the tail that follows it, or -1.
type tail struct{ hypothesis, next int32 }

// nBest extracts the n best distinct translations from the search graph, which ends in the
// hypothesis last. As in Moses, each path that is taken queues its deviations: the paths
// that switch to a recombined hypothesis at one step.
func (d *Decoder) nBest(last int32, n int) (results []Translation) {
	queue, tails, target := d.paths[:0], d.tails[:0], make([]bitext.Word, 0, 2*MaxTokens)
	queue.push(d.hypotheses[last].score, tail{last, -1})
	for walked := 0; len(queue) > 0 && len(results) < n && (d.Beam == 0 || walked < n*pathsPerResult); walked++ {
		score, t := queue.pop()
		for t.hypothesis != 0 {
			h := &d.hypotheses[t.hypothesis]
			if h.alternative != 0 {
				queue.push(score-h.score+d.hypotheses[h.alternative].score, tail{h.alternative, t.next})
			}
			tails = append(tails, t)
			t = tail{h.extension.from, int32(len(tails) - 1)}
		}
		target = target[:0]
		for at := t.next; at >= 0; at = tails[at].next {
			e := &d.hypotheses[tails[at].hypothesis].extension
			target = append(append(target, e.join.Words...), d.choices[e.span][e.choice].Target...)
		}
		if !slices.ContainsFunc(results, func(r Translation) bool { return slices.Equal(r.Target, target) }) {
			result := Translation{Target: slices.Clone(target), Steps: make([]Step, 0, d.problem.Length), Score: score}
			for at := t.next; at >= 0; at = tails[at].next {
				d.record(&result, &d.hypotheses[tails[at].hypothesis])
			}
			results = append(results, result)
		}
	}
	d.paths, d.tails = queue, tails
	return results
}

// record adds the last step of h to a translation.
func (d *Decoder) record(t *Translation, h *hypothesis) {
	e := &h.extension
	step := Step{&d.problem.Spans[e.span], d.choices[e.span][e.choice].Option, e.join.Words}
	t.Steps = append(t.Steps, step)
	t.Features.Add(&step.Option.Features)
	for i, score := range h.models {
		t.Features[feature.LanguageModel+feature.Feature(i)] += score
	}
	t.Features[feature.Distortion] += float32(distortion(d.lastSpan(&d.hypotheses[e.from]), step.Span))
	t.Features[feature.Order] += e.orderPenalty
	t.Features[feature.Join] += e.join.Score
	t.Features[feature.FunctionLetters] += e.join.Letters
	t.Features[feature.Joins] += float32(min(1, len(step.Join)))
	t.Features[feature.Words] += float32(len(step.Join))
}
