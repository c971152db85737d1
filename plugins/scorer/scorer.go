// Package scorer holds the built-in classifiers that can join the default ones.
package scorer

import (
	"errors"
	"math"
	"slices"

	"github.com/postil/postil/sdk"
)

// Builtins returns the strategies that a config can name with use.
func Builtins() []sdk.Plugin[sdk.Scorer] {
	return []sdk.Plugin[sdk.Scorer]{{
		Name: "naive-bayes", Summary: "multinomial naive Bayes on the positive features",
		Params: []sdk.Param{sdk.Float("alpha", 0.01, "what is added to each feature's count").Between(1e-6, 1e6)},
		New:    func(v sdk.Values) (sdk.Scorer, error) { return bayes{v.Float("alpha")}, nil },
	}}
}

// minLogRatio leaves out a label that is a thousand times less likely than the best.
const minLogRatio = -7

// bayes has a class for each label, and a last one for instances without a label. It models
//
//	P(class | x) ∝ P(class) · Π ((count(class, f) + α) / (total(class) + α · features))^x[f].
type bayes struct{ alpha float64 }

// Fit saves each class's log prior, the log-likelihood of a feature that it never had,
// and for each feature what the classes that had it gain over that.
func (b bayes) Fit(t sdk.Training) ([]byte, error) {
	classes, width := len(t.Labels)+1, t.Instances.Features.Width
	membership := sdk.Matrix{Width: classes}
	for i := range t.Gold.Len() {
		labels, strengths := t.Gold.Row(i)
		if len(labels) == 0 {
			labels, strengths = []uint32{uint32(classes - 1)}, []float32{1}
		}
		membership.Append(labels, strengths)
	}
	members, gains := membership.Transposed(), sdk.Matrix{Width: width}
	priors, floors, counts := make([]float32, classes), make([]float32, classes), make([]float64, width)
	for class := range classes {
		var seen []uint32
		var size, total float64
		instances, strengths := members.Row(class)
		for j, i := range instances {
			weight := float64(t.Weights[i]) * float64(strengths[j])
			size += weight
			features, values := t.Instances.Features.Row(int(i))
			for k, feature := range features {
				if count := weight * float64(values[k]); count > 0 {
					if counts[feature] == 0 {
						seen = append(seen, feature)
					}
					counts[feature] += count
					total += count
				}
			}
		}
		slices.Sort(seen)
		values := make([]float32, len(seen))
		for k, feature := range seen {
			values[k], counts[feature] = float32(math.Log1p(counts[feature]/b.alpha)), 0
		}
		gains.Append(seen, values)
		priors[class], floors[class] = float32(math.Log(size)), float32(-math.Log(total/b.alpha+float64(max(1, width))))
	}
	return sdk.PackMatrix(sdk.Pack(sdk.Pack(nil, priors), floors), gains.Transposed()), nil
}

func (bayes) Score(saved []byte, instances sdk.Instances) (votes []sdk.Vote, _ error) {
	priors, floors, gains := sdk.Unpack[float32](&saved), sdk.Unpack[float32](&saved), sdk.UnpackMatrix(&saved)
	if len(priors) == 0 || len(floors) != len(priors) || gains.Len() < instances.Features.Width {
		return nil, errors.New("its saved bytes do not fit the features")
	}
	logs := make([]float64, len(priors))
	for i := range instances.Features.Len() {
		clear(logs)
		var length float64
		features, values := instances.Features.Row(i)
		for j, feature := range features {
			value := float64(max(0, values[j]))
			length += value
			classes, gain := gains.Row(int(feature))
			for k, class := range classes {
				logs[class] += value * float64(gain[k])
			}
		}
		for class := range logs {
			// The conversion rounds the product, which a processor might otherwise fuse with the sum.
			logs[class] += float64(priors[class]) + float64(length*float64(floors[class]))
		}
		votes = appendSoftmax(votes, uint32(i), logs)
	}
	return votes, nil
}

// appendSoftmax adds a vote for each likely class but the last, which is no label.
func appendSoftmax(votes []sdk.Vote, instance uint32, logs []float64) []sdk.Vote {
	best, first, sum := slices.Max(logs), len(votes), float32(0)
	for class, log := range logs {
		if log-best > minLogRatio {
			odds := float32(math.Exp(log - best))
			sum += odds
			if class < len(logs)-1 {
				votes = append(votes, sdk.Vote{Instance: instance, Label: uint32(class), Probability: odds})
			}
		}
	}
	for j := first; j < len(votes); j++ {
		votes[j].Probability /= sum
	}
	return votes
}
