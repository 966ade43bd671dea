package attribute

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/program"
	_ "github.com/hone/hone/internal/testenv/randomprofile" // for its seed
)

var vocabulary = []profile.Call{
	{Function: "m.F", File: "m/a.go"}, {Function: "m.G", File: "m/a.go"}, {Function: "m.BenchmarkF", File: "m/a_test.go"}, {Function: "m.(*T).M", File: profile.WrapperFile},
	{Function: "regexp.MustCompile", File: "regexp/regexp.go"}, {Function: "os.(*File).Write", File: "os/file.go"}, {Function: "bufio.(*Writer).Flush", File: "bufio/bufio.go"},
	{Function: "sync.(*Once).doSlow", File: "sync/once.go"}, {Function: benchmarkRunner, File: "testing/benchmark.go"}, {Function: "runtime.growslice", File: "runtime/slice.go"},
}

func drawHeap(t *rapid.T) *profile.Profile {
	b := profile.NewBuilder(profile.Info{}, profile.Metric{Name: "alloc_objects"}, profile.Metric{Name: "alloc_space"})
	call := rapid.Custom(func(t *rapid.T) profile.Call {
		c := rapid.SampledFrom(vocabulary).Draw(t, "call")
		c.Line, c.Inlined = rapid.IntRange(1, 3).Draw(t, "line"), rapid.Bool().Draw(t, "inlined")
		return c
	})
	for _, calls := range rapid.SliceOfN(rapid.SliceOfN(call, 1, 12), 1, 40).Draw(t, "stacks") {
		b.Add(b.Stack(calls...), nil, 1, rapid.Int64Range(1, 1000).Draw(t, "bytes"))
	}
	return b.Profile()
}

func subjectOf(p *profile.Profile) Subject {
	return Subject{Heap: p, HeapRate: 1, Model: program.New(nil), Owns: func(_, file string) bool { return strings.HasPrefix(file, "m/") }}
}

func TestAShortStackIsChargedAsTheWholeOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawHeap(t)
		stacks := newAttribution(subjectOf(p)).shortStacks(p)
		for s, index := range stacks.of {
			short, whole := newAttribution(subjectOf(p)), newAttribution(subjectOf(p))
			for _, operation := range []Op{OpCompute, OpNew} {
				got, want := short.charge(stacks.calls[index], "", operation), whole.charge(p.SourceCalls(nil, s), "", operation)
				if !reflect.DeepEqual(got, want) || short.HasSubject != whole.HasSubject {
					t.Fatalf("%v, as %v, is charged to %+v, want %+v", p.SourceCalls(nil, s), stacks.calls[index], got, want)
				}
			}
		}
	})
}

func TestBeneathALineIsEachSampleThatPassesThroughItOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, want := drawHeap(t), map[program.Place]float64{}
		for s, bytes := range p.Values[1] {
			seen := map[program.Place]bool{}
			for _, call := range p.SourceCalls(nil, s) {
				if at := SiteOf(call).Place(); strings.HasPrefix(at.File, "m/") && !seen[at] {
					seen[at], want[at] = true, want[at]+float64(bytes)
				}
			}
		}
		ledger := Charge(subjectOf(p))
		if lines := ledger.Lines(0); len(lines) != len(want) {
			t.Fatalf("the lines are %v, want %v", lines, want)
		}
		for at, bytes := range want {
			parts := 0.0
			for _, part := range ledger.PartsBeneath(ScopeAt(at)) {
				parts += part.Bytes
			}
			sum, _ := ledger.tree().weigh(ledger.tree().files[at.File][at.Line].spans())
			if max(parts, sum.Bytes)-bytes > 1e-6 || bytes-min(parts, sum.Bytes) > 1e-6 {
				t.Fatalf("%v has %v bytes in parts and %v in all, want %v", at, parts, sum.Bytes, bytes)
			}
		}
	})
}
