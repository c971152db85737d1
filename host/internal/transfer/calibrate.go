package transfer

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/postil/postil/host/internal/learn"
	"github.com/postil/postil/host/internal/work"
)

var (
	folds = 2
	// foldBudget is how many windows all folds together are trained on. A large
	// source runs fewer folds, each of which has more to say.
	foldBudget = 60_000
	// leastRight is the number of right answers below which the folds say too little.
	leastRight = 20
	// plainThreshold holds where they do.
	plainThreshold float32 = 0.15
)

// trial is held-out documents as a head that has not seen them scores them.
type trial struct {
	head   *head
	sheets []sheet
	due    int // the labels that it could have found
}

// calibrate gives the head its judge and its threshold, both learned from source
// documents that were held out of training.
func (c *course) calibrate(ctx context.Context) error {
	c.head.Judge, c.head.Threshold = &learn.Judge{}, plainThreshold
	trials, err := c.holdOut(ctx)
	if err != nil {
		return err
	}
	cases, right := c.cases(trials)
	if right < leastRight {
		c.log.Debug("too few annotations to calibrate on", "right", right)
		return nil
	}
	*c.head.Judge = learn.TrainJudge(cases, c.cfg.Seed)
	if !c.kind.holdsBack() {
		return nil
	}
	for _, t := range trials {
		t.head.Judge = c.head.Judge
		if err := c.each(ctx, t.sheets, func(sc *scorer, s *sheet) error { sc.judge(t.head, s); return nil }); err != nil {
			return err
		}
	}
	c.head.Threshold = bestThreshold(trials)
	return nil
}

var blockFolds = 0
var invert = 0

func (c *course) holdOut(ctx context.Context) ([]trial, error) {
	foldOf, documents, windows := make([]int, len(c.source)), 0, 0
	for i, l := range c.source {
		foldOf[i], windows = -1, windows+len(c.taught[i].places)
		if l.origin != fromLabels && c.weights[i] > 0 {
			foldOf[i], documents = documents%folds, documents+1
			if blockFolds > 0 {
				foldOf[i] = i * folds / len(c.source)
			}
		}
	}
	if documents < 2 {
		return nil, nil
	}
	trials := make([]trial, max(1, min(folds, documents, (foldBudget+windows/2)/max(1, windows))))
	held := func(i, fold int) bool { return foldOf[i] >= 0 && (foldOf[i] == fold) != (invert > 0) }
	finders := make([]head, len(trials))
	err := work.For(ctx, len(trials), func(_, fold int) error {
		if finders[fold] = *c.head; c.kind == phrases {
			finders[fold].finder = c.newFinder(func(i int) bool { return !held(i, fold) })
		}
		return nil
	})
	for fold := 0; err == nil && fold < len(trials); fold++ {
		trials[fold], err = c.try(ctx, &finders[fold], func(i int) bool { return held(i, fold) })
	}
	return trials, err
}

// try builds the head without the held lessons, and scores those.
func (c *course) try(ctx context.Context, h *head, held func(lesson int) bool) (t trial, err error) {
	if t.head, err = c.rebuilt(ctx, h, c.syllabus(func(i int) bool { return !held(i) })); err != nil {
		return t, err
	}
	t.head.Judge = nil
	var lessons []int
	for i, s := range c.taught {
		if held(i) {
			lessons = append(lessons, i)
			for _, label := range s.withoutHints().truth.Columns {
				if t.head.support[label] > 0 {
					t.due++
				}
			}
		}
	}
	t.sheets = make([]sheet, len(lessons))
	return t, work.For(ctx, len(lessons), func(worker, i int) error {
		s := &t.sheets[i]
		if c.kind != phrases {
			*s = c.taught[lessons[i]].withoutHints()
			return c.scorers[worker].score(t.head, s)
		}
		l := &c.source[lessons[i]]
		*s = t.head.openSheet(l.Document, c.cfg.Windows)
		s.label(c.marksOf(l))
		return c.scorers[worker].run(t.head, s)
	})
}

// cases returns the trials' hits for a judge to learn from, and how many are
// right. Of the wrong ones that are plainly so, it takes a weighted sample.
func (c *course) cases(trials []trial) (cases *learn.Cases, right int) {
	const leastChance = 0.05
	cases = &learn.Cases{}
	random := rand.New(rand.NewPCG(c.cfg.Seed, 1))
	for _, t := range trials {
		for i := range t.sheets {
			s := &t.sheets[i]
			c.scorers[0].signals(t.head, s, func(place, rank int, signals []float32) {
				truth, _ := s.truth.Row(place)
				switch chance := max(leastChance, min(1, 10*learn.Sigmoid(signals[0]))); {
				case rank >= judged:
				case slices.Contains(truth, s.hits[place][rank].Row):
					cases.Add(signals, true, 1)
					right++
				case skipUnseen > 0 && len(truth) > 0 && t.head.support[truth[0]] == 0:
				case random.Float32() < chance:
					cases.Add(signals, false, 1/chance)
				}
			})
		}
	}
	return cases, right
}

var skipUnseen = 0

// bestThreshold returns the probability at which the trials' F1 is highest,
// taking the middle of the range in which it is within a hundredth of that.
func bestThreshold(trials []trial) float32 {
	type outcome struct {
		probability float32
		right       bool
	}
	var outcomes []outcome
	due := 0
	for _, t := range trials {
		due += t.due
		for i := range t.sheets {
			s := &t.sheets[i]
			for _, pick := range t.head.pick(s, 0.01) {
				truth, _ := s.truth.Row(pick.place)
				outcomes = append(outcomes, outcome{pick.Score, slices.Contains(truth, pick.Row)})
			}
		}
	}
	if len(outcomes) == 0 {
		return plainThreshold
	}
	slices.SortStableFunc(outcomes, func(a, b outcome) int { return cmp.Compare(b.probability, a.probability) })
	f1, right := make([]float32, len(outcomes)), 0
	for i, o := range outcomes {
		if o.right {
			right++
		}
		f1[i] = 2 * float32(right) / float32(due+i+1)
	}
	// For calibrated probabilities the best threshold is half the best F1.
	return slices.Max(f1) / 2 * thresholdScale
}

var thresholdScale float32 = 1
