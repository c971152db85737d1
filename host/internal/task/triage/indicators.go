package triage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/format/report"
)

const (
	// highLevel and lowLevel are the published bounds of the levels "+" and "-".
	highLevel, lowLevel = 0.7, 0.3
	// shortSentence is the most words in a heading or a fragment. The indicators leave
	// those out unless there is nothing else, since one would decide Min and Jump.
	shortSentence = 3
)

// Indicators are the five published statistics of each sentence's similarity to its nearest
// label centroid or, in a corpus without annotations, its nearest sentence.
type Indicators struct {
	Max   Indicator `json:"max"`
	Min   Indicator `json:"min"`
	Range Indicator `json:"range"` // Max − Min
	Mean  Indicator `json:"mean"`
	Jump  Indicator `json:"jump"` // the greatest difference between neighbouring sentences
}

// Indicator is a value from 0 to 1. Its level is "+" from 0.7, "-" up to 0.3, and "o" between.
type Indicator struct {
	Value float32 `json:"value"`
	Level string  `json:"level"`
}

func indicator(value float32) Indicator {
	value = round(value)
	switch {
	case value >= highLevel:
		return Indicator{value, "+"}
	case value <= lowLevel:
		return Indicator{value, "-"}
	default:
		return Indicator{value, "o"}
	}
}

// indicatorValues holds the values of Indicators, in order.
type indicatorValues [5]float32

func (f indicatorValues) indicators() Indicators {
	return Indicators{indicator(f[0]), indicator(f[1]), indicator(f[2]), indicator(f[3]), indicator(f[4])}
}

func (in Indicators) values() indicatorValues {
	return indicatorValues{in.Max.Value, in.Min.Value, in.Range.Value, in.Mean.Value, in.Jump.Value}
}

func (c *comparison) computeIndicators() Indicators {
	var values []float32
	anyLong := slices.ContainsFunc(c.sentences, func(s sentence) bool { return s.Len() > shortSentence })
	for i, step := range c.curve {
		if !anyLong || c.sentences[i].Len() > shortSentence {
			values = append(values, step.Description)
		}
	}
	if len(values) == 0 {
		return indicatorValues{}.indicators()
	}
	var sum, jump float32
	for i, value := range values {
		previous := values[max(0, i-1)]
		sum, jump = sum+value, max(jump, value-previous, previous-value)
	}
	high, low := slices.Max(values), slices.Min(values)
	return indicatorValues{high, low, high - low, sum / float32(len(values)), jump}.indicators()
}

// Profile is the mean indicators of the documents in one class.
type Profile struct {
	Class      Class      `json:"class"`
	Documents  int        `json:"documents"`
	Indicators Indicators `json:"indicators"`
}

// Summary holds a profile for each class, and what else is said of a whole run.
type Summary struct {
	// Variants are those that the indicators were fitted on, if they decided.
	Variants   []Profile `json:"variants,omitempty"`
	Candidates []Profile `json:"candidates"`
	// Related counts the unrelated candidates that are on the corpus's subject, and RelatedIn says whether they go in.
	Related   int  `json:"related"`
	RelatedIn bool `json:"related_in"`
	// Encoder names the encoder that ran, or is "none".
	Encoder string `json:"encoder"`
}

func profiles(verdicts []Verdict) []Profile {
	all := make([]Profile, len(Classes))
	for i, class := range Classes {
		var means indicatorValues
		n := 0
		for _, v := range verdicts {
			if v.Class == class {
				n++
				for j, value := range v.Indicators.values() {
					means[j] += (value - means[j]) / float32(n)
				}
			}
		}
		all[i] = Profile{class, n, means.indicators()}
	}
	return all
}

// Table returns the published table of indicators by class.
func (s Summary) Table() report.Table {
	table := report.Table{
		Header:  []string{"of", "class", "documents", "max", "min", "range", "mean", "jump"},
		Caption: "Mean indicators: + from 0.7, - up to 0.3, o between.",
		Grouped: true,
	}
	add := func(name string, profiles []Profile) {
		for _, p := range profiles {
			row := report.Cells(name, string(p.Class), p.Documents)
			for _, value := range p.Indicators.values() {
				cell := report.Cell{Numeric: true}
				if p.Documents > 0 {
					cell.Text = fmt.Sprintf("%.2f %s", value, indicator(value).Level)
				}
				row = append(row, cell)
			}
			table.Rows = append(table.Rows, row)
		}
	}
	add("variants", s.Variants)
	add("candidates", s.Candidates)
	return table
}

func (s Summary) String() string {
	var outcome string
	switch {
	case s.Related > 0 && s.RelatedIn:
		outcome = ", taken in"
	case s.Related > 0:
		outcome = ", which --related takes in"
	}
	return fmt.Sprintf("%s\nNew documents on the corpus's subject: %d%s. Encoder: %s.\n", strings.TrimRight(s.Table().String(), "\n"), s.Related, outcome, s.Encoder)
}
