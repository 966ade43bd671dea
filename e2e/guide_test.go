package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/shlex"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/rules"
	"github.com/hone/hone/internal/testenv"
)

// reader follows one workflow of the guide in a copy of the examples: it applies each diff, and runs each command.
type reader struct {
	*user
	// asWritten runs commands in full, so that ranks and verdicts can be held to the guide's. Otherwise they are cut short.
	asWritten bool
	address   string
	// first and last are the earliest and the latest measurement.
	first, last *finding.Target
}

func workflowsInGuide(t testing.TB) (titles, texts []string) {
	for _, section := range strings.Split(in(t, "../docs").read("guide.md"), "\n## ")[1:] {
		title, text, _ := strings.Cut(section, "\n")
		titles, texts = append(titles, title), append(texts, text)
	}
	if len(titles) != 7 {
		t.Fatalf("the guide has the workflows %q", titles)
	}
	return titles, texts
}

func follow(t testing.TB, text string, asWritten bool) *reader {
	r := &reader{user: inModule(t), asWritten: asWritten, address: freeAddress(t)}
	if err := os.CopyFS(filepath.Join(r.dir, "examples"), os.DirFS("../examples")); err != nil {
		t.Fatal(err)
	}
	r.git("init", "-q")
	r.commit()
	for _, block := range regexp.MustCompile("(?s)```(diff|console)\n(.*?)```").FindAllStringSubmatch(text, -1) {
		if block[1] == "diff" {
			patcher := *r.user
			patcher.stdin = block[2]
			patcher.tool("git", "apply")
			continue
		}
		for _, step := range strings.Split("\n"+block[2], "\n$ ")[1:] {
			line, shown, _ := strings.Cut(step, "\n")
			r.do(line, shown)
		}
	}
	r.tool("go", "vet", "./...")
	return r
}

func (r *reader) do(line, shown string) {
	const otherRelease = "go1.27.3"
	other := os.Getenv("HONE_TEST_TOOLCHAIN")
	if strings.Contains(line, otherRelease) && other == "" {
		testenv.Missing(r, "set HONE_TEST_TOOLCHAIN to a second Go release, such as go1.27.3")
	}
	words, err := shlex.Split(strings.NewReplacer("localhost:8080", r.address, otherRelease, other).Replace(line))
	if err != nil {
		r.Fatal(err)
	}
	if words[0] == "git" {
		r.git(words[1:]...)
		return
	}
	// with puts flags before any that are the program's own.
	with := func(quick string, always ...string) []string {
		if !r.asWritten {
			always = append(always, strings.Fields(quick)...)
		}
		end := slices.Index(append(words, "--"), "--")
		return slices.Concat(words[1:end], always, words[end:])
	}
	switch words[1] {
	case "bench":
		r.measure(line, shown, with("-count=1", "--json"))
	case "run":
		r.measure(line, shown, with(map[bool]string{true: "--duration=1s"}[strings.Contains(line, "--load")], "--json"))
	case "ab":
		quick := "--count=1 --explain=false"
		if strings.Contains(line, "--load") {
			quick += " --duration=200ms"
		}
		o := r.hone(with(quick)...)
		if r.Log(line, "\n", o.stdout); r.asWritten && strings.HasPrefix(shown, "Better") {
			rows := decode[compare.Comparison](r.hone("compare", "@last", "--json")).Rows
			firstShown := slices.IndexFunc(rows, func(row compare.Row) bool { return strings.Contains(shown, " "+row.Unit+" ") })
			if rows[max(firstShown, 0)].Verdict != compare.Better {
				r.Errorf("%s does not confirm the step", line)
			}
		}
	case "check":
		status, phrase := 0, "no race observed"
		if strings.Contains(shown, "FAIL") {
			status, phrase = 1, "Data race"
		}
		r.withRaceDetector().exits(status, words[1:]...).says(phrase)
	default:
		r.hone(words[1:]...)
	}
}

// measure checks that the finding which the guide shows is there, on the line shown, and as written that it is the first or ties with that.
func (r *reader) measure(line, shown string, args []string) {
	target := r.hone(args...).report().Targets[0]
	if r.last = &target; r.first == nil {
		r.first = r.last
	}
	kind := regexp.MustCompile(`(?m) (` + strings.Join(rules.Kinds(), "|") + `)\n +(\S+\.go):`).FindStringSubmatch(shown)
	// Contention needs two cores at once, which a busy machine may never give.
	if kind == nil || kind[1] == string(finding.LockContention) && !r.asWritten {
		return
	}
	onLines := slices.DeleteFunc(slices.Clone(target.Findings), func(f finding.Finding) bool { return f.File == "" })
	rank := slices.IndexFunc(onLines, func(f finding.Finding) bool { return string(f.Kind) == kind[1] && f.File == kind[2] })
	if rank > 0 && r.asWritten && (onLines[rank].IsDelay() || onLines[rank].Holder != "") {
		r.Errorf("after %s, the first finding is %s", line, onLines[0].Kind)
	} else if rank < 0 || rank > 0 && r.asWritten && *onLines[0].CPUShare-*onLines[rank].CPUShare > 2**onLines[0].CPUShareError {
		r.Errorf("after %s, the %s finding has rank %d; the first is %s: %s", line, kind[1], rank+1, onLines[0].Kind, onLines[0].Source)
	}
}

func TestGuideCanBeFollowed(t *testing.T) {
	t.Parallel()
	titles, texts := workflowsInGuide(t)
	for i, title := range titles {
		t.Run(title, func(t *testing.T) {
			if strings.Count(texts[i], "```diff") > 2 || strings.Contains(texts[i], "--program") {
				testenv.Slow(t, "this workflow has many steps, or runs a program many times")
			}
			t.Parallel()
			r := follow(t, texts[i], false)
			if r.last != nil && r.last.Per == "op" && *r.last.Measured["allocs/op"] > 0.01 {
				t.Errorf("it ends with %v allocs/op", *r.last.Measured["allocs/op"])
			}
			if r.last != nil && slices.ContainsFunc(r.last.Findings, func(f finding.Finding) bool {
				return f.Kind == finding.LockContention && strings.Contains(f.Source, "Lock()")
			}) {
				t.Error("it ends with contention")
			}
		})
	}
}

// BenchmarkGuide follows the guide as written, and reports how much quicker each example ends than it began.
func BenchmarkGuide(b *testing.B) {
	titles, texts := workflowsInGuide(b)
	for i, title := range titles {
		b.Run(title, func(b *testing.B) {
			for b.Loop() {
				r := follow(b, texts[i], true)
				for _, unit := range []string{"ns/op", "real_ns"} {
					if r.first != r.last && r.first.Measured[unit] != nil {
						b.ReportMetric(*r.first.Measured[unit] / *r.last.Measured[unit], "times-faster")
					}
				}
			}
		})
	}
}
