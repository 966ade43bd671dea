package stream

import (
	"strings"
	"testing"
)

const secret = "KEY-0123456789abcdef-0123456789abcdef-01"

func TestRedactAgreesWithReplaceAll(t *testing.T) {
	for _, text := range []string{"", "short", secret, secret + secret, "KEY-" + secret + " KEY-012", "a " + secret + " b " + secret[:39]} {
		got := string(Redact(nil, []byte(text), []byte(secret), []byte("***")))
		if want := strings.ReplaceAll(text, secret, "***"); got != want {
			t.Errorf("Redact(%q) = %q, want %q", text, got, want)
		}
	}
}

func BenchmarkRedact(b *testing.B) {
	text := []byte("GET /orders?token=" + secret + " 200 in 3 ms")
	out, hidden, mask := make([]byte, 0, len(text)), []byte(secret), []byte("***")
	for b.Loop() {
		out = Redact(out[:0], text, hidden, mask)
	}
}
