// Package wasm runs a strategy that is compiled to WebAssembly, without trusting
// it. docs/reference/abi.md is the contract.
//
// A plugin has no files, network, environment, real clock or real randomness. Its
// memory, its time and its log are capped, in step with the data it is handed.
package wasm

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	wasi "github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/plugin/wasm/meter"
	"github.com/postil/postil/sdk"
)

// MaxFile is the most bytes in a plugin's file.
const MaxFile = 64 << 20

// Module is a loaded plugin. Once configured, it is safe for concurrent use.
type Module struct {
	Manifest sdk.Manifest

	guards   Guards
	runtime  wazero.Runtime
	cache    wazero.CompilationCache
	compiled wazero.CompiledModule

	values   sdk.Values
	settings map[string]int // by the name of the export

	logged    atomic.Int64  // lines, by all instances
	semaphore chan struct{} // holds a token for each call under way
	mutex     sync.Mutex
	idle      []*instance
}

// Load compiles a plugin, starts it and reads its manifest. The caller must
// configure it before use, and close it.
func Load(ctx context.Context, binary []byte, guards Guards) (*Module, error) {
	if !(guards.Timeout > 0) || guards.Memory <= 0 {
		return nil, errors.New("plugins.timeout and plugins.memory must be above 0")
	}
	if len(binary) > MaxFile {
		return nil, fmt.Errorf("it is larger than %d MiB", MaxFile>>20)
	}
	metered, err := meter.Instrument(binary)
	if err != nil {
		return nil, err
	}
	m, err := compileInTime(ctx, metered, guards)
	if err != nil {
		return nil, err
	}
	if err := m.start(ctx); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// compileInTime gives up on a module that is made to keep the compiler busy.
func compileInTime(ctx context.Context, binary []byte, guards Guards) (*Module, error) {
	limit := max(time.Minute, allowance(guards, compileWork*float64(len(binary))))
	ctx, cancel := context.WithTimeoutCause(ctx, limit,
		fmt.Errorf("it did not compile within %s (plugins.timeout)", limit.Round(time.Millisecond)))
	defer cancel()
	var m *Module
	compiled := make(chan error)
	go func() {
		var err error
		m, err = compileCached(ctx, binary, guards)
		select {
		case compiled <- err:
		case <-ctx.Done():
			if err == nil {
				m.Close()
			}
		}
	}()
	select {
	case err := <-compiled:
		return m, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func compile(ctx context.Context, binary []byte, guards Guards, cache wazero.CompilationCache) (*Module, error) {
	m := &Module{guards: guards, cache: cache, semaphore: make(chan struct{}, runtime.GOMAXPROCS(0))}
	m.runtime = wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithCompilationCache(cache))
	err := recovered(func() (err error) {
		m.compiled, err = m.runtime.CompileModule(experimental.WithCompilationWorkers(ctx, work.Threads(ctx)), binary)
		return err
	})
	if err != nil {
		m.Close()
		return nil, fmt.Errorf("it is not valid WebAssembly: %s", firstLine(err))
	}
	return m, nil
}

// recovered turns a panic, by a guard or by the runtime, into an error.
func recovered(do func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	return do()
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return printable(line)
}

// start links the module and asks a first instance for the manifest.
func (m *Module) start(ctx context.Context) error {
	if err := m.link(ctx); err != nil {
		return err
	}
	exports := m.compiled.ExportedFunctions()
	if exports["_start"] != nil && exports["_initialize"] == nil {
		return errors.New("it is built as a command, not as a library (in Go, use -buildmode=c-shared)")
	}
	if err := m.require("manifest", 0); err != nil {
		return err
	}
	if m.compiled.ExportedMemories()["memory"] == nil {
		return errors.New(`it does not export "memory"`)
	}
	first, err := m.instantiate(ctx)
	if err != nil {
		return err
	}
	m.idle = append(m.idle, first)
	text, err := first.manifest(ctx)
	if err != nil {
		return err
	}
	m.Manifest, err = parseManifest(text)
	if err != nil {
		return err
	}
	for _, name := range append([]string{"alloc"}, exportsOf(m.Manifest)...) {
		if err := m.require(name, 1); err != nil {
			return err
		}
	}
	return nil
}

// link provides the imports. A WASI call may take long and counts as one tick, so
// the guards are consulted before each.
func (m *Module) link(ctx context.Context) error {
	for _, function := range m.compiled.ImportedFunctions() {
		if from, name, _ := function.Import(); from != meter.Module && from != wasi.ModuleName {
			return fmt.Errorf("it imports %q from %q, which Postil does not provide", name, from)
		}
	}
	i32 := api.ValueTypeI32
	_, err := m.runtime.NewHostModuleBuilder(meter.Module).
		NewFunctionBuilder().WithGoFunction(api.GoFunc(tick), nil, []api.ValueType{i32}).Export(meter.Function).
		NewFunctionBuilder().WithGoModuleFunction(api.GoModuleFunc(logLine), []api.ValueType{i32, i32}, nil).Export("log").
		Instantiate(ctx)
	if err != nil {
		return err
	}
	before := experimental.FunctionListenerFunc(
		func(ctx context.Context, _ api.Module, _ api.FunctionDefinition, _ []uint64, _ experimental.StackIterator) {
			running(ctx).poll(ctx)
		})
	_, err = wasi.Instantiate(experimental.WithFunctionListenerFactory(ctx, experimental.FunctionListenerFactoryFunc(
		func(api.FunctionDefinition) experimental.FunctionListener { return before })), m.runtime)
	return err
}

// require checks that an export takes so many i32 and returns one.
func (m *Module) require(name string, arguments int) error {
	function := m.compiled.ExportedFunctions()[name]
	if function == nil {
		return fmt.Errorf("it does not export %q, so it is not a whole Postil plugin", name)
	}
	in, out := function.ParamTypes(), function.ResultTypes()
	if len(in) != arguments || arguments == 1 && in[0] != api.ValueTypeI32 || len(out) != 1 || out[0] != api.ValueTypeI32 {
		return fmt.Errorf("its export %q must have the type (%s) -> i32", name, strings.Repeat("i32", arguments))
	}
	return nil
}

// Close frees the code and the instances. No call may be under way.
func (m *Module) Close() {
	m.idle = nil
	m.runtime.Close(context.Background())
	m.cache.Close(context.Background())
}
