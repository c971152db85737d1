package transfer

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/score"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
)

// The worked cases use windows of three words, whose binomial influence is ¼ ½ ¼.
var worked = transfertest.Documents("ant [bee|A] cow ant [cow|B]", "[bee|A] dog")

// rowOf returns a label's values for ant, bee, cow and dog.
func rowOf(m *Model, label int) (row []float32) {
	h := m.Heads[0]
	for _, word := range []string{"ant", "bee", "cow", "dog"} {
		column, _ := h.Featurizer.Vocabulary.OfTerm(window.Word, word)
		row = append(row, score.ValueAt(h.Scorers.Sparse.Rows, label, column))
	}
	return row
}

func near(got []float32, want ...float64) bool {
	return slices.EqualFunc(got, want, func(a float32, b float64) bool { return math.Abs(float64(a)-b) < 1e-4 })
}

func TestAlgorithm1SumsInfluencesAndNormalisesRows(t *testing.T) {
	m := fit(t, settings(t, baseline, "windows.size=3", "similarity.use=dot"), pair(worked, nil))
	// A has ant ¼, bee ½, cow ¼ and, cut by its document's edge, bee ½, dog ¼.
	if row := rowOf(m, 0); !near(row, 1./7, 4./7, 1./7, 1./7) {
		t.Errorf("row A is %v", row)
	}
	if row := rowOf(m, 1); !near(row, 1./3, 0, 2./3, 0) {
		t.Errorf("row B is %v", row)
	}
}

func TestAlgorithm2WeighsColumnsAndNormalisesRows(t *testing.T) {
	// The source has ant, bee and cow 2/7 each and dog 1/7; the target ant ¾ and bee ¼.
	in := pair(worked, transfertest.Documents("ant ant ant bee"))
	normalised := func(ant, bee, cow, dog float64) []float64 {
		sum := ant + 4*bee + cow + dog
		return []float64{ant / sum, 4 * bee / sum, cow / sum, dog / sum}
	}
	for weighting, want := range map[string][]float64{
		"printed": normalised(2./7*(1-(2./7-0.75)), 2./7*(1-(2./7-0.25)), 0, 0),
		"shift":   normalised(1-2*(2./7-0.75), 1-2*(2./7-0.25), 1-2*2./7, 1-2*1./7),
		"ratio":   normalised(2.625*2.625, 0.875*0.875, 0, 0),
	} {
		cfg := settings(t, baseline, "windows.size=3", "similarity.use=dot", "weighting.use="+weighting, "weighting.params.wf=2")
		if row := rowOf(fit(t, cfg, in), 0); !near(row, want...) {
			t.Errorf("%s: row A is %v, want %v", weighting, row, want)
		}
	}
}

func TestWFChangesPredictionsExceptAsPrinted(t *testing.T) {
	in := bundledPair(t)
	labels := func(weighting, wf string) (all string) {
		m := fit(t, settings(t, baseline, "weighting.use="+weighting, "weighting.params.wf="+wf), in)
		for _, d := range annotate(t, m, in.Target, Options{Given: true}) {
			all += transfertest.Found(d)
		}
		return all
	}
	if labels("shift", "1") == labels("shift", "300") || labels("ratio", "0.1") == labels("ratio", "1") {
		t.Error("WF changed no label")
	}
	if labels("printed", "1") != labels("printed", "4") {
		t.Error("WF did not cancel")
	}
}

func TestAlgorithm3DropsTheSourceDocumentsThatNoTargetIsNear(t *testing.T) {
	sea, farm, court := strings.Repeat("ship sail harbour wave ", 30), strings.Repeat("cow barn plough wheat ", 30), strings.Repeat("judge jury verdict ", 40)
	// Every target document with anything of the farm is mostly of the sea.
	in := pair(transfertest.Documents("[ship|sea] "+sea, "[cow|farm] "+farm), transfertest.Documents(sea+sea, sea+sea+sea+court))
	cfg := settings(t, baseline, "pruner.use=threshold", "pruner.params.tau=0.3", "topics.count=2", "weighting.use=ratio")
	m := fit(t, cfg, in)
	if verdicts := m.Diagnostics.Documents; verdicts[0].Weight != 1 || verdicts[1].Weight != 0 || verdicts[1].Distance < 0.3 {
		t.Errorf("the verdicts are %v", verdicts)
	}
	if got := transfertest.Found(annotate(t, m, pair(nil, transfertest.Documents("cow barn")).Target, Options{})[0]); got != "" {
		t.Errorf("a pruned document still gave %q", got)
	}
	_, err := Fit(transfertest.Quiet(t), settings(t, baseline, "pruner.use=threshold", "topics.count=2", "pruner.params.tau=0"), in)
	if err == nil || !strings.Contains(err.Error(), "smallest distance") {
		t.Errorf("pruning everything gave %v", err)
	}
}

func TestAlgorithm4RanksLabelsByCosine(t *testing.T) {
	d := suggest(t, settings(t, baseline, "windows.size=3"), worked, "bee cow yak elk elk elk", Options{})
	// The first window is bee ¼, cow ½; the second has no known word.
	if transfertest.Found(d) != "bee cow yak|B" || d.Spans[0].Alternatives[0].Label != "A" {
		t.Fatalf("got %+v", d.Spans)
	}
	if scores := []float32{d.Spans[0].Score, d.Spans[0].Alternatives[0].Score}; !near(scores, 4/5., 6/math.Sqrt(5*19)) {
		t.Errorf("the scores are %v", scores)
	}
}

func TestWindowsTumbleByCountOrSentence(t *testing.T) {
	for find, want := range map[string]string{"count": "Bee bee|A; cow. Cow cow|B", "sentences": "Bee bee cow.|A; Cow cow.|B"} {
		cfg := settings(t, baseline, "windows.size=3", "windows.count=2", "windows.find="+find)
		if got := transfertest.Found(suggest(t, cfg, worked, "Bee bee cow. Cow cow.", Options{})); got != want {
			t.Errorf("by %s: got %q, want %q", find, got, want)
		}
	}
}

func TestTiesGoToTheLabelThatSortsFirst(t *testing.T) {
	if got := transfertest.Found(suggest(t, settings(t, baseline), transfertest.Documents("[bee|Z]", "[bee|M]"), "bee", Options{})); got != "bee|M" {
		t.Errorf("got %q", got)
	}
}

func TestEveryNamedStrategyTakesEffect(t *testing.T) {
	in := bundledPair(t)
	run := func(sets ...string) []byte {
		return transfertest.Encoded(annotate(t, fit(t, settings(t, "", sets...), Inputs{Inputs: in.Inputs, Given: true}), in.Target, Options{Given: true}))
	}
	plain := run()
	for _, set := range []string{"influence.use=uniform", "similarity.use=bhattacharyya", "weighting.use=ratio", "pruner.use=soft", "adapter=[{use='priors'}]"} {
		if bytes.Equal(plain, run(set)) {
			t.Errorf("%s changed nothing", set)
		}
	}
}

func TestAStrategyWithoutEffectIsRefused(t *testing.T) {
	for reason, c := range map[string]struct {
		in   Inputs
		sets []string
	}{
		"only a pruner uses it": {pair(worked, worked), []string{"distance.use=cosine"}},
		"training is off":       {pair(worked, worked), []string{"training.enabled=false", "adapter=[{use='priors'}]"}},
		"there is no target":    {Inputs{Inputs: dataset.Inputs{Source: pair(worked, nil).Source}, Given: true}, []string{"weighting.use=idf"}},
	} {
		if _, err := Fit(transfertest.Quiet(t), settings(t, "", c.sets...), c.in); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
	}
}
