package suite

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/sys/toolchain"
)

// Race is two accesses to the same memory, with nothing to order them.
type Race struct {
	Accesses [2]Access
	// Tests are those during which it was seen.
	Tests []string
}

// Access is one side of a race, at the deepest line that the user can edit, if there is one.
type Access struct {
	// Operation is "read" or "write", with "atomic" before it if it was.
	Operation string
	Frame
	// Callee is the library function that made the access, if the line did not make it itself.
	Callee string
	// Started is set if the line only started the goroutine that made the access.
	Started bool
}

// Frame is a line of a stack. It is zero if the race detector had lost the stack.
type Frame struct {
	Function, File string
	Line           int
}

// MergeRaces adds races to a list, in which each pair of lines stands once.
func MergeRaces(races, more []Race) []Race {
	for _, race := range more {
		i := slices.IndexFunc(races, func(known Race) bool {
			return compareAccesses(known.Accesses[0], race.Accesses[0]) == 0 && compareAccesses(known.Accesses[1], race.Accesses[1]) == 0
		})
		if i < 0 {
			races = append(races, race)
		} else {
			races[i].Tests = slices.Compact(slices.Sorted(slices.Values(append(races[i].Tests, race.Tests...))))
		}
	}
	slices.SortFunc(races, func(a, b Race) int {
		return cmp.Or(compareAccesses(a.Accesses[0], b.Accesses[0]), compareAccesses(a.Accesses[1], b.Accesses[1]))
	})
	return races
}

func compareAccesses(a, b Access) int {
	lost := func(a Access) int { return 1 - min(a.Line, 1) }
	return cmp.Or(lost(a)-lost(b), cmp.Compare(a.File, b.File), a.Line-b.Line)
}

// raceReader picks the race detector's reports out of what a package prints.
type raceReader struct {
	graph *toolchain.Graph
	pkg   string
	// report holds the text of the report that is being printed.
	report   strings.Builder
	inReport bool
	found    []Race
	// refusal is set if the detector could not start.
	refusal error
}

const raceRule = "==================\n"

// take reports whether a piece of output belongs to the race detector.
func (r *raceReader) take(test, text string) bool {
	switch {
	case strings.Contains(text, "ThreadSanitizer") && (strings.Contains(text, "FATAL") || strings.Contains(text, "ERROR")):
		r.refusal = errors.New(strings.TrimSpace(text))
	case strings.HasSuffix(text, "WARNING: DATA RACE\n"):
		r.inReport = true
		r.report.Reset()
	case strings.HasSuffix(text, raceRule):
		if r.inReport {
			r.add(test, r.report.String())
		}
		r.inReport = false
	case r.inReport:
		r.report.WriteString(text)
	default:
		return strings.Contains(text, "race detected during execution of") || strings.Contains(text, "race detected outside of") ||
			strings.HasPrefix(text, "Found ") && strings.HasSuffix(text, " data race(s)\n")
	}
	return true
}

func (r *raceReader) add(test, report string) {
	accessHead := regexp.MustCompile(`(?im)^(?:previous )?((?:atomic )?(?:read|write)) at \S+ by (?:goroutine (\d+)|main goroutine):$`)
	originHead := regexp.MustCompile(`(?m)^Goroutine (\d+) \(.*\) created at:$`)
	var accesses []Access
	sections := strings.Split(strings.ReplaceAll(report, "\r\n", "\n"), "\n\n")
	for _, section := range sections {
		head := accessHead.FindStringSubmatch(section)
		if head == nil {
			continue
		}
		var origin []Frame
		for _, other := range sections {
			if started := originHead.FindStringSubmatch(other); started != nil && started[1] == head[2] {
				origin = r.frames(other)
			}
		}
		access := r.place(r.frames(section), origin)
		access.Operation = strings.ToLower(head[1])
		accesses = append(accesses, access)
	}
	race := Race{}
	slices.SortStableFunc(accesses, compareAccesses)
	copy(race.Accesses[:], accesses)
	race.Tests = []string{cmp.Or(test, r.pkg)}
	r.found = MergeRaces(r.found, []Race{race})
}

func (r *raceReader) frames(section string) (frames []Frame) {
	for _, match := range regexp.MustCompile(`(?m)^  (\S.*)\(\)\n\s+(.+):(\d+)(?: \+0x[0-9a-f]+)?$`).FindAllStringSubmatch(section, -1) {
		line, _ := strconv.Atoi(match[3])
		frames = append(frames, Frame{match[1], r.graph.Resolve(match[2]), line})
	}
	return frames
}

func (r *raceReader) place(stack, origin []Frame) Access {
	isOwn := func(f Frame) bool {
		p := r.graph.PackageOf(f.File)
		return p != nil && (strings.TrimSuffix(p.Path(), "_test") == r.pkg || p.Module != nil && p.Module.Main && !p.Standard)
	}
	if len(stack) == 0 {
		return Access{}
	}
	if i := slices.IndexFunc(stack, isOwn); i > 0 && !strings.HasPrefix(stack[i-1].Function, "runtime.") {
		return Access{Frame: stack[i], Callee: stack[i-1].Function}
	} else if i >= 0 {
		return Access{Frame: stack[i]}
	}
	if i := slices.IndexFunc(origin, isOwn); i >= 0 {
		return Access{Frame: origin[i], Callee: stack[0].Function, Started: true}
	}
	return Access{Frame: stack[0]}
}
