package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hone/hone/internal/testenv"
)

func sameLines(t testing.TB, what any, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got+"\n(the end)", "\n"), strings.Split(want+"\n(the end)", "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Errorf("%v: line %d is\n%.300q, want\n%.300q", what, i+1, gotLines[i], wantLines[i])
			return
		}
	}
}

// printsAsPprof requires the very same bytes as the toolchain's pprof writes.
func (u *user) printsAsPprof(pprof string, args ...string) {
	u.Helper()
	args = append([]string{"-symbolize=none"}, args...)
	got, want := u.hone(append([]string{"pprof"}, args...)...).stdout, u.tool(pprof, args...)
	if strings.Contains(want, "calls%") && regexp.MustCompile(` -\d`).MatchString(want) {
		// pprof leaves to chance the order of two calls that differ only in sign.
		sorted := func(text string) string { return strings.Join(slices.Sorted(strings.Lines(text)), "") }
		got, want = sorted(got), sorted(want)
	}
	sameLines(u, args, got, want)
}

func TestPprofTablesEqualPprofs(t *testing.T) {
	t.Parallel()
	const (
		cpu     = " pprof/pprofutils-go-cpu-labels.pb.gz"
		heap    = " pprof/parca-go-allocs.pb.gz"
		threads = " pprof/parca-ebpf-threads.pb.gz"
		old     = " pprof/parca-go-cpu-conprof-1.pb.gz"
		newer   = " pprof/parca-go-cpu-conprof-2.pb.gz"
	)
	var cases []string
	for _, format := range []string{"-top", "-tree", "-traces", "-tags"} {
		for _, file := range []string{cpu, heap, threads, " pprof/pyroscope-nodejs-wall.pb.gz", " pprof/parca-go-heap-diff.pb.gz", " legacy/googlepprof-cppbench.heap"} {
			cases = append(cases, format+file)
		}
	}
	for _, format := range []string{"-text", "-tree"} {
		for _, flags := range []string{
			"-cum", "-lines", "-files", "-filefunctions", "-addresses", "-noinlines", "-lines -noinlines -cum", "-nodecount=7", "-nodefraction=0.1",
			"-edgefraction=0.05", "-trim=false", "-unit=us", "-unit=auto", "-sample_index=0", "-divide_by=7", "-mean", "-compact_labels",
			"-focus=fmt", "-focus=fmt -relative_percentages", "-ignore=malloc", "-hide=^runtime", "-show=^fmt", "-show_from=Sprintf", "-prune_from=Sprintf",
			"-tagfocus=mylabel=.", "-tagignore=mylabel:", "-tagroot=mylabel", "-tagleaf=mylabel", "-lines -trim_path=/usr/local", "-files -source_path=/x/libexec",
		} {
			cases = append(cases, format+" "+flags+cpu)
		}
		for _, flags := range []string{"", "-base", "-diff_base", "-normalize -diff_base", "-drop_negative -base", "-cum -nodecount=20 -diff_base"} {
			cases = append(cases, format+" "+flags+old+newer)
		}
	}
	cases = append(cases,
		"-top -inuse_objects"+heap, "-top -inuse_space -unit=kb"+heap, "-top -alloc_objects -tagfocus=1kb:64kb"+heap, "-top -sample_index=alloc_space -tagignore=bytes=:1kb"+heap,
		"-top -contentions legacy/googlepprof-cppbench.contention", "-top -mean_delay pprof/pprofutils-go-contention.pb", "-top legacy/googlepprof-java.heap",
		"-tags -tagshow=name"+threads, "-traces -taghide=id"+threads, "-traces -lines -hide=runtime"+cpu, "-peek=malloc"+cpu, "-peek flate -cum"+heap, "-peek=. -base"+old+newer,
		"-top -files -nodecount=10 pprof/pyroscope-go-heap-generics.pb.gz", "-traces pprof/parca-go-empty-sample-type.pb.gz",
		"-comments -add_comment=hello"+cpu, "-raw"+cpu, "-raw -focus=fmt"+cpu, "-raw"+heap, "-raw pprof/speedscope-go-cpu-no-mappings.pb.gz", "-raw legacy/googlepprof-java.cpu")
	u, pprof := in(t, testenv.Data(t, "corpus")), testenv.Pprof(t)
	for _, line := range cases {
		u.printsAsPprof(pprof, strings.Fields(line)...)
	}
}

func TestPprofGraphKeepsPprofsNodesAndEdges(t *testing.T) {
	t.Parallel()
	u, pprof := in(t, testenv.Data(t, "corpus", "pprof")), testenv.Pprof(t)
	shape := func(dot string, node *regexp.Regexp) string {
		names := map[string]string{}
		var parts []string
		for _, m := range node.FindAllStringSubmatch(dot, -1) {
			names[m[1]], parts = m[2], append(parts, m[2])
		}
		for _, m := range regexp.MustCompile(`(?m)^(N\d+) -> (N\d+) \[label=" ([^ "\\]+)(.*)$`).FindAllStringSubmatch(dot, -1) {
			if m[1] != m[2] {
				label, _, _ := strings.Cut(m[4], `"`)
				parts = append(parts, fmt.Sprint(names[m[1]], " → ", names[m[2]], " ", m[3], strings.Contains(label, "inline"), strings.Contains(m[4], "dotted")))
			}
		}
		if slices.Sort(parts); len(parts) == 0 {
			t.Errorf("there are no nodes in:\n%s", dot)
		}
		return strings.Join(parts, "\n")
	}
	ours, theirs := regexp.MustCompile(`(?m)^(N\d+) \[.* tooltip="(.*): flat`), regexp.MustCompile(`(?m)^(N\d+) \[.* tooltip="(.*) \(`)
	for _, flags := range []string{"", "-nodecount=15", "-nodefraction=0.03 -edgefraction=0.02", "-focus=gcDrain"} {
		// pprof draws labels as nodes of their own, and counts them.
		args := strings.Fields("-dot -symbolize=none -taghide=. " + flags + " pprofutils-go-cpu-labels.pb.gz")
		if flags != "-focus=gcDrain" {
			args[len(args)-1] = "parca-go-fgprof-wall.pb.gz"
		}
		sameLines(t, args, shape(u.hone(append([]string{"pprof"}, args...)...).stdout, ours), shape(u.tool(pprof, args...), theirs))
	}
}

func TestPprofShellEqualsPprofs(t *testing.T) {
	t.Parallel()
	file := testenv.Data(t, "corpus", "pprof", "parca-go-allocs.pb.gz")
	u := in(t, t.TempDir())
	u.stdin = "top\ntop3\ntop5 -cum\ntop 4 compress -gzip\nnonsense\nfocus=http //: a comment\nunit=kb\ntop2\n:\ninuse_objects\nunit=minimum\ntop2\n" +
		"granularity=lines\ncum=1\ntext 3\nfunctions=1\nsample_index=1\npeek NewWriter$\ntags 1mb:\ntop2 >kept.txt\nquit\ntop\n"
	want := u.tool(testenv.Pprof(t), "-symbolize=none", file)
	wantFile := u.read("kept.txt")
	u.write("kept.txt", "")
	o := u.hone("pprof", file).says(`unrecognized command: "nonsense"`, "Type: alloc_space")
	sameLines(t, "the shell", o.stdout, want)
	sameLines(t, "its file", u.read("kept.txt"), wantFile)
}

func TestPprofWritesFilesAndRefusesWhatItLacks(t *testing.T) {
	t.Parallel()
	u := inModule(t, "cpu.prof", cpuProfile(t, map[string]int64{"main.(*T).M": 30, "main.other": 10}))
	for flag, advice := range map[string]string{
		"-png": "use -svg", "-call_tree": "hone flame", "-http=:0": "takes no format", "-wibble": "no flag -wibble", "-symbolize=remote": "use none",
		"-normalize": "needs -base", "-nodecount=many": "nodecount", "-sample_index=9": "choose one of: cpu", "-tree": "one format",
	} {
		u.exits(2, "pprof", "-top", flag, "cpu.prof").says(advice)
	}
	u.exits(2, "pprof", "-list=M", "-mean", "cpu.prof").says("no use for mean")
	u.exits(2, "pprof", "-top").says("give a profile")
	u.hone("pprof", "-help").says("-diff_base", "-peek REGEXP")
	u.hone("pprof", "-peek", "(*T).M", "cpu.prof").says("| main.(*T).M")
	u.hone("pprof", "-proto", "-ignore=other", "-output", "kept.pb.gz", "cpu.prof").says("Generating report in kept.pb.gz")
	u.hone("pprof", "kept.pb.gz", "-top").says("of 30ns total")
	u.hone("pprof", "-callgrind", "cpu.prof").says("events: cpu(ns)", "main.(*T).M 0x0 1 30")

	pages := t.TempDir()
	u.stdin = "help\nhelp focus\no\npng\nsample_index=absent\nsvg\nsvg\nweb other\nweblist M\n"
	u.with("TMPDIR="+pages, "BROWSER=go version").hone("pprof", "cpu.prof").says("nodefraction = 0.005", "has no png", "choose one of", "profile002.svg")
	for pattern, text := range map[string]string{"*.svg": "focus=other", "*.html": "main.(*T).M"} {
		files, _ := filepath.Glob(filepath.Join(pages, pattern))
		if len(files) != 1 {
			t.Fatalf("the pages are %v", files)
		}
		if content, _ := os.ReadFile(files[0]); !strings.Contains(string(content), text) {
			t.Errorf("%s lacks %q", files[0], text)
		}
	}
}

func TestPprofFetchesURLs(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, cpuProfile(t, map[string]int64{"main.seconds" + r.FormValue("seconds"): 1}))
	}))
	defer server.Close()
	in(t, t.TempDir()).hone("pprof", "-top", "-seconds", "2", server.URL+"/debug/pprof/profile").says("main.seconds2")
}
