package trials

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sort"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/nlp/spaneval"
)

// curveSteps is the number of even steps along the axis of thresholds.
const curveSteps = 50

// scoredCase is a case with the score of its prediction, if it has one.
type scoredCase struct {
	spaneval.Case
	score float64
}

// curves returns precision and recall against the threshold, for all labels and for each
// that the result has. It returns nil if the predictions have no scores.
func (s shownTrial) curves(ctx context.Context, result *spaneval.Result) (*report.Curves, error) {
	predictions, inUse, floor := s.belowThreshold(ctx)
	cases, err := s.scoredCases(predictions)
	most := 0.0
	for _, c := range cases {
		most = max(most, c.score)
	}
	if err != nil || most == 0 {
		return nil, err
	}
	block := &report.Curves{Title: "Precision and recall against the threshold", InUse: inUse, Thresholds: []float64{floor}}
	if s.model == nil {
		block.Caption = "These predictions were made elsewhere, so nothing is known below their own threshold."
	}
	for i := range curveSteps + 1 {
		if threshold := float64(float32(max(1, most) * float64(i) / curveSteps)); threshold > floor {
			block.Thresholds = append(block.Thresholds, threshold)
		}
	}
	for _, rule := range inUse {
		block.Thresholds = append(block.Thresholds, rule.X)
	}
	slices.Sort(block.Thresholds)
	block.Thresholds = slices.Compact(block.Thresholds)
	byLabel := map[string][]scoredCase{}
	for _, c := range cases {
		byLabel[c.Label] = append(byLabel[c.Label], c)
	}
	var total spaneval.Tally
	for _, label := range result.LabelsByGold() {
		t := result.Labels[label]
		total.Predicted += t.Predicted
		total.Right += t.Right
		block.Curves = append(block.Curves, curveOf(label, t, byLabel[label], block.Thresholds))
	}
	block.Curves = slices.Insert(block.Curves, 0, curveOf("all labels", total, cases, block.Thresholds))
	return block, nil
}

// belowThreshold returns predictions down to a low threshold, the thresholds in use, and the low one.
// Decoding is greedy by score, so those that reach a higher threshold are what that would give.
// It changes the model, which is of no other use afterwards.
func (s shownTrial) belowThreshold(ctx context.Context) (predictions corpus.Stream, inUse []report.Point, floor float64) {
	if s.model == nil {
		return predictionsOf(s.Trial), nil, 0
	}
	set := &s.model.Settings.Suggest.Threshold
	floor = float64(float32(1.0 / curveSteps))
	for i := range s.model.Heads {
		head := &s.model.Heads[i]
		rule := report.Point{X: float64(cmp.Or(float32(*set), head.Decoder.Threshold))}
		rule.Label = fmt.Sprintf("%.2f in use", rule.X)
		if len(s.model.Heads) > 1 && *set == 0 {
			rule.Label += " for " + head.Kind.Name
		}
		if !slices.Contains(inUse, rule) {
			inUse = append(inUse, rule)
		}
		floor = min(floor, rule.X)
		// A merged suggestion has the score of its best part, which would carry the others over any threshold.
		head.Decoder.MergeAdjacent = head.Decoder.MergeAdjacent && s.protocol != spaneval.Sentence
	}
	if floor == 0 {
		return predictionsOf(s.Trial), inUse, 0
	}
	*set = floor
	return s.model.Annotate(quietly(ctx), corpusOf(ctx, s.Trial, "target"), optionsOf(s.Trial)), inUse, floor
}

func (s shownTrial) scoredCases(predictions corpus.Stream) (cases []scoredCase, err error) {
	seen := make([]bool, len(s.gold.Documents))
	add := func(i int, spans []corpus.Span) {
		seen[i] = true
		for _, c := range s.gold.Cases(s.protocol, i, spans) {
			scored := scoredCase{Case: c}
			if c.Predicted >= 0 {
				scored.score = float64(spans[c.Predicted].Score)
			}
			cases = append(cases, scored)
		}
	}
	for document, err := range predictions {
		if err != nil {
			return nil, err
		}
		if i, ok := s.gold.Find(document.ID); ok && !seen[i] {
			add(i, document.Spans)
		}
	}
	for i := range seen {
		if !seen[i] {
			add(i, nil)
		}
	}
	return cases, nil
}

func curveOf(name string, inUse spaneval.Tally, cases []scoredCase, thresholds []float64) report.Curve {
	curve, steps := report.Curve{Name: name, Predicted: inUse.Predicted, Right: inUse.Right}, map[int]report.CurveStep{}
	for _, c := range cases {
		if c.Gold >= 0 {
			curve.Gold++
		}
		if c.Predicted < 0 {
			continue
		}
		at := max(0, sort.Search(len(thresholds), func(i int) bool { return thresholds[i] > c.score })-1)
		step := report.CurveStep{Threshold: at, Predicted: steps[at].Predicted + 1, Right: steps[at].Right}
		if c.Gold >= 0 {
			step.Right++
		}
		steps[at] = step
	}
	for _, at := range slices.Sorted(maps.Keys(steps)) {
		curve.Steps = append(curve.Steps, steps[at])
	}
	return curve
}
