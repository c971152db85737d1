package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/work"
)

const (
	// MaxFile is the most bytes in a downloaded file. XLM-R large has 2.2 GB.
	MaxFile = 16 << 30
	// attempts is how often a download is taken up after its connection breaks.
	attempts  = 3
	lockRetry = 100 * time.Millisecond
	// announceAbove is the size from which a download is mentioned in the log.
	announceAbove = 20 << 20
)

// download puts a file into the snapshot, whole and checked or not at all. What a
// broken run has fetched is kept for the next, and two runs take turns.
func (s *Snapshot) download(ctx context.Context, file string, about metadata) error {
	want := cmp.Or(s.SHA256[file], about.hash)
	if !isHash(about.hash) {
		about.hash = want
	}
	switch {
	case !isHash(want):
		return fmt.Errorf("%s gives no checksum for %s", s.client.host(), file)
	case about.size > MaxFile:
		return fmt.Errorf("%s claims %d bytes for %s, and the limit is %d", s.client.host(), about.size, file, int64(MaxFile))
	}
	blob, path := s.within("blobs", about.hash), filepath.Join(s.Dir(), file)
	lock := flock.New(filepath.Join(s.client.Cache, ".locks", s.folderName(), about.hash+".lock"), flock.SetPermissions(0o666))
	for _, made := range []string{blob, path, lock.Path()} {
		if err := os.MkdirAll(filepath.Dir(made), 0o777); err != nil {
			return unwritable(err)
		}
	}
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return cmp.Or(context.Cause(ctx), unwritable(err))
	}
	defer lock.Close()
	if exists(path) {
		return nil
	}
	if check(blob, want) != nil {
		if err := s.fetchBlob(ctx, file, blob, want, about.size); err != nil {
			return err
		}
	}
	_ = os.Remove(path) // a link whose blob was deleted
	target, err := filepath.Rel(filepath.Dir(path), blob)
	if err != nil || os.Symlink(target, path) != nil {
		// Windows lets few users make links.
		return os.Rename(blob, path)
	}
	return nil
}

// unwritable is the error for a cache that takes no downloads, as in a read-only home folder.
func unwritable(err error) error {
	return fmt.Errorf("%w, which cannot be written (HF_HOME moves it): %w", ErrUnavailable, err)
}

// Announcer is told that a large download begins, and returns what to call at its end.
type Announcer func(model string, megabytes int64) (ended func())

type announcerKey struct{}

// WithAnnouncer returns a context under which a large download is told to a, and not to the log.
func WithAnnouncer(ctx context.Context, a Announcer) context.Context {
	return context.WithValue(ctx, announcerKey{}, a)
}

func announce(ctx context.Context, model string, megabytes int64) (ended func()) {
	if a, ok := ctx.Value(announcerKey{}).(Announcer); ok {
		return a(model, megabytes)
	}
	hclog.FromContext(ctx).Info("downloading", "model", model, "megabytes", megabytes)
	return func() {}
}

func (s *Snapshot) fetchBlob(ctx context.Context, file, blob, want string, size int64) error {
	if size > announceAbove {
		ended := announce(ctx, s.Name, size/1e6)
		defer ended()
	}
	partial := blob + partialSuffix
	for attempt := 1; ; attempt++ {
		resumed := exists(partial)
		err := s.fetchRest(ctx, file, partial, size)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if errors.Is(err, ErrUnavailable) && attempt < attempts {
			continue
		}
		if err != nil {
			return err
		}
		err = check(partial, want)
		if err == nil {
			return os.Rename(partial, blob)
		}
		_ = os.Remove(partial)
		// The fault may have been in the part that was there before.
		if !resumed || attempt > attempts {
			return fmt.Errorf("the %s that %s sent is not the right one: %w", file, s.client.host(), err)
		}
	}
}

const partialSuffix = ".incomplete"

// fetchRest appends to partial what it lacks.
func (s *Snapshot) fetchRest(ctx context.Context, file, partial string, size int64) error {
	out, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer out.Close()
	have, err := out.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if have >= size {
		have = 0
	}
	running, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(s.client.StallTimeout, func() { cancel(fmt.Errorf("nothing came for %v", s.client.StallTimeout)) })
	defer stall.Stop()
	response, err := s.client.send(running, http.MethodGet, s.url(s.Commit, file), have)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w, and %s lists %s but does not send it", ErrUnavailable, s.client.host(), file)
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusPartialContent {
		have = 0
	}
	if _, err := out.Seek(have, io.SeekStart); err != nil {
		return err
	}
	_ = out.Truncate(have) // if this fails, the checksum tells
	progress := work.Start(ctx, "downloading "+file, int(max(0, size-have)))
	defer progress.Done()
	body := &watchedReader{from: io.LimitReader(response.Body, cmp.Or(size, MaxFile)-have), arrived: func(n int) {
		stall.Reset(s.client.StallTimeout)
		progress.Add(n)
	}}
	_, err = io.Copy(out, body)
	if body.err != nil {
		return fmt.Errorf("%w, and the download of %s broke off (run again to go on): %w", ErrUnavailable, file, body.err)
	}
	err = cmp.Or(err, out.Sync(), out.Close())
	if err != nil {
		_ = os.Remove(partial) // a full disk is given its space back
	}
	return files.At(partial, 0, err)
}

// watchedReader reports progress, and keeps a failure to read apart from one to write.
type watchedReader struct {
	from    io.Reader
	arrived func(n int)
	err     error
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.from.Read(p)
	r.arrived(n)
	if !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}
