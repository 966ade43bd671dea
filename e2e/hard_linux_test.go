package e2e

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/sys/unix"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/hone/hone/internal/testenv"
)

// exportedCopies measures once, and writes that run as so many archives, each with an ID of its own.
func (u *user) exportedCopies(count int) (report string) {
	u.Helper()
	u.write("go.mod", "module example.com/m\n\ngo 1.26\n", "m_test.go", benchmarkFile("m", "Work"))
	origin := in(u, u.dir)
	origin.bench()
	origin.hone("runs", "export", "--source", "--binaries", "-o", "run.zip")
	original, err := zip.OpenReader(filepath.Join(u.dir, "run.zip"))
	if err != nil {
		u.Fatal(err)
	}
	defer original.Close()
	for i := range count {
		var data bytes.Buffer
		copied := zip.NewWriter(&data)
		for _, entry := range original.File {
			if entry.Name != "manifest.json" {
				_ = copied.Copy(entry)
				continue
			}
			opened, _ := entry.Open()
			manifest, _ := io.ReadAll(opened)
			w, _ := copied.Create(entry.Name)
			_, _ = w.Write(bytes.Replace(manifest, []byte(`"id":"`), fmt.Appendf(nil, `"id":"%d`, i), 1))
		}
		_ = copied.Close()
		u.write(fmt.Sprint(i, ".zip"), data.String())
	}
	return origin.contentOf("@1")
}

// contentOf is what a run says, and the size of each of its files but the manifest.
func (u *user) contentOf(ref string) string {
	u.Helper()
	content := strings.ReplaceAll(u.hone("why", ref, "--json", "--source-path", u.dir).stdout, ref, "@")
	exported := filepath.Join(u.TempDir(), "run.zip")
	u.hone("runs", "export", ref, "--source", "--binaries", "-o", exported)
	archive, err := zip.OpenReader(exported)
	if err != nil {
		u.Fatal(err)
	}
	defer archive.Close()
	for _, entry := range archive.File[1:] {
		content += fmt.Sprintln(entry.Name, entry.CRC32)
	}
	return content[strings.Index(content, `"targets"`):strings.LastIndex(content, `"warnings"`)] + content[strings.LastIndex(content, "}"):]
}

func (u *user) wantEveryRunWhole(content string) (runs int) {
	u.Helper()
	entries, _ := os.ReadDir(filepath.Join(u.store, "runs"))
	for _, entry := range entries {
		if got := u.contentOf("@" + entry.Name()); got != content {
			u.Errorf("@%s holds\n%s\nand not\n%s", entry.Name(), got, content)
		}
	}
	u.hone("runs").lacks("warning")
	return len(entries)
}

func TestNoRunIsHarmedOrHalfStoredWhenHonesAreKilledAtRandom(t *testing.T) {
	testenv.Slow(t, "this starts hone many times")
	t.Parallel()
	const hones, rounds = 3, 8
	u := in(t, t.TempDir())
	content := u.exportedCopies(hones*rounds + 2)
	began := time.Now()
	u.hone("runs", "import", fmt.Sprint(hones*rounds, ".zip"))
	whole, random, killed := time.Since(began), rand.New(rand.NewPCG(1, 2)), 0
	for round := range rounds {
		var group sync.WaitGroup
		var commands []*exec.Cmd
		for i := range hones {
			cmd := u.start("runs", "import", fmt.Sprint(round*hones+i, ".zip"))
			timer := time.AfterFunc(time.Duration(random.Float64()*2*float64(whole)), func() { _ = cmd.Process.Kill() })
			commands = append(commands, cmd)
			group.Go(func() {
				_ = cmd.Wait()
				timer.Stop()
			})
		}
		group.Wait()
		for _, cmd := range commands {
			if status := cmd.ProcessState.ExitCode(); status > 0 {
				t.Fatalf("status %d: %s", status, cmd.Stderr)
			} else if status < 0 {
				killed++
			}
		}
	}
	u.hone("runs", "import", fmt.Sprint(hones*rounds+1, ".zip"))
	runs := u.wantEveryRunWhole(content)
	if finished := 2 + hones*rounds - killed; runs < finished || killed == 0 {
		t.Errorf("%d hones finished and %d were killed, and there are %d runs", finished, killed, runs)
	}
	u.hasRuns(runs)
}

// withMounts runs a script where it can mount file systems that nothing else sees. $0 is hone.
func (u *user) withMounts(script string) outcome {
	u.Helper()
	if out, err := exec.Command("unshare", "-Urm", "mount", "-t", "tmpfs", "none", u.TempDir()).CombinedOutput(); err != nil {
		u.Skipf("this system does not let a test mount a file system of its own: %v: %s", err, out)
	}
	cmd := u.command("unshare", "-Urm", "sh", "-ec", script, honeBinary)
	if err := cmd.Start(); err != nil {
		u.Fatal(err)
	}
	return u.finish(cmd, 0)
}

func TestAFullDiskCostsOnlyTheNewRun(t *testing.T) {
	testenv.Slow(t, "this starts hone many times")
	t.Parallel()
	u := in(t, t.TempDir())
	content := u.exportedCopies(2)
	// The disk has more room at each try, so that the import fails later and later.
	o := u.withMounts(`mkdir disk; mount -t tmpfs -o size=32m none disk; kept=$HONE_DIR; export HONE_DIR=$PWD/disk/store
		"$0" runs import 0.zip
		cat /dev/zero >disk/filler || true
		"$0" bench -benchtime=1x && exit 1
		room=4096
		until "$0" runs import 1.zip; do
			test "$(ls disk/store/runs)" = 1; echo refused
			truncate -s -$room disk/filler; room=$((room * 5 / 4))
		done
		cp -R disk/store/. "$kept"`).says("no space left on device", "refused")
	if u.wantEveryRunWhole(content) != 2 {
		t.Errorf("got\n%s\n%s", o.stdout, o.stderr)
	}
	u.hasRuns(2)
}

func TestAReadOnlyCheckoutWithAnAwkwardPathWorks(t *testing.T) {
	testenv.Slow(t, "this builds in several ways")
	t.Parallel()
	example, u := in(t, "../examples/stream"), in(t, t.TempDir())
	goCache := strings.TrimSpace(u.tool("go", "env", "GOCACHE"))
	u.dir += "/my prøject [é] 世界"
	u.write("go.mod", "module example.com/m\n\ngo 1.26\n", "sub/redact é.go", example.read("redact.go"), "sub/redact_test.go", example.read("redact_test.go"),
		"cmd/main.go", "package main\n\nfunc main() { println(len(make([]byte, 1<<20))) }\n")
	cache, _ := os.UserCacheDir()
	u = u.with("HONE_DIR=", "XDG_CACHE_HOME="+filepath.Join(t.TempDir(), "ça che"), "HONE_CACHE="+filepath.Join(cache, "hone"), "GOCACHE="+goCache, "CGO_ENABLED=0")
	u.withMounts(`mount --bind "$PWD" "$PWD"; mount -o remount,bind,ro "$PWD"; cd "$PWD"
		"$0" bench ./sub -count=1; "$0" list Redact; "$0" disasm Redact; "$0" check ./sub
		"$0" ab ./sub --env GOGC=200 --count=1 --explain=false; "$0" run ./cmd; "$0" runs`).
		says("sub/redact é.go:15", "passed to io.ReadFull", "window := make", "CALL", "tests reach", "Saved as @3")
}

func TestAClosedPipeEndsHoneQuietly(t *testing.T) {
	t.Parallel()
	u := in(t, t.TempDir())
	var stacks strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&stacks, "main;f%d 1\n", i)
	}
	u.write("big.folded", stacks.String())
	for _, command := range []string{"top --limit 0", "traces --limit 0 --json", "export --format folded", "pprof -top -nodefraction=0"} {
		cmd := u.command("sh", "-c", `"$0" `+command+` big.folded | head -c 1`, honeBinary)
		if err := cmd.Run(); err != nil || fmt.Sprint(cmd.Stderr) != "" || len(fmt.Sprint(cmd.Stdout)) != 1 {
			t.Errorf("%s: %v, %q", command, err, cmd.Stderr)
		}
	}
}

// onTerminal runs hone on a real terminal of some width, and returns the lines that it leaves there.
func (u *user) onTerminal(columns uint16, args ...string) []string {
	u.Helper()
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		u.Skip(err)
	}
	defer keyboard.Close()
	_ = unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0)
	_ = unix.IoctlSetWinsize(int(keyboard.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: columns})
	number, _ := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	screen, err := os.OpenFile("/dev/pts/"+strconv.Itoa(number), os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		u.Skip(err)
	}
	cmd := u.with("TERM=xterm").command(honeBinary, args...)
	cmd.Stdout, cmd.Stderr = screen, screen
	if err := cmd.Start(); err != nil {
		u.Fatal(err)
	}
	_ = screen.Close()
	shown, _ := io.ReadAll(keyboard)
	if err := cmd.Wait(); err != nil {
		u.Fatalf("%v: %v\n%s", args, err, shown)
	}
	return strings.FieldsFunc(regexp.MustCompile("\x1b\\[[0-9;]*[mK]").ReplaceAllString(string(shown), ""), func(r rune) bool { return r == '\r' || r == '\n' })
}

func TestFindingsFitANarrowTerminal(t *testing.T) {
	t.Parallel()
	u := in(t, "../examples/stream")
	lines := u.onTerminal(50, "bench", "-count=1")
	for _, line := range lines {
		// Commands are left whole, to be copied.
		if utf8.RuneCountInString(line) > 50 && !strings.Contains(line, "Next: hone") {
			t.Errorf("too wide: %s", line)
		}
	}
	if text := strings.Join(strings.Fields(strings.Join(lines, " ")), " "); !strings.Contains(text, "becomes an interface value, passed to io.ReadFull") {
		t.Errorf("words were lost: %s", text)
	}
	for _, view := range [][]string{{"why"}, {"top"}, {"list", "Redact"}, {"runs"}} {
		if len(u.onTerminal(5, view...)) == 0 {
			t.Errorf("%v shows nothing", view)
		}
	}
}

func TestInputsPastTheLimitsAreRefusedInLittleMemory(t *testing.T) {
	t.Parallel()
	u := in(t, t.TempDir())
	field := func(number protowire.Number, content []byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), content)
	}
	sample := func(frames int) []byte {
		return field(2, append(field(1, bytes.Repeat([]byte{1}, frames)), field(2, []byte{1})...))
	}
	// Each is a gigabyte and a bit, as one megabyte that is zipped once and repeated.
	bomb := func(unit []byte) string {
		var member bytes.Buffer
		zipper := gzip.NewWriter(&member)
		_, _ = zipper.Write(bytes.Repeat(unit, 1<<20/len(unit)+1))
		_ = zipper.Close()
		return strings.Repeat(member.String(), 1100)
	}
	for name, c := range map[string]struct{ content, cause string }{
		"samples.pb.gz": {bomb(sample(100)), "--max-input"},
		"lines.gz":      {bomb([]byte("a;b 1\n")), "--max-input"},
		"deep.pb":       {string(sample(100_001)), "100000 frames"},
		"claims.pb":     {string(protowire.AppendVarint([]byte{0x12}, 1<<40)) + "\x00", "cut short"},
	} {
		u.write(name, c.content)
		// The limit on data is the cap on memory, and that on the CPU ends a hang.
		cmd := u.command("sh", "-c", `ulimit -d 800000; ulimit -t 30; exec "$0" top "$1"`, honeBinary, name)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		u.finish(cmd, 2).says(name, c.cause).lacks("goroutine ")
	}
}
