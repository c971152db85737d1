package window

import (
	"math"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/sdk"
)

// Unknown is the number of reserved features, one for each group, which no label
// may use. Each holds the norm of its group's out-of-vocabulary features, so that a
// window full of new words scores low.
const Unknown = uint32(groupCount)

// shares is the length of each group's part of a window, at full influence. Without
// it, groups with many features, such as character n-grams, would drown out the others.
var shares = [groupCount]float32{Word: 1, Pair: 0.9, Phrase: 0.5, Gram: 1.1, Shape: 0.3, Neighbour: 0.8, Context: 0.8, Position: 0.25}

// Vocabulary numbers the features of windows, and weights them by TF-IDF.
type Vocabulary struct {
	table  Table
	groups []byte
	idf    []float32 // empty if values are plain sums of influence
}

// NewVocabulary returns a vocabulary that knows no feature yet.
func NewVocabulary() *Vocabulary {
	v := &Vocabulary{}
	for group := range groupCount {
		v.Learn([]Feature{{Key: key(group, 0)}})
	}
	return v
}

// Len returns the number of features.
func (v *Vocabulary) Len() int { return len(v.groups) }

// Learn gives each feature a number, if it has none, and replaces its key by that.
func (v *Vocabulary) Learn(features []Feature) {
	for i, feature := range features {
		number, added := v.table.Add(feature.Key)
		if added {
			v.groups = append(v.groups, byte(feature.Group()))
		}
		features[i].Key = uint64(number)
	}
}

// Find returns the number of a feature, if it has one.
func (v *Vocabulary) Find(feature Feature) (uint32, bool) { return v.table.Find(feature.Key) }

// OfTerm returns the feature that stands for a term in a group, if there is one.
func (v *Vocabulary) OfTerm(group Group, term string) (uint32, bool) {
	return v.table.Find(key(group, NewAtom(term).Hash))
}

// Names returns the name of each feature, given those that extractors have noted.
func (v *Vocabulary) Names(noted ...map[uint64]string) []string {
	names := make([]string, v.Len())
	prefixes := [Custom + 1]string{Custom: customPrefix}
	for group, name := range ColumnGroups {
		prefixes[group] = name + ":"
	}
	for number, group := range v.groups {
		names[number] = prefixes[min(Group(group), Custom)]
	}
	for _, part := range noted {
		for key, name := range part {
			if number, ok := v.table.Find(key); ok {
				names[number] = name
			}
		}
	}
	return names
}

// Number replaces the key of each feature by its number, without learning any.
// Unknown features count for nothing, or, with IDF, go to their
// group's reserved feature.
func (v *Vocabulary) Number(features Features) {
	lo := 0
	for _, hi := range features.Ends {
		var unknown [groupCount]*Feature
		for i := lo; i < hi; i++ {
			feature := &features.All[i]
			number, known := v.table.Find(feature.Key)
			switch group := feature.Group(); {
			case known:
				feature.Key = uint64(number)
			case len(v.idf) == 0 || group == Custom:
				feature.Value = 0
			case unknown[group] == nil:
				feature.Key, unknown[group] = uint64(group), feature
			default:
				sum := unknown[group]
				sum.Value, feature.Value = sqrt(sum.Value*sum.Value+feature.Value*feature.Value), 0
			}
		}
		lo = hi
	}
}

// Sum returns a row for each window, with the sum of each feature's influences.
// The features must have been through Learn or Number.
func (v *Vocabulary) Sum(features Features, sums *sparse.Accumulator) sdk.Matrix {
	m := sdk.Matrix{
		Width:   v.Len(),
		Offsets: make([]uint32, 1, len(features.Ends)+1),
		Columns: make([]uint32, 0, len(features.All)),
		Values:  make([]float32, 0, len(features.All)),
	}
	lo := 0
	for _, hi := range features.Ends {
		for _, feature := range features.All[lo:hi] {
			if feature.Value > 0 {
				sums.Add(uint32(feature.Key), feature.Value)
			}
		}
		sums.Flush(&m)
		lo = hi
	}
	return m
}

// FitIDF counts each feature's smoothed inverse document frequency in the windows, which turns Weigh on.
func (v *Vocabulary) FitIDF(windows []sdk.Matrix) {
	v.idf = sparse.IDF(v.Len(), 1, windows...)
	for i := range v.idf {
		v.idf[i]++
	}
}

// Weigh turns sums of influence into sublinear TF-IDF, (1 + ln tf) × idf. It then scales each
// group of a window to the group's share, times its greatest influence up to 1.
func (v *Vocabulary) Weigh(windows sdk.Matrix) {
	if len(v.idf) == 0 {
		return
	}
	for i := range windows.Len() {
		var squares [groupCount]float64 // a far word's influence can be too small to square in float32
		var peak, scale [groupCount]float32
		words := 0
		numbers, values := windows.Row(i)
		for j, number := range numbers {
			group, value := Group(v.groups[number]), values[j]
			if group >= Custom {
				continue
			}
			peak[group] = max(peak[group], min(1, value))
			if value > 1 && number >= Unknown {
				value = 1 + float32(math.Log(float64(value)))
			}
			if group == Word {
				words++
			}
			values[j] = value * v.idf[number]
			squares[group] += float64(values[j]) * float64(values[j])
		}
		for group := range scale {
			if squares[group] > 0 {
				scale[group] = shares[group] * float32(float64(peak[group])/math.Sqrt(squares[group]))
			}
		}
		// The more a span says itself, the less its surroundings matter.
		fade := 1 / sqrt(sqrt(float32(max(1, words))))
		scale[Context] *= fade
		scale[Neighbour] *= fade
		for j, number := range numbers {
			if group := Group(v.groups[number]); group < Custom {
				values[j] *= scale[group]
			}
		}
	}
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// Save adds the vocabulary to a model file.
func (v *Vocabulary) Save(w *store.Writer, name string) {
	v.table.Save(w, name+"/keys")
	w.Bytes(name+"/groups", v.groups)
	w.Float32s(name+"/idf", v.idf)
}

// LoadVocabulary returns a saved vocabulary.
func LoadVocabulary(f *store.File, name string) *Vocabulary {
	v := &Vocabulary{groups: f.Bytes(name + "/groups"), idf: f.Float32s(name + "/idf")}
	v.table = LoadTable(f, name+"/keys", v.Len())
	if v.Len() < int(Unknown) || len(v.idf) != 0 && len(v.idf) != v.Len() {
		f.Damaged("the features and their weights differ in number")
	}
	return v
}
