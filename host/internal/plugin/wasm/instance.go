package wasm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/sys"
)

// instance is a running copy of a plugin. It serves one call at a time, and is
// discarded after an error.
type instance struct {
	module    *Module
	guest     api.Module
	functions map[string]api.Function
	memory    cappedMemory
	log       logger
	used      bool // by a call on data

	// Blocks of the guest's memory that the host fills.
	params, scratch block
	residents       map[string][]residentArgument // by export and position

	// The guards' view of the call under way.
	allowed, spent time.Duration
	polled         time.Time
	aborted        error
}

// instantiate runs a new instance's start-up code. What a module config leaves
// unset, wazero withholds or fakes: files, sockets, environment, clock, randomness.
func (m *Module) instantiate(ctx context.Context) (*instance, error) {
	in := &instance{module: m, functions: map[string]api.Function{}, residents: map[string][]residentArgument{}}
	in.memory.owner, in.log.owner = in, in
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions().WithStdout(&in.log).WithStderr(&in.log)
	err := in.guarded(ctx, "start-up", 0, func(ctx context.Context) (err error) {
		in.guest, err = m.runtime.InstantiateModule(experimental.WithMemoryAllocator(ctx, &in.memory), m.compiled, config)
		if err != nil {
			return err
		}
		if initialize := in.guest.ExportedFunction("_initialize"); initialize != nil {
			_, err = initialize.Call(ctx)
		}
		return err
	})
	if err != nil {
		in.close()
		return nil, err
	}
	return in, nil
}

func (in *instance) close() {
	if in.guest != nil {
		in.guest.Close(context.Background())
	}
}

// guarded runs the plugin's code, and says what went wrong in one line.
func (in *instance) guarded(ctx context.Context, stage string, work float64, run func(context.Context) error) error {
	in.allowed, in.spent, in.polled = allowance(in.module.guards, work), 0, time.Now()
	in.log.call = callLog{to: hclog.FromContext(ctx)}
	err := recovered(func() error { return run(context.WithValue(ctx, instanceKey{}, in)) })
	in.log.flush()
	var exit *sys.ExitError
	switch {
	case in.aborted != nil:
		err = in.aborted
	case err == nil:
		return nil
	case in.log.call.panicLine != "":
		err = errors.New(in.log.call.panicLine)
	case errors.As(err, &exit):
		err = fmt.Errorf("it exited with status %d", exit.ExitCode())
	default:
		err = errors.New(strings.Replace(firstLine(err), "wasm error:", "it trapped:", 1))
	}
	return fmt.Errorf("in %s: %w", stage, err)
}

// call runs an export that takes an i32, or nothing, and returns one.
func (in *instance) call(ctx context.Context, name string, argument uint32, work float64) (uint32, error) {
	function := in.functions[name]
	if function == nil {
		function = in.guest.ExportedFunction(name)
		in.functions[name] = function
	}
	stack := []uint64{uint64(argument)}
	err := in.guarded(ctx, name, work, func(ctx context.Context) error { return function.CallWithStack(ctx, stack) })
	return uint32(stack[0]), err
}

func (in *instance) manifest(ctx context.Context) ([]byte, error) {
	at, err := in.call(ctx, "manifest", 0, 0)
	if err != nil {
		return nil, err
	}
	text, err := in.text("the manifest", at, MaxManifest+1)
	if len(text) > MaxManifest {
		return nil, fmt.Errorf("its manifest is longer than %d KiB", MaxManifest>>10)
	}
	return text, err
}

// text returns the guest's bytes from an address up to a 0, and at most limit.
func (in *instance) text(what string, at uint32, limit int) ([]byte, error) {
	if uint64(at) >= uint64(len(in.memory.bytes)) {
		return nil, outOfRange(what, at)
	}
	rest := in.memory.bytes[at:]
	text, _, _ := bytes.Cut(rest[:min(len(rest), limit)], []byte{0})
	return text, nil
}

// view returns a stretch of the guest's memory, which is valid until its next call.
func (in *instance) view(what string, at uint32, size uint64) ([]byte, error) {
	if uint64(at)+size > uint64(len(in.memory.bytes)) {
		return nil, outOfRange(what, at)
	}
	return in.memory.bytes[at:][:size], nil
}

func outOfRange(what string, at uint32) error {
	return fmt.Errorf("pointer out of range: its memory cannot hold %s at 0x%x", what, at)
}

// handed returns the bytes of the guest's memory that hold the host's data.
func (in *instance) handed() uint64 {
	total := in.params.size + in.scratch.size
	for _, cached := range in.residents {
		for i := range cached {
			total += cached[i].size
		}
	}
	return total
}

// invoke hands a record to its export, and copies the results back.
func (in *instance) invoke(ctx context.Context, r *record, into *block, work float64) error {
	if err := in.send(ctx, r, into); err != nil {
		return err
	}
	status, err := in.call(ctx, r.export, into.at, work+float64(in.handed()))
	if err != nil {
		return err
	}
	if status != 0 {
		message, err := in.text("an error message", status, MaxMessage)
		if err != nil {
			return err
		}
		return fmt.Errorf("in %s: %s", r.export, printable(string(message)))
	}
	r.receive(in.memory.bytes[into.at:])
	return nil
}
