package adapter

import (
	"cmp"
	"math"
	"slices"

	"github.com/postil/postil/sdk"
)

// SelfTraining has the model learn the target windows that it is surest of. It
// takes a share of each label's windows, so that the common labels, of which a
// model is surer, do not crowd out the rest.
//
// It gives no advice where a window usually has several labels: it would find
// some of them, and the window would then count against the others.
var SelfTraining = sdk.Plugin[sdk.Adapter]{
	Name:    "self-training",
	Summary: "learns the target windows that the model is surest of, a share of each label's",
	Params: []sdk.Param{
		sdk.Float("share", 1, "the share of each label's windows to learn").Between(0, 1),
		sdk.Float("confidence", 0.6, "the least probability of a window that is learned").Between(0, 1),
		sdk.Float("weight", 0.3, "how much such a window counts, against 1 for a source window").Between(0, 1),
		sdk.Int("rounds", 1, "how often to label the target and learn from it").Between(1, 20),
	},
	New: func(v sdk.Values) (sdk.Adapter, error) {
		return selfTraining{v.Float("share"), float32(v.Float("confidence")), float32(v.Float("weight")), v.Int("rounds")}, nil
	},
}

type selfTraining struct {
	share              float64
	confidence, weight float32
	rounds             int
}

func (s selfTraining) Rounds() int { return s.rounds }

func (s selfTraining) Adapt(situation sdk.Situation) (sdk.Advice, error) {
	if hasSeveralLabels(situation.Source.Labels) {
		return sdk.Advice{}, nil
	}
	beliefs := situation.Target.Labels
	// claims lists for each label the entries of beliefs in which it is likely, and the best or an even bet.
	claims := make([][]uint32, len(situation.Labels))
	for i := range beliefs.Len() {
		labels, odds := beliefs.Row(i)
		for j, p := range odds {
			if p >= s.confidence && (p == slices.Max(odds) || p > 0.5) {
				claims[labels[j]] = append(claims[labels[j]], beliefs.Offsets[i]+uint32(j))
			}
		}
	}
	taken := make([]bool, len(beliefs.Values))
	for _, entries := range claims {
		slices.SortStableFunc(entries, func(a, b uint32) int { return cmp.Compare(beliefs.Values[b], beliefs.Values[a]) })
		for _, entry := range entries[:int(math.Ceil(s.share*float64(len(entries))))] {
			taken[entry] = s.weight > 0
		}
	}
	chosen := sdk.Matrix{Width: beliefs.Width, Offsets: []uint32{0}}
	for i := range beliefs.Len() {
		for entry := beliefs.Offsets[i]; entry < beliefs.Offsets[i+1]; entry++ {
			if taken[entry] {
				chosen.Columns, chosen.Values = append(chosen.Columns, beliefs.Columns[entry]), append(chosen.Values, s.weight)
			}
		}
		chosen.Offsets = append(chosen.Offsets, uint32(len(chosen.Columns)))
	}
	return sdk.Advice{TargetLabels: chosen}, nil
}

// hasSeveralLabels reports whether the windows with labels have more than one and a half on average.
func hasSeveralLabels(labels sdk.Matrix) bool {
	labelled := 0
	for i := range labels.Len() {
		if labels.Offsets[i+1] > labels.Offsets[i] {
			labelled++
		}
	}
	return 2*len(labels.Columns) > 3*labelled
}
