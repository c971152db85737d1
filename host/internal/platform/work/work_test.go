package work

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/go-hclog"
)

// counting yields 0, 1, 2 and so on without end.
func counting(read *atomic.Int64) func(func(int, error) bool) {
	return func(yield func(int, error) bool) {
		for i := 0; yield(i, nil); i++ {
			read.Add(1)
		}
	}
}

func failFrom(first int) func(worker, i int) error {
	return func(_, i int) error {
		if i >= first {
			return fmt.Errorf("item %d", i)
		}
		return nil
	}
}

func TestForReturnsTheErrorOfTheLowestItem(t *testing.T) {
	for range 50 {
		if err := For(WithThreads(t.Context(), 8), 1000, failFrom(500)); err == nil || err.Error() != "item 500" {
			t.Fatalf("got %v", err)
		}
	}
}

func TestMapKeepsOrderReadsLittleAheadAndEndsAtAnError(t *testing.T) {
	var read atomic.Int64
	next := 0
	for got, err := range Map(WithThreads(t.Context(), 4), counting(&read), func(_, i int) (int, error) { return i, failFrom(300)(0, i) }) {
		if got != next || (err != nil) != (next == 300) || read.Load() > int64(next+4*lookahead+2) {
			t.Fatalf("item %d: got %d, %v, having read %d", next, got, err, read.Load())
		}
		next++
	}
	if next != 301 {
		t.Errorf("it yielded %d items", next)
	}
}

func TestCancellingEndsAJobWithItsCause(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	for _, last = range Map(ctx, counting(new(atomic.Int64)), func(_, i int) (int, error) { return i, nil }) {
		cancel()
	}
	if !errors.Is(last, context.Canceled) || !errors.Is(For(ctx, 5, failFrom(0)), context.Canceled) {
		t.Errorf("got %v", last)
	}
}

func TestOnlyALongStageShowsProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		ctx := hclog.WithContext(t.Context(), hclog.New(&hclog.LoggerOptions{Output: &log}))
		for stage, lasts := range map[string]time.Duration{"short": quietFor / 2, "long": 2 * quietFor} {
			progress := Start(ctx, stage, 10)
			progress.Add(3)
			time.Sleep(lasts)
			progress.Done()
		}
		if got := log.String(); strings.Contains(got, "short") || !strings.Contains(got, "long: done=3 of=10") {
			t.Errorf("the log is %q", got)
		}
	})
}
