package pprofcli

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// unit is one of pprof's units: its symbol, its size, and its other names in the singular.
type unit struct {
	symbol string
	size   float64
	names  string
}

// scales each run from the smallest unit to the largest.
var scales = [][]unit{
	{{"B", 1, "byte"}, {"kB", 1 << 10, "kbyte kilobyte"}, {"MB", 1 << 20, "mbyte megabyte"}, {"GB", 1 << 30, "gbyte gigabyte"}, {"TB", 1 << 40, "tbyte terabyte"}, {"PB", 1 << 50, "pbyte petabyte"}},
	{{"ns", 1, "nanosecond"}, {"us", 1e3, "μs µs microsecond"}, {"ms", 1e6, "millisecond"}, {"s", 1e9, "sec second"}, {"hrs", 3600e9, "hr hour"}},
}

func findUnit(name string) (found unit, scale []unit) {
	name = strings.ToLower(name)
	for _, scale := range scales {
		for _, u := range scale {
			if names := strings.Fields(u.names); strings.EqualFold(name, u.symbol) || slices.Contains(names, name) || slices.Contains(names, strings.TrimSuffix(name, "s")) {
				return u, scale
			}
		}
	}
	return unit{}, nil
}

// convert gives a value in another unit, or for "auto" and "minimum" in the largest that it fills.
func convert(value float64, from, to string) (float64, string) {
	source, scale := findUnit(from)
	if scale == nil {
		if slices.Contains([]string{"count", "sample", "unit", "minimum", "auto"}, to) {
			to = ""
		}
		return value, to
	}
	value *= source.size
	target := scale[max(slices.IndexFunc(scale, func(u unit) bool { return u.symbol == "s" }), 0)]
	if named, _ := findUnit(to); slices.Contains(scale, named) {
		target = named
	} else if to == "auto" || to == "minimum" {
		for _, u := range scale {
			if math.Abs(value) >= u.size || value != 0 && u == scale[0] {
				target = u
			}
		}
	}
	return value / target.size, target.symbol
}

func label(value float64, from, to string) string {
	value, symbol := convert(value, from, to)
	digits := strings.TrimSuffix(strconv.FormatFloat(value, 'f', 2, 64), ".00")
	if digits == "0" || digits == "-0" {
		return "0"
	}
	return digits + symbol
}

func percent(value, total float64) string {
	share := 0.0
	if total != 0 {
		share = math.Abs(value/total) * 100
	}
	switch {
	case 99.95 <= share && share <= 100.05:
		return "  100%"
	case share >= 1:
		return fmt.Sprintf("%5.2f%%", share)
	}
	return fmt.Sprintf("%5.2g%%", share)
}
