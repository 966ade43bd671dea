package mcp

import (
	"cmp"
	"strings"
)

func (s *server) addTools() {
	add[benchArgs](s, "bench", runs, "Time and profile Go benchmarks, and get the top findings: line, cost, cause and advice. Start here. It takes about 5 s for each benchmark.")
	add[runArgs](s, "run", runs, "Build a main package, run it once with profiling, and get the top findings. A server never ends, so it needs load.")
	add[testArgs](s, "test", runs, "Run the tests, and learn where the suite's time goes: the slowest tests, and the lines that hold them up. To judge an edit, use check.")
	add[whyArgs](s, "why", reads, "Findings of a stored run or a profile file: the top ones, those of one file, or one in full with its evidence and source.")
	add[listArgs](s, "list", reads, "A function's source as it was measured, with the cost of each line: flat is its own, and cum includes what it calls.")
	add[fixArgs](s, "fix", runs, "Try hone's own rewrites on the costliest lines, and get a patch of those that pass the tests and measure better. It changes no file, and can take minutes.")
	add[checkArgs](s, "check", runs, "After an edit: run the tests, with the race detector. With same_results, also test that the changed functions behave as before, and fail on a slower benchmark; bench narrows those.")
	add[abArgs](s, "ab", runs, "After an edit: measure the working tree against a git revision, interleaved, and get a verdict: better, worse, same or inconclusive.")
	add[bisectArgs](s, "bisect", runs, "Find the commit that made benchmarks or a program slower, and why. It never touches the checkout, and takes minutes.")
	if s.AllowAttach {
		add[attachArgs](s, "attach", runs, "Profile a running server through /debug/pprof, and get the top findings.")
	}
}

type where struct {
	Dir string `json:"dir,omitempty" jsonschema:"the module's folder, if that is below the one where the server was started"`
}

// code says what to build.
type code struct {
	where
	Packages []string `json:"packages,omitempty" jsonschema:"folders, such as ./parser or ./... (default .)"`
	Tags     string   `json:"tags,omitempty" jsonschema:"build tags, with commas between"`
}

func (a code) write(c *commandLine) {
	c.folder(a.Dir)
	c.packages(a.Packages...)
	c.text("tags", a.Tags)
	c.toggle("brief", true)
}

type benchmarks struct {
	code
	Bench string `json:"bench,omitempty" jsonschema:"regexp for the benchmarks, as for go test (default all)"`
}

func (a benchmarks) write(c *commandLine) {
	a.code.write(c)
	c.text("bench", a.Bench)
}

// subject is benchmarks, or else a program.
type subject struct {
	benchmarks
	Program string   `json:"program,omitempty" jsonschema:"the folder of a main package, to measure in place of benchmarks"`
	Args    []string `json:"args,omitempty" jsonschema:"the program's arguments"`
	Load    string   `json:"load,omitempty" jsonschema:"the program is a server: send load to this URL; only if the user allowed that"`
	Budget  int      `json:"budget_seconds,omitempty" jsonschema:"stop after this long; for bisect, each comparison"`
}

func (a subject) write(c *commandLine) {
	a.benchmarks.write(c)
	c.program(a.Program, a.Args)
	c.load(a.Load)
	c.number("budget", a.Budget)
}

type benchArgs struct {
	benchmarks
	Benchtime string `json:"benchtime,omitempty" jsonschema:"the length of a sample, such as 100ms or 100x"`
	Count     int    `json:"count,omitempty" jsonschema:"timing samples (default 10)"`
}

func (a benchArgs) write(c *commandLine) {
	a.benchmarks.write(c)
	c.text("benchtime", a.Benchtime)
	c.number("count", a.Count)
}

type runArgs struct {
	where
	Package string   `json:"package,omitempty" jsonschema:"the folder of a main package, or one .go file (default .)"`
	Args    []string `json:"args,omitempty" jsonschema:"the program's arguments"`
	Tags    string   `json:"tags,omitempty" jsonschema:"build tags, with commas between"`
	Holders bool     `json:"holders,omitempty" jsonschema:"also say what keeps memory alive"`
	Probes  bool     `json:"probes,omitempty" jsonschema:"run it a second time, to count what hot code does, which finds more causes"`
	Load    string   `json:"load,omitempty" jsonschema:"the program is a server: send load to this URL; only if the user allowed that"`
	Seconds int      `json:"load_seconds,omitempty" jsonschema:"the length of each of two windows of load (default 10)"`
}

func (a runArgs) write(c *commandLine) {
	code{a.where, []string{a.Package}, a.Tags}.write(c)
	c.toggle("holders", a.Holders)
	c.toggle("probes", a.Probes)
	c.load(a.Load)
	c.number("duration", a.Seconds)
	c.tail = a.Args
}

type testArgs struct {
	code
	Run   string `json:"run,omitempty" jsonschema:"regexp for the tests (default all)"`
	Short bool   `json:"short,omitempty" jsonschema:"go test's -short"`
}

func (a testArgs) write(c *commandLine) {
	a.code.write(c)
	c.text("run", a.Run)
	c.toggle("short", a.Short)
}

type attachArgs struct {
	where
	URL     string `json:"url" jsonschema:"the server's host:port, or the URL of its /debug/pprof"`
	Seconds int    `json:"seconds,omitempty" jsonschema:"how long to profile (default 10)"`
	Load    string `json:"load,omitempty" jsonschema:"also send load to this URL; only if the user allowed that"`
}

func (a attachArgs) write(c *commandLine) {
	c.folder(a.Dir)
	c.toggle("brief", true)
	c.number("seconds", a.Seconds)
	c.load(a.Load)
	c.tail = []string{a.URL}
}

// stored chooses a profile.
type stored struct {
	where
	Source string `json:"source,omitempty" jsonschema:"a stored run such as @7, or a profile file (default the newest run)"`
	Bench  string `json:"bench,omitempty" jsonschema:"regexp for the run's benchmarks"`
	Metric string `json:"metric,omitempty" jsonschema:"cpu (default), alloc_space, alloc_objects, inuse_space, block, mutex or wall"`
}

func (a stored) write(c *commandLine) {
	c.folder(a.Dir)
	c.source(a.Source)
	c.text("bench", a.Bench)
	c.text("metric", a.Metric)
}

type whyArgs struct {
	stored
	Finding string `json:"finding,omitempty" jsonschema:"a finding's key, for that one in full"`
	File    string `json:"file,omitempty" jsonschema:"only the findings in this file"`
	Explain string `json:"explain,omitempty" jsonschema:"a kind of finding, such as escape, for a short lesson with a before and after"`
}

func (a whyArgs) write(c *commandLine) {
	a.stored.write(c)
	c.text("finding", a.Finding)
	c.text("file", a.File)
	c.text("explain", a.Explain)
	c.toggle("brief", a.Finding == "")
}

type listArgs struct {
	stored
	Name string `json:"name" jsonschema:"a function's name or its ending, such as (*Cache).Get"`
}

func (a listArgs) write(c *commandLine) {
	c.tail = []string{a.Name}
	a.stored.write(c)
	c.number("limit", 3)
}

type fixArgs struct {
	subject
	Drafts bool `json:"drafts,omitempty" jsonschema:"also try edits that are right only under an assumption, which you must check"`
}

func (a fixArgs) write(c *commandLine) {
	a.subject.write(c)
	c.toggle("drafts", a.Drafts)
	// Settings are no edit that an agent could make, and trying them takes long.
	c.text("offers", "none")
}

type checkArgs struct {
	benchmarks
	Same    bool   `json:"same_results,omitempty" jsonschema:"run each changed function as it was and as it is on the same inputs, and fail if they differ"`
	Against string `json:"against,omitempty" jsonschema:"the git revision from before the edit (default HEAD with same_results)"`
	Run     string `json:"run,omitempty" jsonschema:"regexp for the tests (default all)"`
	Short   bool   `json:"short,omitempty" jsonschema:"go test's -short"`
	All     bool   `json:"all,omitempty" jsonschema:"also measure the benchmarks that the edit cannot reach"`
	Budget  int    `json:"budget_seconds,omitempty" jsonschema:"stop comparing benchmarks after this long"`
}

func (a checkArgs) write(c *commandLine) {
	a.benchmarks.write(c)
	if c.toggle("same-results", a.Same); a.Same {
		a.Against = cmp.Or(a.Against, "HEAD")
	}
	c.revision("against", a.Against)
	c.text("run", a.Run)
	c.toggle("short", a.Short)
	c.toggle("all", a.All)
	c.number("budget", a.Budget)
}

type abArgs struct {
	subject
	Rev  string `json:"rev,omitempty" jsonschema:"the git revision from before the edit (default HEAD)"`
	Base string `json:"base,omitempty" jsonschema:"in place of rev, a run that bench stored before the edit, such as @7; it needs no commit"`
	All  bool   `json:"all,omitempty" jsonschema:"also measure the benchmarks that the edit cannot reach"`
}

func (a abArgs) write(c *commandLine) {
	a.subject.write(c)
	c.revision("rev", a.Rev)
	if a.Base != "" && !strings.HasPrefix(a.Base, "@") {
		c.refuse("base takes a stored run, such as @7; a git revision goes in rev")
	}
	c.text("base", a.Base)
	c.toggle("all", a.All)
}

type bisectArgs struct {
	subject
	Good string `json:"good" jsonschema:"a git revision from before the slowdown"`
	Bad  string `json:"bad,omitempty" jsonschema:"a git revision that has it (default HEAD)"`
}

func (a bisectArgs) write(c *commandLine) {
	a.subject.write(c)
	c.revision("good", a.Good)
	c.revision("bad", a.Bad)
}
