// Package stream replaces a secret in a stream of bytes. Redact allocates twice on
// each call, for reasons that the code does not show. hone bench gives them.
package stream

import (
	"bytes"
	"io"
)

// Redact appends text to out, with each occurrence of secret replaced by mask.
func Redact(out, text, secret, mask []byte) []byte {
	if len(secret) == 0 {
		return append(out, text...)
	}
	input := bytes.NewReader(text)
	window := make([]byte, len(secret))
	filled := 0
	for {
		n, err := io.ReadFull(input, window[filled:])
		if err != nil {
			return append(out, window[:filled+n]...)
		}
		if bytes.Equal(window, secret) {
			out, filled = append(out, mask...), 0
			continue
		}
		// The secret can next begin only where its first byte is.
		skip := 1 + bytes.IndexByte(window[1:], secret[0])
		if skip == 0 {
			skip = len(window)
		}
		out = append(out, window[:skip]...)
		filled = copy(window, window[skip:])
	}
}
