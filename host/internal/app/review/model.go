package review

import (
	"context"
	"strconv"
	"time"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/task/transfer"
)

// install replaces the current model by another, which may be nil, and returns that one's number.
func (l *Learner) install(model *transfer.Model) int {
	l.mutex.Lock()
	l.fits++
	old, number := l.model, l.fits
	l.model = nil
	if model != nil {
		l.model = &sharedModel{Model: model, version: strconv.FormatInt(time.Now().UnixMilli(), 10)}
	}
	l.mutex.Unlock()
	if old != nil {
		old.users.Wait()
		old.Close()
	}
	return number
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
	if l.model == nil {
		return "0"
	}
	return l.model.version
}

// AnnotateOne annotates with the current model. It waits for the first fit, and suggests nothing
// while there is nothing to learn from.
func (l *Learner) AnnotateOne(ctx context.Context, document corpus.Document, options transfer.Options) (corpus.Document, error) {
	select {
	case <-l.tried:
	case <-ctx.Done():
		return document, ctx.Err()
	}
	l.mutex.Lock()
	model := l.model
	if model != nil {
		model.users.Add(1)
		defer model.users.Done()
	}
	l.mutex.Unlock()
	if model == nil {
		return document, nil
	}
	return model.AnnotateOne(ctx, document, options)
}
