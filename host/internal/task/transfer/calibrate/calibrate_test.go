package calibrate_test

import (
	"math"
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/ml/network"
	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/calibrate"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/propose"
	"github.com/postil/postil/host/internal/task/transfer/propose/phrase"
	"github.com/postil/postil/host/internal/task/transfer/score"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
)

// untrained returns a calibrator of two labels whose log-odds are the scores.
func untrained() calibrate.Calibrator {
	prior := func(f *calibrate.Features) float32 { return f.Score }
	return calibrate.Calibrator{Network: &network.Residual{}, Prior: prior, MinScore: -100, SeveralLabels: true, Support: []float32{1, 3}}
}

// ranked returns a document with a candidate for each row of scores, in which label 0 comes first.
func ranked(rows ...[]float32) (propose.Batch, score.Ranking) {
	ranking := score.Ranking{Best: make([][]sparse.Hit, len(rows))}
	for i, row := range rows {
		for label, value := range row {
			ranking.Best[i] = append(ranking.Best[i], sparse.Hit{Row: uint32(label), Score: value})
		}
	}
	return propose.Batch{Doc: &dataset.Document{}, Spans: make([]window.Span, len(rows))}, ranking
}

func TestTrainingLearnsHowOftenAnAnswerIsRight(t *testing.T) {
	// The sparse score is always −4, whose prior is so low that most wrong answers are left out of
	// training. Only the second scorer tells those that are right one time in ten from six in ten.
	document := func(second float32) (propose.Batch, score.Ranking) {
		batch, ranking := ranked([]float32{-4})
		ranking.Others = [][]float32{{second}}
		return batch, ranking
	}
	c, learner := untrained(), calibrate.NewLearner(1)
	tenths := []int{1, 6}
	for second, right := range tenths {
		for i := range 1500 {
			batch, ranking := document(float32(second))
			batch.Gold = transfertest.Matrix([]float32{0, 1})
			if i%10 < right {
				batch.Gold = transfertest.Matrix([]float32{1})
			}
			learner.Add(c, batch, ranking)
		}
	}
	var trained bool
	c.Network, trained = learner.Train()
	if !trained || !c.Fits(2, 1, nil) || c.Fits(2, 0, nil) {
		t.Fatalf("trained is %v, with %d features", trained, len(c.Network.Mean))
	}
	for second, right := range tenths {
		if got := c.Probabilities(document(float32(second)))[0][0].Score; math.Abs(float64(got)-float64(right)/10) > 0.07 {
			t.Errorf("answers that are right %d times in ten got %v", right, got)
		}
	}
}

func TestAMentionIsLearnedWhateverItsLabel(t *testing.T) {
	// The tagger cannot tell, and the best label is always wrong, but a high score marks a mention.
	document := func(best float32) (propose.Batch, score.Ranking) {
		batch, ranking := ranked([]float32{best})
		batch.Evidence = []phrase.Evidence{{Tagged: &phrase.Tagged{}}}
		return batch, ranking
	}
	c := untrained()
	var learner calibrate.MentionLearner
	for i := range 2000 {
		batch, ranking := document(float32(i % 2))
		batch.Gold = transfertest.Matrix([]float32{0, float32(i % 2)})
		learner.Add(c, batch, ranking)
	}
	if c.Mentions(document(1)) != nil {
		t.Error("a closed set of labels has mentions")
	}
	c.Mention = learner.Train(1)
	if low, high := c.Mentions(document(0))[0], c.Mentions(document(1))[0]; low > 0.1 || high < 0.9 {
		t.Errorf("got %v and %v", low, high)
	}
	if c.Fits(2, 0, nil) || !c.Fits(2, 0, &phrase.Evidence{Tagged: &phrase.Tagged{}}) {
		t.Error("the network fits only a head with a tagger")
	}
}

func TestAFewAnswersLeaveThePrior(t *testing.T) {
	learner := calibrate.NewLearner(1)
	batch, ranking := ranked([]float32{1})
	batch.Gold = transfertest.Matrix([]float32{1})
	for range 5 {
		learner.Add(untrained(), batch, ranking)
	}
	if got, trained := learner.Train(); trained || got.LogOdds([]float32{0.3}) != 0.3 {
		t.Errorf("trained is %v", trained)
	}
}

func TestFeaturesDescribeALabelAmongTheOthersAndInItsDocument(t *testing.T) {
	var seen []calibrate.Features
	c := untrained()
	c.Prior = func(f *calibrate.Features) float32 {
		seen = append(seen, *f)
		return 0
	}
	c.Probabilities(ranked([]float32{0.5, 0.25}, []float32{2, 1.5}, []float32{1}))
	first, second := seen[2], seen[3] // These are the middle candidate's labels.
	logMass := math.Log(1 + math.Exp(-2))
	for name, pair := range map[string]struct {
		got  []float32
		want []float64
	}{
		"margin":         {[]float32{first.Margin, second.Margin}, []float64{0.5, -0.5}},
		"share":          {[]float32{first.LogShare, second.LogShare}, []float64{-logMass, -2 - logMass}},
		"rank":           {[]float32{first.ReciprocalRank, second.ReciprocalRank}, []float64{1, 0.5}},
		"support":        {[]float32{first.LogSupport, second.LogSupport}, []float64{math.Log(2), math.Log(4)}},
		"best elsewhere": {[]float32{first.BestElsewhere, second.BestElsewhere}, []float64{1, 0.25}},
		"wins elsewhere": {[]float32{first.LogWinsElsewhere, second.LogWinsElsewhere}, []float64{math.Log(2.5), 0}},
		"neighbours":     {[]float32{first.Previous, first.Next, second.Previous, second.Next}, []float64{0.5, 1, 0.25, 0}},
	} {
		if !slices.EqualFunc(pair.got, pair.want, transfertest.Near) {
			t.Errorf("%s: got %v, want %v", name, pair.got, pair.want)
		}
	}
}

func TestThePenaltyLowersUnseenPhrasesAndLiftsKnownOnes(t *testing.T) {
	known := func(logOdds, least float32) phrase.Evidence {
		return phrase.Evidence{Terms: phrase.Entry{Annotated: 1, LogOdds: logOdds}, MinLogOdds: least}
	}
	c := untrained()
	c.UnseenPenalty = 1
	for name, test := range map[string]struct {
		evidence phrase.Evidence
		want     [2]float32 // The log-odds of the two labels, which were 0 and −1.
	}{
		"unseen":           {phrase.Evidence{}, [2]float32{-1, -2}},
		"always annotated": {known(3, -9), [2]float32{1, -1}},
		"often annotated":  {known(0.5, -9), [2]float32{0.5, -1}},
		"seldom annotated": {known(-2, -9), [2]float32{0, -1}},
		"a listed name":    {known(-2, 2), [2]float32{2, -1}},
	} {
		batch, ranking := ranked([]float32{0, -1})
		batch.Evidence = []phrase.Evidence{test.evidence}
		for label, hit := range c.Probabilities(batch, ranking)[0] {
			if want := network.Sigmoid(test.want[label]); hit.Score != want {
				t.Errorf("%s: label %d got %v, want %v", name, label, hit.Score, want)
			}
		}
	}
}

func TestThePenaltyRisesWithTheShareOfNewLabels(t *testing.T) {
	for unseen, want := range map[int]float64{0: 0, 10: 0, 15: 0.6, 20: 1.2, 90: 1.2} {
		if got := calibrate.UnseenPenalty(99-unseen, unseen); !transfertest.Near(got, want) {
			t.Errorf("%d in 100: got %v, want %v", unseen, got, want)
		}
	}
}

func TestBiasesAddUpAndCanChangeTheWinner(t *testing.T) {
	once := untrained().WithBias([]float32{-1, 1})
	got := once.WithBias([]float32{0, 2}).Probabilities(ranked([]float32{1, 0}))[0]
	if want := []sparse.Hit{{Row: 1, Score: network.Sigmoid(3)}, {Row: 0, Score: 0.5}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if !slices.Equal(once.Bias, []float32{-1, 1}) {
		t.Errorf("the first calibrator's bias became %v", once.Bias)
	}
}

func TestExclusiveLabelsShareAProbabilityOfAtMostOne(t *testing.T) {
	c := untrained()
	c.SeveralLabels = false
	got := c.Probabilities(ranked([]float32{2, 2}, []float32{-2, -2}))
	if got[0][0].Score != 0.5 || got[1][0].Score != network.Sigmoid(-2) {
		t.Errorf("got %v", got)
	}
}

func TestACandidateBelowTheLeastScoreGetsNoLabel(t *testing.T) {
	c := untrained()
	c.MinScore = 0.2
	if got := c.Probabilities(ranked([]float32{0.1, 0}, []float32{0.2, 0})); len(got[0]) != 0 || len(got[1]) != 2 {
		t.Errorf("got %v", got)
	}
}

func TestACurveMovesAsFarAsItsPredictionsTell(t *testing.T) {
	start := calibrate.FewSentencesCurve
	probability := func(predictions int) float64 {
		c, learner := untrained().WithCurve(start), calibrate.NewLearner(1)
		for i := range predictions {
			batch, ranking := ranked([]float32{0.6})
			batch.Gold = transfertest.Matrix([]float32{float32(i % 2), 1})
			learner.Add(c, batch, ranking)
		}
		return float64(c.WithCurve(learner.FitCurve(start)).Probabilities(ranked([]float32{0.6}))[0][0].Score)
	}
	if none, few, many := probability(0), probability(10), probability(2000); none < 0.8 || few >= none || few < 0.6 || math.Abs(many-0.5) > 0.02 {
		t.Errorf("where every second answer is right, 0, 10 and 2,000 of them give %v, %v and %v", none, few, many)
	}
}
