package wasm

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tetratelabs/wazero"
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
			trim(dir, MaxCache)
			return m, err
		}
	}
	m, err := compile(ctx, binary, guards, wazero.NewCompilationCache())
	if err == nil {
		trim(dir, 0) // The module is sound, so the cache is damaged or its disk is full.
	}
	return m, err
}

// trim removes the oldest entries until the rest fit into limit bytes. What it cannot
// remove costs only space, so it reports nothing.
func trim(dir string, limit int64) {
	entries := map[string]fs.FileInfo{}
	paths, _ := fs.Glob(os.DirFS(dir), "*/*")
	for _, path := range paths {
		if info, err := os.Stat(filepath.Join(dir, path)); err == nil {
			entries[path] = info
		}
	}
	newestFirst := func(a, b string) int { return entries[b].ModTime().Compare(entries[a].ModTime()) }
	for _, path := range slices.SortedFunc(maps.Keys(entries), newestFirst) {
		limit -= entries[path].Size()
		if limit < 0 {
			os.Remove(filepath.Join(dir, path))
		}
	}
}
