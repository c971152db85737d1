package review

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/project"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/transfer"
)

const (
	// firstBatch documents get a new model's suggestions before any other: those that a person opens next.
	firstBatch = 8
	// Later batches have about batchBytes of text, so that each takes moments also with an encoder.
	batchBytes = 64 << 10
	// Showing suggestions copies the project's list of documents. So that this takes linear time in all, a
	// large project's batches are shown in about showings steps, and whenever the queue is ordered.
	showings = 64
	// A model suggests for at least minSuggesting before a newer one is fitted, so that a fast reviewer does not starve the rest of the corpus.
	minSuggesting = 300 * time.Millisecond
)

// withdraw takes back the model's suggestions, once all that it learned from is gone or a fit has refused, and enters a state.
func (l *Learner) withdraw(ctx context.Context, s *project.Snapshot, state string) {
	none := map[int]corpus.Document{}
	for _, d := range s.Targets {
		if d.Model > 0 {
			none[d.Number] = corpus.Document{}
		}
	}
	number := l.install(nil)
	l.project.Suggest(number, none)
	l.queue.Store(new(l.rank(ctx)))
	l.report(func(now *status) {
		now.State, now.Message, now.Learned, now.Provisional = state, "", s.Edits, false
		if len(none) > 0 {
			now.model = number
		}
	})
}

// use makes a fit's model the current one, and suggests with it. It stops early once there is more to learn, or superseded says so.
func (l *Learner) use(ctx context.Context, f fit, note string, superseded func() bool) error {
	s, model, number := f.snapshot, f.model.Model, l.install(f.model)
	pending := l.pending()
	l.report(func(now *status) {
		now.State, now.Message, now.Done, now.Total = suggesting, note, 0, len(pending)
		now.Learned, now.Provisional = s.Edits, f.provisional
	})
	start, reorderAt := time.Now(), time.Now().Add(reorderEvery)
	unshown, step := map[int]corpus.Document{}, (len(s.Targets)+len(s.Sources))/showings
	for done := 0; done < len(pending); {
		first := done == 0
		batch := nextBatch(pending[done:], first)
		if err := annotate(ctx, model, batch, unshown); err != nil {
			return err
		}
		done += len(batch)
		now, due := l.project.Snapshot(), time.Now().After(reorderAt)
		outdated := now.Milestones != s.Milestones && time.Since(start) > minSuggesting || now.Edits != s.Edits && due || superseded()
		reorder := outdated || due || done == len(pending)
		if first || reorder || len(unshown) >= step {
			l.project.Suggest(number, unshown)
			clear(unshown)
			l.report(func(now *status) { now.Done, now.model = done, number })
		}
		if reorder {
			began := time.Now()
			if err := l.reorderWith(ctx, model); err != nil || outdated {
				return err
			}
			reorderAt = time.Now().Add(max(reorderEvery, reorderPauses*time.Since(began)))
		}
	}
	l.report(func(now *status) { now.State, now.model = ready, number })
	if l.project.Snapshot().Edits == s.Edits && !f.provisional {
		if err := l.project.SaveSuggestions(); err != nil {
			l.log.Warn("the suggestions are not saved", "error", err)
		}
	}
	return nil
}

// fail reports an error, unless that came of stopping. The next change is learned as usual.
func (l *Learner) fail(ctx context.Context, s *project.Snapshot, err error) {
	if err != nil && ctx.Err() == nil {
		l.log.Error("learning failed", "error", err)
		l.report(func(now *status) {
			now.State, now.Message, now.Learned, now.Provisional = failed, err.Error(), s.Edits, false
		})
	}
}

// pending returns the unchecked documents: the head of the queue, and then those with the oldest suggestions.
func (l *Learner) pending() []*project.Document {
	pending := slices.DeleteFunc(slices.Collect(l.ordered(l.project.Snapshot())), func(d *project.Document) bool { return d.Checked })
	slices.SortStableFunc(pending[min(firstBatch, len(pending)):], func(a, b *project.Document) int { return cmp.Compare(a.Model, b.Model) })
	return pending
}

func nextBatch(pending []*project.Document, first bool) []*project.Document {
	n := 0
	for size := 0; n < len(pending) && size < batchBytes && (!first || n < firstBatch); n++ {
		size += len(pending[n].Text)
	}
	return pending[:n]
}

// annotate adds the documents of a batch, with their suggestions, to annotated.
func annotate(ctx context.Context, model *transfer.Model, batch []*project.Document, annotated map[int]corpus.Document) error {
	results := make([]corpus.Document, len(batch))
	err := work.For(ctx, len(batch), func(_, i int) (err error) {
		results[i], err = model.AnnotateOne(ctx, bare(batch[i]), transfer.Options{})
		return err
	})
	if err != nil {
		return err
	}
	for i, d := range batch {
		annotated[d.Number] = results[i]
	}
	return nil
}
