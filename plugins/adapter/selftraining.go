package adapter

import (
	"cmp"
	"math"
	"slices"

	"github.com/postil/postil/sdk"
)

// SelfTraining is class-balanced self-training: the model's most confident
// predictions on the target become pseudo-labels. It takes a share of each label's
// windows, so that the common labels, on which a model is more confident, do not
// crowd out the rest. See Zou et al. (2018), "Unsupervised Domain Adaptation for
// Semantic Segmentation via Class-Balanced Self-Training".
//
// It gives no advice where a window usually has several labels: it would find
// some of them, and the window would then be a false negative for the others.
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
	predicted := situation.Target.Labels
	// confident lists for each label its entries that reach the confidence, and that
	// are their window's best or above one half.
	confident := make([][]uint32, len(situation.Labels))
	for i := range predicted.Len() {
		labels, probabilities := predicted.Row(i)
		for j, p := range probabilities {
			if p >= s.confidence && (p == slices.Max(probabilities) || p > 0.5) {
				confident[labels[j]] = append(confident[labels[j]], predicted.Offsets[i]+uint32(j))
			}
		}
	}
	taken := make([]bool, len(predicted.Values))
	for _, entries := range confident {
		slices.SortStableFunc(entries, func(a, b uint32) int { return cmp.Compare(predicted.Values[b], predicted.Values[a]) })
		for _, entry := range entries[:int(math.Ceil(s.share*float64(len(entries))))] {
			taken[entry] = s.weight > 0
		}
	}
	chosen := sdk.Matrix{Width: predicted.Width, Offsets: []uint32{0}}
	for i := range predicted.Len() {
		for entry := predicted.Offsets[i]; entry < predicted.Offsets[i+1]; entry++ {
			if taken[entry] {
				chosen.Columns = append(chosen.Columns, predicted.Columns[entry])
				chosen.Values = append(chosen.Values, s.weight)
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
