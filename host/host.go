// Package host is Postil's Go API: load a config, train, annotate, run.
//
// Every call that works takes a context, which cancels it and carries its
// [Runtime]. With a plain context, Postil uses all cores and logs to hclog's
// default logger.
package host

import (
	"context"
	"io"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/platform/version"
	"github.com/postil/postil/host/internal/platform/work"
)

// Runtime says how work is done. It never changes a result.
type Runtime struct {
	Threads  int          // 0 for all cores
	Logger   hclog.Logger // nil for silence
	Terminal io.Writer    // where to draw progress bars; nil logs progress instead
}

// Context returns a context under which Postil works as r says.
func (r Runtime) Context(ctx context.Context) context.Context {
	if r.Logger == nil {
		r.Logger = hclog.NewNullLogger()
	}
	if r.Terminal != nil {
		ctx = work.WithTerminal(ctx, r.Terminal)
	}
	return hclog.WithContext(work.WithThreads(ctx, r.Threads), r.Logger)
}

// Version returns the release of Postil that is running.
func Version() string { return version.Release }
