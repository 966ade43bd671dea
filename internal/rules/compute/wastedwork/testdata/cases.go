// fixture: bench -benchtime=50ms

package fixture

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

func check(values []int) error {
	for i, v := range values {
		where := fmt.Sprintf("value %d of %d", i, len(values)) // want wasted-work "never used" "in the branch"
		if v < 0 {
			return fmt.Errorf("%s is negative", where)
		}
	}
	return nil
}

type logger struct {
	level int
	lines []string
}

func (l *logger) debug(message string) { l.write(0, message) }

func (l *logger) write(level int, message string) {
	if level < l.level {
		return
	}
	l.lines = append(l.lines, message)
}

func traced(l *logger, values []int) {
	for _, v := range values {
		l.debug(fmt.Sprint("saw ", v)) // want wasted-work "the callee's test"
	}
}

func logged(values []int) {
	for _, v := range values {
		slog.Debug(fmt.Sprintf("saw %d of %v", v, values[:8])) // want wasted-work "too soon to have written it"
	}
}

func host(line string) string {
	parts := strings.Split(line, " ") // want wasted-work "only one of them is used" "Cut"
	return parts[0]
}

func words(line string) int {
	return len(strings.Fields(line)) // want wasted-work "only their number"
}

func evens(values []int) int {
	var found []int
	for _, v := range values {
		if v%2 == 0 {
			found = append(found, v) // want wasted-work "only its length"
		}
	}
	return len(found)
}

func least(values []int) int {
	sorted := slices.Clone(values)
	slices.Sort(sorted) // want wasted-work "only an end"
	return sorted[0]
}

func lookUp(table map[int]int, key int) (int, error) {
	if v, ok := table[key]; ok {
		return v, nil
	}
	return 0, fmt.Errorf("no entry for %d", key)
}

func known(table map[int]int, keys []int) (n int) {
	for _, key := range keys {
		if _, err := lookUp(table, key); err == nil { // want wasted-work "only asks whether there was one"
			n++
		}
	}
	return n
}

func numbers(texts []string) (n int) {
	for _, text := range texts {
		if _, err := strconv.Atoi(text); err == nil { // want wasted-work "only whether it failed"
			n++
		}
	}
	return n
}

func labels(values []int) (n int) {
	for _, v := range values {
		label := fmt.Sprint("value ", v) // not wasted-work
		if v%2 == 0 {
			n += strings.Count(label, "1")
		}
	}
	return n
}

type ids struct{ last int }

func (s *ids) next() string {
	s.last++
	return fmt.Sprint("id ", s.last)
}

// The call has to be made, whether or not its result is wanted.
func numbered(s *ids, values []int) string {
	for _, v := range values {
		id := s.next() // not wasted-work
		if v < 0 {
			return id
		}
	}
	return ""
}

func second(line string) string {
	parts := strings.Split(line, " ") // not wasted-work
	return parts[0] + parts[len(parts)/2]
}

func failures(table map[int]int, keys []int) (all []error) {
	for _, key := range keys {
		if _, err := lookUp(table, key); err != nil { // not wasted-work
			all = append(all, err)
		}
	}
	return all
}

type reader struct {
	line   string
	fields []string
}

func (r *reader) load(line string) {
	r.line = line
	r.fields = strings.Fields(line) // want wasted-work "when the field is first read"
}

func (r *reader) field(i int) string { return r.fields[i] }

func matches(lines []string) (found []string) {
	r := new(reader)
	for _, line := range lines {
		if r.load(line); r.line == "" {
			found = append(found, r.field(0))
		}
	}
	return found
}

func isDocument(text []byte) bool {
	var document map[string]any
	return json.Unmarshal(text, &document) == nil // want wasted-work "json.Valid"
}

// The copy has to be made before the change.
func apply(state, changes []int) {
	for i, change := range changes {
		backup := slices.Clone(state) // not wasted-work
		if state[i%len(state)] += change; change < 0 {
			copy(state, backup)
		}
	}
}

func firstNegative(values []int) string {
	for i := 0; i < len(values); {
		where := fmt.Sprint("value ", i) // want wasted-work "kept as it was"
		if i++; values[i-1] < 0 {
			return where
		}
	}
	return ""
}

func ways(coins []int, sum int) []int {
	table := make([]int, sum+1)
	table[0] = 1
	for _, coin := range coins {
		for i := coin; i <= sum; i++ {
			table[i] += table[i-coin]
		}
	}
	return table
}

// The last needs all before it.
func waysToPay(coins []int, sum int) int {
	table := ways(coins, sum) // not wasted-work
	return table[len(table)-1]
}

func firstFailure(table map[int]int, keys []int) (first error) {
	for _, key := range keys {
		if _, err := lookUp(table, key); err != nil && first == nil { // want wasted-work "of nearly all" // not wasted-work "a bool"
			first = err
		}
	}
	return first
}

func fits(first, last string, room int) bool {
	return len(first+last) <= room // want wasted-work "only its length"
}

func date(text string, layouts []string) (t time.Time, err error) {
	for _, layout := range layouts {
		if t, err = time.Parse(layout, text); err == nil { // want wasted-work "layouts in turn" "the likeliest first"
			return
		}
	}
	return
}

func route(path string, routes []*regexp.Regexp) int {
	for i, pattern := range routes {
		if !pattern.MatchString(path) { // want wasted-work "of the tries fail"
			continue
		}
		return i
	}
	return -1
}

// Every answer is used.
func tags(path string, routes []*regexp.Regexp) (n int) {
	for _, pattern := range routes {
		if pattern.MatchString(path) { // not wasted-work
			n++
		}
	}
	return n
}

func isGet(line string) bool {
	return strings.HasPrefix(strings.ToLower(line), "get ") // want wasted-work "only for it to be compared" "just that end"
}

func isName(a, b string) bool {
	return strings.ToLower(a) == strings.ToLower(b) // want wasted-work "EqualFold"
}

func method(line string) (string, bool) {
	lower := strings.ToLower(line) // not wasted-work
	return lower, lower == "get"
}

func hasOdd(values []int) (found bool) {
	for _, v := range values {
		if v%2 == 1 {
			found = true // want wasted-work "Leave the loop"
		}
	}
	return found
}

func lastOdd(values []int) (last int) { // not wasted-work
	for _, v := range values {
		if v%2 == 1 {
			last = v
		}
	}
	return last
}

func fewest(values []int, k int) []int {
	sorted := slices.Clone(values)
	slices.Sort(sorted) // want wasted-work "only the first 5"
	return sorted[:k]
}

func quartiles(values []int) (int, int) {
	sorted := slices.Clone(values)
	slices.Sort(sorted) // not wasted-work
	return sorted[len(sorted)/4], sorted[3*len(sorted)/4]
}

func clone(values []int) (copied []int) {
	text, _ := json.Marshal(values) // want wasted-work "only to be read back"
	_ = json.Unmarshal(text, &copied)
	return copied
}

func isLower(line string) bool {
	return strings.ToLower(line) == line // not wasted-work
}

func overdrawn(values []int) (sum int, isOver bool) { // not wasted-work
	for _, v := range values {
		if sum += v; sum > 1000 {
			isOver = true
		}
	}
	return sum, isOver
}

func deciles(values []int) (sum int) {
	sorted := slices.Clone(values)
	slices.Sort(sorted) // not wasted-work
	at := func(tenth int) int { return sorted[len(sorted)*tenth/10] }
	return at(1) + at(5) + at(9)
}
