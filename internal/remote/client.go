package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hone/hone/internal/format"
	"github.com/hone/hone/internal/profile"
)

// Client fetches profiles.
type Client struct {
	Options
	// Limit is the most bytes that a profile may unzip to.
	Limit int64
	http  *http.Client
}

// NewClient returns a client. It follows redirects only within a host, since hone
// contacts no address that the user did not give.
func NewClient(options Options, limit int64) (*Client, error) {
	config, err := options.TLS()
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, DisableKeepAlives: true}
	return &Client{options, limit, &http.Client{Transport: transport, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if next.URL.Host != earlier[0].URL.Host || len(earlier) > 5 {
			return http.ErrUseLastResponse
		}
		return nil
	}}}, nil
}

// Error is a request that gave no profile.
type Error struct {
	URL, Cause string
	// Status is that of the reply, or 0 if there was none.
	Status int
	// Err is the network's error, if there was one.
	Err error
}

func (e *Error) Error() string { return fmt.Sprintf("cannot get %s: %s", e.URL, e.Cause) }

func (e *Error) Unwrap() error { return e.Err }

// Profile fetches one profile. The server gets the time that it was asked to spend, and then the timeout.
func (c *Client) Profile(ctx context.Context, u *url.URL, spending time.Duration) (*profile.Profile, error) {
	limited, cancel := context.WithTimeout(ctx, spending+c.Timeout)
	defer cancel()
	request, err := c.NewRequest(limited, http.MethodGet, u, nil)
	if err != nil {
		return nil, err
	}
	failure := &Error{URL: Redact(&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path})}
	var body []byte
	response, err := c.http.Do(request)
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(io.LimitReader(response.Body, c.Limit+1))
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		failure.Cause, failure.Err = Cause(err, c.Timeout), err
		return nil, failure
	}
	if failure.Status = response.StatusCode; failure.Status != http.StatusOK {
		failure.Cause = describeStatus(response, body)
		return nil, failure
	}
	if strings.HasPrefix(http.DetectContentType(body), "text/html") {
		failure.Cause = "it answered with a web page, not a profile; if that is a login page, give credentials with --header or --user"
		return nil, failure
	}
	p, err := format.Read(bytes.NewReader(body), c.Limit)
	if err != nil {
		failure.Cause = "its reply is not a whole profile: " + err.Error()
		return nil, failure
	}
	return p, nil
}

func describeStatus(response *http.Response, body []byte) string {
	cause := "it answered " + response.Status
	switch code := response.StatusCode; {
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return cause + "; give credentials with --header or --user, or in the URL"
	case code == http.StatusNotFound:
		return cause + `; the server must import _ "net/http/pprof" and serve its handlers on this port and path`
	case code/100 == 3:
		if location, err := response.Location(); err == nil {
			return fmt.Sprintf("%s, to %s, which may be a login page; hone follows no redirect to another host", cause, Redact(location))
		}
	case response.Header.Get("X-Go-Pprof") != "", bytes.Contains(body, []byte("HTTP request to an HTTPS server")):
		return fmt.Sprintf("%s: %.200s", cause, bytes.TrimSpace(body))
	}
	return cause
}

// StatusOf returns the status of the reply behind an error, or 0.
func StatusOf(err error) int {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Status
	}
	return 0
}
