package review

import (
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/project"
	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/nlp/encoder/vectorcache"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/transfer"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
)

const (
	// settleTime is how long single decisions gather before they are learned. A checked document is learned at once.
	settleTime = time.Second
)

// The states of learning.
const (
	waiting    = "waiting"
	training   = "training"
	suggesting = "suggesting"
	ready      = "ready"
	failed     = "failed"
)

// status is what the learner is doing.
type status struct {
	State   string `json:"state"`
	Message string `json:"message,omitempty"`
	Done    int    `json:"done"`
	Total   int    `json:"total"`
	// Learned is the project's count of edits when the last fit began.
	Learned int `json:"learned"`

	model int // the last whose suggestions are there
}

// Learner fits a new model whenever its project changes, and gives the unchecked documents its suggestions.
type Learner struct {
	project *project.Project
	cfg     *transfer.Config
	log     hclog.Logger
	index   index
	queue   atomic.Pointer[[]int] // documents by number, the most useful first

	stop    context.CancelFunc
	running sync.WaitGroup

	mutex   sync.Mutex // It guards the fields below.
	model   *sharedModel
	fits    int
	status  status
	changed chan struct{} // It is closed when the status changes.
	tried   chan struct{} // It is closed once the first fit has ended, well or not.
}

// sharedModel is closed when its last user is done.
type sharedModel struct {
	*transfer.Model
	version string
	users   sync.WaitGroup
}

// Start begins to learn from a project. The caller must close the learner, and then the project.
func Start(ctx context.Context, p *project.Project, cfg *transfer.Config) *Learner {
	l := &Learner{project: p, cfg: cfg, log: hclog.FromContext(ctx), changed: make(chan struct{}), tried: make(chan struct{})}
	l.status = status{State: training, Learned: -1}
	ctx, l.stop = context.WithCancel(l.fitting(ctx))
	l.running.Go(func() { l.queue.CompareAndSwap(nil, new(l.rank(ctx))) })
	l.running.Go(func() { l.run(ctx) })
	return l
}

// fitting returns the context of a fit. It logs nothing, since each fit would say the same again.
func (l *Learner) fitting(ctx context.Context) context.Context {
	ctx = encoder.WithCacheDir(ctx, l.vectorsDir())
	if l.log.IsDebug() {
		return ctx
	}
	return hclog.WithContext(work.WithTerminal(ctx, nil), hclog.NewNullLogger())
}

// vectorsDir is where the project keeps its vectors. They are as private as its texts.
func (l *Learner) vectorsDir() string { return l.project.Path() + "-vectors" }

// dropVectors deletes all vectors, since the cache does not know which came from a removed document.
func (l *Learner) dropVectors() error {
	err := vectorcache.Clear(l.vectorsDir())
	_ = os.Remove(l.vectorsDir()) // There may be no folder.
	return err
}

// Close stops learning. No call may be under way.
func (l *Learner) Close() {
	l.stop()
	l.running.Wait()
	l.install(nil)
	if l.project.Snapshot().Removals > 0 {
		_ = l.dropVectors() // The removal has reported any error.
	}
}

// Project returns the project that is learned from.
func (l *Learner) Project() *project.Project { return l.project }

// run learns until ctx ends. An encoder's first fit may take minutes, so a model without one serves meanwhile.
func (l *Learner) run(ctx context.Context) {
	plain := config.Clone(l.cfg)
	plain.Encoder.Use = encoder.None
	if l.cfg.Encoder.Use == encoder.None || l.cfg.Encoder.Use == encoder.Auto && !l.cfg.Training.Enabled {
		l.follow(ctx, l.cfg, "")
		return
	}
	meanwhile, cancel := context.WithCancel(ctx)
	var interim sync.WaitGroup
	interim.Go(func() {
		l.follow(meanwhile, plain, "The encoder is reading the corpus. Until it is done, suggestions go by words alone.")
	})
	s, model, err := l.fitFirst(ctx)
	cancel()
	interim.Wait()
	switch {
	case ctx.Err() != nil:
		if model != nil {
			model.Close()
		}
	case err != nil:
		l.log.Warn("running without an encoder", "reason", err)
		l.follow(ctx, plain, "Suggestions go by words alone, since the encoder failed: "+err.Error())
	case model.Embedder == nil:
		model.Close()
		const message = "There is no encoder, so suggestions are less accurate: run “postil encoder get” with a network."
		l.log.Warn(message)
		l.follow(ctx, plain, message)
	default:
		l.fail(ctx, s, l.use(ctx, s, model, ""))
		if l.await(ctx, s) {
			l.follow(ctx, l.cfg, "")
		}
	}
}

// fitFirst fits as soon as there is something to learn from.
func (l *Learner) fitFirst(ctx context.Context) (*project.Snapshot, *transfer.Model, error) {
	for {
		s := l.project.Snapshot()
		model, err := transfer.Fit(ctx, l.cfg, inputs(s))
		if !isUnlearnable(err) || !l.await(ctx, s) {
			return s, model, err
		}
	}
}

func isUnlearnable(err error) bool {
	return errors.Is(err, dataset.ErrEmptySource) || errors.Is(err, dataset.ErrUnannotatedSource)
}

// inputs returns what `transfer --reviewed` would learn from.
func inputs(s *project.Snapshot) (in transfer.Inputs) {
	var targets, reviewed []corpus.Document
	for _, d := range s.Targets {
		targets = append(targets, bare(d))
		if decided := d.WithSuggestions(nil, nil); d.Checked || decided.CountDecisions() > 0 {
			reviewed = append(reviewed, decided)
		}
	}
	in.Source, in.Reviewed, in.Labels = project.Corpus(s.Sources), corpus.Of(reviewed), s.Table()
	in.Target, in.Find, in.Explain = corpus.Of(targets), true, true
	return in
}

// bare returns a document without annotations. It is in review, so that it takes no decisions from another with its text.
func bare(d *project.Document) corpus.Document {
	return corpus.Document{ID: d.ID, Text: d.Text, Origin: corpus.Origin{Annotated: true}}
}

// follow fits with cfg after each change, until ctx ends. The note is shown beside the state.
func (l *Learner) follow(ctx context.Context, cfg *transfer.Config, note string) {
	var learned *project.Snapshot
	for {
		s := l.project.Snapshot()
		if learned != nil && s.Removals != learned.Removals {
			_ = l.dropVectors() // A fit that was under way may have written more. The removal has reported any error.
		}
		l.report(func(now *status) { now.State, now.Message = training, note })
		fitting, cancel := context.WithCancel(ctx)
		if learned != nil && s.Milestones == learned.Milestones {
			// Only single decisions are new, and a checked document should not wait for those.
			go func() {
				l.until(fitting, nil, func(now *project.Snapshot) bool { return now.Milestones != s.Milestones })
				cancel()
			}()
		}
		model, err := transfer.Fit(fitting, cfg, inputs(s))
		cancel()
		learned = s
		switch {
		case err == nil:
			l.fail(ctx, s, l.use(ctx, s, model, note))
		case errors.Is(err, context.Canceled):
		case isUnlearnable(err):
			l.withdraw(ctx, s)
		default:
			l.fail(ctx, s, err)
		}
		if !l.await(ctx, s) {
			return
		}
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
