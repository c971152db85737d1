package review

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/project"
	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/nlp/encoder/hub"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/transfer"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
)

// The states of learning.
const (
	waiting    = "waiting"
	training   = "training"
	suggesting = "suggesting"
	ready      = "ready"
	failed     = "failed"
)

const noEncoder = "There is no encoder, so suggestions are less accurate: run “postil encoder get” with a network."

// status is what the learner is doing.
type status struct {
	State   string `json:"state"`
	Message string `json:"message,omitempty"`
	Done    int    `json:"done"`
	Total   int    `json:"total"`
	// Learned is the project's count of edits when the last fit began.
	Learned int `json:"learned"`
	// Provisional says that the model is a quick update, which a full fit will replace.
	Provisional bool `json:"provisional"`
	// Encoder is the name of the last model's encoder, or none. Downloading names one that is being fetched, with its size.
	Encoder     string `json:"encoder,omitempty"`
	Downloading string `json:"downloading,omitempty"`

	model int // the last whose suggestions are there
}

// Learner learns whenever its project changes, and gives the unchecked documents new suggestions.
type Learner struct {
	project *project.Project
	cfg     *transfer.Config
	log     hclog.Logger
	index   index
	queue   atomic.Pointer[[]int] // documents by number, the most useful first

	stop    context.CancelFunc
	stopped <-chan struct{}
	running sync.WaitGroup

	mutex   sync.Mutex // It guards the fields below.
	model   *sharedModel
	version string
	fits    int
	status  status
	changed chan struct{} // It is closed when the status changes.
	tried   chan struct{} // It is closed once the first fit has ended, well or not.
}

// Start begins to learn from a project. The caller must close the learner, and then the project.
func Start(ctx context.Context, p *project.Project, cfg *transfer.Config) *Learner {
	l := &Learner{project: p, cfg: cfg, log: hclog.FromContext(ctx), changed: make(chan struct{}), tried: make(chan struct{})}
	l.status = status{State: training, Learned: -1}
	l.version = "0"
	ctx, l.stop = context.WithCancel(l.fitting(ctx))
	l.stopped = ctx.Done()
	l.running.Go(func() { l.queue.CompareAndSwap(nil, new(l.rank(ctx))) })
	l.running.Go(func() { l.run(ctx) })
	return l
}

// fitting returns the context of a fit. It logs only downloads, since each fit would say the rest again.
func (l *Learner) fitting(ctx context.Context) context.Context {
	ctx = hub.WithAnnouncer(ctx, l.announceDownload)
	if l.log.IsDebug() {
		return ctx
	}
	return hclog.WithContext(work.WithTerminal(ctx, nil), hclog.NewNullLogger())
}

func (l *Learner) announceDownload(model string, megabytes int64) (ended func()) {
	l.log.Info("downloading", "model", model, "megabytes", megabytes)
	l.report(func(now *status) { now.Downloading = fmt.Sprintf("%s (%d MB)", model, megabytes) })
	return func() { l.report(func(now *status) { now.Downloading = "" }) }
}

// Close stops learning. No call may be under way.
func (l *Learner) Close() {
	l.stop()
	l.running.Wait()
	l.install(nil)
}

// Project returns the project that is learned from.
func (l *Learner) Project() *project.Project { return l.project }

// run learns until ctx ends. An encoder's first fit may take minutes, so a model without one serves meanwhile.
func (l *Learner) run(ctx context.Context) {
	plain := config.Clone(l.cfg)
	plain.Encoder.Use = encoder.None
	if !transfer.WantsEncoder(l.cfg) {
		l.follow(ctx, l.cfg, "", fit{})
		return
	}
	meanwhile, cancel := context.WithCancel(halfThreads(ctx))
	var interim sync.WaitGroup
	interim.Go(func() {
		l.follow(meanwhile, plain, "The encoder is reading the corpus. Until it is done, suggestions go by words alone.", fit{})
	})
	first := l.fitFirst(ctx)
	cancel()
	interim.Wait()
	switch {
	case ctx.Err() != nil:
		first.model.release()
	case first.err != nil:
		// The fit has refused to do without its encoder, so the interim model goes. The next change tries again.
		l.withdraw(ctx, first.snapshot, training)
		l.follow(ctx, l.cfg, "", first)
	case first.model.Embedder == nil:
		// Later fits may find an encoder in the cache, or refuse for lack of one, but do not each wait for the hub.
		l.log.Warn(noEncoder)
		l.report(func(now *status) { now.Encoder = encoder.None })
		l.follow(hub.WithoutAsking(ctx), l.cfg, noEncoder, first)
	default:
		l.follow(ctx, l.cfg, "", first)
	}
}

// fitFirst fits as soon as there is something to learn from.
func (l *Learner) fitFirst(ctx context.Context) fit {
	for {
		first := l.fullFit(ctx, l.cfg, l.project.Snapshot())
		if !isUnlearnable(first.err) || !l.await(ctx, first.snapshot) {
			return first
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
	in.Target, in.Find, in.Explain, in.Updates = corpus.Of(targets), true, true, true
	return in
}

// bare returns a document without annotations. It is in review, so that it takes no decisions from another with its text.
func bare(d *project.Document) corpus.Document {
	return corpus.Document{ID: d.ID, Text: d.Text, Origin: corpus.Origin{Annotated: true}}
}
