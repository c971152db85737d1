package review

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/postil/postil/host/internal/format/project"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/task/transfer"
)

const (
	// reorderEvery is how often the queue is ordered while a large corpus gets its suggestions.
	// Where ordering is slow, the pause is reorderPauses times as long as that, lest it take all the time.
	reorderEvery, reorderPauses = 5 * time.Second, 10
	// The first diverseHead documents are chosen one by one, among the best diversePool, so that they do not teach the same.
	diverseHead, diversePool = 16, 128
	// openingWords is what opening a document costs, in words read. It keeps the shortest from filling the queue.
	openingWords = 20
	// languageSample documents tell the language, whose stop words teach nothing.
	languageSample = 50
)

// candidate is an unchecked document with what its review would teach.
type candidate struct {
	*entry
	number               int
	annotated            bool
	uncertainty, novelty float64
	utility              float64
}

// reorderWith orders the queue. The documents that a config's selector chooses come first.
func (l *Learner) reorderWith(ctx context.Context, model *transfer.Model) error {
	var queue []int
	if l.cfg.Selector.Named() {
		pool, numbers := model.NewQueue(), map[string]int{}
		for _, d := range l.project.Snapshot().Targets {
			pool.Add(d.Document)
			numbers[d.ID] = d.Number
		}
		chosen, err := pool.Next(ctx, transfer.ReviewBatch)
		if err != nil {
			return err
		}
		for _, id := range chosen {
			queue = append(queue, numbers[id])
		}
	}
	l.queue.Store(new(append(queue, l.rank(ctx)...)))
	return nil
}

// rank orders the unchecked documents by what a document would teach for each word read. That is the sum of two
// measures, each relative to its mean: the entropy of its suggestions (uncertainty sampling), and
// how common those of its content words are that no checked document has (greedy coverage).
// Documents that came with annotations go first, since one check teaches all of those.
func (l *Learner) rank(ctx context.Context) []int {
	s := l.project.Snapshot()
	var sample []string
	for _, d := range s.Targets[:min(languageSample, len(s.Targets))] {
		sample = append(sample, d.Text)
	}
	analyzer, err := text.New(l.cfg.Text, sample...)
	if err != nil {
		return nil // Fitting meets the same error, and reports it.
	}
	frequency := map[uint32]int32{}
	var candidates []candidate
	for _, d := range s.Targets {
		if ctx.Err() != nil {
			return nil
		}
		if !d.Checked {
			c := candidate{entry: l.index.of(d), number: d.Number, annotated: d.PriorMarks() > 0, uncertainty: transfer.Uncertainty(d.Document)}
			candidates = append(candidates, c)
			for _, term := range c.contentTerms(analyzer) {
				frequency[term]++
			}
		}
	}
	cover := func(e *entry) {
		for _, term := range e.contentTerms(analyzer) {
			delete(frequency, term)
		}
	}
	for _, d := range s.Targets {
		if d.Checked {
			cover(l.index.of(d))
		}
	}
	var allUncertainty, allNovelty float64
	for i := range candidates {
		c := &candidates[i]
		c.measureNovelty(frequency)
		allUncertainty += c.uncertainty
		allNovelty += c.novelty
	}
	sort := func(candidates []candidate) {
		for i := range candidates {
			c := &candidates[i]
			c.utility = (ratio(c.uncertainty, allUncertainty) + ratio(c.novelty, allNovelty)) / float64(c.words+openingWords)
		}
		slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.utility, a.utility) })
	}
	sort(candidates)
	pool := candidates[:min(diversePool, len(candidates))]
	for i := 1; i < min(diverseHead, len(pool)); i++ {
		cover(pool[i-1].entry)
		for j := i; j < len(pool); j++ {
			pool[j].measureNovelty(frequency)
		}
		sort(pool[i:])
	}
	var annotated, others []int
	for _, c := range candidates {
		if c.annotated {
			annotated = append(annotated, c.number)
		} else {
			others = append(others, c.number)
		}
	}
	return append(annotated, others...)
}

// measureNovelty sums the logarithm of each word's document frequency, so that a word that no other document has counts for nothing.
func (c *candidate) measureNovelty(frequency map[uint32]int32) {
	c.novelty = 0
	for _, term := range c.content {
		if n := frequency[term]; n > 1 {
			c.novelty += math.Log(float64(n))
		}
	}
}

func ratio(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}

// ordered yields the documents under review: the queue, then any other that is unchecked, and then the checked ones.
func (l *Learner) ordered(s *project.Snapshot) iter.Seq[*project.Document] {
	return func(yield func(*project.Document) bool) {
		queued := map[int]bool{}
		for _, number := range *cmp.Or(l.queue.Load(), new([]int)) {
			d, err := s.Document(number)
			if err != nil || d.Checked || queued[number] {
				continue
			}
			queued[number] = true
			if !yield(d) {
				return
			}
		}
		for _, checked := range []bool{false, true} {
			for _, d := range s.Targets {
				if d.Checked == checked && !queued[d.Number] && !yield(d) {
					return
				}
			}
		}
	}
}
