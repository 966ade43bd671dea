package check

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/app/behaviour"
	"github.com/hone/hone/internal/measure/suite"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/sys/source"
	"github.com/hone/hone/internal/sys/toolchain"
)

// Report is what hone check prints.
type Report struct {
	OK bool `json:"ok"`
	// Tests counts those that ran. FailedTests names a package, if it failed outside any test.
	Tests       int       `json:"tests"`
	FailedTests []string  `json:"failed_tests"`
	Failures    []Failure `json:"failures"`

	// RaceDetector is false if it could not run, and then Races is empty whatever the code does.
	RaceDetector       bool   `json:"race_detector"`
	ParallelBenchmarks int    `json:"parallel_benchmarks"`
	Races              []Race `json:"races"`

	// Coverage is the share of Statements that the tests reach.
	Coverage   *float64 `json:"coverage"`
	Statements int      `json:"statements"`
	Files      []File   `json:"files"`
	// HotRun is the stored run that says which lines are hot, and HotLines how many of those are in these packages.
	HotRun      *string   `json:"hot_run"`
	HotLines    int       `json:"hot_lines"`
	HotUntested []HotLine `json:"hot_untested"`

	// Results is nil unless the functions were compared with a revision's.
	Results *behaviour.Report `json:"results"`

	Regressions []compare.Row       `json:"regressions"`
	Comparison  *compare.Comparison `json:"comparison"`
	Warnings    []string            `json:"warnings"`
	// NotCompared says why there is no comparison, if one was asked for.
	NotCompared string `json:"not_compared,omitempty"`
	// Unbuilt holds the packages that do not build, which is not a failed check but none at all.
	Unbuilt []error `json:"-"`
}

func newReport() *Report {
	return &Report{
		FailedTests: []string{}, Failures: []Failure{}, Races: []Race{}, Files: []File{}, HotUntested: []HotLine{}, Regressions: []compare.Row{}, Warnings: []string{},
	}
}

// Place is a line of the code. File is relative to the module's root, and Path is in full.
type Place struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Function string `json:"function,omitempty"`
	Source   string `json:"source,omitempty"`
	Path     string `json:"-"`
}

// Failure is a failed test, at the first line that it names.
type Failure struct {
	suite.Failure
	Place
	Note string `json:"note,omitempty"`
}

// Race is one access, and the other that it races with.
type Race struct {
	Access
	Other Access   `json:"other"`
	Tests []string `json:"tests"`
}

// Access is one side of a race. Its place is empty if the race detector had lost its stack.
type Access struct {
	Place
	Operation string `json:"operation"`
	// Inside is the library function that made the access. Started means that the line only started its goroutine.
	Inside  string `json:"inside,omitempty"`
	Started bool   `json:"started,omitempty"`
}

// File is the coverage of one file.
type File struct {
	File       string  `json:"file"`
	Coverage   float64 `json:"coverage"`
	Statements int     `json:"statements"`
	// Lines are for the HTML report.
	Lines []Line `json:"-"`
}

// Line is a line of source. Counted is false if it has no statement.
type Line struct {
	Text             string
	Counted, Reached bool
}

// HotLine is a costly line that no test reaches.
type HotLine struct {
	Place
	// Target is the benchmark or program in which it costs most.
	Target   string       `json:"target"`
	Kind     finding.Kind `json:"kind"`
	CPUShare *float64     `json:"cpu_share"`
}

// AddComparison fails the check on the rows that are proved worse, and on inconclusive ones too if failOn has that verdict.
func (r *Report) AddComparison(c *compare.Comparison, failOn []string) {
	r.Comparison, r.Warnings = c, append(r.Warnings, c.Warnings...)
	for _, row := range c.Rows {
		if row.Verdict == compare.Worse {
			r.Regressions = append(r.Regressions, row)
		}
	}
	r.OK = r.OK && !slices.Contains(failOn, c.Verdict)
}

// SkipComparison notes that there was nothing to compare with a revision, which does not fail the check.
func (r *Report) SkipComparison(revision, why string) {
	r.NotCompared = "not compared with " + revision + ", since " + why
	r.Warnings = append(r.Warnings, "Speed was "+r.NotCompared+".")
}

// AddFailedBenchmark fails the check for a benchmark that failed while it was compared.
func (r *Report) AddFailedBenchmark(pkg, name, output string) {
	if r.OK = false; !slices.Contains(r.FailedTests, name) {
		r.FailedTests, r.Failures = append(r.FailedTests, name), append(r.Failures, Failure{Failure: suite.Failure{Package: pkg, Test: name, Output: output}})
	}
}

func (c *checker) read(file string) *source.File {
	content, _ := c.Suite.Go.ReadFile(file)
	return source.NewFile(file, content)
}

func (c *checker) place(file string, line int, function string) Place {
	if file == "" {
		return Place{}
	}
	return Place{c.shorten(file), line, function, strings.TrimSpace(c.read(file).Line(line)), file}
}

func (c *checker) describe(race suite.Race) Race {
	access := func(a suite.Access) Access {
		return Access{c.place(a.File, a.Line, a.Function), a.Operation, a.Callee, a.Started}
	}
	return Race{access(race.Accesses[0]), access(race.Accesses[1]), race.Tests}
}

// placeOfFailure finds the first line of the package that a test's output names.
func (c *checker) placeOfFailure(p *toolchain.Package, output string) Place {
	files := append(p.Files(), p.TestFiles()...)
	for _, match := range regexp.MustCompile(`(?m)^\s+(\S.*?\.go):(\d+)`).FindAllStringSubmatch(output, -1) {
		named := c.Suite.Graph.Resolve(match[1])
		if i := slices.IndexFunc(files, func(file string) bool { return file == named || path.Base(file) == named }); i >= 0 {
			line, _ := strconv.Atoi(match[2])
			return c.place(files[i], line, "")
		}
	}
	return Place{}
}

func (c *checker) addCoverage(coverage suite.Coverage) {
	reachedInAll := 0
	for _, name := range slices.Sorted(maps.Keys(coverage)) {
		reached, all := suite.Statements(coverage[name])
		if all == 0 {
			continue
		}
		file := File{File: c.shorten(name), Coverage: float64(reached) / float64(all), Statements: all}
		for text := range strings.Lines(string(c.read(name).Content)) {
			line := Line{Text: strings.TrimRight(text, "\r\n")}
			line.Reached, line.Counted = coverage.Reaches(name, len(file.Lines)+1)
			file.Lines = append(file.Lines, line)
		}
		c.Files, c.Statements, reachedInAll = append(c.Files, file), c.Statements+all, reachedInAll+reached
	}
	if c.Statements > 0 {
		c.Coverage = new(float64(reachedInAll) / float64(c.Statements))
	}
}
