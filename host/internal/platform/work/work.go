// Package work spreads a job over threads without letting their number change
// its result, and reports how far the job has come.
package work

import (
	"context"
	"iter"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
)

type threadsKey struct{}

// WithThreads returns a context under which jobs use n threads, or all cores if n is 0.
func WithThreads(ctx context.Context, n int) context.Context {
	return context.WithValue(ctx, threadsKey{}, n)
}

// Threads returns how many workers For and Map use under ctx.
func Threads(ctx context.Context) int {
	if n, _ := ctx.Value(threadsKey{}).(int); n > 0 {
		return n
	}
	return runtime.GOMAXPROCS(0)
}

// For calls do for each i below n and returns the error of the lowest i that
// failed. worker is below Threads(ctx), and picks scratch space: no two calls
// with one worker overlap.
func For(ctx context.Context, n int, do func(worker, i int) error) error {
	var (
		next    atomic.Int64
		group   sync.WaitGroup
		mutex   sync.Mutex
		failure error
		failed  = n
	)
	run := func(worker int) {
		for ctx.Err() == nil {
			i := int(next.Add(1)) - 1
			if i >= n {
				return
			}
			if err := do(worker, i); err != nil {
				next.Store(int64(n))
				mutex.Lock()
				if i < failed {
					failed, failure = i, err
				}
				mutex.Unlock()
			}
		}
	}
	for worker := 1; worker < min(n, Threads(ctx)); worker++ {
		group.Go(func() { run(worker) })
	}
	run(0)
	group.Wait()
	if failure != nil {
		return failure
	}
	return context.Cause(ctx)
}

// All is For over jobs that have nothing in common.
func All(ctx context.Context, jobs ...func() error) error {
	return For(ctx, len(jobs), func(_, i int) error { return jobs[i]() })
}

// Chunks is For over the ranges [lo, hi) that cut n items into pieces of the given size.
func Chunks(ctx context.Context, n, size int, do func(worker, lo, hi int) error) error {
	return For(ctx, (n+size-1)/size, func(worker, i int) error {
		return do(worker, i*size, min(n, (i+1)*size))
	})
}

// Each calls do for each i below n, in chunks of the given size. Its only error is that of ctx.
func Each(ctx context.Context, n, size int, do func(i int)) error {
	return Chunks(ctx, n, size, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			do(i)
		}
		return nil
	})
}

// Items returns a list as a stream that has no error.
func Items[T any](list []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range list {
			if !yield(item, nil) {
				return
			}
		}
	}
}

// lookahead is the most items that Map holds in memory for each worker. It lets
// the others go on while one has a slow item.
const lookahead = 16

// Map yields do of each item, in the order of the items, and ends at the first
// error. It reads only a few items ahead, so memory does not grow with the input.
func Map[In, Out any](ctx context.Context, items iter.Seq2[In, error], do func(worker int, item In) (Out, error)) iter.Seq2[Out, error] {
	type job struct {
		number int64
		in     In
		out    Out
		err    error
		done   chan struct{}
	}
	return func(yield func(Out, error) bool) {
		threads := Threads(ctx)
		pending, ordered := make(chan *job, lookahead*threads), make(chan *job, lookahead*threads)
		running, stop := context.WithCancel(ctx)
		var failed atomic.Int64 // the number of a job that failed, after which none is begun
		failed.Store(math.MaxInt64)
		var workers sync.WaitGroup
		defer workers.Wait()
		defer stop()

		// The reader is not waited for, since it may be blocked on a pipe.
		go func() {
			defer close(ordered)
			var number int64
			for in, err := range items {
				number++
				j := &job{number: number, in: in, err: err, done: make(chan struct{})}
				if !send(running, ordered, j) || !send(running, pending, j) || err != nil {
					return
				}
			}
		}()
		for worker := range threads {
			workers.Go(func() {
				for j, ok := receive(running, pending); ok; j, ok = receive(running, pending) {
					if j.err == nil && j.number < failed.Load() {
						j.out, j.err = do(worker, j.in)
						if j.err != nil {
							failed.Store(j.number)
						}
					}
					close(j.done)
				}
			})
		}
		for j, ok := receive(ctx, ordered); ok; j, ok = receive(ctx, ordered) {
			receive(ctx, j.done)
			if ctx.Err() != nil {
				break
			}
			if !yield(j.out, j.err) || j.err != nil {
				return
			}
		}
		if err := context.Cause(ctx); err != nil {
			var none Out
			yield(none, err)
		}
	}
}

func send[T any](ctx context.Context, to chan<- T, value T) bool {
	select {
	case to <- value:
		return true
	case <-ctx.Done():
		return false
	}
}

func receive[T any](ctx context.Context, from <-chan T) (value T, ok bool) {
	select {
	case value, ok = <-from:
	case <-ctx.Done():
	}
	return value, ok && ctx.Err() == nil
}
