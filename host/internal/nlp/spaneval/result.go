package spaneval

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/ml/metric"
)

// Tally counts gold, predicted and rightly predicted pairs of place and label. For
// a whole document under a ranked protocol, Gold counts the places.
type Tally struct {
	Gold, Predicted, Right int
	// Top5 and Top10 count the places that have a gold label among that many.
	Top5, Top10 int
	// Reached counts the gold spans at a place with a prediction, under a ranked protocol.
	Reached int
}

// Precision is Right / Predicted.
func (t Tally) Precision() float64 { return metric.Share(t.Right, t.Predicted) }

// Recall is Right / Gold.
func (t Tally) Recall() float64 { return metric.Share(t.Right, t.Gold) }

// F1 is 2 Right / (Gold + Predicted).
func (t Tally) F1() float64 { return metric.Share(2*t.Right, t.Gold+t.Predicted) }

// Confusion counts the places that had one label and wrongly got another.
type Confusion struct {
	Gold      string `json:"gold"`
	Predicted string `json:"predicted"`
	Count     int    `json:"count"`
}

// Bin sums the predictions whose scores lie in one tenth of the range from 0 to 1.
type Bin struct {
	Count, Right int
	Scores       float64
}

// Result holds the counts for a corpus of predictions under one protocol.
type Result struct {
	Protocol  Protocol
	Documents []Tally
	Labels    map[string]Tally
	Bins      [10]Bin

	confusions map[[2]string]int
	outOfRange bool // some score lies outside 0 to 1
}

func newResult(protocol Protocol) *Result {
	return &Result{Protocol: protocol, Labels: map[string]Tally{}, confusions: map[[2]string]int{}}
}

// add counts one document.
func (r *Result) add(places []Place, gold, predicted []corpus.Span) {
	var total Tally
	want, got := map[string]bool{}, map[string]float32{}
	reached := make([]bool, len(gold))
	for _, place := range places {
		clear(want)
		clear(got)
		for _, j := range place.Gold {
			want[gold[j].Label] = true
		}
		for _, j := range place.Predicted {
			if score, ok := got[predicted[j].Label]; !ok || predicted[j].Score > score {
				got[predicted[j].Label] = predicted[j].Score
			}
		}
		right := r.addLabels(want, got)
		total.Predicted += len(got)
		total.Right += right
		if !r.Protocol.Ranked() {
			total.Gold += len(want)
			continue
		}
		total.Gold++
		for _, j := range place.Predicted {
			rank := slices.IndexFunc(predicted[j].Alternatives, func(a corpus.Alternative) bool { return want[a.Label] }) + 2
			total.Top5 += metric.Count(right > 0 || 1 < rank && rank <= 5)
			total.Top10 += metric.Count(right > 0 || 1 < rank && rank <= 10)
			for _, k := range place.Gold {
				total.Reached += metric.Count(!reached[k])
				reached[k] = true
			}
		}
	}
	r.Documents = append(r.Documents, total)
}

// addLabels counts one place by label and score, and returns how many labels are right.
func (r *Result) addLabels(want map[string]bool, got map[string]float32) (right int) {
	missed := ""
	for label := range want {
		tally := r.Labels[label]
		tally.Gold++
		r.Labels[label] = tally
		if _, found := got[label]; !found && (missed == "" || label < missed) {
			missed = label
		}
	}
	for _, label := range slices.Sorted(maps.Keys(got)) {
		score, hit := float64(got[label]), metric.Count(want[label])
		right += hit
		tally := r.Labels[label]
		tally.Predicted++
		tally.Right += hit
		r.Labels[label] = tally
		if hit == 0 && missed != "" {
			r.confusions[[2]string{missed, label}]++
		}
		if score < 0 || score > 1 {
			r.outOfRange = true
			continue
		}
		bin := &r.Bins[min(int(score*float64(len(r.Bins))), len(r.Bins)-1)]
		bin.Count++
		bin.Right += hit
		bin.Scores += score
	}
	return right
}

// Total adds up the documents.
func (r *Result) Total() (total Tally) {
	for _, t := range r.Documents {
		total = Tally{total.Gold + t.Gold, total.Predicted + t.Predicted, total.Right + t.Right,
			total.Top5 + t.Top5, total.Top10 + t.Top10, total.Reached + t.Reached}
	}
	return total
}

// CalibrationError returns the expected calibration error (ECE): Σ |scores − right|
// over the bins, divided by the number of predictions. There is none if they have
// no scores, or any outside 0 to 1.
func (r *Result) CalibrationError() (float64, bool) {
	var gap, scores float64
	n := 0
	for _, bin := range r.Bins {
		gap += math.Abs(bin.Scores - float64(bin.Right))
		scores += bin.Scores
		n += bin.Count
	}
	return metric.Share(gap, float64(n)), scores > 0 && !r.outOfRange
}

// Confusions returns up to n confusions, the commonest first. A wrong label is
// taken to stand for the missed one at its place that sorts first.
func (r *Result) Confusions(n int) []Confusion {
	found := make([]Confusion, 0, len(r.confusions))
	for pair, count := range r.confusions {
		found = append(found, Confusion{pair[0], pair[1], count})
	}
	slices.SortFunc(found, func(a, b Confusion) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Gold, b.Gold), cmp.Compare(a.Predicted, b.Predicted))
	})
	return found[:min(n, len(found))]
}

// LabelsByGold returns the keys of Labels, the commonest in the gold first.
func (r *Result) LabelsByGold() []string {
	return slices.SortedFunc(maps.Keys(r.Labels), func(a, b string) int {
		return cmp.Or(r.Labels[b].Gold-r.Labels[a].Gold, cmp.Compare(a, b))
	})
}

// ScoresOf returns results on one gold as measures for the bootstrap: PPV for a
// ranked protocol, and otherwise F1, precision and recall under its name.
func ScoresOf(results ...*Result) *metric.Scores {
	scores := &metric.Scores{Unit: "documents", Units: make([][]float64, len(results[0].Documents))}
	for _, r := range results {
		gold := len(scores.Units[0])
		predicted, right, top5, top10 := gold+1, gold+2, gold+3, gold+4
		for i, t := range r.Documents {
			scores.Units[i] = append(scores.Units[i], float64(t.Gold), float64(t.Predicted), float64(t.Right), float64(t.Top5), float64(t.Top10))
		}
		if r.Protocol.Ranked() {
			scores.Measures = append(scores.Measures, metric.Ratio("ppv@1", right, gold), metric.Ratio("ppv@5", top5, gold), metric.Ratio("ppv@10", top10, gold))
			continue
		}
		name := string(r.Protocol)
		f1 := metric.Measure{Name: name + "-f1", Of: func(sums []float64) float64 { return metric.Share(2*sums[right], sums[gold]+sums[predicted]) }}
		scores.Measures = append(scores.Measures, f1, metric.Ratio(name+"-precision", right, predicted), metric.Ratio(name+"-recall", right, gold))
	}
	return scores
}
