package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/platform/version"
)

// metadata is what the hub says about a file.
type metadata struct {
	commit string
	hash   string // SHA-256 for a large file, and Git's SHA-1 for a small one
	size   int64  // 0 if it is not said
}

// host names the hub in errors, without any password in its address.
func (c *Client) host() string {
	if u, err := url.Parse(c.Endpoint); err == nil && u.Host != "" {
		return u.Host
	}
	return "the hub"
}

type askedKey struct{}

// WithoutAsking returns a context under which only the cache is used, for a caller that has found the hub out of reach.
func WithoutAsking(ctx context.Context) context.Context {
	return context.WithValue(ctx, askedKey{}, true)
}

// ask sends a HEAD request. The hub answers for a large file with a redirect to
// its storage, and the metadata are in the redirect.
func (c *Client) ask(ctx context.Context, address string) (metadata, error) {
	if c.Offline {
		return metadata{}, fmt.Errorf("%w, and HF_HUB_OFFLINE is set", ErrUnavailable)
	}
	if ctx.Value(askedKey{}) != nil {
		return metadata{}, ErrUnavailable
	}
	if c.unreachable != nil {
		return metadata{}, c.unreachable
	}
	timed, cancel := context.WithTimeout(ctx, c.AskTimeout)
	defer cancel()
	response, err := c.send(timed, http.MethodHead, address, 0)
	if err != nil {
		if errors.Is(err, ErrUnavailable) {
			c.unreachable = err
		}
		return metadata{}, cmp.Or(context.Cause(ctx), err)
	}
	defer response.Body.Close()
	header := response.Header
	about := metadata{
		commit: header.Get("X-Repo-Commit"),
		hash:   strings.Trim(strings.TrimPrefix(cmp.Or(header.Get("X-Linked-Etag"), header.Get("Etag")), "W/"), `"`),
	}
	about.size, _ = strconv.ParseInt(header.Get("X-Linked-Size"), 10, 64)
	if response.StatusCode == http.StatusOK {
		about.size = max(about.size, response.ContentLength)
	}
	return about, nil
}

// send returns a response that is no failure. The token goes to the hub's own host alone.
func (c *Client) send(ctx context.Context, method, address string, from int64) (*http.Response, error) {
	const maxRedirects = 10
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, errors.New("HF_ENDPOINT is not an address such as https://huggingface.co")
	}
	request.Header.Set("User-Agent", "postil/"+version.Release)
	request.Header.Set("Accept-Encoding", "identity")
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	if from > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	}
	client := http.Client{CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		elsewhere := next.URL.Host != request.URL.Host || next.URL.Scheme != request.URL.Scheme
		if elsewhere {
			next.Header.Del("Authorization")
		}
		switch {
		case len(earlier) >= maxRedirects:
			return errors.New("too many redirects")
		case elsewhere && method == http.MethodHead && next.Response.Header.Get("X-Linked-Etag") != "":
			return http.ErrUseLastResponse
		}
		return nil
	}}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		// The address is left out, since that of a redirect holds a signature.
		return nil, fmt.Errorf("%w, and %s cannot be reached: %w", ErrUnavailable, c.host(), failure.Err)
	}
	if response.StatusCode < http.StatusBadRequest {
		return response, nil
	}
	response.Body.Close()
	switch response.StatusCode {
	case http.StatusNotFound:
		return nil, fs.ErrNotExist
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, fmt.Errorf("%w, and %s answers %s: check the name, and HF_TOKEN if the model is private", ErrUnavailable, c.host(), response.Status)
	}
	return nil, fmt.Errorf("%w, and %s answers %s", ErrUnavailable, c.host(), response.Status)
}
