package review

import (
	"context"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/project"
	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/task/transfer"
)

// sharedModel counts its holders, and is freed when the last has released it. Nil stands for no model.
type sharedModel struct {
	*transfer.Model
	holders atomic.Int32
	free    func()
}

// share returns a model whose one holder is the caller.
func share(model *transfer.Model, free func()) *sharedModel {
	return (&sharedModel{Model: model, free: free}).hold()
}

func (m *sharedModel) hold() *sharedModel {
	if m != nil {
		m.holders.Add(1)
	}
	return m
}

func (m *sharedModel) release() {
	if m != nil && m.holders.Add(-1) == 0 {
		m.free()
	}
}

// fitModel fits on the inputs of a snapshot, and keeps the vectors with the project. The caller must call free, unless there is an error.
func (l *Learner) fitModel(ctx context.Context, cfg *transfer.Config, s *project.Snapshot, in transfer.Inputs) (model *transfer.Model, free func(), err error) {
	// A document may be removed while the model has its vectors open. The project's Close reports any that stay.
	dropOld := func() { _ = l.project.DropOldVectors() }
	defer dropOld()
	model, err = transfer.Fit(encoder.WithCacheDir(ctx, l.project.VectorsDir(s)), cfg, in)
	return model, func() {
		model.Close()
		dropOld()
	}, err
}

// install replaces the current model by another, which may be nil, and returns that one's number.
func (l *Learner) install(model *sharedModel) int {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.model.release()
	l.model, l.version = model.hold(), strconv.FormatInt(time.Now().UnixMilli(), 10)
	l.fits++
	return l.fits
}

// report changes the status, and wakes those who wait for news.
func (l *Learner) report(change func(now *status)) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	before := l.status
	change(&l.status)
	if before.Learned < 0 && l.status.Learned >= 0 {
		close(l.tried)
	}
	if l.status != before {
		close(l.changed)
		l.changed = make(chan struct{})
	}
}

// watch returns the status, and a channel that is closed when it changes.
func (l *Learner) watch() (status, <-chan struct{}) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.status, l.changed
}

// Version identifies the current model, also across restarts.
func (l *Learner) Version() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.version
}

// HasEncoder reports whether the current model has one.
func (l *Learner) HasEncoder() bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.model != nil && l.model.HasEncoder()
}

// current returns the current model, which may be nil. The caller must release it.
func (l *Learner) current() *sharedModel {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.model.hold()
}

// AnnotateOne annotates with the current model. It waits for the first fit, and suggests nothing
// while there is nothing to learn from. It stores no vectors, since the document need not be
// the project's, and then no removal would drop them.
func (l *Learner) AnnotateOne(ctx context.Context, document corpus.Document, options transfer.Options) (corpus.Document, error) {
	select {
	case <-l.tried:
	case <-l.stopped:
		// A server finishes its requests before it ends, and the first fit will not come now.
		if now, _ := l.watch(); now.Learned < 0 {
			return document, context.Canceled
		}
	case <-ctx.Done():
		return document, ctx.Err()
	}
	model := l.current()
	defer model.release()
	if model == nil {
		return document, nil
	}
	return model.AnnotateOne(encoder.WithoutStoring(ctx), document, options)
}
