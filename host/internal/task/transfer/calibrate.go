package transfer

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/postil/postil/host/internal/ml/network"
	"github.com/postil/postil/host/internal/platform/work"
)

const (
	// bothHalves is the most windows in a source of which each half is held out in
	// turn. One half of a larger source says enough.
	bothHalves = 50_000
	// mostHeld is about the most annotations that one trial scores.
	mostHeld = 15_000
	// leastRight is the number of right answers below which trials say too little.
	leastRight = 20
	// These thresholds hold where they do.
	plainPhrase, plainSentence = 0.25, 0.15
	// leastThreshold holds where they say that nothing can be found.
	leastThreshold = 0.02
	// Wariness rises to mostWariness as the held-out annotations with new labels go from a tenth to a fifth.
	mostWariness = 1.2
	// These are the shares of its held-out F1 that a head is expected to keep in another domain.
	phrasesKeep, sentencesKeep = 0.55, 0.8
)

// trial is source lessons as a head that has not seen them scores them. Half of
// the source is held out, and not a tenth, since the target will be stranger still.
type trial struct {
	held    func(lesson int) bool
	head    *head
	lessons []int   // those of the held that are scored
	sheets  []sheet // of each
	due     int     // the labels that the head could have found on them
	unseen  int     // and those that it could not, having no example
}

// calibrate gives the head its judge and its threshold, both learned from the trials.
func (c *course) calibrate(ctx context.Context) error {
	cases, right := c.cases()
	judge := &network.Residual{}
	if right >= leastRight {
		*judge = network.TrainResidual(cases, c.cfg.Seed)
	} else {
		c.log.Info("too few annotations to calibrate on, so scores are rough", "places", c.kind)
	}
	c.head.Judge = judge
	for _, t := range c.trials {
		t.head.Judge = judge
		if err := c.each(ctx, t.sheets, func(sc *scorer, s *sheet) error { sc.judge(t.head, s); return nil }); err != nil {
			return err
		}
	}
	if c.kind.holdsBack() {
		c.head.Threshold = c.threshold(right >= leastRight)
	}
	if c.kind == phrases && len(c.trials) > 0 {
		t := c.trials[0]
		c.head.Wariness = mostWariness * min(1, max(0, 10*float32(t.unseen)/float32(1+t.unseen+t.due)-1))
	}
	return nil
}

// threshold uses that F1 is highest when every answer is given whose probability exceeds half of it.
func (c *course) threshold(calibrated bool) float32 {
	var plain, keeps float32 = plainSentence, sentencesKeep
	if c.kind == phrases {
		plain, keeps = plainPhrase, phrasesKeep
	}
	if !calibrated {
		return plain
	}
	return max(leastThreshold, keeps*bestF1(c.trials)/2)
}

// holdOut runs the trials. Of each two documents in a row, chance gives one to each half.
func (c *course) holdOut(ctx context.Context) error {
	half, documents, windows := make([]int, len(c.source)), 0, 0
	random, first := rand.New(rand.NewPCG(c.cfg.Seed, 2)), 0
	for i, l := range c.source {
		if half[i], windows = -1, windows+len(c.taught[i].places); l.origin != fromLabels {
			if documents%2 == 0 {
				first = random.IntN(2)
			}
			half[i], documents = (first+documents)%2, documents+1
		}
	}
	if documents < 2 {
		return nil
	}
	if c.trials = make([]trial, 2); windows > bothHalves {
		c.trials = c.trials[:1]
	}
	return work.For(ctx, len(c.trials), func(_, i int) error {
		c.trials[i].held = func(lesson int) bool { return half[lesson] == i }
		return c.try(ctx, &c.trials[i])
	})
}

// try builds the head without the held lessons, and scores those.
func (c *course) try(ctx context.Context, t *trial) (err error) {
	taught := func(lesson int) bool { return !t.held(lesson) }
	y := c.syllabus(taught)
	if c.kind == sentences {
		// Half of the examples at twice the weight give scores as high as the whole head's.
		for i := range y.transformed {
			y.transformed[i].Weight *= 2
		}
	}
	if t.head, err = c.rebuilt(ctx, c.head, y); err != nil {
		return err
	}
	if c.cfg.Suggest.Calibrate {
		t.head.Judge = &network.Residual{} // so that it finds as many labels as a judge weighs
	}
	if c.kind == phrases {
		t.head.finder = c.newFinder(taught)
	}
	var held []int
	annotations := 0
	for i, s := range c.taught {
		if t.held(i) {
			held, annotations = append(held, i), annotations+len(s.truth.Columns)
		}
	}
	for i, lesson := range held {
		if i%(1+annotations/mostHeld) != 0 && c.source[lesson].origin != fromReview {
			continue
		}
		t.lessons = append(t.lessons, lesson)
		for _, label := range c.taught[lesson].withoutHints().truth.Columns {
			if t.head.support[label] > 0 {
				t.due++
			} else {
				t.unseen++
			}
		}
	}
	t.sheets = make([]sheet, len(t.lessons))
	scorers := c.model.scorers(ctx) // the other trial runs beside this one
	return work.For(ctx, len(t.lessons), func(worker, i int) error {
		s, l := &t.sheets[i], &c.source[t.lessons[i]]
		if c.kind != phrases {
			*s = c.taught[t.lessons[i]].withoutHints()
			return scorers[worker].score(t.head, s)
		}
		*s = t.head.openSheet(l.Document, c.cfg.Windows)
		s.label(c.marksOf(l))
		return scorers[worker].run(t.head, s)
	})
}

// cases returns the trials' hits for a judge to learn from, and how many are
// right. Of the wrong ones that are plainly so, it takes a weighted sample.
func (c *course) cases() (cases *network.Samples, right int) {
	const leastChance = 0.05
	cases = &network.Samples{}
	random := rand.New(rand.NewPCG(c.cfg.Seed, 1))
	for _, t := range c.trials {
		for i := range t.sheets {
			s := &t.sheets[i]
			c.scorers[0].signals(t.head, s, judged, func(place, rank int, signals []float32) {
				truth, _ := s.truth.Row(place)
				if slices.Contains(truth, s.hits[place][rank].Row) {
					cases.Add(signals, true, 1)
					right++
				} else if chance := max(leastChance, min(1, 10*network.Sigmoid(signals[0]))); random.Float32() < chance {
					cases.Add(signals, false, 1/chance)
				}
			})
		}
	}
	return cases, right
}

// bestF1 returns the trials' F1 at the threshold that suits them best.
func bestF1(trials []trial) float32 {
	type outcome struct {
		probability float32
		right       bool
	}
	var outcomes []outcome
	var a agreement
	for _, t := range trials {
		a.due += float64(t.due)
		for i := range t.sheets {
			s := &t.sheets[i]
			for _, p := range t.head.pick(s, leastThreshold) {
				truth, _ := s.truth.Row(p.place)
				outcomes = append(outcomes, outcome{p.Score, slices.Contains(truth, p.Row)})
			}
		}
	}
	slices.SortStableFunc(outcomes, func(a, b outcome) int { return cmp.Compare(b.probability, a.probability) })
	var best float64
	for _, o := range outcomes {
		if a.picked++; o.right {
			a.right++
		}
		best = max(best, a.f1())
	}
	return float32(best)
}
