package window

import (
	"math"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/sdk"
)

// Unknown is the number of columns, at the start, that no label may use. There
// is one for each group. It holds the length of what the group's unknown
// features would have added, so that a window full of new words scores low.
const Unknown = uint32(groupCount)

// shares is the length of each group's part of a window, at full influence.
var shares = [groupCount]float32{Word: 1, Pair: 0.9, Phrase: 0.5, Gram: 1.1, Shape: 0.3, Neighbour: 0.8, Context: 0.8, Position: 0.25}

// Columns numbers the features of windows, and weighs them.
type Vocabulary struct {
	table  Table
	groups []byte
	idf    []float32 // empty if values are plain sums of influence
}

// NewVocabulary returns columns that know no feature yet.
func NewVocabulary() *Vocabulary {
	c := &Vocabulary{}
	for group := range groupCount {
		c.Learn([]Feature{{Key: key(group, 0)}})
	}
	return c
}

// Len returns the number of columns.
func (c *Vocabulary) Len() int { return len(c.groups) }

// Learn gives each feature a column, if it has none, and replaces its key by that.
func (c *Vocabulary) Learn(features []Feature) {
	for i, feature := range features {
		column, added := c.table.Add(feature.Key)
		if added {
			c.groups = append(c.groups, byte(feature.Group()))
		}
		features[i].Key = uint64(column)
	}
}

// Find returns the column of a feature, if it has one.
func (c *Vocabulary) Find(feature Feature) (uint32, bool) { return c.table.Find(feature.Key) }

// OfTerm returns the column that stands for a term in a group, if there is one.
func (c *Vocabulary) OfTerm(group Group, term string) (uint32, bool) {
	return c.table.Find(key(group, NewAtom(term).Hash))
}

// Names returns the name of each column, given those that extractors have noted.
func (c *Vocabulary) Names(noted ...map[uint64]string) []string {
	names := make([]string, c.Len())
	var prefixes [groupCount]string
	for group, name := range ColumnGroups {
		prefixes[group] = name + ":"
	}
	for column, group := range c.groups {
		names[column] = prefixes[group]
	}
	for _, part := range noted {
		for key, name := range part {
			if column, ok := c.table.Find(key); ok {
				names[column] = name
			}
		}
	}
	return names
}

// Number replaces the key of each feature by its column, without learning any.
// Unknown features count for nothing, or, if rarity is counted, go to their
// group's unknown column.
func (c *Vocabulary) Number(features Features) {
	lo := 0
	for _, hi := range features.Ends {
		var unknown [groupCount]*Feature
		for i := lo; i < hi; i++ {
			feature := &features.All[i]
			column, known := c.table.Find(feature.Key)
			switch group := feature.Group(); {
			case known:
				feature.Key = uint64(column)
			case len(c.idf) == 0:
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

// Sum returns a row for each window, with the sum of each column's influences.
// The features must have been through Learn or Number.
func (c *Vocabulary) Sum(features Features, sums *sparse.Accumulator) sdk.Matrix {
	m := sdk.Matrix{
		Width:   c.Len(),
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

// FitIDF turns on Weigh, with idf = 1 + ln((1 + n) / (1 + n_c)) for n
// windows of which n_c have column c.
func (c *Vocabulary) FitIDF(windows []sdk.Matrix) {
	counts, n := make([]uint32, c.Len()), 0
	for _, m := range windows {
		n += m.Len()
		for _, column := range m.Columns {
			counts[column]++
		}
	}
	c.idf = make([]float32, c.Len())
	for column, count := range counts {
		c.idf[column] = 1 + float32(math.Log(float64(1+n)/float64(1+count)))
	}
}

// Weigh turns sums of influence into damped counts × idf. It then scales each
// group of a window to the group's share, times its greatest influence up to 1.
func (c *Vocabulary) Weigh(windows sdk.Matrix) {
	if len(c.idf) == 0 {
		return
	}
	for i := range windows.Len() {
		var squares [groupCount]float64 // a far word's influence can be too small to square in float32
		var peak, scale [groupCount]float32
		words := 0
		columns, values := windows.Row(i)
		for j, column := range columns {
			group, value := c.groups[column]%byte(groupCount), values[j]
			peak[group] = max(peak[group], min(1, value))
			if value > 1 && column >= Unknown {
				value = 1 + float32(math.Log(float64(value)))
			}
			if Group(group) == Word {
				words++
			}
			values[j] = value * c.idf[column]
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
		for j, column := range columns {
			values[j] *= scale[c.groups[column]%byte(groupCount)]
		}
	}
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// Save adds the columns to a model file.
func (c *Vocabulary) Save(w *store.Writer, name string) {
	c.table.Save(w, name+"/keys")
	w.Bytes(name+"/groups", c.groups)
	w.Float32s(name+"/idf", c.idf)
}

// LoadVocabulary returns saved columns.
func LoadVocabulary(f *store.File, name string) *Vocabulary {
	c := &Vocabulary{groups: f.Bytes(name + "/groups"), idf: f.Float32s(name + "/idf")}
	c.table = LoadTable(f, name+"/keys", c.Len())
	if c.Len() < int(Unknown) || len(c.idf) != 0 && len(c.idf) != c.Len() {
		f.Damaged("the columns and their weights differ in number")
	}
	return c
}
