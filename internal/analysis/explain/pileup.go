package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
)

// place is where goroutines stand: a line of the user's, or else the function that they began in.
type place struct {
	site
	// root is that function, and doing what they are stopped for.
	root, doing string
	// serves is set for the goroutine of an HTTP connection.
	serves bool
}

const (
	sendingOnChannel = "sending on a channel"
	receiving        = "receiving from a channel"
	selecting        = "in a select"
)

// stops says what a goroutine waits for, from the innermost frame that tells.
var stops = []struct{ prefixes, doing string }{
	{"runtime.chansend", sendingOnChannel}, {"runtime.chanrecv", receiving}, {"runtime.selectgo runtime.block", selecting},
	{"sync.(*Mutex).Lock sync.(*RWMutex).", "waiting for a lock"}, {"sync.(*WaitGroup).Wait", "waiting for a WaitGroup"}, {"sync.(*Cond).Wait", "waiting on a sync.Cond"},
	{"time.Sleep", "sleeping"}, {"internal/poll.", "waiting for the network or a file"},
}

// IsGoroutineProfile reports whether a profile counts goroutines.
func IsGoroutineProfile(p *profile.Profile) bool { return p.MetricIndex("goroutine") >= 0 }

func (e *explainer) placeOf(calls []profile.Call) (at place) {
	for _, call := range calls {
		for _, stop := range stops {
			if at.doing == "" && at.site == (site{}) && hasAnyPrefix(call.Function, strings.Fields(stop.prefixes)...) {
				at.doing = stop.doing
			}
		}
		if at.site == (site{}) && e.attribution.owns(call) {
			at.site = site{call.Function, call.File, call.Line}
		}
		if !symbol.IsRuntime(call.Function) {
			at.root = call.Function
		}
	}
	if at.serves = at.root == "net/http.(*conn).serve"; at.site != (site{}) {
		at.root = ""
	}
	return at
}

// pileups gives the places where many goroutines stand, or more and more.
func (e *explainer) pileups() (findings []finding.Finding) {
	counts := map[place]map[string]float64{}
	var calls []profile.Call
	for role, p := range e.Goroutines {
		for s, count := range p.Values[p.MetricIndex("goroutine")] {
			calls = stackOf(p, s, calls)
			at := e.placeOf(calls)
			if counts[at] == nil {
				counts[at] = map[string]float64{}
			}
			counts[at][role] += float64(count)
		}
	}
	for _, at := range slices.SortedFunc(maps.Keys(counts), func(a, b place) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) }) {
		if count, growth, when := e.judgePile(at, counts[at]); count > 0 {
			f := e.heldFinding(at.site, e.pileup(at, count, growth, when))
			if f.Goroutines = &count; growth > 0 {
				f.Growth = &growth
			}
			findings = append(findings, f)
		}
	}
	return byGrowthThen(findings, func(f finding.Finding) *float64 { return f.Goroutines })
}

// judgePile returns a count of 0 for goroutines that are as many as their job explains.
func (e *explainer) judgePile(at place, counts map[string]float64) (count, growth float64, when string) {
	const leastGrowth, many, crowd, horde = 10, 100, 1000, 10_000
	end := counts[run.RoleEnd]
	// Each request in flight has its goroutines, which come and go.
	inFlight := float64(e.Connections)
	if at.site == (site{}) && (at.root == "" || at.serves || strings.HasPrefix(at.root, "net/http.(*connReader)")) {
		inFlight += crowd
	}
	least := float64(many)
	if at.doing == "" || e.isIdleWorker(at) {
		least = horde
	}
	switch growth = end - counts[run.RoleStart]; {
	case e.Goroutines[run.RoleStart] != nil && growth >= leastGrowth+inFlight && at.doing != "":
		return end, growth, ""
	case end >= least+inFlight && e.Goroutines[run.RoleStart] != nil:
		return end, 0, " Their number was not seen to grow."
	case end >= least+inFlight && e.IsProgram:
		return end, 0, " They were still there when the program ended."
	case end >= least+inFlight:
		return end, 0, ""
	case counts[run.RolePeak] >= max(least, crowd)+inFlight:
		return counts[run.RolePeak], 0, " That was at the peak; most of them ended later."
	}
	return 0, 0, ""
}

func (e *explainer) isIdleWorker(at place) bool {
	if at.doing != receiving && at.doing != selecting || at.file == "" {
		return at.doing == "waiting on a sync.Cond"
	}
	file := e.Code.File(at.file)
	return slices.ContainsFunc(exchangesOn(file, at.line), func(x exchange) bool { return x.awaitsWork(file) })
}

func (e *explainer) pileup(at place, count, growth float64, when string) verdict {
	v, where := verdict{kind: finding.GoroutinePileup, story: at.root}, "here"
	if at.site == (site{}) {
		where = "under " + symbol.Brief(at.root)
	}
	v.cause = fmt.Sprintf("%s goroutines stand %s", units.Number(count), where)
	if at.doing != "" {
		v.cause += ", " + at.doing
	}
	if v.cause += "." + when; growth > 0 {
		v.cause += fmt.Sprintf(" That is %s more than at the start of the window.", units.Number(growth))
	}
	v.cause += " Each keeps its stack, and all that it points to."
	switch {
	case strings.HasPrefix(at.root, "net/http.(*persistConn)"):
		v.advice = "These are an HTTP client's connections. Read and close the body of every response, and share one http.Client instead of making a Transport for each call."
	case strings.HasPrefix(at.root, "database/sql."):
		v.advice = "Close every sql.Rows, end every transaction, and share one sql.DB."
	case strings.Contains(when, "peak"):
		v.advice = "Start fewer at a time: a fixed number of workers, or a limit such as errgroup's SetLimit."
	case at.doing == sendingOnChannel:
		v.advice = "If the receiver can give up, nothing ever takes the value. Give the channel room for it, or also select on a context that ends."
	case at.doing == receiving || at.doing == selecting:
		v.advice = "See that each has a way to end: close the channel when nothing more will be sent, or also select on a context that ends."
	case at.doing == "waiting for a lock":
		v.advice = "They queue behind its holder: hold the lock for less, and check that every way out unlocks it."
	default:
		v.advice = "See that each has a way to end, such as a deadline or a context, and limit how many start."
	}
	return v
}
