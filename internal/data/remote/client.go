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

	"github.com/hone/hone/internal/data/format"
	"github.com/hone/hone/internal/model/profile"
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
		if next.URL.Host != earlier[0].URL.Host || next.URL.Scheme == "http" && earlier[0].URL.Scheme == "https" || len(earlier) > 5 {
			return http.ErrUseLastResponse
		}
		return nil
	}}}, nil
}

// ErrIndexPage is the answer of a server that has net/http/pprof under a prefix of its own.
var ErrIndexPage = errors.New(`it answered with pprof's index page, since pprof.Index serves profiles only directly under /debug/pprof/; ` +
	`wrap it in http.StripPrefix, or mount pprof.Handler("heap") and the others by name`)

// Error is a request that gave no profile.
type Error struct {
	URL, Cause string
	// Status is that of the reply, or 0 if there was none.
	Status int
	// Err is the network's error or ErrIndexPage, if it was either.
	Err error
}

func (e *Error) Error() string { return fmt.Sprintf("cannot get %s: %s", e.URL, e.Cause) }

func (e *Error) Unwrap() error { return e.Err }

// send returns the reply, whatever its status. The server gets the time that it was asked to spend, and then the timeout.
func (c *Client) send(ctx context.Context, u *url.URL, spending time.Duration, contentType string, content []byte) (*http.Response, []byte, error) {
	response, body, err := c.receive(ctx, u, spending, contentType, content, c.Limit+1)
	if err == nil && int64(len(body)) > c.Limit {
		err = &Error{URL: withoutQuery(u), Status: response.StatusCode, Cause: fmt.Sprintf("its reply is over %d bytes; --max-input raises the limit", c.Limit)}
	}
	return response, body, err
}

func (c *Client) receive(ctx context.Context, u *url.URL, spending time.Duration, contentType string, content []byte, most int64) (*http.Response, []byte, error) {
	limited, cancel := context.WithTimeout(ctx, spending+c.Timeout)
	defer cancel()
	request, err := c.newRequest(limited, u, bytes.NewReader(content))
	if err != nil {
		return nil, nil, err
	}
	if contentType != "" {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", contentType)
	}
	var body []byte
	response, err := c.http.Do(request)
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(io.LimitReader(response.Body, most))
	}
	switch {
	case ctx.Err() != nil:
		return nil, body, ctx.Err()
	case err != nil:
		return nil, body, &Error{URL: withoutQuery(u), Cause: Cause(err, c.Timeout), Err: err}
	}
	return response, body, nil
}

func withoutQuery(u *url.URL) string {
	return Redact(&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path})
}

// Post sends a request, and returns the reply and its body, whatever its status.
func (c *Client) Post(ctx context.Context, u *url.URL, contentType string, content []byte) (*http.Response, []byte, error) {
	return c.send(ctx, u, 0, contentType, content)
}

// Profile fetches one profile, which the server spends some time on.
func (c *Client) Profile(ctx context.Context, u *url.URL, spending time.Duration) (*profile.Profile, error) {
	response, body, err := c.send(ctx, u, spending, "", nil)
	if err != nil {
		return nil, err
	}
	if err := checkReply(u, response, body); err != nil {
		return nil, err
	}
	p, err := format.Read(bytes.NewReader(body), c.Limit)
	if err != nil {
		return nil, &Error{URL: withoutQuery(u), Status: response.StatusCode, Cause: "its reply is not a whole profile: " + err.Error()}
	}
	return p, nil
}

// Stream fetches up to most bytes, and then hangs up. If the reply breaks off, what came is returned with the error.
func (c *Client) Stream(ctx context.Context, u *url.URL, spending time.Duration, most int64) ([]byte, error) {
	response, body, err := c.receive(ctx, u, spending, "", nil, most)
	if err == nil {
		if err = checkReply(u, response, body); err != nil {
			return nil, err
		}
	}
	return body, err
}

func checkReply(u *url.URL, response *http.Response, body []byte) error {
	failure := &Error{URL: withoutQuery(u), Status: response.StatusCode}
	switch {
	case failure.Status != http.StatusOK:
		failure.Cause = describeStatus(response, body)
	case !strings.HasPrefix(http.DetectContentType(body), "text/html"):
		return nil
	case bytes.Contains(body, []byte("<title>/debug/pprof/</title>")):
		failure.Cause, failure.Err = ErrIndexPage.Error(), ErrIndexPage
	default:
		failure.Cause = "it answered with a web page, not a profile; if that is a login page, give credentials with --header or --user"
	}
	return failure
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
