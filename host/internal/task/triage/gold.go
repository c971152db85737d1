package triage

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/postil/postil/host/internal/format/records"
	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// Answer is the class and the base of a candidate, in the gold or in a prediction.
type Answer struct {
	ID, Base string
	Class    Class
}

// ReadAnswers reads JSON records with "id", "class" and, optionally, "base".
func ReadAnswers(path, encoding string) ([]Answer, error) {
	var answers []Answer
	seen := map[rawjson.Word]bool{}
	type record struct {
		ID, Base rawjson.Word
		Class    string
	}
	var next record
	err := records.Each(files.Input{Path: path, Encoding: encoding}, &next, func(int) error {
		r, class := next, Class(strings.ToLower(strings.TrimSpace(next.Class)))
		next = record{}
		switch {
		case r.ID == "":
			return errors.New("there is no id")
		case seen[r.ID]:
			return fmt.Errorf("the id %q is used twice", r.ID)
		case !slices.Contains(Classes[:], class):
			return fmt.Errorf("the class %q is none of known, extended, revised and unrelated", r.Class)
		}
		seen[r.ID], answers = true, append(answers, Answer{string(r.ID), string(r.Base), class})
		return nil
	}, json.MatchCaseInsensitiveNames(true))
	if err != nil {
		return nil, err
	}
	if len(answers) == 0 {
		return nil, files.Errorf(path, 0, "holds no candidates")
	}
	return answers, nil
}

// The statistics of a candidate: a confusion matrix, gold by predicted, with a last
// column for no answer; then whether its base is right, and whether it has one.
const (
	outcomes  = len(Classes) + 1
	rightBase = len(Classes) * outcomes
	hasBase   = rightBase + 1
)

// Measures names what Score gives, in order.
var Measures = []string{"macro-f1", "base", "known-f1", "extended-f1", "revised-f1", "unrelated-f1"}

// Score compares predictions with the gold. Macro F1 is over the classes that the
// gold has, and base is the share of the gold's bases that were found.
func Score(gold, predicted []Answer) (*metric.Scores, error) {
	scores := &metric.Scores{Unit: "candidates", Measures: []metric.Measure{
		{Name: Measures[0], Of: macroF1}, metric.Ratio(Measures[1], rightBase, hasBase),
	}}
	for class, name := range Measures[2:] {
		scores.Measures = append(scores.Measures, metric.Measure{Name: name, Of: func(sums []float64) float64 {
			f1, _ := classF1(sums, class)
			return f1
		}})
	}
	answers := byID(predicted)
	if !slices.ContainsFunc(gold, func(want Answer) bool { return answers[want.ID].ID != "" }) {
		return nil, errors.New("none of its ids is that of a candidate")
	}
	for _, want := range gold {
		got, ok := answers[want.ID]
		unit, outcome := make([]float64, hasBase+1), len(Classes)
		if ok {
			outcome = slices.Index(Classes[:], got.Class)
		}
		unit[slices.Index(Classes[:], want.Class)*outcomes+outcome] = 1
		if want.Base != "" {
			unit[hasBase] = 1
			if got.Base == want.Base {
				unit[rightBase] = 1
			}
		}
		scores.Units = append(scores.Units, unit)
	}
	return scores, nil
}

// Confusion returns the counts in what Score gave, with a row for each gold class
// and a column for each predicted one.
func Confusion(scores *metric.Scores) (counts [][]float64) {
	for row := range slices.Chunk(scores.Sums()[:rightBase], outcomes) {
		counts = append(counts, row[:len(Classes)])
	}
	return counts
}

func classF1(sums []float64, class int) (f1 float64, inGold bool) {
	var gold, predicted float64
	for other := range outcomes {
		gold += sums[class*outcomes+other]
	}
	for other := range Classes {
		predicted += sums[other*outcomes+class]
	}
	return metric.Share(2*sums[class*outcomes+class], gold+predicted), gold > 0
}

func macroF1(sums []float64) float64 {
	var sum, classes float64
	for class := range Classes {
		if f1, inGold := classF1(sums, class); inGold {
			sum, classes = sum+f1, classes+1
		}
	}
	return metric.Share(sum, classes)
}
