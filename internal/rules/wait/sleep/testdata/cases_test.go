package fixture

import (
	"testing"
	"time"
)

func BenchmarkCases(b *testing.B) {
	time.Sleep(20 * time.Millisecond) // not sleep
	b.ResetTimer()
	for range b.N {
		poll()
		timer()
		deadline()
		givesUp()
		elsewhere()
		b.StopTimer()
		time.Sleep(2 * time.Millisecond) // not sleep
		b.StartTimer()
	}
}
