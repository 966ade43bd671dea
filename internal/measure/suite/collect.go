package suite

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/hone/hone/internal/data/format"
	"github.com/hone/hone/internal/data/format/exectrace"
	"github.com/hone/hone/internal/data/format/pprof"
	"github.com/hone/hone/internal/measure/capture"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/wall"
	"github.com/hone/hone/internal/sys/toolchain"
	"github.com/hone/hone/internal/sys/userfile"
)

// collect makes a target of each package that has tests, and whose turn came.
func (j *job) collect(p *pass) (targets []*run.Target, err error) {
	const leastTime, leastShare = 20 * time.Millisecond, 0.01
	var longest time.Duration
	for _, ran := range p.packages {
		ran.end = cmp.Or(ran.end, p.elapsed)
		longest = max(longest, ran.end-ran.start)
	}
	for _, pkg := range j.compiler.Graph.Roots {
		ran, output := p.packages[pkg.Path()], p.outcome.failureOf(pkg.Path())
		if ran == nil || len(pkg.TestFiles()) == 0 {
			if output != "" {
				j.problems = append(j.problems, fmt.Errorf("%s", output))
			}
			continue
		}
		took := ran.end - ran.start
		t := &run.Target{
			Package: pkg.Path(), Name: testBinaryName(pkg), Dir: filepath.ToSlash(pkg.Dir), Per: run.PerTotal, Output: output,
			Status: cmp.Or(ran.status, run.StatusInterrupted), Measured: map[string]float64{},
			Tests: &run.Tests{StartNS: int64(ran.start), EndNS: int64(ran.end), Slight: took < leastTime || float64(took) < leastShare*float64(longest)},
		}
		if share, ok := ran.coverage(); ok {
			t.Measured[run.UnitCoverage] = share
		}
		c := &collector{job: j, target: t, process: p.processes[realPath(pkg.Dir)]}
		if c.process == nil {
			if t.Tests.Each = ran.timed(nil, nil); len(t.Tests.Each) > 0 {
				t.Measured[run.UnitReal] = float64(took)
				c.warn("hone's agent did not report, so there are only go's own times. -exec must pass on the environment, and see the same files.")
			}
		} else if c.addEvidence(ran); c.err != nil {
			return nil, c.err
		}
		targets = append(targets, t)
	}
	return targets, nil
}

func testBinaryName(pkg *toolchain.Package) string {
	if name := path.Base(pkg.Path()); pkg.Path() != toolchain.LooseFiles && strings.Trim(name, "0123456789") != "v" {
		return name + ".test"
	}
	return pkg.Name + ".test"
}

// failureOf returns why a package does not build, or what its failed tests printed.
func (o *Outcome) failureOf(pkg string) string {
	var parts []string
	for i, err := range o.Unbuilt {
		if o.unbuilt[i] == pkg {
			parts = append(parts, err.Error())
		}
	}
	for _, f := range o.Failures {
		if f.Package == pkg && f.Test != "" {
			parts = append(parts, "--- FAIL: "+f.Test)
		}
		if f.Package == pkg && f.Output != "" {
			parts = append(parts, f.Output)
		}
	}
	return strings.Join(parts, "\n")
}

// collector adds what one process left to its target.
type collector struct {
	*job
	target  *run.Target
	process *process
	err     error
}

func (c *collector) warn(warning string) { c.target.Warnings = append(c.target.Warnings, warning) }

func (c *collector) addEvidence(ran *packageRun) {
	p, t := c.process, c.target
	c.Progress("reading the profiles of "+t.Package, 0)
	t.Measured[run.UnitReal], t.Tests.AtOnce = max(float64(ran.end-ran.start)-float64(p.ending), 0), p.atOnce
	if p.hasEnded {
		t.Measured[run.UnitUser], t.Measured[run.UnitSystem] = float64(p.user), float64(p.system)
	} else {
		c.warn("The tests ended before they could write their profiles.")
	}
	if p.hasEnded && p.children >= 0 {
		t.Measured[run.UnitChildren] = float64(p.children)
	}
	if binary := filepath.Join(p.dir, "binary"); !t.Tests.Slight {
		if _, err := os.Stat(binary); err == nil {
			c.err = c.recording.AddBinary(t.Package, binary)
		}
	}
	t.Tests.Each = ran.timed(p.tests, c.addCPU())
	c.add(run.ProfileHeap, c.read("heap"))
	c.addTrace()
	os.RemoveAll(p.dir)
}

// read returns a profile without the agent's own samples, or nil.
func (c *collector) read(name string) *profile.Profile {
	p, err := format.ReadFile(filepath.Join(c.process.dir, name), format.DefaultLimit)
	if err != nil {
		return nil
	}
	return p.WithoutProfiler("runtime.hone", "runtime/pprof.Hone", "runtime/trace.Hone", "testing.hone", "testing.(*honeTest)").WithFiles(c.compiler.Graph.Resolve)
}

func (c *collector) add(kind string, p *profile.Profile) {
	if p != nil && c.err == nil {
		c.err = c.recording.AddProfile(c.target, run.Artifact{Kind: kind, Role: run.RoleWindow, Divisor: 1, Rate: max(p.Period, 1), Complete: c.process.hasEnded}, p)
	}
}

// addCPU returns the time of each test with its subtests, or nil if the profile does not cover them all.
func (c *collector) addCPU() (byTest map[string]int64) {
	cpu := c.read("cpu")
	if cpu == nil {
		return nil
	}
	if c.add(run.ProfileCPU, cpu); c.CPUProfile != "" {
		c.cpu = append(c.cpu, cpu)
	}
	if c.process.notes["cpu-yielded"] {
		c.warn("A test took a CPU profile of its own, and Go has only one profiler, so hone's ends there.")
		return nil
	}
	byTest = map[string]int64{}
	for s, ns := range cpu.Values[cpu.CPUMetric()] {
		for name, _, _ := cpu.Label(s, wall.TestLabel); name != ""; name = name[:max(strings.LastIndex(name, "/"), 0)] {
			byTest[name] += ns
		}
	}
	return byTest
}

func (c *collector) addTrace() {
	name := filepath.Join(c.process.dir, "trace")
	file, err := os.Open(name)
	if err != nil {
		return
	}
	defer file.Close()
	if c.Trace != "" {
		content, err := os.ReadFile(name)
		if err == nil {
			err = userfile.Write(c.Trace, content)
		}
		if err != nil {
			c.problems = append(c.problems, err)
		}
	}
	p, err := exectrace.Read(file, exectrace.Options{Limit: 8 * capture.MostTrace, Unit: wall.Program, Tests: true})
	if err != nil {
		c.warn("Elapsed time is not explained, since " + err.Error() + ".")
		return
	}
	capture.NoteCores(p)
	if c.target.Warnings = append(c.target.Warnings, p.Warnings...); c.process.notes["trace-cut"] {
		c.warn(capture.TraceCut(p))
	} else if c.process.notes["trace-yielded"] {
		c.warn("A test took an execution trace of its own, and Go takes only one at a time, so hone's ends there.")
	}
	c.add(run.ProfileWall, p.WithFiles(c.compiler.Graph.Resolve))
}

func (j *job) writeCPUProfile() error {
	if len(j.cpu) == 0 {
		return nil
	}
	merged, err := profile.Merge(j.cpu...)
	var content bytes.Buffer
	if err == nil {
		err = pprof.Write(&content, merged)
	}
	if err != nil {
		return err
	}
	return userfile.Write(j.CPUProfile, content.Bytes())
}
