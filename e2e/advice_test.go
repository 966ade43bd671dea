package e2e

import (
	"regexp"
	"strings"
	"testing"
)

func TestAnEscapeThatOnlyAnOlderGoCausesIsNotBlamedOnTheCode(t *testing.T) {
	old := oldToolchain(t)
	t.Parallel()
	u := inModule(t, "go.mod", "module example.com/m\ngo 1.24\n", "m.go", `package m
import "io"
type P struct{ n [4]int }
func (p *P) Close() error { p.n[0]++; return nil }
func Shut(c io.Closer) { c.Close() }
func Dropped() *P { return new(P) } // want escape "toolchain is the cause" "Leave the code"
func Kept() *P { return new(P) } // want escape "Kept returns it"
func Sized(n int) []byte { return make([]byte, n) } // want escape "Sized returns it"
//go:noinline
func Never() *P { return new(P) } // want escape "Never returns it"
//go:noinline
func Grow(n int) int {
	work := make([]int, n) // want variable-size
	return len(append(work, 1)) // want slice-growth
}
`, "m_test.go", `package m
import ("bytes"; "testing")
var ( sink int; kept *P; size = 100 )
func BenchmarkLoop(b *testing.B) {
	for b.Loop() {
		sink = Dropped().n[0] + Never().n[0] + len(Sized(size)) + Grow(size)
		kept = Kept()
		var p P // want escape "toolchain is the cause: Shut"
		Shut(&p)
		sink = bytes.NewReader(nil).Len() // want library-alloc "toolchain is the cause: bytes.NewReader"
	}
}`).with("GOTOOLCHAIN=" + old)
	checkExpectations(t, expectationsIn(t, u.dir), findingsOf(u.hone("bench", "-count=1", "-benchtime=100x", "--json").report()))
}

func TestCommandsInAdviceSelectJustWhatTheyName(t *testing.T) {
	t.Parallel()
	u := inModule(t, "m.go", `package m
import ("strconv"; "example.com/m/other/m")
var sink int
//go:noinline
func Spin(n int) { for i := range n { sink += i * sink } }
func Both(n int) { Spin(n); m.Spin(n) }
func Parse(n int) { for range n { x, _ := strconv.ParseFloat("1.2345678901234567e-200", 64); sink += int(x) } }
`, "other/m/m.go", `package m
var otherSink int
//go:noinline
func Spin(n int) { for i := range n { otherSink += i * otherSink } }
`, "m_test.go", `package m
import "testing"
func BenchmarkX(b *testing.B) {
	b.Run("n=50", func(b *testing.B) { for b.Loop() { Both(5000); Parse(500) } })
	b.Run("n=500", func(b *testing.B) { for b.Loop() { Both(500) } })
}`)
	ran := map[string]bool{}
	for _, f := range u.hone("bench", ".", "-count=1", "-benchtime=300ms", "--json").target("BenchmarkX/n=50").Findings {
		command := regexp.MustCompile(`hone ((list|top) .*?)( shows .*)?$`).FindStringSubmatch(f.Advice)
		if command == nil {
			continue
		}
		shown := u.hone(strings.Fields(strings.ReplaceAll(command[1], "'", ""))...).says("BenchmarkX/n=50").lacks("n=500")
		switch ran[f.Function] = true; f.Function {
		case "example.com/m.Spin":
			shown.says("sink +=").lacks("otherSink")
		case "example.com/m.Parse":
			shown.says("strconv.ParseFloat").lacks("Spin")
		}
	}
	if !ran["example.com/m.Spin"] || !ran["example.com/m.Parse"] {
		t.Errorf("commands were suggested only for %v", ran)
	}
}
