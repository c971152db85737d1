package encoder

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/nlp/encoder/vectorcache"
	"github.com/postil/postil/host/internal/platform/files"
)

// MaxVectors is the most bytes of vectors that stay on disk.
const MaxVectors = 4 << 30

// VectorsVariable is the environment variable that names a folder to hold the user's cache of vectors, or None to keep no vectors.
const VectorsVariable = "POSTIL_VECTORS"

// vectorsVersion must rise with any change to the vectors that an encoder gives.
const vectorsVersion = 1

// Cache keeps vectors on disk for all encoders. A text can be recovered from its
// vectors, so use it only for texts that the user keeps on disk anyway. A nil
// Cache keeps nothing.
type Cache struct {
	disk         *vectorcache.Cache
	hits, misses atomic.Int64
	warned       sync.Once
}

type cacheDirKey struct{}

// WithCacheDir returns a context under which vectors are kept in dir, and not in the user's cache.
func WithCacheDir(ctx context.Context, dir string) context.Context {
	return context.WithValue(ctx, cacheDirKey{}, dir)
}

type readOnlyKey struct{}

// WithoutStoring returns a context under which a cache is read, but gets no new vectors.
func WithoutStoring(ctx context.Context) context.Context {
	return context.WithValue(ctx, readOnlyKey{}, true)
}

// OpenCache returns the context's cache of vectors, or else the user's. Unless the user has named
// its folder, that serves only jobs on files, since a text from memory or a pipe may be one that
// its owner keeps off the disk. The result is nil where no vectors are to be kept.
func OpenCache(ctx context.Context) *Cache {
	if dir, ok := ctx.Value(cacheDirKey{}).(string); ok {
		return &Cache{disk: vectorcache.Open(dir, MaxVectors)}
	}
	named := os.Getenv(VectorsVariable)
	dir, err := vectorsDir()
	if err != nil || named == None || named == "" && !files.ReadsOnlyFiles(ctx) {
		return nil
	}
	return &Cache{disk: vectorcache.Open(dir, MaxVectors)}
}

func vectorsDir() (string, error) {
	if named := os.Getenv(VectorsVariable); named != "" && named != None {
		return filepath.Join(named, "postil-vectors"), nil // The user's own files may lie beside it.
	}
	return cacheDir("vectors")
}

// Close releases the cache's files.
func (c *Cache) Close() {
	if c != nil {
		c.disk.Close()
	}
}

// Counts returns how many texts were found in the cache, and how many were not, since it was opened.
func (c *Cache) Counts() (hits, misses int) {
	if c == nil {
		return 0, 0
	}
	return int(c.hits.Load()), int(c.misses.Load())
}

// keys returns a function that hashes all that a text's vectors depend on. It serves one goroutine.
func (e *Encoder) keys(request Request) func(Text) vectorcache.Key {
	kernels, _ := dense.Kernels()
	common := fmt.Appendln(nil, vectorsVersion, e.ID(), kernels, request.Layers, request.Pooled)
	buffer := common
	return func(t Text) vectorcache.Key {
		buffer = binary.AppendVarint(buffer[:len(common)], int64(len(t.Text)))
		buffer = append(buffer, t.Text...)
		if len(request.Layers) > 0 {
			for _, word := range t.Words {
				buffer = binary.AppendVarint(binary.AppendVarint(buffer, int64(word.Start)), int64(word.End))
			}
		}
		return sha256.Sum256(buffer)
	}
}

const floatSize = 4

// get fills in the result of a job, whose Words have their shape, and reports whether it could.
func (c *Cache) get(j *job, pooledLength int) bool {
	if c == nil {
		return false
	}
	words := &j.result.Words
	size := dense.CompactSize(words.Rows, words.Cols)
	value, found := c.disk.Get(j.key, size+pooledLength*floatSize)
	if !found {
		c.misses.Add(1)
		return false
	}
	c.hits.Add(1)
	words.Data = []byte{}
	if size > 0 {
		words.Data = value[:size:size]
	}
	if pooledLength > 0 {
		j.result.Pooled = make([]float32, pooledLength)
	}
	for i := range j.result.Pooled {
		j.result.Pooled[i] = math.Float32frombits(binary.LittleEndian.Uint32(value[size+i*floatSize:]))
	}
	return true
}

func (c *Cache) put(j *job) {
	if c == nil || j.request.readOnly {
		return
	}
	pooled, _ := binary.Append(nil, binary.LittleEndian, j.result.Pooled) // it cannot fail for numbers
	c.disk.Put(j.key, j.result.Words.Data, pooled)
}

func (c *Cache) warnOnce(ctx context.Context) {
	if c == nil || c.disk.Err() == nil {
		return
	}
	c.warned.Do(func() {
		hclog.FromContext(ctx).Warn("vectors cannot be cached, so the next run encodes these texts again", "error", c.disk.Err())
	})
}
