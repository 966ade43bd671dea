package fixture

import (
	"regexp"
	"slices"
	"testing"
	"time"
)

var sink int

const line = "example.org GET /index.html 200 512 curl - - done"

func scattered(n int) (values []int) {
	for i := range n {
		values = append(values, i*7919%100_003)
	}
	return values
}

func BenchmarkDropped(b *testing.B) {
	values, l, texts := scattered(1000), &logger{level: 1}, slices.Repeat([]string{"twelve"}, 2000)
	for b.Loop() {
		if check(values) == nil {
			sink += known(nil, values) + numbers(texts)
		}
		traced(l, values)
		logged(values[:700])
	}
}

func BenchmarkParts(b *testing.B) {
	values, lines, document := scattered(20_000), slices.Repeat([]string{line}, 500), []byte(`{"a": [1, 2, 3], "b": {"c": "d"}}`)
	for b.Loop() {
		for range 40 {
			if isDocument(document) {
				sink++
			}
		}
		sink += len(matches(lines))
		for range 500 {
			sink += len(host(line)) + words(line)
		}
		sink += evens(values) + least(values[:2000])
	}
}

func BenchmarkLookAlikes(b *testing.B) {
	values := scattered(1000)
	for b.Loop() {
		for range 500 {
			sink += len(second(line))
		}
		sink += labels(values) + len(numbered(&ids{}, values)) + len(failures(nil, values))
	}
}

func BenchmarkNeededEarly(b *testing.B) {
	state, values := make([]int, 100), scattered(500)
	for b.Loop() {
		apply(state, values)
		sink += len(firstNegative(values)) + waysToPay([]int{1, 2, 5, 10, 20}, 10_000)
	}
}

func BenchmarkOneError(b *testing.B) {
	values := scattered(1000)
	for b.Loop() {
		sink += len(firstFailure(nil, values).Error())
	}
}

func BenchmarkTrials(b *testing.B) {
	layouts := []string{time.RFC3339, time.RFC1123, time.RFC822, time.ANSIC, time.Kitchen, time.DateOnly}
	var routes []*regexp.Regexp
	for _, name := range []string{"users", "posts", "tags", "files", "teams", "orders"} {
		routes = append(routes, regexp.MustCompile(`^/v\d+/`+name+`/\d+$`))
	}
	for b.Loop() {
		t, _ := date("2024-05-06", layouts)
		sink += t.Day() + route("/v1/orders/7", routes) + tags("/v2/teams/8", routes)
		for room := range 8 {
			if fits(line[room:], line, room) {
				sink++
			}
		}
	}
}

func BenchmarkDetours(b *testing.B) {
	values := scattered(10_000)
	for b.Loop() {
		for range 30 {
			if _, ok := method(line); ok || isLower(line) || isGet(line) || isName(line, line) {
				sink++
			}
		}
		if hasOdd(values) {
			sink += lastOdd(values) + fewest(values[:500], 5)[0] + len(clone(values[:100]))
		}
		low, _ := quartiles(values[:500])
		sum, _ := overdrawn(values)
		sink += low + sum + deciles(values[:500])
	}
}
