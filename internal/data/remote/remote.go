// Package remote holds what every HTTP request of hone's shares: addresses, credentials,
// TLS, and errors that name their cause without giving a secret away.
package remote

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Options say how to talk to a server.
type Options struct {
	// Headers are written "Name: value", and User "name:password".
	Headers []string
	User    string

	Insecure          bool
	CACert, Cert, Key string
	// Timeout is how long a server may take to answer.
	Timeout time.Duration
}

// HasHeader reports whether a header with this name was given.
func (o Options) HasHeader(name string) bool {
	return slices.ContainsFunc(o.Headers, func(header string) bool { return strings.HasPrefix(strings.ToLower(header), strings.ToLower(name)+":") })
}

// IsURL reports whether an argument is an HTTP URL.
func IsURL(text string) bool {
	return strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://")
}

// Parse accepts a URL, or host:port or :port with or without a path.
func Parse(text string) (*url.URL, error) {
	if strings.HasPrefix(text, ":") {
		text = "localhost" + text
	}
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	// The parser's own error would repeat the text, password and all.
	u, err := url.Parse(text)
	if _, stray := errors.AsType[url.EscapeError](err); stray {
		return nil, errors.New("the address has a % without two hex digits after it; write a percent sign as %25")
	}
	if err != nil || u.Hostname() == "" {
		return nil, errors.New("that is not an address such as localhost:6060 or https://host/path")
	}
	if u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("hone speaks http and https, not %s", u.Scheme)
	}
	return u, nil
}

// Redact writes a URL without its credentials or the values in its query, which may be tokens.
func Redact(u *url.URL) string {
	shown := url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}
	if u.RawQuery == "" {
		return shown.String()
	}
	var names []string
	for parameter := range strings.SplitSeq(u.RawQuery, "&") {
		name, _, hasValue := strings.Cut(parameter, "=")
		if !hasValue {
			name = ""
		}
		names = append(names, strings.TrimPrefix(name+"=…", "="))
	}
	return shown.String() + "?" + strings.Join(names, "&")
}

// Address returns host:port, with the scheme's port if the URL names none.
func Address(u *url.URL) string {
	if u.Port() != "" {
		return u.Host
	}
	return net.JoinHostPort(u.Hostname(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
}

// TLS returns the configuration that the options ask for.
func (o Options) TLS() (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: o.Insecure}
	if o.CACert != "" {
		pem, err := os.ReadFile(o.CACert)
		if err != nil {
			return nil, fmt.Errorf("cannot read --cacert: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("--cacert %s holds no PEM certificate", o.CACert)
		}
	}
	if o.Cert != "" || o.Key != "" {
		key := o.Key
		if key == "" {
			key = o.Cert
		}
		pair, err := tls.LoadX509KeyPair(o.Cert, key)
		if err != nil {
			return nil, fmt.Errorf("cannot load --cert and --key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// IsTimeout reports whether a request ran out of time.
func IsTimeout(err error) bool {
	timeout, ok := errors.AsType[net.Error](err)
	return ok && timeout.Timeout()
}

// IsDropped reports whether the other side closed the connection.
func IsDropped(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}

// Cause words a failed connection or request.
func Cause(err error, timeout time.Duration) string {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	_, unknownHost := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case unknownHost:
		return "the host's name does not resolve"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "the connection was refused, so nothing is listening there"
	case IsTimeout(err):
		return fmt.Sprintf("it did not answer within %v (--timeout)", timeout)
	case untrusted:
		return fmt.Sprintf("its certificate is not trusted (%v); give --cacert, or --insecure", errors.Unwrap(err))
	case notTLS, errors.Is(err, http.ErrSchemeMismatch):
		return "it does not speak TLS; use http://"
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "its reply was cut short"
	case IsDropped(err):
		return "it closed the connection without a reply"
	case errors.Is(err, syscall.EMFILE):
		return "hone ran out of file descriptors; use fewer connections, or raise ulimit -n"
	}
	return err.Error()
}
