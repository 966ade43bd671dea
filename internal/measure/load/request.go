package load

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/data/remote"
)

// encodeRequest writes the method, path and headers as they were typed, where net/http would tidy them.
func (o Options) encodeRequest() ([]byte, error) {
	if !remote.IsToken(o.Method) {
		return nil, fmt.Errorf("%q is not a method such as GET or POST", o.Method)
	}
	fields, err := o.Fields(o.URL)
	if err != nil {
		return nil, err
	}
	if _, typed := fields.Get("Host"); !typed {
		fields = slices.Insert(fields, 0, remote.Field{Name: "Host", Value: o.URL.Host})
	}
	if !o.KeepAlive {
		fields = fields.WithDefault("Connection", "close")
	}
	body, length := o.Body, strconv.Itoa(len(o.Body))
	codings, _ := fields.Get("Transfer-Encoding")
	switch typed, ok := fields.Get("Content-Length"); {
	case ok && typed != length:
		return nil, fmt.Errorf("the Content-Length header says %.20q, but the body has %s bytes; leave the header out", typed, length)
	case endsChunked([]byte(codings)):
		body = inChunks(body)
	case len(body) > 0 || slices.Contains([]string{http.MethodPost, http.MethodPut, http.MethodPatch}, o.Method):
		fields = fields.WithDefault("Content-Length", length)
	}
	request := fmt.Appendf(nil, "%s %s HTTP/1.1\r\n", o.Method, target(o.URL))
	for _, field := range fields {
		request = fmt.Appendf(request, "%s: %s\r\n", field.Name, field.Value)
	}
	return slices.Concat(request, []byte("\r\n"), body), nil
}

func asksToClose(header string) bool {
	name, value, _ := strings.Cut(header, ":")
	return is([]byte(name), "Connection") && is([]byte(value), "close")
}

// target returns the path and query, with only spaces and what is not ASCII escaped.
func target(u *url.URL) (escaped []byte) {
	typed := cmp.Or(u.RawPath, u.EscapedPath(), "/")
	if u.ForceQuery || u.RawQuery != "" {
		typed += "?" + u.RawQuery
	}
	for _, c := range []byte(typed) {
		if c <= ' ' || c > '~' {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return escaped
}

func inChunks(body []byte) []byte {
	var encoded bytes.Buffer
	chunks := httputil.NewChunkedWriter(&encoded)
	_, _ = chunks.Write(body) // a buffer does not fail
	_ = chunks.Close()
	return append(encoded.Bytes(), "\r\n"...)
}
