package remote

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Field is one header of a request.
type Field struct{ Name, Value string }

// Fields are headers in the order and case in which they were typed.
type Fields []Field

// Get returns the value of the first header with a name, in any case.
func (f Fields) Get(name string) (value string, ok bool) {
	for _, field := range f {
		if strings.EqualFold(field.Name, name) {
			return field.Value, true
		}
	}
	return "", false
}

// WithDefault adds a header, unless there is one of that name.
func (f Fields) WithDefault(name, value string) Fields {
	if _, ok := f.Get(name); ok {
		return f
	}
	return append(f, Field{name, value})
}

// IsToken reports whether text can be a method or a header's name.
func IsToken(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) })
}

// Fields returns the headers that were given, then the user agent and the credentials.
func (o Options) Fields(u *url.URL) (fields Fields, err error) {
	for _, header := range o.Headers {
		name, value, ok := strings.Cut(header, ":")
		if !ok || !IsToken(name) || strings.ContainsAny(value, "\r\n") {
			return nil, errors.New("a header must be written 'Name: value', on one line")
		}
		fields = append(fields, Field{name, strings.TrimSpace(value)})
	}
	fields = fields.WithDefault("User-Agent", "hone")
	user := o.User
	if password, _ := u.User.Password(); u.User != nil {
		user = u.User.Username() + ":" + password
	}
	if user != "" {
		fields = fields.WithDefault("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user)))
	}
	return fields, nil
}

// managed are the headers that net/http finds only by their usual spelling, and would otherwise send twice.
var managed = []string{"Host", "User-Agent", "Connection", "Accept-Encoding", "Content-Type", "Content-Length", "Transfer-Encoding"}

// newRequest returns a GET request with the headers and credentials.
func (o Options) newRequest(ctx context.Context, u *url.URL, body io.Reader) (*http.Request, error) {
	fields, err := o.Fields(u)
	if err != nil {
		return nil, err
	}
	bare := *u
	bare.User = nil
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, bare.String(), body)
	if err != nil {
		return nil, fmt.Errorf("cannot make a request for %s", Redact(u))
	}
	for _, field := range fields {
		if usual := http.CanonicalHeaderKey(field.Name); slices.Contains(managed, usual) {
			field.Name = usual
		}
		request.Header[field.Name] = append(request.Header[field.Name], field.Value)
	}
	if host, _ := fields.Get("Host"); host != "" {
		request.Host = host
	}
	return request, nil
}
