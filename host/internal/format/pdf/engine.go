package pdf

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// MaxMemory is the most bytes that PDFium may use for one file, the file included.
const MaxMemory = 2 << 30

// engine compiles PDFium's WebAssembly when the first PDF is read. That takes seconds,
// so the code is kept in the user's cache folder, beside that of plugins.
var engine = sync.OnceValues(func() (pdfium.Pool, error) {
	if base, err := os.UserCacheDir(); err == nil {
		if cache, err := wazero.NewCompilationCacheWithDir(filepath.Join(base, "postil", "wasm")); err == nil {
			if pool, err := start(cache); err == nil {
				return pool, nil
			}
		}
	}
	return start(wazero.NewCompilationCache())
})

func start(cache wazero.CompilationCache) (pdfium.Pool, error) {
	const wasmPage = 64 << 10
	ctx := experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0))
	allocate := experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return &memory{} })
	return webassembly.Init(webassembly.Config{
		Context:  experimental.WithMemoryAllocator(ctx, allocate),
		MaxTotal: 1,
		FSConfig: wazero.NewFSConfig(), // no files, where the default is the whole disk
		Stdout:   io.Discard,
		Stderr:   io.Discard,
		RuntimeConfig: wazero.NewRuntimeConfig().
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithMemoryLimitPages(MaxMemory / wasmPage).
			WithCompilationCache(cache),
	})
}

// memory is PDFium's linear memory. It grows fourfold, in steps that end at MaxMemory, so all
// old copies together are a third of the last. With append's small steps they were several times it.
type memory struct{ bytes []byte }

func (m *memory) Reallocate(size uint64) []byte {
	if size > uint64(cap(m.bytes)) {
		room := uint64(MaxMemory)
		for room/4 >= size {
			room /= 4
		}
		m.bytes = append(make([]byte, 0, room), m.bytes...)
	}
	m.bytes = m.bytes[:size]
	return m.bytes
}

func (m *memory) Free() { m.bytes = nil }
