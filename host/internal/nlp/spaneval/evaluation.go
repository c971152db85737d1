// Package spaneval scores predicted spans against gold, under the protocols that
// docs/reference/evaluation.md defines.
package spaneval

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/ml/metric"
)

// Evaluation holds every measure of annotation transfer. docs/reference/evaluation.md defines them.
type Evaluation struct {
	Given    Ranking   `json:"given"`
	Windows  Ranking   `json:"windows"`
	Sentence Retrieval `json:"sentence"`
	Exact    Retrieval `json:"exact"`
	// Documents is nil unless the gold has labels on whole documents.
	Documents *Retrieval `json:"documents,omitempty"`
	// Coverage is the share of gold spans whose label the source has, or nil without a source.
	Coverage *float64 `json:"coverage"`
}

// Ranking is the share of N places that have a gold label among their first 1, 5 and 10.
type Ranking struct {
	PPV1  float64 `json:"ppv@1"`
	PPV5  float64 `json:"ppv@5"`
	PPV10 float64 `json:"ppv@10"`
	N     int     `json:"n"`
	// Reach is the share of scored gold spans whose place got any prediction.
	Reach float64 `json:"reach"`
	Breakdown
}

// Retrieval holds micro-averaged figures over N gold pairs of place and label.
type Retrieval struct {
	F1        float64 `json:"f1"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	N         int     `json:"n"`
	Breakdown
}

// Breakdown is the detail behind the figures of one protocol.
type Breakdown struct {
	// CalibrationError is nil unless the predictions have scores from 0 to 1.
	CalibrationError *float64 `json:"calibration_error"`
	// Labels come with the commonest in the gold first.
	Labels     []LabelFigures `json:"labels,omitempty"`
	Confusions []Confusion    `json:"confusions,omitempty"`
}

// LabelFigures says how well one label was predicted.
type LabelFigures struct {
	Label     string  `json:"label"`
	Gold      int     `json:"gold"`
	Predicted int     `json:"predicted"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
}

// commonestConfusions is how many a Breakdown lists.
const commonestConfusions = 20

// Evaluate scores predictions under all protocols. source may be nil; see ReadGold.
// Labels and confusions are listed only for the protocol perLabel, if it is not empty.
func Evaluate(ctx context.Context, gold, predictions, source corpus.Stream, perLabel Protocol) (Evaluation, error) {
	protocols := []Protocol{Given, Windows, Sentence, Exact}
	if perLabel != "" && perLabel != Documents && !slices.Contains(protocols, perLabel) {
		return Evaluation{}, fmt.Errorf("figures per label are for given, windows, sentence, exact or documents, not %q", perLabel)
	}
	g, err := ReadGold(gold, source)
	if err != nil {
		return Evaluation{}, err
	}
	ranking := func(r *Result) Ranking {
		t := r.Total()
		return Ranking{t.Recall(), metric.Share(t.Top5, t.Gold), metric.Share(t.Top10, t.Gold), t.Gold, metric.Share(t.Reached, g.Counted), r.Breakdown(r.Protocol == perLabel)}
	}
	retrieval := func(r *Result) Retrieval {
		t := r.Total()
		return Retrieval{t.F1(), t.Precision(), t.Recall(), t.Gold, r.Breakdown(r.Protocol == perLabel)}
	}
	var e Evaluation
	onSpans := g.Counted > 0 || !g.labelled
	if onSpans {
		results, err := g.Evaluate(ctx, predictions, protocols...)
		if err != nil {
			return Evaluation{}, err
		}
		e = Evaluation{Given: ranking(results[0]), Windows: ranking(results[1]), Sentence: retrieval(results[2]), Exact: retrieval(results[3])}
		ctx = hclog.WithContext(ctx, hclog.NewNullLogger()) // The same documents need no second warning.
	}
	if g.labelled {
		labels, result, err := evaluateDocuments(ctx, gold, predictions, source)
		if err != nil {
			return Evaluation{}, err
		}
		e.Documents = new(retrieval(result))
		if !onSpans {
			g = labels
		}
	}
	if source != nil {
		e.Coverage = new(g.Coverage())
	}
	return e, nil
}

// Breakdown returns the calibration error and, if perLabel is set, the labels and confusions.
func (r *Result) Breakdown(perLabel bool) (b Breakdown) {
	if gap, ok := r.CalibrationError(); ok {
		b.CalibrationError = &gap
	}
	if perLabel {
		for _, label := range r.LabelsByGold() {
			t := r.Labels[label]
			b.Labels = append(b.Labels, LabelFigures{label, t.Gold, t.Predicted, t.Precision(), t.Recall(), t.F1()})
		}
		b.Confusions = r.Confusions(commonestConfusions)
	}
	return b
}
