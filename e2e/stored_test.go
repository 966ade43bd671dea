package e2e

import (
	"os"
	"testing"
)

// withRunOf returns a user with no Go, and the run that a format's first release wrote, less Go's own source. It must never be regenerated.
func withRunOf(t *testing.T, format string) *user {
	u := in(t, t.TempDir()).with("PATH=")
	if err := os.CopyFS(u.store, os.DirFS("testdata/"+format)); err != nil {
		t.Fatal(err)
	}
	return u
}

func TestFormat1RunStillOpensWhole(t *testing.T) {
	t.Parallel()
	u := withRunOf(t, "format1")
	u.hone("runs").says("@1 fixture", "BenchmarkRedact")
	u.hone("why", "@fixture").says("96 B/op 2 allocs/op", "redact.go:15 input := bytes.NewReader(text)", "passed to io.ReadFull")
	u.hone("list", "Redact", "--metric=alloc_space").says("48 B 48 B 16 window := make").lacks("warning")
	u.hone("top").says("cpu", "Redact")
}

func TestFormat2RunStillOpensWhole(t *testing.T) {
	t.Parallel()
	u := withRunOf(t, "format2")
	u.hone("runs").says("@1 fixture", "BenchmarkTotals")
	// Only the stored declarations of a dependency tell that the key is one byte.
	u.hone("why", "@fixture").says("16 B/op 1 allocs/op", "92% ±4 of CPU map-access", "array of 256", "stored in latest, at package level").lacks("damaged", "Note")
	u.hone("list", "shop.Totals", "--metric=alloc_space").says("16 B 16 B 12 latest = prices[0]").lacks("damaged", "changed")
	u.hone("top").says("cpu", "Totals")
}
