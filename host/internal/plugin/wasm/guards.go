package wasm

import (
	"context"
	"fmt"
	"time"

	"github.com/tetratelabs/wazero/experimental"
)

const (
	// ticksPerPoll is a fraction of a millisecond of a plugin's work.
	ticksPerPoll = 1 << 16
	// longestGap is the most that the time between two polls counts for. A longer
	// gap means that the process was suspended.
	longestGap = time.Second

	// workPerTimeout is the work that earns a call another plugins.timeout. A unit
	// is a byte handed over, or a step of a comparison of all pairs.
	workPerTimeout = 2e7
	compileWork    = 100 // for each byte of code
	adapterWork    = 10  // for each byte, since an adapter may train a model

	// memoryPerByte is what each byte handed over adds to plugins.memory.
	memoryPerByte = 8
	// MaxHanded is the most bytes that fit one call.
	MaxHanded = 1<<31 - 1
)

// allowance returns how long a call with so much work may take.
func allowance(guards Guards, work float64) time.Duration {
	const aYear = 365 * 24 * 3600
	return time.Duration(min(aYear, guards.Timeout*(1+work/workPerTimeout)) * float64(time.Second))
}

type instanceKey struct{}

// running returns the instance that has called the host.
func running(ctx context.Context) *instance { return ctx.Value(instanceKey{}).(*instance) }

// tick is called by metered code, and gives it its next count.
func tick(ctx context.Context, stack []uint64) {
	running(ctx).poll(ctx)
	stack[0] = ticksPerPoll
}

// poll ends the call under way if it is cancelled or overdue.
func (in *instance) poll(ctx context.Context) {
	if ctx.Err() != nil {
		in.abort(context.Cause(ctx))
	}
	now := time.Now()
	in.spent += min(now.Sub(in.polled), longestGap)
	in.polled = now
	if in.spent > in.allowed {
		in.abort(fmt.Errorf("it passed its deadline of %s (plugins.timeout)", in.allowed.Round(10*time.Millisecond)))
	}
}

// abort ends the call under way, from inside a function that the plugin called.
func (in *instance) abort(cause error) {
	in.aborted = cause
	panic(cause)
}

// cappedMemory is an instance's linear memory.
type cappedMemory struct {
	owner *instance
	bytes []byte
}

func (c *cappedMemory) Allocate(_, _ uint64) experimental.LinearMemory { return c }

func (c *cappedMemory) Reallocate(size uint64) []byte {
	limit := uint64(min(c.owner.module.guards.Memory, 1<<12))<<20 + memoryPerByte*c.owner.handed()
	if size > limit {
		c.owner.abort(fmt.Errorf("it passed its memory cap of %d MiB (plugins.memory)", limit>>20))
	}
	if size > uint64(cap(c.bytes)) {
		c.bytes = append(make([]byte, 0, min(2*size, limit)), c.bytes...)
	}
	c.bytes = c.bytes[:size]
	return c.bytes
}

func (c *cappedMemory) Free() { c.bytes = nil }
