//go:build unix

package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/pprof"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/app/bisect"
	"github.com/hone/hone/internal/app/check"
	"github.com/hone/hone/internal/app/fix"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/testenv"
)

// agent is the SDK's client, talking to hone mcp.
type agent struct {
	*user
	session *sdk.ClientSession
	server  *exec.Cmd
	// stage is the message of the latest progress.
	stage atomic.Value
}

type with = map[string]any

func (u *user) agent(flags ...string) *agent {
	u.Helper()
	a := &agent{user: u, server: u.command(honeBinary, append([]string{"mcp"}, flags...)...)}
	a.server.Stdin, a.server.Stdout = nil, nil
	client := sdk.NewClient(&sdk.Implementation{Name: "test"}, &sdk.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) { a.stage.Store(r.Params.Message) },
	})
	var err error
	if a.session, err = client.Connect(u.Context(), &sdk.CommandTransport{Command: a.server}, nil); err != nil {
		u.Fatal(err)
	}
	u.Cleanup(func() { _ = a.session.Close() })
	return a
}

func (a *agent) try(ctx context.Context, tool string, args with) (*sdk.CallToolResult, error) {
	params := &sdk.CallToolParams{Name: tool, Arguments: args}
	params.SetProgressToken(tool)
	return a.session.CallTool(ctx, params)
}

func (a *agent) answer(isError bool, tool string, args with) outcome {
	a.Helper()
	result, err := a.try(a.Context(), tool, args)
	if err != nil {
		a.Fatalf("%s %v: %v", tool, args, err)
	}
	text := result.Content[0].(*sdk.TextContent).Text
	if result.IsError != isError || len(text) > 10_000 {
		a.Fatalf("%s %v gave %d bytes, with isError %v:\n%s", tool, args, len(text), result.IsError, text)
	}
	return outcome{TB: a.TB, stdout: text}
}

// call returns an answer, which must be valid as a document of the schema, and say what to call next.
func (a *agent) call(tool, document string, args with, next string) outcome {
	a.Helper()
	o := a.answer(false, tool, args)
	conforms(a, readSchema(a, "../docs/schema.json"), "#/$defs/"+document, o.stdout)
	if got := decode[struct{ Next string }](o).Next; !strings.Contains(got, next) {
		a.Errorf("after %s comes %q, want %q in that:\n%s", tool, got, next, o.stdout)
	}
	return o
}

func (a *agent) tools() (names []string) {
	for tool, err := range a.session.Tools(a.Context(), nil) {
		if err != nil {
			a.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	return names
}

func TestAnAgentFollowsTheLoopToAGain(t *testing.T) {
	testenv.Slow(t, "this measures, checks and compares in full")
	t.Parallel()
	a := inRepository(t, greeterFiles...).with("CGO_ENABLED=0").agent()
	top := decode[render.Brief](a.call("bench", "brief", with{"count": 1, "benchtime": "2000x"}, "why")).Targets[0].Findings[0]
	if top.Kind != "repeated-setup" {
		t.Fatalf("the first finding is %+v", top)
	}
	a.call("why", "why", with{"source": "@1", "finding": top.Key}, "check").says("func Greet(name string)")
	a.call("why", "brief", with{"file": "greet.go"}, top.Key)
	a.call("list", "list", with{"name": "Greet", "metric": "alloc_space"}, "Edit").says("regexp.MatchString")
	if changed := a.git("status", "--porcelain"); changed != "" {
		t.Errorf("the tools changed files: %s", changed)
	}

	// The first edit passes the tests, but lets in an empty name.
	edited := strings.Replace(greeter, `ok, _ := regexp.MatchString("^[a-z]+$", name); !ok`, "!plain.MatchString(name)", 1) + "\nvar plain = regexp.MustCompile(`^[a-z]*$`)\n"
	a.write("greet.go", edited)
	checking := with{"same_results": true, "budget_seconds": 1}
	if report := decode[check.Report](a.call("check", "check", checking, "failed").says(`"exit_status":1`)); len(report.Results.Different) != 1 || len(report.FailedTests) != 0 {
		t.Errorf("the check gave %+v", report)
	}
	a.write("greet.go", strings.Replace(edited, "*$", "+$", 1))
	if report := decode[check.Report](a.call("check", "check", checking, "")); !report.OK || len(report.Results.Same) == 0 {
		t.Errorf("the check gave %+v", report)
	}
	rows := decode[compare.Comparison](a.call("ab", "ab", with{"budget_seconds": 5}, "")).Rows
	if row := rowOf(t, rows, "allocs/op"); row.Verdict != compare.Better {
		t.Errorf("allocations: %+v", row)
	}
}

func TestAnAgentGetsAPatchAndNoEdit(t *testing.T) {
	testenv.Slow(t, "this proves a fix")
	t.Parallel()
	a := inRepository(t, greeterFiles...).with("CGO_ENABLED=0").agent()
	a.stdin = decode[fix.Report](a.call("fix", "fix", with{}, "apply it yourself")).Patch
	if a.read("greet.go") != greeter {
		t.Error("the tool changed the file")
	}
	if a.tool("git", "apply"); !strings.Contains(a.read("greet.go"), "MustCompile") {
		t.Errorf("the patch is:\n%s", a.stdin)
	}
}

func TestAnAgentFindsTheCommit(t *testing.T) {
	testenv.Slow(t, "this measures several commits")
	t.Parallel()
	u := inBisected(t)
	culprit := u.commitFiles(constant("first", 8))
	if found := decode[bisect.Report](u.agent().call("bisect", "bisect", with{"good": "good", "budget_seconds": 3}, "candidates")); !slices.Equal(found.Candidates, []string{culprit}) {
		t.Errorf("found %v, want %s", found.Candidates, culprit)
	}
}

func TestNoArgumentOfAToolBecomesAFlagOrAnAddress(t *testing.T) {
	t.Parallel()
	var requests atomic.Int64
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); strings.HasPrefix(r.URL.Path, "/debug/pprof/") {
			pprof.Index(w, r)
		}
	})
	u := inRepository(t, append(greeterFiles, "tool.sh", "#!/bin/sh\ntouch ran\n", "cmd/main.go", `package main
import ("fmt"; "os")
func main() { fmt.Printf("%q\n", os.Args[1:]) }`)...)
	if err := errors.Join(os.Chmod(filepath.Join(u.dir, "tool.sh"), 0o755), os.Symlink(t.TempDir(), filepath.Join(u.dir, "away"))); err != nil {
		t.Fatal(err)
	}
	u.commit()
	a := u.agent()
	for _, c := range []struct{ tool, args, says string }{
		{"bench", `{"packages": ["-o", "greet.go"]}`, "by its folder"},
		{"bench", `{"packages": ["-toolexec=./tool.sh"]}`, "by its folder"},
		{"bench", `{"packages": ["./.../../.."]}`, "by its folder"},
		{"bench", `{"bench": "--output=greet.go"}`, "--output=greet.go"},
		{"bench", `{"benchtime": "1x -exec ./tool.sh"}`, "must be a time"},
		{"bench", `{"output": "greet.go"}`, "additional properties"},
		{"bench", `{"dir": ".."}`, "where hone mcp was started"},
		{"bench", `{"dir": "away"}`, "where hone mcp was started"},
		{"test", `{"packages": ["-exec=./tool.sh"]}`, "by its folder"},
		{"fix", `{"write": true}`, "additional properties"},
		{"fix", `{"packages": ["--write"]}`, "by its folder"},
		{"run", `{"package": "cmd/gofmt", "args": ["-w", "."]}`, "by its folder"},
		{"run", `{"package": "./cmd", "load": "URL"}`, "--allow-load"},
		{"ab", `{"program": "./cmd", "load": "URL"}`, "--allow-load"},
		{"ab", `{"program": "./tool.sh"}`, "not a Go package"},
		{"ab", `{"args": ["-test.cpuprofile=greet.go"]}`, "need --program"},
		{"ab", `{"rev": "--output=greet.go"}`, "not a revision"},
		{"bisect", `{"good": "--output=greet.go"}`, "not a revision"},
		{"check", `{"against": "--output=greet.go"}`, "not a revision"},
		{"why", `{"source": "URL/debug/pprof/heap"}`, "a stored run such as"},
		{"why", `{"source": "pyroscope+URL?service=m"}`, "a stored run such as"},
		{"why", `{"source": "-ogreet.go"}`, "a stored run such as"},
		{"list", `{"name": "URL/debug/pprof/heap"}`, "name comes first"},
		{"list", `{"name": "--base=URL/debug/pprof/heap"}`, "name comes first"},
	} {
		var args with
		if err := json.Unmarshal([]byte(strings.ReplaceAll(c.args, "URL", url)), &args); err != nil {
			t.Fatal(err)
		}
		a.answer(true, c.tool, args).says(c.says)
	}
	// A program's own arguments reach it as they are, and what it prints stays out of the protocol.
	own := []string{"-o", "greet.go", "--load", url, "it's"}
	ran := decode[struct{ Stderr string }](a.call("run", "brief", with{"package": "cmd", "args": own}, ""))
	if want := `["` + strings.Join(own, `" "`) + `"]`; !strings.Contains(ran.Stderr, want) {
		t.Errorf("the program printed %s, want %s", ran.Stderr, want)
	}
	if changed := u.git("status", "--porcelain"); changed != "" || requests.Load() != 0 || slices.Contains(a.tools(), "attach") {
		t.Errorf("%d requests were sent, the tools are %v, and these files changed: %s", requests.Load(), a.tools(), changed)
	}

	allowed := u.agent("--allow-attach")
	allowed.answer(true, "attach", with{"url": url, "load": url}).says("--allow-load")
	if _, err := allowed.try(t.Context(), "attach", with{"url": url, "seconds": 1}); err != nil || requests.Load() == 0 {
		t.Errorf("attach sent %d requests: %v", requests.Load(), err)
	}
}

func TestACallReportsProgressAndLeavesNoChild(t *testing.T) {
	t.Parallel()
	u := inModule(t, "m_test.go", stallingBenchmarks)
	for name, end := range map[string]func(*agent, context.CancelFunc){
		"cancelled":  func(_ *agent, cancel context.CancelFunc) { cancel() },
		"terminated": func(a *agent, _ context.CancelFunc) { _ = a.server.Process.Signal(syscall.SIGTERM) },
	} {
		_ = os.Remove(filepath.Join(u.dir, "pid"))
		a, returned := u.agent(), make(chan struct{})
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			defer close(returned)
			_, _ = a.try(ctx, "bench", with{"bench": "Stalls"})
		}()
		pid := u.awaitPID()
		await(t, "the stage to be reported", func() bool {
			stage, _ := a.stage.Load().(string)
			return strings.Contains(stage, "Stalls")
		})
		// Reading does not wait for the measurement.
		a.call("why", "explain", with{"explain": "escape"}, "")
		end(a, cancel)
		awaitGone(t, pid)
		if <-returned; name == "cancelled" {
			a.answer(true, "bench", with{"bench": "Nothing"}).says("Nothing")
		}
		cancel()
	}
}
