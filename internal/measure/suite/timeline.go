package suite

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/model/run"
)

// timeline follows the events of go test as they come, for when each package ran and how each test ended.
type timeline struct {
	began    time.Time
	echo     io.Writer
	progress func(running []string, ended int)

	packages map[string]*packageRun
	running  []string
	ended    int
	partial  []byte
}

type packageRun struct {
	// end is zero while it runs.
	start, end time.Duration
	status     string
	// verdict is go's line about it, such as "ok  p  0.1s  coverage: 80.0% of statements".
	verdict string
	tests   []*run.Test
	byName  map[string]*run.Test
}

var statuses = map[string]string{"pass": run.StatusOK, "fail": run.StatusFailed, "skip": run.StatusSkipped}

func (t *timeline) Write(data []byte) (int, error) {
	t.partial = append(t.partial, data...)
	for {
		line, rest, ok := bytes.Cut(t.partial, []byte("\n"))
		if !ok {
			return len(data), nil
		}
		var e timedEvent
		if t.partial = rest; json.Unmarshal(line, &e) == nil {
			t.take(e)
		}
	}
}

type timedEvent struct {
	event
	Time    time.Time
	Elapsed float64
}

func (t *timeline) take(e timedEvent) {
	if t.echo != nil {
		_, _ = io.WriteString(t.echo, e.Output)
	}
	p, status := t.packages[e.Package], statuses[e.Action]
	switch {
	case e.Action == "start":
		t.packages[e.Package], t.running = &packageRun{start: e.Time.Sub(t.began), byName: map[string]*run.Test{}}, append(t.running, e.Package)
		t.progress(t.running, t.ended)
	case p == nil || strings.HasPrefix(e.Test, "Benchmark"):
	case e.Action == "output" && strings.HasPrefix(e.Output, "panic: test timed out after "):
		p.status = run.StatusTimedOut
	case e.Action == "output" && e.Test == "" && strings.HasPrefix(e.Output, "ok  \t"):
		p.verdict = e.Output
	case e.Test == "" && status != "":
		if p.end = e.Time.Sub(t.began); p.status == "" || status != run.StatusFailed {
			p.status = status
		}
		t.running, t.ended = slices.DeleteFunc(t.running, func(name string) bool { return name == e.Package }), t.ended+1
		t.progress(t.running, t.ended)
	case e.Action == "run":
		if p.byName[e.Test] == nil {
			p.byName[e.Test] = &run.Test{Name: e.Test}
			p.tests = append(p.tests, p.byName[e.Test])
		}
		test := p.byName[e.Test]
		if test.Runs++; test.Status != run.StatusFailed {
			test.Status = ""
		}
	case status != "" && p.byName[e.Test] != nil:
		// This is to a hundredth of a second, and stands only where the agent has no figure.
		test := p.byName[e.Test]
		test.Status, test.WallNS = cmp.Or(test.Status, status), test.WallNS+int64(e.Elapsed*1e9)
	}
}

// coverage returns the share of statements that go gave for the package, under -cover.
func (p *packageRun) coverage() (share float64, ok bool) {
	_, figure, _ := strings.Cut(p.verdict, "\tcoverage: ")
	_, err := fmt.Sscanf(figure, "%f%%", &share)
	return share / 100, err == nil
}

// mostSubtests keeps a package of huge tables from swelling the run. The quickest of those that passed go.
const mostSubtests = 1000

// timed returns the tests with the agent's figures. sampled is the CPU time that has each test's label, or nil.
func (p *packageRun) timed(timings []timing, sampled map[string]int64) []run.Test {
	seen := map[string]bool{}
	for _, t := range timings {
		test := p.byName[t.name]
		if test == nil {
			continue
		} else if !seen[t.name] {
			seen[t.name], test.WallNS, test.CPUNS, test.ChildrenNS = true, 0, new(int64), new(int64)
		}
		test.WallNS, *test.CPUNS = test.WallNS+t.wall, *test.CPUNS+t.cpu
		test.Parallel, test.SetsProcess, test.CPUSampled = test.Parallel || t.isParallel, test.SetsProcess || t.setsProcess, test.CPUSampled || t.isShared
		if t.isShared || t.children < 0 {
			test.ChildrenNS = nil
		} else if test.ChildrenNS != nil {
			*test.ChildrenNS += t.children
		}
	}
	all := []run.Test{}
	var subtests []int64
	for _, test := range p.tests {
		if test.CPUSampled && sampled == nil {
			test.CPUNS, test.CPUSampled = nil, false
		} else if test.CPUSampled {
			*test.CPUNS = sampled[test.Name]
		}
		// One that never ended shares its package's fate.
		if test.Status == "" {
			test.Status = cmp.Or(p.status, run.StatusInterrupted)
		}
		if all = append(all, *test); strings.Contains(test.Name, "/") {
			subtests = append(subtests, test.WallNS)
		}
	}
	if len(subtests) <= mostSubtests {
		return all
	}
	slices.Sort(subtests)
	return slices.DeleteFunc(all, func(t run.Test) bool {
		return strings.Contains(t.Name, "/") && (t.Status == run.StatusOK || t.Status == run.StatusSkipped) && t.WallNS <= subtests[len(subtests)-mostSubtests-1]
	})
}
