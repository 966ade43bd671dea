package lockcontention

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
)

// use is a critical section, with its part of the times that the lock was taken.
type use struct {
	program.Section
	share float64
}

// usage is how one lock was used.
type usage struct {
	pass  *engine.Pass
	story engine.Story
	// all has the commonest first. basis says what their shares are of.
	all   []use
	basis string
}

// advise says what the critical sections do, and what that allows.
func advise(pass *engine.Pass, story engine.Story, locking program.Call, claim *engine.Claim) {
	const mostRemedies = 2
	u := usageOf(pass, story, locking)
	holder := slices.MaxFunc(story, func(a, b engine.Claimed) int { return cmp.Compare(a.Held, b.Held) }).Cost
	remedies := []engine.Claim{u.oneWord(locking)}
	if remedies[0].Advice == "" {
		remedies = []engine.Claim{u.mostlyReads(), slowCall(pass, holder), u.smallCalls(), u.independentKeys()}
	}
	remedies = slices.DeleteFunc(remedies, func(r engine.Claim) bool { return r.Advice == "" })
	for i, r := range remedies[:min(len(remedies), mostRemedies)] {
		if i > 0 {
			r.Advice = claim.Advice + " Or " + strings.ToLower(r.Advice[:1]) + r.Advice[1:]
		}
		claim.Cause, claim.Advice = claim.Cause+" "+r.Cause, r.Advice
		claim.Evidence, claim.Assumes = append(claim.Evidence, r.Evidence...), append(claim.Assumes, r.Assumes...)
	}
}

// usageOf weighs the sections by their counts, or failing that by how often each had to wait, or by the time that each spent locking.
func usageOf(pass *engine.Pass, story engine.Story, locking program.Call) usage {
	const fewest = 20
	u, sections := usage{pass: pass, story: story}, locking.Sections()
	counted, waited, sampled, lacksCounts := make([]float64, len(sections)), make([]float64, len(sections)), make([]float64, len(sections)), false
	for i, s := range sections {
		for _, c := range story {
			if lockingOf(c.Cost) == s.Lock {
				waited[i], sampled[i] = waited[i]+c.Events*max(pass.Divisor, 1), sampled[i]+c.Samples
			}
		}
		times, known := pass.Counts.Reached(s.Lock.Node)
		counted[i], lacksCounts = float64(times), lacksCounts || !known && sampled[i] > pass.Sum(story).Samples/fewest
	}
	if lacksCounts {
		counted = nil
	}
	for i, weights := range [][]float64{counted, waited, sampled} {
		total := 0.0
		for _, w := range weights {
			total += w
		}
		if total >= fewest {
			for i, s := range sections {
				u.all = append(u.all, use{s, weights[i] / total})
			}
			u.basis = []string{"of its uses", "of the waits for it", "of the time spent taking it"}[i]
			break
		}
	}
	if u.all == nil && len(sections) == 1 {
		u.all, u.basis = []use{{sections[0], 1}}, "of its uses"
	}
	slices.SortStableFunc(u.all, func(a, b use) int { return cmp.Compare(b.share, a.share) })
	return u
}

func (u usage) oneWord(locking program.Call) (claim engine.Claim) {
	if counter, only := locking.Counter(); !only.IsNo() {
		name := counter.Guarded.UsesIn(locking.Func().Node).At(0).Whole().String()
		claim.Cause = fmt.Sprintf("It guards only the integer %s.", name)
		claim.Advice = fmt.Sprintf("Make %s an atomic.Int64, or the atomic of its size, use what Add returns where the new value is read, and drop the lock.", name)
		claim.Assume(only, fmt.Sprintf("no other code uses the lock to keep %s in step with something else", name))
		return claim
	}
	word := program.Word(locking.Sections())
	instead := "an atomic.Int64, or the atomic of its size"
	switch t := word.Type(); {
	case !word.Exists():
		return claim
	case program.IsPointer(t):
		instead = "an atomic.Pointer"
	case program.Has(t, types.IsBoolean):
		instead = "an atomic.Bool"
	case program.Has(t, types.IsFloat):
		instead = "an atomic.Uint64 that holds its math.Float64bits"
	}
	claim.Cause = fmt.Sprintf("All that changes under it is one word, %s.", word)
	claim.Advice = fmt.Sprintf("Make %s %s, and drop the lock. Load it once for each use; where the new value depends on the old, loop on CompareAndSwap.", word, instead)
	claim.Assumes = []string{fmt.Sprintf("no other code uses the lock to keep %s in step with something else", word)}
	return claim
}

func slowCall(pass *engine.Pass, holder *attribute.Cost) (claim engine.Claim) {
	if work := slowestWhileHeld(pass, holder); work.Text != "" {
		claim.Cause, claim.Evidence = fmt.Sprintf("While it is held, line %d %s.", work.Line, work.Text), []program.Step{work}
		claim.Advice = "If that does not need what the lock guards, copy out what it needs and do it after unlocking."
		claim.Assumes = []string{"the lock is not there to have that done one at a time, or in order"}
	}
	return claim
}

// writing is the part of a section's runs that may change something, and the commonest place that does.
func (u usage) writing(s program.Section) (part float64, where program.Node) {
	entered, isCounted := u.pass.Counts.Reached(s.Lock.Node)
	for _, write := range append(s.Writes(), jointAtomics(s)...) {
		times, _ := u.pass.Counts.Reached(write)
		if !isCounted || entered == 0 {
			return 1, write
		} else if share := min(float64(times)/float64(entered), 1); share > part || !where.Exists() {
			part, where = share, write
		}
	}
	return part, where
}

// jointAtomics returns the atomic changes of a section that has several atomic operations, since the lock makes one step of them.
func jointAtomics(s program.Section) (changes program.Nodes) {
	const steps = 2
	loads := 0
	for _, statement := range s.Statements {
		for _, code := range statement.Reach(steps) {
			for _, call := range code.All().Calls() {
				if isAtomic := library.Matches(call.Name, "sync/atomic.**"); isAtomic && strings.HasPrefix(call.Callee.Name(), "Load") {
					loads++
				} else if isAtomic {
					changes = append(changes, call.Node)
				}
			}
		}
	}
	if loads+len(changes) < 2 {
		return nil
	}
	return changes
}

func (u usage) mostlyReads() (claim engine.Claim) {
	const nearlyAlways = 0.9
	var reads, shared float64
	var rare program.Node
	for _, s := range u.all {
		if s.Lock.Has(library.Shares) {
			reads, shared = reads+s.share, shared+s.share
			continue
		}
		part, where := u.writing(s.Section)
		if reads += s.share * (1 - part); s.share >= 1-nearlyAlways && part < 1 && !rare.Exists() {
			rare = where
		}
	}
	if reads < nearlyAlways {
		return claim
	}
	const swap = "keep the data behind an atomic.Pointer, and let each writer store a changed copy: readers then take no lock."
	claim.Cause = fmt.Sprintf("%s %s only read.", units.Percent(reads), u.basis)
	claim.Evidence = []program.Step{u.all[0].Lock.Step("%s %s are here", units.Percent(u.all[0].share), u.basis)}
	switch mutex, _ := u.all[0].Lock.Mutex(); {
	case shared >= reads/2:
		claim.Cause += " Even a read lock writes to a counter that all cores share, and each writer stops all readers."
		claim.Advice = "If writes are rare, " + swap
	case program.IsNamed(mutex.Type(), "sync.RWMutex"):
		claim.Advice = "Take RLock where the code only reads. If that is as brief as one look-up and writes are rare, " + swap
	default:
		claim.Advice = "Make it a sync.RWMutex, with RLock where the code only reads. If that is as brief as one look-up and writes are rare, " + swap
	}
	if rare.Exists() {
		claim.Evidence = append(claim.Evidence, rare.Step("this seldom runs; it needs the full lock, and another look once it has that"))
	}
	return claim
}

func (u usage) independentKeys() (claim engine.Claim) {
	const nearlyAlways = 0.9
	var keyed float64
	var table, key, other program.Node
	for _, s := range u.all {
		if m, k := s.Entry(); m.Exists() && (!table.Exists() || m.Variable() == table.Variable()) {
			keyed, table, key = keyed+s.share, cmp.Or(table, m), cmp.Or(key, k)
		} else {
			other = cmp.Or(other, s.Lock.Node)
		}
	}
	if keyed < nearlyAlways {
		return claim
	}
	claim.Cause = fmt.Sprintf("Nearly every use is of one entry of %s, and needs no other.", table)
	claim.Advice = fmt.Sprintf("Shard %s: split it into 16 or more maps, each with its own lock, and pick one by a hash of %s.", table, key)
	claim.Assumes = []string{"goroutines seldom want the same key at once"}
	if other.Exists() {
		claim.Evidence = []program.Step{other.Step("this is not for one entry alone")}
		claim.Assumes = append(claim.Assumes, "code that needs more than one entry takes the locks of all its shards, in one order")
	}
	return claim
}

// smallCalls looks for a loop that takes the same lock in each pass, to do very little.
func (u usage) smallCalls() (claim engine.Claim) {
	const most, manyPasses = 0.5, 8
	if len(u.all) == 0 || u.all[0].share < most || !u.all[0].IsBrief() {
		return claim
	}
	lock := u.all[0].Lock
	places := []program.Call{lock}
	for _, caller := range u.pass.Sum(u.story).MainCallers() {
		for _, call := range u.pass.Model.File(caller.File).On(caller.Line).Calls() {
			if call.Target() == lock.Func() && len(places) == 1 && (!u.pass.HasSubject || !program.IsTest(caller.File)) {
				places = append(places, call)
			}
		}
	}
	// With a lock for each part of the data, the next pass may want another.
	if lock.Receiver().All().Any(func(n program.Node) bool { return n.Variable().Is(types.LocalVar, types.ParamVar) }) && len(lock.Loops()) == 0 {
		return claim
	}
	for _, call := range places {
		loop := append(call.Loops(), program.Loop{})[0]
		if !loop.Exists() || loop.IsBenchmark() || call.Receiver().All().Any(func(n program.Node) bool { return n.Variable().ChangesIn(loop) }) {
			continue
		}
		_, isBounded := loop.Passes()
		site, how := u.pass.Counts.Of(loop.Node), ""
		if times, _ := u.pass.Counts.Reached(call.Node); site.Exists() && times < manyPasses*site.Times || !site.Exists() && !isBounded.IsYes() || loop.Body().Avoids(program.Waits).IsNo() {
			continue
		} else if site.Exists() {
			how = fmt.Sprintf(", %s times each time that it runs", units.Number(float64(times/max(site.Times, 1))))
		}
		claim.Cause, claim.Evidence = "A loop takes it again in each pass, to do very little.", []program.Step{loop.Step("the loop that takes it%s", how)}
		claim.Advice = "Batch: gather what the passes want in a local variable, and take the lock once for all of it."
		claim.Assumes = []string{"no other goroutine has to see each step as it happens"}
		break
	}
	return claim
}
