package host

import (
	"context"

	"github.com/postil/postil/host/internal/app/serve"
)

// ServeOptions say where a server listens, and for whom.
type ServeOptions struct {
	// Listen is a host and a port, or empty for 127.0.0.1:9090. Port 0 picks a free one.
	Listen string
	// Token, if set, must come with each request, as a bearer token or as the
	// password of basic authentication. Any address but loopback needs one.
	Token string
	// Ready, if set, is called with the address once requests can be made.
	Ready func(address string)
}

// Serve answers HTTP requests with the model until ctx ends, then finishes those
// under way and returns nil. docs/guides/server.md describes the requests.
func (m *Model) Serve(ctx context.Context, options ServeOptions) error {
	return serve.Run(ctx, m.fitted, m.version, serve.Options(options))
}
