package heap

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/hone/hone/internal/data/format/heapdump"
	"github.com/hone/hone/internal/data/objfile"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/testenv"
)

func build(t testing.TB, name string, settings ...string) (binary string) {
	t.Helper()
	binary = filepath.Join(t.TempDir(), name+".exe")
	cmd := exec.Command("go", "build", "-C", "testdata", "-o", binary, "./"+name)
	cmd.Env = append(cmd.Environ(), settings...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return binary
}

// dumpOf runs a program, which prints the runtime's own figure for its live heap.
func dumpOf(t testing.TB, binary string) (dump []byte, live float64) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "dump")
	out, err := exec.Command(binary, file).Output()
	if _, scanErr := fmt.Sscan(string(out), &live); cmp.Or(err, scanErr) != nil {
		t.Fatal(cmp.Or(err, scanErr))
	}
	if dump, err = os.ReadFile(file); err != nil {
		t.Fatal(err)
	}
	return dump, live
}

func open(t testing.TB, binary string) *Program {
	t.Helper()
	p, err := OpenProgram(binary)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func (p *Program) read(dump []byte) (*profile.Profile, error) {
	return p.holders(context.Background(), bytes.NewReader(dump), int64(len(dump)))
}

func pathOf(p *profile.Profile, s int) string {
	var names []string
	for _, call := range slices.Backward(p.AppendCalls(nil, s)) {
		names = append(names, call.Function)
	}
	return strings.Join(names, " → ")
}

func TestEachShapeIsHeldWhereItWasPut(t *testing.T) {
	for name, setting := range map[string]string{
		"current": "", "other": "GOTOOLCHAIN=" + os.Getenv("HONE_TEST_TOOLCHAIN"), "old": "GOTOOLCHAIN=" + os.Getenv("HONE_TEST_OLD_TOOLCHAIN"),
		"position-independent": "GOFLAGS=-buildmode=pie -trimpath", "32-bit": "GOARCH=386", "DWARF 4": "GOEXPERIMENT=nodwarf5",
	} {
		t.Run(name, func(t *testing.T) {
			if setting != "" {
				testenv.Slow(t, "this builds the standard library again")
			}
			if setting == "GOTOOLCHAIN=" || name == "32-bit" && runtime.GOOS+runtime.GOARCH != "linuxamd64" {
				t.Skip("this machine cannot")
			}
			binary := build(t, "shapes", cmp.Or(setting, "GOFLAGS="))
			dump, live := dumpOf(t, binary)
			p, err := open(t, binary).read(dump)
			if err != nil {
				t.Fatal(err)
			}
			checkShapes(t, p, live, map[bool]float64{true: 4, false: 8}[name == "32-bit"])
		})
	}
}

func checkShapes(t *testing.T, p *profile.Profile, live, word float64) {
	const mib = 1 << 20
	space := p.MetricIndex(profile.HeldSpace)
	if total := p.Total(space); math.Abs(total-live) > 0.002*live {
		t.Errorf("the paths hold %v bytes, and the runtime has %v live", total, live)
	}
	held, slack, seen, entries := map[string]float64{}, map[string]string{}, map[string]int64{}, map[string]int64{}
	for s, bytes := range p.Values[space] {
		path := pathOf(p, s)
		if held[path] += float64(bytes); len(p.Stacks.Row(s)) > 10 {
			t.Errorf("this is not folded: %s", path)
		}
		if kind, _, ok := p.Label(s, profile.SlackLabel); ok && bytes > mib/2 {
			slack[path] = kind
			_, seen[path], _ = p.Label(s, profile.SeenLabel)
		}
		_, count, _ := p.Label(s, profile.EntriesLabel)
		entries[path] += count
	}
	for path, want := range map[string]float64{
		"main.sessions → [value] → Session.Avatar": 2000 * 4096,
		"main.chain → Node.next":                   1e6 * 8 * word,
		"main.tree → Tree.left|right → Tree.leaf":  2 * mib,
		"main.document → [value] → [element]":      mib + 200*40*word,
		"main.reader → Blob.bytes":                 mib,
		"main.static → Blob.bytes":                 mib,
		"main.current → Blob.bytes":                mib,
		"main.opaque → [untyped]":                  mib,
		"main.anything → [element] → Blob.bytes":   mib,
		"main.queue → [element] → Blob.bytes":      mib,
		"main.registry → [value] → Blob.bytes":     mib,
		"main.pool → [pooled] → Blob.bytes":        mib,
		"main.slot → [element] → Slot.blob":        mib,
		"main.nested → struct.inner → [value]":     mib,
		"main.heads → [element]":                   4 * mib,
		"main.waiter → buffer (in main.waiter)":    2 * mib,
		"main.sender → [being sent] → Blob.bytes":  mib,

		"main.box → Box.items → [element] → Blob.bytes":                          mib,
		"main.lender → own (in main.lender) → Session.Avatar":                    2 * mib,
		"main.callbacks → [element] → [closure] → captured (in main.fill.func1)": mib,
		"main.method → [closure] → receiver (in main.(*Blob).Read) → Blob.bytes": mib,
		"main.parent → cancelCtx.children → cancelCtx.Context → valueCtx.val":    mib,
		"runtime.allp → [timers] → [closure] → late (in main.fill.func2)":        mib,

		"[shared] → main.first and main.second → Blob.bytes":                          3 * mib,
		"[shared] → main.server and main.lock → [element] → Server.pages → [element]": mib,
	} {
		if math.Abs(held[path]-want) > 0.02*want {
			t.Errorf("%s holds %v bytes, want %v", path, held[path], want)
		}
	}
	// The cache's map and its list both lead to each entry, so neither holds it.
	if got := held["main.cache → [shared] → Cache.byKey → [value] → Element.Value → Blob.bytes"]; got < mib/2 || held["main.first → Blob.bytes"] > 0 {
		t.Errorf("the cache shares %v bytes, and main.first has %v to itself", got, held["main.first → Blob.bytes"])
	}
	if got, want := fmt.Sprint(slack), fmt.Sprint(map[string]string{
		"main.heads → [element]": profile.SlackPinned, "main.words → [element]": profile.SlackPinned, "main.roomy": profile.SlackSpare, "main.emptied": profile.SlackEmpty,
	}); got != want {
		t.Errorf("the slack is %s, want %s", got, want)
	}
	if seen["main.heads → [element]"] != 64*16 || seen["main.words → [element]"] != 64*10 || seen["main.roomy"] != 8000 {
		t.Errorf("the bytes seen are %v", seen)
	}
	for path, want := range map[string]int64{"main.sessions": 2000, "main.emptied": 10, "main.queue": 64, "main.registry": 64, "main.heads": 64, "runtime.allp → [timers]": 64} {
		if entries[path] != want {
			t.Errorf("%s has %d entries, want %d", path, entries[path], want)
		}
	}
}

func TestTheWrongBinaryOrAStrippedOneIsRefused(t *testing.T) {
	dump, _ := dumpOf(t, build(t, "small"))
	if _, err := open(t, build(t, "shapes")).read(dump); err == nil || !strings.Contains(err.Error(), "is not the binary that wrote it") {
		t.Errorf("got %v", err)
	}
	if _, err := OpenProgram(build(t, "small", "GOFLAGS=-ldflags=-w")); !errors.Is(err, objfile.ErrStripped) {
		t.Errorf("got %v", err)
	}
}

func TestADamagedDumpIsRefusedOrAddsUp(t *testing.T) {
	binary := build(t, "small")
	program, random := open(t, binary), rand.New(rand.NewPCG(1, 2))
	dump, _ := dumpOf(t, binary)
	for range 40 {
		if _, err := program.read(dump[:random.IntN(len(dump))]); !errors.Is(err, heapdump.ErrCutShort) {
			t.Fatalf("a part of a dump gave %v", err)
		}
		damaged := bytes.Clone(dump)
		for range 1 + random.IntN(30) {
			damaged[random.IntN(len(damaged))] = byte(random.Uint32())
		}
		readAnything(t, program, damaged)
	}
}

func readAnything(t *testing.T, program *Program, dump []byte) {
	if p, err := program.read(dump); err == nil && p.Total(1) > float64(len(dump)) {
		t.Errorf("%d bytes hold %v", len(dump), p.Total(1))
	}
}

// FuzzDump changes a real dump, since no other would get past the check of its binary.
func FuzzDump(f *testing.F) {
	binary := build(f, "small")
	program := open(f, binary)
	dump, _ := dumpOf(f, binary)
	f.Add(uint32(16), []byte{6, 1})
	f.Add(uint32(len(dump)/2), bytes.Repeat([]byte{0xff}, 12))
	f.Fuzz(func(t *testing.T, at uint32, patch []byte) {
		changed := bytes.Clone(dump)
		copy(changed[int(at)%len(dump):], patch)
		readAnything(t, program, changed)
	})
}

func graphOf(edges [][]uint32) *graph {
	g := &graph{starts: []uint32{0}}
	for _, targets := range edges {
		g.targets = append(g.targets, targets...)
		g.starts = append(g.starts, uint32(len(g.targets)))
	}
	return g
}

// reachedWithout says which vertices top reaches if one is taken out.
func reachedWithout(edges [][]uint32, top, without uint32) []bool {
	reached := make([]bool, len(edges))
	var visit func(uint32)
	visit = func(v uint32) {
		if v != without && !reached[v] {
			reached[v] = true
			for _, next := range edges[v] {
				visit(next)
			}
		}
	}
	visit(top)
	return reached
}

// By definition, d dominates v if v cannot be reached without it.
func TestDominatorsAreThoseOfTheDefinition(t *testing.T) {
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 0))
		n := 1 + random.IntN(40)
		edges, top, reach := make([][]uint32, n), uint32(random.IntN(n)), 1+random.IntN(n)
		for range random.IntN(4 * n) {
			// Short edges make long chains, and so deep trees.
			from := random.IntN(n)
			edges[from] = append(edges[from], uint32((from+n+random.IntN(reach+2)-1)%n))
		}
		got, reached := dominators(graphOf(edges), top), reachedWithout(edges, top, none)
		for d := range uint32(n) {
			without := reachedWithout(edges, top, d)
			for v := range uint32(n) {
				isAbove := v == d
				for at := v; reached[v] && at != top && !isAbove; isAbove = at == d {
					at = got[at]
				}
				if reached[v] != (got[v] != none) || reached[v] && isAbove == without[v] {
					t.Fatalf("seed %d: from %d in %v the dominators are %v, which is wrong about %d over %d", seed, top, edges, got, d, v)
				}
			}
		}
	}
}

// This would take minutes if the time were quadratic.
func TestALongListWhoseItemsAreAlsoInATable(t *testing.T) {
	const length, top, table = 1_000_000, 0, 1
	edges := make([][]uint32, 2+2*length)
	edges[top] = []uint32{2, table}
	for node := uint32(2); node < 2*length; node += 2 {
		edges[node], edges[table] = []uint32{node + 1, node + 2, max(node-2, 2)}, append(edges[table], node+1)
	}
	if got := dominators(graphOf(edges), top); got[2*length] != 2*length-2 || got[2*length-1] != top {
		t.Errorf("the last node is under %d, and the last item under %d", got[2*length], got[2*length-1])
	}
}
