package host

import (
	"context"

	"github.com/postil/postil/host/internal/app/serve"
)

// ServeOptions say where a server listens, and for whom.
type ServeOptions = serve.Options

// Serve answers HTTP requests with the model until ctx ends, then finishes those
// under way and returns nil. docs/server.md describes the requests.
func (m *Model) Serve(ctx context.Context, options ServeOptions) error {
	return serve.Run(ctx, m, options)
}
