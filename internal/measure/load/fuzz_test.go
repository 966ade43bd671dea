package load

import (
	"bufio"
	"io"
	"net/http"
	"strings"
	"testing"
)

// FuzzReply holds skim to net/http wherever both accept a response of HTTP/1.1.
func FuzzReply(f *testing.F) {
	f.Add("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nokHTTP")
	f.Add("HTTP/1.1 404 No\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\nSum: 1\r\n\r\nHTTP")
	f.Fuzz(func(t *testing.T, text string) {
		ours, theirs := bufio.NewReader(strings.NewReader(text)), bufio.NewReader(strings.NewReader(text))
		got, err := skim(ours, http.MethodGet)
		want, refusal := http.ReadResponse(theirs, nil)
		if err != nil || refusal != nil || want.StatusCode < http.StatusOK || want.Proto != "HTTP/1.1" {
			return
		}
		defer want.Body.Close()
		if _, err := io.Copy(io.Discard, want.Body); err == nil && (got.status != want.StatusCode || want.ContentLength > 0 && int64(got.length) != want.ContentLength) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}
