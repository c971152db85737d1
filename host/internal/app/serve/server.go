// Package serve answers HTTP requests for suggestions: for native documents, and
// as a machine learning backend of Label Studio.
package serve

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
)

const (
	// DefaultAddress has the port at which Label Studio's backends usually listen.
	DefaultAddress = "127.0.0.1:9090"

	// MaxBody is the most bytes in a request's body.
	MaxBody = 16 << 20
	// MaxBatch is the most in that of /predict, to which Label Studio sends all tasks of a project at once.
	MaxBatch = 512 << 20
	// MaxTasks is the most Label Studio tasks in a request.
	MaxTasks = 1_000_000
	// MaxRequests is how many bodies are in memory at once. Other requests wait.
	MaxRequests = 128
	// MaxHeader is the most bytes in a request's header.
	MaxHeader = 64 << 10
	// MaxHeaderTime is how long a client may take to send its header.
	MaxHeaderTime = 10 * time.Second
	// MaxRequestTime is how long a request may take to arrive, wait and be worked on.
	// It is how long Label Studio waits for predictions.
	MaxRequestTime = 100 * time.Second
)

// Options say where a server listens, and for whom.
type Options struct {
	// Listen is a host and a port, or empty for 127.0.0.1:9090. Port 0 picks a free one.
	Listen string
	// Token, if set, must come with each request, as a bearer token or as the
	// password of basic authentication. Any address but loopback needs one.
	Token string
	// Ready, if set, is called with the address once requests can be made.
	Ready func(address string)
}

// address returns where to listen, if the options allow it.
func (o Options) address() (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", cmp.Or(o.Listen, DefaultAddress))
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot listen: %w: give a host and a port, such as %s", err, DefaultAddress)
	case !address.IP.IsLoopback() && o.Token == "":
		return nil, fmt.Errorf("%s can be reached from other machines, so it needs a token: set POSTIL_TOKEN, or give --token-file", o.Listen)
	}
	return address, nil
}

// Run serves until ctx ends, then finishes the requests under way and returns nil.
// No call to the model is under way once it has returned. version identifies the
// model's file to Label Studio, and may be empty.
func Run(ctx context.Context, model Model, version string, options Options) error {
	h := newHandler(ctx, model, version, options.Token)
	defer h.drain()
	return Listen(ctx, h, options, "model_version", h.version)
}

// Listen gives requests to a handler until ctx ends, then finishes those under way and
// returns nil. The handler must check the token. facts are logged beside the address.
func Listen(ctx context.Context, h http.Handler, options Options, facts ...any) error {
	address, err := options.address()
	if err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	log, uncancelled := hclog.FromContext(ctx), context.WithoutCancel(ctx)
	server := &http.Server{
		Handler:           h,
		BaseContext:       func(net.Listener) context.Context { return uncancelled },
		ErrorLog:          log.StandardLogger(&hclog.StandardLoggerOptions{ForceLevel: hclog.Warn}),
		MaxHeaderBytes:    MaxHeader,
		ReadHeaderTimeout: MaxHeaderTime,
		ReadTimeout:       MaxRequestTime,
		WriteTimeout:      MaxRequestTime + MaxHeaderTime, // The margin is for writing the error of a request that timed out.
	}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	log.Info("listening", append([]any{"url", "http://" + listener.Addr().String()}, facts...)...)
	if options.Ready != nil {
		options.Ready(listener.Addr().String())
	}
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	log.Info("shutting down")
	deadline, cancel := context.WithTimeout(uncancelled, server.WriteTimeout)
	defer cancel()
	return server.Shutdown(deadline)
}

// admit refuses a request without the token. Where there is none, it refuses what
// a web page could make a browser on this machine send.
func (h *handler) admit(r *http.Request) error {
	if h.token == "" {
		if !isLocalName(r.Host) || r.Header.Get("Sec-Fetch-Site") == "cross-site" {
			return failure{http.StatusForbidden, errors.New("without a token, only requests made on this machine to localhost are served")}
		}
		return nil
	}
	if !IsToken(Credential(r), h.token) {
		return failure{http.StatusUnauthorized, errors.New("send the server's token as a bearer token, or as the password of basic authentication")}
	}
	return nil
}

// Credential returns a request's bearer token, or the password of its basic authentication.
func Credential(r *http.Request) string {
	_, password, basic := r.BasicAuth()
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); !basic && strings.EqualFold(scheme, "Bearer") {
		return token
	}
	return password
}

// IsToken compares in constant time, so that the time of an answer says nothing of the token.
func IsToken(given, token string) bool {
	want, got := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(given))
	return subtle.ConstantTimeCompare(want[:], got[:]) == 1
}

// isLocalName reports whether a Host header is an address, or a name that no
// stranger's DNS can point at this machine.
func isLocalName(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	_, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil || host == "" || strings.EqualFold(host, "localhost") || strings.HasSuffix(host, ".internal")
}
