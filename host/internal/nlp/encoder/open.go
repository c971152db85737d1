package encoder

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/store"
)

// MaxPacked is the most bytes of quantised encoders that stay on disk. All pinned
// models together take under 1 GiB.
const MaxPacked = 2 << 30

// packedFormat's version must rise with any change to the stored form, the
// quantiser or the calibration text.
var packedFormat = store.Format{Kind: "packed encoder", Version: 3}

const packedSection = "encoder"

// Open returns the encoder that use names: a pinned model, another model on the hub,
// or a folder. It downloads what the cache lacks. The first use of a model
// quantises it, and later ones map the result into memory.
func Open(ctx context.Context, use string) (*Encoder, error) {
	e, unsaved, err := open(ctx, use)
	log := hclog.FromContext(ctx)
	if unsaved != nil {
		log.Warn("the quantised encoder cannot be kept, so the next run makes it again", "error", unsaved)
	}
	_, failures := dense.Kernels()
	for _, failure := range failures {
		log.Warn("this processor fails a check, so slower code is used", "error", failure)
	}
	return e, err
}

// open also returns why the quantised encoder could not be kept on disk.
func open(ctx context.Context, use string) (e *Encoder, unsaved, err error) {
	s, err := locate(ctx, use)
	if err != nil {
		return nil, nil, err
	}
	if s.poolingUnknown {
		hclog.FromContext(ctx).Warn("the model's pooling settings are not in the cache, so a text's vector is the mean of its tokens", "model", s.name)
	}
	path, unsaved := s.packedPath()
	if unsaved == nil {
		if e, err := openPacked(path); err == nil {
			_ = os.Chtimes(path, time.Time{}, time.Now()) // the least recently used is the first to go
			return e, nil, nil
		}
	}
	hclog.FromContext(ctx).Info("quantising the encoder for its first use", "model", s.name)
	e, err = s.quantise(ctx)
	if err != nil {
		return nil, nil, err
	}
	if unsaved == nil {
		unsaved = e.savePacked(ctx, path)
	}
	if unsaved != nil {
		return e, unsaved, context.Cause(ctx)
	}
	// Weights on the heap would let as much garbage gather again before a collection,
	// so they are given back, and the file is used in their place.
	debug.FreeOSMemory()
	e, err = openPacked(path)
	return e, nil, err
}

func openPacked(path string) (*Encoder, error) {
	f, err := store.Open(path, packedFormat)
	if err != nil {
		return nil, err
	}
	e, err := Load(f, packedSection)
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	e.file = f
	return e, nil
}

func (e *Encoder) savePacked(ctx context.Context, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := files.Write(files.Unclaimed(ctx), path, e.save); err != nil {
		return err
	}
	_ = os.Chmod(path, 0o600) // some file systems have no permissions
	files.Trim(filepath.Dir(path), "*", MaxPacked, path)
	return nil
}

// cacheDir returns a folder in Postil's part of the user's cache.
func cacheDir(name string) (string, error) {
	base, err := os.UserCacheDir()
	return filepath.Join(base, "postil", name), err
}

// packedPrefix begins the paths of all quantised forms of a model's folder or name.
func packedPrefix(origin string) (string, error) {
	dir, err := cacheDir("encoders")
	hash := sha256.Sum256([]byte(origin))
	return filepath.Join(dir, fmt.Sprintf("%x-", hash[:8])), err
}

// packedPath changes with the size or time of any of the model's files.
func (s *source) packedPath() (string, error) {
	hash := sha256.New()
	fmt.Fprintln(hash, packedFormat.Version, s.dir)
	for _, file := range s.present {
		if s.pinned != nil && (file == modulesFile || file == poolingFile) {
			continue
		}
		info, err := os.Stat(s.path(file))
		if err != nil {
			return "", err
		}
		fmt.Fprintln(hash, file, info.Size(), info.ModTime().UnixNano())
	}
	origin := s.dir
	if s.snapshot != nil {
		origin = s.name
	}
	prefix, err := packedPrefix(origin)
	return fmt.Sprintf("%s%x", prefix, hash.Sum(nil)[:12]), err
}
