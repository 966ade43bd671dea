package e2e

import (
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hone/hone/internal/model/finding"
)

func freeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func isOpen(address string) bool {
	conn, err := net.Dial("tcp", address)
	return err == nil && conn.Close() == nil
}

const shop = "testdata/shop"

var buildShop = sync.OnceValues(func() (string, error) {
	binary := filepath.Join(filepath.Dir(honeBinary), "shop.exe")
	return binary, exec.Command("go", "build", "-C", shop, "-o", binary).Run()
})

// startShop starts a real server with net/http/pprof, which ends with the test.
func startShop(t testing.TB, flags ...string) (address string) {
	binary, err := buildShop()
	address = freeAddress(t)
	cmd := exec.CommandContext(t.Context(), binary, append(flags, "-listen="+address)...)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	await(t, "the server", func() bool { return isOpen(address) })
	return address
}

func checkOrderIsFound(t *testing.T, target finding.Target) {
	t.Helper()
	found := slices.ContainsFunc(target.Findings, func(f finding.Finding) bool {
		return f.Kind == finding.Escape && f.File == "main.go" && near(*f.Bytes, 256<<10, 0.3) && strings.Contains(f.Cause, "lastOrder")
	})
	if !found || target.Per != "request" || target.Load.Requests == 0 || *target.Measured["rps"] == 0 {
		t.Errorf("got %+v", target)
	}
}

func TestRunStartsLoadsAndStopsAServer(t *testing.T) {
	t.Parallel()
	u, address := in(t, shop), freeAddress(t)
	checkOrderIsFound(t, u.hone("run", "--json", ".", "--load", address+"/order", "-d1s", "-c2", "--", "-listen="+address).report().Targets[0])
	if isOpen(address) {
		t.Error("the server outlived hone")
	}
	u.hone("why").says("requests/s", "p99", "per request")
	u.hone("top", "--metric=inuse_space").says("@1:peak").lacks("per request")

	u.exits(125, "run", "--load", startShop(t)).says("already open")
	u.exits(125, "run", "--load", address, "--", "-unknown").says("ended (exit status 2) before it opened")
	u.exits(125, "run", "--load", address, "--start-timeout=300ms", "--", "-listen="+freeAddress(t)).says("did not open")
	u.exits(7, "run", "--load", address+"/order", "-d1s", "--", "-listen="+address, "-die-after=2s").says("died under the load", "requests/s")
}

func TestAttachGivesFindingsPerRequestInTheCheckout(t *testing.T) {
	t.Parallel()
	u, address := in(t, shop), startShop(t)
	attached := u.hone("attach", address, "--seconds=1", "--load", address+"/order", "-c2", "--json").says("runtime.SetBlockProfileRate", "runtime.SetMutexProfileFraction")
	checkOrderIsFound(t, attached.report().Targets[0])
	if u.cum("main.stock", "--metric=alloc_space") != 0 || u.cum("main.stock", "--metric=inuse_space") == 0 {
		t.Error("what was allocated before the window must count as in use, and not as allocated")
	}

	edited := inModule(t, "main.go", "// Edited.\n"+u.read("main.go"))
	edited.hone("attach", address+"/debug/pprof/heap?seconds=1", "--load", address+"/order", "-c1", "-d100ms").says("main.go is not the version").lacks("lastOrder")

	for _, source := range [][]string{{"http://" + address + "/debug/pprof/heap"}, {"http://" + address, "--metric=inuse_space"}} {
		if u.cum("main.stock", source...) == 0 {
			t.Errorf("%v did not give the heap profile", source)
		}
	}
}

func TestAttachMergesReplicasAndKeepsSecrets(t *testing.T) {
	t.Parallel()
	u := in(t, t.TempDir())
	first, second := startShop(t, "-prefix=/admin", "-password=hunter2"), startShop(t, "-prefix=/admin", "-password=hunter2")
	u.exits(2, "attach", first+"/admin").says("401 Unauthorized", "--user")
	u.exits(2, "attach", "me:wrong2@"+first+"/admin?token=wrong2").says("401").lacks("wrong2")
	u.hone("attach", "--seconds=1", "-u", "me:hunter2", first+"/admin", "http://me:hunter2@"+second+"/admin/debug/pprof/?token=hunter2").lacks("hunter2")
	both, one := u.cum("main.stock", "--metric=inuse_space"), u.cum("main.stock", "--metric=inuse_space", "--tag", "instance="+second)
	if one == 0 || both != 2*one {
		t.Errorf("both hold %v bytes, and one %v", both, one)
	}
	u.hone("top", "http://me:hunter2@"+first+"/admin/debug/pprof/heap?token=hunter2", "--json").lacks("hunter2")
	if manifest := in(t, u.store).read("runs/1/manifest.json"); strings.Contains(manifest, "hunter2") {
		t.Errorf("the password is stored:\n%s", manifest)
	}
}

func TestAttachGetsRoundAServersLimits(t *testing.T) {
	t.Parallel()
	t.Run("write timeout", func(t *testing.T) {
		t.Parallel()
		u, address := in(t, shop), startShop(t, "-write-timeout=2500ms", "-busy")
		u.hone("attach", address, "--seconds=3").lacks("no CPU profile", "only part")
		if u.cum("main.spin") == 0 {
			t.Error("the CPU profile is empty")
		}
	})
	t.Run("another profile", func(t *testing.T) {
		t.Parallel()
		u, address := in(t, shop), startShop(t, "-profiling")
		u.hone("attach", address, "--seconds=1").says("Another CPU profile is already running")
		u.hone("top", "--metric=goroutine").says("main.main")
	})
	t.Run("dies halfway", func(t *testing.T) {
		t.Parallel()
		u, address := in(t, shop), startShop(t, "-busy", "-die-on-profile=3")
		u.exits(2, "attach", address, "--seconds=8").says("died or stopped answering", "Saved as @1")
		if u.cum("main.spin") == 0 {
			t.Error("the CPU profile so far was lost")
		}
	})
}

func TestAttachNamesWhatIsWrongWithAServer(t *testing.T) {
	t.Parallel()
	u := in(t, t.TempDir())
	u.exits(2, "attach", freeAddress(t)).says("refused")
	for cause, handler := range map[string]http.HandlerFunc{
		"404 Not Found": http.NotFound,
		"login page":    func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html><form>Sign in") },
		"no redirect to another host": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "http://"+freeAddress(t)+"/login", http.StatusFound)
		},
		"cut short": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "1000")
			_, _ = io.WriteString(w, "\x1f\x8b")
		},
		"did not answer within 500ms": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	} {
		u.exits(2, "attach", serve(t, handler), "--timeout=500ms").says(cause)
	}
	u.hasRuns(0)
}

func TestExampleServiceShowsItsLogging(t *testing.T) {
	t.Parallel()
	address := freeAddress(t)
	findings := in(t, "..").hone("run", "--json", "./examples/service", "--load", address+"/quote/tea", "-d1s", "--", "-listen="+address).report().Targets[0].Findings
	if first := findings[slices.IndexFunc(findings, func(f finding.Finding) bool { return f.File != "" })]; !strings.Contains(first.Source, "requestLog.Printf") {
		t.Errorf("the first line blamed is %+v", first)
	}
}
