// Package units writes figures for people to read.
package units

import (
	"math"
	"strconv"
	"strings"
)

// Number keeps three significant digits of a fraction, and every digit of a whole part.
func Number(value float64) string {
	magnitude := math.Abs(value)
	if magnitude >= 99.95 {
		return grouped(strconv.FormatFloat(value, 'f', 0, 64))
	}
	decimals := 0
	if magnitude > 0 {
		decimals = min(2-int(math.Floor(math.Log10(magnitude))), 6)
	}
	text := strconv.FormatFloat(value, 'f', decimals, 64)
	if strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

// Ratio writes how many times one figure is another, with no more digits than noise leaves: 96, 1.8, 1.04.
func Ratio(ratio float64) string {
	scale := 1.0
	if ratio < 1.5 {
		scale = 100
	} else if ratio < 10 {
		scale = 10
	}
	return Number(math.Round(ratio*scale) / scale)
}

func grouped(digits string) string {
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Duration writes nanoseconds in the unit that suits them.
func Duration(ns float64) string {
	return scaled(ns, 999.5, 1000, "ns", "µs", "ms", "s")
}

// Bytes writes a size; up to 9,999 B it is exact.
func Bytes(bytes float64) string {
	if math.Abs(bytes) < 10_000 {
		return Number(bytes) + " B"
	}
	return scaled(bytes, 999.5, 1024, "B", "KiB", "MiB", "GiB", "TiB", "PiB")
}

func scaled(value, limit, step float64, names ...string) string {
	i := 0
	for ; math.Abs(value) >= limit && i < len(names)-1; i++ {
		value /= step
	}
	return Number(value) + " " + names[i]
}

var nanoseconds = map[string]float64{"nanoseconds": 1, "microseconds": 1e3, "milliseconds": 1e6, "seconds": 1e9}

// Nanoseconds returns the length of a profile's unit, or 0 if it is not a time.
func Nanoseconds(unit string) float64 { return nanoseconds[unit] }

// Value writes a figure in a profile's unit.
func Value(value float64, unit string) string {
	if size := Nanoseconds(unit); size != 0 {
		return Duration(value * size)
	}
	switch unit {
	case "bytes":
		return Bytes(value)
	case "count", "":
		return Number(value)
	}
	return Number(value) + " " + unit
}

// Percent writes a share in whole percent, with a decimal below 1%.
func Percent(share float64) string {
	switch percent := 100 * share; {
	case percent == 0:
		return "0%"
	case math.Abs(percent) < 0.05:
		return "<0.1%"
	case math.Abs(percent) < 0.95:
		return strconv.FormatFloat(percent, 'f', 1, 64) + "%"
	default:
		return grouped(strconv.FormatFloat(percent, 'f', 0, 64)) + "%"
	}
}

// Change writes a fraction as a signed percentage. One that rounds to nothing has no sign.
func Change(change float64, decimals int) string {
	text := strconv.FormatFloat(100*change, 'f', decimals, 64)
	switch {
	case strings.Trim(text, "-0.") == "":
		return "0%"
	case change > 0 && !math.IsInf(change, 1):
		text = "+" + text
	}
	return text + "%"
}

// Count writes a number with its noun: "1 alloc", "0.5 allocs".
func Count(value float64, noun string) string {
	if text := Number(value); text != "1" && (strings.HasSuffix(noun, "ss") || strings.HasSuffix(noun, "ch")) {
		return text + " " + noun + "es"
	} else if text != "1" {
		return text + " " + noun + "s"
	}
	return "1 " + noun
}

// List joins words as prose does: "a, b and c".
func List(words []string, conjunction string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " " + conjunction + " " + words[len(words)-1]
}
