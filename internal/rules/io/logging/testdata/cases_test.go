package fixture

import (
	"log"
	"log/slog"
	"os"
	"testing"
)

func open(b *testing.B, name string) *os.File {
	f, err := os.OpenFile(name, os.O_RDWR, 0)
	if err != nil {
		b.Skip(err)
	}
	b.Cleanup(func() { f.Close() })
	return f
}
func BenchmarkCases(b *testing.B) {
	null := open(b, os.DevNull)
	plain, levelled := log.New(null, "", log.Lshortfile), slog.New(slog.NewJSONHandler(null, nil))
	for b.Loop() {
		logs(plain)
		logsWithLevels(levelled)
		takesLogarithms(new(ledger))
	}
}
