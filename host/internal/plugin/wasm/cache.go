package wasm

import (
	"context"
	"os"
	"path/filepath"

	"github.com/tetratelabs/wazero"

	"github.com/postil/postil/host/internal/platform/files"
)

// MaxCache is the most bytes of compiled code that stay on disk. Each build of a
// plugin in Go adds about 9 MB.
const MaxCache = 512 << 20

// compileCached keeps compiled code in the user's cache folder, by the hash of the
// module. No setting can move that folder: it holds machine code, so a stranger's
// config must not be able to point at a stranger's.
func compileCached(ctx context.Context, binary []byte, guards Guards) (*Module, error) {
	base, err := os.UserCacheDir()
	if err != nil {
		return compile(ctx, binary, guards, wazero.NewCompilationCache())
	}
	dir := filepath.Join(base, "postil", "wasm")
	if cache, err := wazero.NewCompilationCacheWithDir(dir); err == nil {
		if m, err := compile(ctx, binary, guards, cache); err == nil || ctx.Err() != nil {
			files.Trim(dir, "*/*", MaxCache)
			return m, err
		}
	}
	m, err := compile(ctx, binary, guards, wazero.NewCompilationCache())
	if err == nil {
		files.Trim(dir, "*/*", 0) // The module is sound, so the cache is damaged or its disk is full.
	}
	return m, err
}
