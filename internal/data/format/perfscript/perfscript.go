// Package perfscript reads the output of Linux's perf script.
package perfscript

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hone/hone/internal/data/format/lines"
	"github.com/hone/hone/internal/model/profile"
)

// header matches "command pid/tid [cpu] time: period event: rest". Only the command
// and one ID are always there, and the command may hold spaces and digits.
var header = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^ *(\S.*?)\s+(?:(-?\d+)/)?(-?\d+)(?:\s+\[\d+\])?` +
		`(?:\s+\d+\.\d+:(?:\s+(\d+))?(?:\s+(\S+):)?|(?:\s+(\d+))?\s+([^\s\d]\S*):)(?:\s+(.*))?$`)
})

type event struct {
	command, name, pid, tid string
	period                  string
	stack                   []uint32
	// inline is the frame on the event's own line, which is all there is without call chains.
	inline string
}

func parseHeader(text string) (event, bool) {
	if text[0] == '\t' || text[0] == '#' {
		return event{}, false
	}
	m := header().FindStringSubmatch(text)
	if m == nil {
		return event{}, false
	}
	return event{command: m[1], pid: m[2], tid: m[3], period: m[4] + m[6], name: eventName(m[5] + m[7]), inline: m[8]}, true
}

// eventName drops modifiers such as ":u" and ":ppp", and keeps a tracepoint's "sched:sched_switch".
func eventName(name string) string {
	if base, modifiers := lines.CutLast(name, ":"); strings.Trim(modifiers, "ukhIGHpPSDWe") == "" {
		name = base
	}
	if name == "" {
		return "samples"
	}
	return name
}

// Is reports whether an event with a frame comes near the start.
func Is(text []lines.Line) bool {
	const patience = 50
	start := max(slices.IndexFunc(text, func(l lines.Line) bool { return l.Text[0] != '#' }), 0)
	for i := start; i < min(len(text), start+patience); i++ {
		e, ok := parseHeader(text[i].Text)
		if !ok {
			continue
		}
		if _, ok := parseFrame(e.inline); ok {
			return true
		}
		if i+1 < len(text) && isIndented(text[i+1].Text) {
			if _, ok := parseFrame(text[i+1].Text); ok {
				return true
			}
		}
	}
	return false
}

func isIndented(text string) bool { return text[0] == ' ' || text[0] == '\t' }

// Read makes a metric of each kind of event, weighted by its period where perf printed one.
// The first kind is the default. Each stack has its command as the root.
func Read(text []lines.Line) (*profile.Profile, error) {
	r := reader{Builder: profile.NewBuilder(profile.Info{}), locations: map[string][]uint32{}, javaLocations: map[string][]uint32{}}
	var events []event
	var skipped lines.Skipped
	for _, line := range text {
		if line.Text[0] == '#' {
			continue
		}
		if e, ok := parseHeader(line.Text); ok {
			events = append(events, e)
			continue
		}
		if len(events) == 0 || !isIndented(line.Text) {
			skipped.Add(line)
			continue
		}
		e := &events[len(events)-1]
		locations, ok := r.frame(line.Text, e.command)
		if !ok {
			skipped.Add(line)
		}
		e.stack = append(e.stack, locations...)
		if err := line.CheckDepth(len(e.stack)); err != nil {
			return nil, err
		}
	}

	columns := map[string]int{}
	for _, e := range events {
		if _, ok := columns[e.name]; !ok {
			unit := "count"
			if e.period != "" && (e.name == "cpu-clock" || e.name == "task-clock") {
				unit = "nanoseconds"
			}
			columns[e.name] = r.Metric(profile.Metric{Name: e.name, Unit: unit})
		}
	}
	values := make([]int64, len(columns))
	for _, e := range events {
		if len(e.stack) == 0 {
			e.stack, _ = r.frame(e.inline, e.command)
		}
		clear(values)
		values[columns[e.name]] = 1
		if period, err := strconv.ParseInt(e.period, 10, 64); err == nil {
			values[columns[e.name]] = period
		}
		labels := []profile.Label{r.Label("tid", e.tid)}
		if e.pid != "" {
			labels = append(labels, r.Label("pid", e.pid))
		}
		root := r.Stack(profile.Call{Function: strings.ReplaceAll(e.command, " ", "_")})
		r.Add(slices.Concat(e.stack, root), labels, values...)
	}
	p := r.Profile()
	p.DefaultMetric = p.Metrics[0].Name
	return skipped.Warn(p, "an event or a frame of perf script"), nil
}

// reader remembers the locations of each line, since most lines repeat.
type reader struct {
	*profile.Builder
	locations, javaLocations map[string][]uint32
}

func (r reader) frame(text, command string) ([]uint32, bool) {
	known, java := r.locations, strings.HasPrefix(command, "java")
	if java {
		known = r.javaLocations
	}
	if locations, ok := known[text]; ok {
		return locations, true
	}
	f, ok := parseFrame(text)
	if !ok {
		return nil, false
	}
	var frames []profile.Frame
	for _, name := range slices.Backward(f.names(java)) {
		frames = append(frames, profile.Frame{Function: r.Function(profile.MarkedFunction(name))})
	}
	mapping := r.Mapping(profile.Mapping{File: f.module, HasFunctions: true})
	known[text] = []uint32{r.Location(profile.Location{Address: f.address, Mapping: mapping}, frames)}
	return known[text], true
}
