package decode_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/decode"
	"github.com/postil/postil/host/internal/task/transfer/propose"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
)

// candidate is a run of the words "a b c d e", with its labels, best first.
type candidate struct {
	lo, hi int
	labels []sparse.Hit
}

func at(lo, hi int, label uint32, probability float32, further ...sparse.Hit) candidate {
	return candidate{lo, hi, append([]sparse.Hit{{Row: label, Score: probability}}, further...)}
}

func TestDecoding(t *testing.T) {
	doc := &transfertest.Analysed(t, "[a|A] b c d e")[0]
	several := []candidate{at(0, 1, 0, 0.9, sparse.Hit{Row: 1, Score: 0.5}, sparse.Hit{Row: 2, Score: 0.4}), at(1, 2, 1, 0.4)}
	overlapping := []candidate{at(0, 2, 0, 0.6), at(1, 3, 0, 0.9), at(2, 3, 1, 0.7), at(3, 4, 0, 0.5)}
	inARow := []candidate{at(0, 1, 0, 0.6), at(1, 2, 0, 0.9), at(2, 3, 0, 0.1), at(3, 4, 0, 0.7), at(4, 5, 1, 0.8)}
	for name, c := range map[string]struct {
		decoder    decode.Decoder
		candidates []candidate
		want       string
	}{
		"forced choice":        {decode.Decoder{}, []candidate{at(0, 1, 1, -0.5)}, "a|1|-0.5"},
		"threshold":            {decode.Decoder{Threshold: 0.5}, several, "a|0|0.9"},
		"several labels":       {decode.Decoder{Threshold: 0.5, SeveralLabels: true}, several, "a|0|0.9; a|1|0.5"},
		"several, no overlaps": {decode.Decoder{Threshold: 0.5, SeveralLabels: true, SuppressOverlaps: true}, several, "a|0|0.9; a|1|0.5"},
		"overlaps":             {decode.Decoder{SuppressOverlaps: true}, overlapping, "b c|0|0.9; d|0|0.5"},
		"nested labels":        {decode.Decoder{SuppressOverlaps: true, Nested: true}, overlapping, "b c|0|0.9; c|1|0.7; d|0|0.5"},
		"merging":              {decode.Decoder{Threshold: 0.5, MergeAdjacent: true}, inARow, "a b|0|0.9; d|0|0.7; e|1|0.8"},
		"merging each label":   {decode.Decoder{Threshold: 0.4, SeveralLabels: true, MergeAdjacent: true}, several, "a|0|0.9; a b|1|0.5; a|2|0.4"},
	} {
		batch := propose.Batch{Doc: doc}
		var labels [][]sparse.Hit
		for _, one := range c.candidates {
			batch.Spans = append(batch.Spans, doc.Over(window.Run{Lo: one.lo, Hi: one.hi}))
			labels = append(labels, one.labels)
		}
		var all []string
		for _, s := range c.decoder.Decode(batch, labels, nil) {
			all = append(all, fmt.Sprintf("%s|%d|%v", s.Of(doc.Text), s.Row, s.Score))
		}
		if got := strings.Join(all, "; "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTheThresholdIsHalfOfTheBestF1ThatIsRetained(t *testing.T) {
	// Of four gold labels, the likeliest four suggestions find three, for the best F1 of 0.75.
	outcomes := []decode.Outcome{{Probability: 0.1}, {Probability: 0.9, Right: true}, {Probability: 0.7}, {Probability: 0.5, Right: true}, {Probability: 0.8, Right: true}}
	rule := decode.ThresholdRule{Retained: 0.8}
	if got := rule.Choose(outcomes, 4); !transfertest.Near(got, 0.3) {
		t.Errorf("got %v, want 0.3", got)
	}
	if got := rule.Choose(outcomes[:1], 4); got != decode.MinThreshold {
		t.Errorf("with nothing right, got %v", got)
	}
}
