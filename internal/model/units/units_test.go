package units

import (
	"testing"
)

func TestFigures(t *testing.T) {
	for _, c := range [][2]string{
		{Number(0), "0"}, {Number(0.5), "0.5"}, {Number(99.96), "100"}, {Number(-123456.7), "-123,457"}, {Number(0.00123456), "0.00123"},
		{Duration(2410), "2.41 µs"}, {Duration(999.7), "1 µs"}, {Duration(3e12), "3,000 s"},
		{Bytes(2316), "2,316 B"}, {Bytes(50 << 20), "50 MiB"}, {Value(1500, "microseconds"), "1.5 ms"},
		{Percent(0.714), "71%"}, {Percent(0.004), "0.4%"}, {Percent(0.0001), "<0.1%"},
		{Count(1, "alloc"), "1 alloc"}, {Count(0.5, "alloc"), "0.5 allocs"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestAChangeThatRoundsToNothingHasNoSign(t *testing.T) {
	for change, want := range map[float64]string{-0.001: "0%", 0.001: "0%", 0: "0%", -0.1: "-10%", 2: "+200%"} {
		if got := Change(change, 0); got != want {
			t.Errorf("%v is written %s, not %s", change, got, want)
		}
	}
}
