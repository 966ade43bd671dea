package e2e

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/hone/hone/internal/data/format/pprof"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/testenv"
)

// fetched makes a request with headers given as names and values in turn. The outcome's status is HTTP's.
func fetched(t testing.TB, method, url, body string, headers ...string) outcome {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	content, _ := io.ReadAll(response.Body)
	return outcome{TB: t, stdout: string(content), status: response.StatusCode}
}

func (o outcome) has(status int) outcome {
	o.Helper()
	if o.status != status {
		o.Errorf("the status is %d, want %d: %.300s", o.status, status, o.stdout)
	}
	return o
}

// profileOf has one sample for each call, labelled with the function's name.
func profileOf(t testing.TB, calls ...profile.Call) string {
	b := profile.NewBuilder(profile.Info{}, profile.Metric{Name: "cpu", Unit: "nanoseconds"})
	for _, call := range calls {
		b.Add(b.Stack(call), []profile.Label{b.Label(call.Function, call.Function)}, 1e9)
	}
	return encodeProfile(t, b)
}

func encodeProfile(t testing.TB, b *profile.Builder) string {
	var encoded bytes.Buffer
	if err := pprof.Write(&encoded, b.Profile()); err != nil {
		t.Fatal(err)
	}
	return encoded.String()
}

func TestWebKeepsMarkupAsText(t *testing.T) {
	eachBrowser(t, func(t *testing.T, p *webPage) {
		const markup = `<img src=x onerror=alert(1)><!--<script>`
		u := inModule(t, "f.go", "package main // "+markup+"</script>\n", "cpu.prof",
			profileOf(t, profile.Call{Function: "main.f" + markup, File: "f.go", Line: 1}, profile.Call{Function: awkwardName, File: markup, Line: 1},
				profile.Call{Function: "main.turn\u202egnirts"}))
		for _, url := range []string{u.web("cpu.prof", "--source-path=."), u.saved("cpu.prof", "--source-path=.")} {
			p.open(url).shows(".card", markup).press("4").shows("td.name", markup, "alert(1)", `turn\u202egnirts`).click("td.name", markup).shows(".selection", markup)
			for _, view := range []string{"1", "2", "3", "4", "5", "c"} {
				p.press(view).shows("body", markup).until(`document.scripts.length == 2 && document.images.length == 0`)
			}
			p.press("4").click("td.name", "script>\\").shows(".selection", awkwardName).press("s").shows("main", "Cannot find "+markup)
		}
	})
}

func TestWebRevealsNoFileOutsideItsFolders(t *testing.T) {
	t.Parallel()
	const secret = "package main; func f() { println(`top secret`) }\n"
	outside := testenv.WriteFiles(t, t.TempDir(), "secret.go", secret, "other.folded", "hidden;stack 1\n")
	u := inModule(t)
	relative, _ := filepath.Rel(u.dir, outside)
	names := []string{filepath.Join(outside, "secret.go"), filepath.Join(u.dir, relative, "secret.go"), relative + "/secret.go"}
	if os.Symlink(outside, filepath.Join(u.dir, "link")) == nil {
		names = append(names, filepath.Join(u.dir, "link", "secret.go"))
	}
	url := u.web()
	for _, name := range names {
		content := profileOf(t, profile.Call{Function: "main.f", File: name, Line: 1})
		query := "?metric=cpu&fn=main.f&src=" + decode[map[string]string](fetched(t, "POST", url+"api/uploads", content))["id"]
		findings := decode[struct {
			Lists []struct{ Cards []struct{ ID string } }
		}](fetched(t, "GET", url+"api/findings"+query, "").lacks("top secret"))
		for _, route := range []string{"source", "excerpt"} {
			fetched(t, "GET", url+"api/"+route+query+"&finding="+findings.Lists[0].Cards[0].ID, "").says("cannot find").lacks("top secret")
		}
		u.write("cpu.prof", content)
		u.hone("web", "cpu.prof", "-o", "-").lacks("top secret")
	}
	u.hone("web", "cpu.prof", "-o", "-", "--source-path", outside).says("top secret")

	// Nor can a request name a file or a server to read.
	other := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request made hone fetch a URL") })
	for _, src := range []string{filepath.Join(outside, "other.folded"), "cpu.prof", "-", other} {
		fetched(t, "GET", url+"api/table?metric=samples&src="+src, "").has(422).says("does not hold")
	}
	fetched(t, "GET", url+"go.mod", "").has(404)
}

func TestWebAnswersOnlyItsOwnPage(t *testing.T) {
	t.Parallel()
	u := inModule(t, "a.folded", "main;work 1\n")
	url := u.web("a.folded", "--listen=:0")
	if !strings.HasPrefix(url, "http://127.0.0.1:") || !strings.HasPrefix(u.web(), "http://127.0.0.1:") {
		t.Errorf("it listens on %s", url)
	}
	for host, status := range map[string]int{
		"localhost:9000": 200, "[::1]:80": 200, "127.0.0.1": 200, "example.com": 403, "localhost.example.com": 403, "127.0.0.1.example.com:80": 403, "192.0.2.1": 403,
	} {
		for _, path := range []string{"", "api/outline?src=given"} {
			fetched(t, "GET", url+path, "", "Host", host).has(status)
		}
	}
	fetched(t, "POST", url+"api/uploads", "main 1\n", "Origin", "http://example.com").has(403)
	fetched(t, "GET", url+"api/runs", "", "Sec-Fetch-Site", "cross-site").has(403)
	fetched(t, "GET", url, "", "Sec-Fetch-Site", "cross-site").has(200).says("default-src 'none'")

	u.exits(2, "web", "a.folded", "--listen", strings.Trim(strings.TrimPrefix(url, "http://"), "/")).says("cannot listen")
	u.exits(2, "web", "a.folded", "--listen=:0", "-o", "a.html").says("no use for --listen")
	u.exits(2, "web", "a.folded", "-o", "a.svg").says("cannot write svg")
	u.exits(2, "web", "a.folded", "--metric=mutex").says("choose one of: samples")
	u.exits(2, "web", "a.folded", "--focus=(").says("regular expression")
	u.exits(2, "web", "absent.prof").says("there is no file")
	u.exits(2, "web", "-o", "a.html").says("nothing to show")
}

func TestWebOpensDroppedProfilesWithinTheLimits(t *testing.T) {
	t.Parallel()
	var bomb bytes.Buffer
	zip := gzip.NewWriter(&bomb)
	_, _ = io.WriteString(zip, strings.Repeat("main;work 1\n", 100_000))
	if err := zip.Close(); err != nil {
		t.Fatal(err)
	}
	cpu := cpuProfile(t, map[string]int64{"main.work": 30})
	u := inModule(t, "cpu.prof", cpu, "dump.txt", labelledDump, "bomb.gz", bomb.String(), "cut.prof", cpu[:len(cpu)/2],
		"deep.folded", strings.Repeat("f;", profile.MaxStackDepth)+"f 1\n", "long.folded", strings.Repeat("main;work 1\n", 50_000))
	url, p := u.web("--max-input=512KiB"), newWebPage(t)
	p.open(url).shows("main", "Nothing is open yet").isUsable().click("header a", "Runs").shows("main", "No stored runs").press("4")
	p.drop(filepath.Join(u.dir, "cpu.prof"), filepath.Join(u.dir, "dump.txt")).shows("h1", "cpu.prof, dump.txt").shows("td.name", "main.work")
	p.choose("Metric", "Goroutines").shows("td.name", "main.read").back().back().shows("main", "Nothing is open yet")
	p.must(p.browser.pick([]string{filepath.Join(u.dir, "cpu.prof")}))
	p.shows("td.name", "main.work").expect("status of 422")

	for _, file := range []string{"bomb.gz", "cut.prof", "deep.folded", "long.folded"} {
		refusal := strings.TrimPrefix(strings.TrimSpace(u.exits(2, "top", "--max-input=512KiB", file).stderr), "hone: c")
		p.drop(filepath.Join(u.dir, file)).shows("dialog", refusal).press(kb.Escape).shows("td.name", "main.work")
	}
	p.open(u.saved("cpu.prof")).drop(filepath.Join(u.dir, "dump.txt")).shows("dialog", "saved report")
}

func TestWebSaysWhatIsMissing(t *testing.T) {
	eachBrowser(t, func(t *testing.T, p *webPage) {
		u := inModule(t, "empty.prof", cpuProfile(t, nil), "cpu.prof", cpuProfile(t, map[string]int64{"main.work": 30}))
		for _, url := range []string{u.web("empty.prof"), u.saved("empty.prof")} {
			p.open(url).shows("main", "No findings", "Record for longer").isUsable()
			for _, view := range []string{"2", "3", "4", "5"} {
				p.press(view).shows("main", "No samples", "for longer")
			}
		}

		url, server := u.served(honeBinary, "web", "cpu.prof")
		p.open(url).shows(".excerpt", "No source", "--source-path")
		p.press("5").shows("main", "Cannot find f.go", "--source-path", "There are no instructions", "--binary").shows(".line", "30 ns 30 ns 1").isUsable()
		p.expect("status of 422")
		p.open(url+"#src=@9").shows(".alerts", "no stored runs").shows("main", "No stored runs")
		p.open(url+"#src=upload-gone").shows(".alerts", "drop the file")
		if runtime.GOOS == "windows" {
			return
		}

		p.open(url+"#view=table").shows("td.name", "main.work").expect("ERR_CONNECTION_")
		if err := server.Process.Signal(os.Interrupt); err != nil || server.Wait() != nil {
			t.Fatalf("Ctrl-C ended the server with %v, %v", err, server.ProcessState)
		}
		address := strings.Trim(strings.TrimPrefix(url, "http://"), "/")
		p.press("2").shows("main", "hone has stopped", "--listen "+address).isUsable().press("4").shows("td.name", "main.work")
		p.click("td.name", "main.work").shows(".banner", "has stopped").press("3").shows("main", "hone has stopped")
		u.web("cpu.prof", "--listen", address)
		p.click("main button", "Try again").shows(".node", "work").lacks(".banner")
	})
}
