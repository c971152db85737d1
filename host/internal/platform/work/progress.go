package work

import (
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

const (
	quietFor    = time.Second // a stage shorter than this shows nothing
	redrawEvery = 100 * time.Millisecond
	logEvery    = 5 * time.Second
)

type terminalKey struct{}

// terminal is drawn on by one stage at a time.
type terminal struct {
	sync.Mutex
	out io.Writer
}

// WithTerminal returns a context under which progress is drawn as a bar on out.
// Without it, or if out is nil, progress goes to the context's logger.
func WithTerminal(ctx context.Context, out io.Writer) context.Context {
	return context.WithValue(ctx, terminalKey{}, &terminal{out: out})
}

// Progress counts the steps of one stage.
type Progress struct {
	start   time.Time
	steps   atomic.Int64
	end     chan struct{}
	showing sync.WaitGroup
}

// Start begins a stage of total steps, or of an unknown number if total is 0.
// The caller must call Done.
func Start(ctx context.Context, stage string, total int) *Progress {
	p := &Progress{start: time.Now(), end: make(chan struct{})}
	p.showing.Go(func() {
		if !p.lasts(quietFor) {
			return
		}
		if screen, ok := ctx.Value(terminalKey{}).(*terminal); ok && screen.out != nil {
			p.draw(screen, stage, total)
		} else {
			p.log(hclog.FromContext(ctx), stage, total)
		}
	})
	return p
}

// Add counts n more steps. Any goroutine may call it.
func (p *Progress) Add(n int) { p.steps.Add(int64(n)) }

// Done ends the stage.
func (p *Progress) Done() {
	close(p.end)
	p.showing.Wait()
}

// lasts waits for d, and reports whether the stage is still going.
func (p *Progress) lasts(d time.Duration) bool {
	select {
	case <-p.end:
		return false
	case <-time.After(d):
		return true
	}
}

// timeLeft supposes that the steps to come go at the pace of those so far.
func (p *Progress) timeLeft(total int) string {
	done := float64(p.steps.Load())
	if done == 0 {
		return "?"
	}
	left := float64(time.Since(p.start)) * max(0, float64(total)-done) / done
	return time.Duration(left).Round(time.Second).String()
}

func (p *Progress) log(log hclog.Logger, stage string, total int) {
	for going := true; going; going = p.lasts(logEvery) {
		if total > 0 {
			log.Info(stage, "done", p.steps.Load(), "of", total, "left", p.timeLeft(total))
		} else {
			log.Info(stage, "done", p.steps.Load())
		}
	}
}

func (p *Progress) draw(screen *terminal, stage string, total int) {
	for !screen.TryLock() {
		if !p.lasts(redrawEvery) {
			return
		}
	}
	defer screen.Unlock()
	var style mpb.BarFillerBuilder = mpb.BarStyle()
	count := decor.Any(func(s decor.Statistics) string {
		return fmt.Sprintf("%d %%, %s left", 100*s.Current/max(s.Total, 1), p.timeLeft(total))
	})
	if total == 0 {
		style, count = mpb.SpinnerStyle().PositionLeft(), decor.CurrentNoUnit("%d")
	}
	bars := mpb.New(mpb.WithOutput(screen.out), mpb.WithWidth(40))
	bar := bars.New(int64(total), style, mpb.BarRemoveOnComplete(),
		mpb.PrependDecorators(decor.Name(stage)), mpb.AppendDecorators(count))
	for p.lasts(redrawEvery) {
		bar.SetCurrent(p.steps.Load())
	}
	bar.Abort(true)
	bars.Wait()
}
