package review

import (
	"context"
	"errors"
	"time"

	"github.com/postil/postil/host/internal/format/project"
	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/transfer"
)

// settleTime is how long single decisions gather before they are learned. A checked document is learned at once.
const settleTime = time.Second

// quickFit is the time of a full fit below which an update is not worth making. Tests lower it.
var quickFit = 500 * time.Millisecond

// fit is what was learned from a snapshot: a model that its receiver must release, or an error.
type fit struct {
	snapshot    *project.Snapshot
	model       *sharedModel
	err         error
	took        time.Duration
	provisional bool
}

// fullFit fits the model of `transfer --reviewed`.
func (l *Learner) fullFit(ctx context.Context, cfg *transfer.Config, s *project.Snapshot) fit {
	start := time.Now()
	model, free, err := l.fitModel(ctx, cfg, s, inputs(s))
	if err != nil {
		return fit{snapshot: s, err: err}
	}
	return fit{snapshot: s, model: share(model, free), took: time.Since(start)}
}

// updates reports whether a change is first learned by an update of this fit.
func (f fit) updates() bool { return f.model != nil && f.model.CanUpdate() && f.took >= quickFit }

// update starts from a full fit each time, so that the errors of updates do not add up.
func (f fit) update(ctx context.Context, s *project.Snapshot) fit {
	model, err := f.model.Update(ctx, inputs(s))
	if err != nil {
		return fit{snapshot: s, err: err}
	}
	return fit{snapshot: s, model: share(model, f.model.hold().release), provisional: true}
}

// follower keeps a learner's model up with its project. Each change is learned by a full fit
// in the background. Where that is slow, an update of the last full fit serves meanwhile.
type follower struct {
	*Learner
	settings *transfer.Config
	note     string // It is shown beside the state.

	base  fit               // The last full fit.
	shown *project.Snapshot // What was last learned with base, or nil.

	// These belong to the full fit that is under way. Without one, ended is nil.
	ended  chan struct{}
	result fit
}

// follow learns with cfg until ctx ends. It takes over the first fit, which may be the zero value.
func (l *Learner) follow(ctx context.Context, cfg *transfer.Config, note string, first fit) {
	f := &follower{Learner: l, settings: cfg, note: note, base: first}
	for ctx.Err() == nil {
		s := l.project.Snapshot()
		f.learn(ctx, s)
		waiting, cancel := context.WithCancel(ctx)
		go func(ended <-chan struct{}) {
			select {
			case <-ended:
				cancel()
			case <-waiting.Done():
			}
		}(f.ended)
		l.await(waiting, s)
		cancel()
		if f.hasEnded() {
			f.collect()
		}
	}
	if f.ended != nil {
		f.collect()
	}
	f.base.model.release()
}

// learn gives the suggestions of the best model of s that can be had soon, and sees that a full fit follows.
func (f *follower) learn(ctx context.Context, s *project.Snapshot) {
	next, behind := f.base, f.base.snapshot == nil || f.base.snapshot.Edits != s.Edits
	fresh := f.shown == nil && next.snapshot != nil
	if behind && (f.shown == nil || f.shown.Edits != s.Edits) && f.base.updates() {
		f.announce()
		next, fresh = f.base.update(ctx, s), true
		defer next.model.release()
	}
	if behind && f.ended == nil {
		f.refit(ctx, s)
	}
	if fresh {
		f.shown = next.snapshot
		f.show(ctx, next)
	}
	if f.shown == nil || f.shown.Edits != s.Edits {
		f.announce()
	}
}

func (f *follower) announce() {
	f.report(func(now *status) { now.State, now.Message = training, f.note })
}

func (f *follower) show(ctx context.Context, next fit) {
	switch {
	case next.err == nil:
		f.tellEncoder(next.model.Embedder.Name())
		f.fail(ctx, next.snapshot, f.use(ctx, next, f.note, f.hasEnded))
	case isUnlearnable(next.err):
		f.withdraw(ctx, next.snapshot, waiting)
	case errors.Is(next.err, encoder.ErrUnavailable):
		f.withdraw(ctx, next.snapshot, training) // The last model would go on suggesting where a fit has refused to.
		f.fail(ctx, next.snapshot, next.err)
	default:
		f.fail(ctx, next.snapshot, next.err)
	}
}

// tellEncoder says which encoder makes the suggestions. Each full fit resolves auto anew,
// so other labels may call for another encoder, which may not be had.
func (f *follower) tellEncoder(name string) {
	before, _ := f.watch()
	f.report(func(now *status) { now.Encoder = name })
	switch {
	case !transfer.WantsEncoder(f.settings) || name == before.Encoder:
	case name == encoder.None:
		f.note = noEncoder
		f.log.Warn(noEncoder)
	default:
		f.note = ""
		f.log.Info("chose the encoder", "encoder", name)
	}
}

// refit starts a full fit.
func (f *follower) refit(ctx context.Context, s *project.Snapshot) {
	last, ended := f.base.snapshot, make(chan struct{})
	if f.base.updates() {
		ctx = halfThreads(ctx) // The other threads are left to the updates.
	}
	ctx, cancel := context.WithCancel(ctx)
	if last != nil && s.Milestones == last.Milestones {
		// Only single decisions are new, and a checked document should not wait for those.
		go func() {
			f.until(ctx, nil, func(now *project.Snapshot) bool { return now.Milestones != s.Milestones })
			cancel()
		}()
	}
	f.ended = ended
	go func() {
		defer close(ended)
		defer cancel()
		f.result = f.fullFit(ctx, f.settings, s)
	}()
}

func halfThreads(ctx context.Context) context.Context {
	return work.WithThreads(ctx, (work.Threads(ctx)+1)/2)
}

func (f *follower) hasEnded() bool {
	select {
	case <-f.ended:
		return true
	default:
		return false
	}
}

// collect waits for the full fit that is under way, and makes it the base unless it was cancelled.
func (f *follower) collect() {
	<-f.ended
	f.ended = nil
	if !errors.Is(f.result.err, context.Canceled) {
		f.base.model.release()
		f.base, f.shown = f.result, nil
	}
}

// until waits for a snapshot that meets a condition, or for the timer, which may be nil.
func (l *Learner) until(ctx context.Context, timer <-chan time.Time, met func(now *project.Snapshot) bool) {
	for s := l.project.Snapshot(); !met(s); s = l.project.Snapshot() {
		select {
		case <-s.Replaced():
		case <-timer:
			return
		case <-ctx.Done():
			return
		}
	}
}

// await waits until there is more to learn than s has, and reports whether ctx goes on.
func (l *Learner) await(ctx context.Context, s *project.Snapshot) bool {
	l.until(ctx, nil, func(now *project.Snapshot) bool { return now.Edits != s.Edits })
	l.until(ctx, time.After(settleTime), func(now *project.Snapshot) bool { return now.Milestones != s.Milestones })
	return ctx.Err() == nil
}
