// Package unbuffered finds a system call for each small read or write.
package unbuffered

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
)

// Rule is the kind unbuffered-io.
var Rule = engine.Rule{Kind: finding.UnbufferedIO, Needs: []attribute.Op{attribute.OpRawIO}, Run: run, Join: join}

// bufferedSize is bufio's own, so a piece of that size gains nothing from it.
const bufferedSize = 4 << 10

func isReading(cost *attribute.Cost) bool {
	return cost.Where(func(p attribute.Part) bool { return p.Traits.Reading }).CPU > 0
}

func run(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	if size, known := pieceSize(pass, cost); known && size >= bufferedSize {
		return engine.Claim{
			Kind:   finding.HotSpot,
			Cause:  "The time is spent inside " + symbol.Brief(cost.Callee) + ".",
			Advice: fmt.Sprintf("Each call already moves up to %s, so a buffer would gain little. Only moving less data will help.", units.Bytes(float64(size))),
		}, true
	}
	claim.Subject = fmt.Sprint("io in ", cost.Function, " ", isReading(cost))
	if stream, _ := streamAndData(cost.Call()); !stream.Variable().Is(types.ParamVar, types.RecvVar) {
		claim.Subject = cmp.Or(engine.About(fmt.Sprint("io ", isReading(cost)), stream), claim.Subject)
	}
	return claim, true
}

// streamAndData returns a call's reader or writer, and the bytes that it moves. Either may not exist.
func streamAndData(call program.Call) (stream, data program.Node) {
	switch {
	case call.Receiver().Exists():
		return call.Receiver(), call.Arg(0)
	case library.Matches(call.Name, "fmt.Print*", "fmt.Scan*"):
		return stream, data
	case call.Is("io.ReadAtLeast"):
		return call.Arg(0), call.Arg(1)
	}
	return call.Arg(0), call.Args().Last()
}

// pieceSize returns how many bytes a call moves at most, where the code or its main caller shows it.
func pieceSize(pass *engine.Pass, cost *attribute.Cost) (size int64, known bool) {
	if symbol.Package(cost.Callee) == "fmt" {
		return 0, true
	}
	_, data := streamAndData(cost.Call())
	if callers := cost.MainCallers(); data.Variable().Is(types.ParamVar) && data.Variable().IsFixed() && len(callers) > 0 {
		data = pass.Model.File(callers[0].File).On(callers[0].Line).CallOf(cost.Function).Arg(slices.Index(data.Func().Params(), data.Definition()))
	}
	return data.MostBytes()
}

// isSpoiled reports whether a buffer could gather nothing: each piece goes with a seek or a sync, or is the only one for a file that is opened for it.
func isSpoiled(stream program.Node, call program.Call, isOnlyLine bool) bool {
	v := stream.Variable()
	if opened := v.Definition().Statement().Values().At(0).Call(); isOnlyLine && v.Is(types.LocalVar) && v.Owner() == call.Func() &&
		opened.Is("os.Open", "os.OpenFile", "os.Create", "os.CreateTemp") && !call.Around().Any(func(n program.Node) bool { return n.Loop().Exists() && !n.Contains(v.Definition()) }) {
		return true
	}
	block := call.Around().First(func(n program.Node) bool {
		return n.IsIn(edge.ForStmt_Body, edge.RangeStmt_Body, edge.FuncDecl_Body, edge.FuncLit_Body)
	})
	return slices.ContainsFunc(block.All().Calls(), func(other program.Call) bool {
		return other.Is("os.(*File).Seek", "io.Seeker.Seek", "os.(*File).Sync") && other.Receiver().IsSame(stream) && len(other.Branches(block)) == 0 && len(other.Loops()) == len(call.Loops())
	})
}

func join(pass *engine.Pass, story engine.Story) (claim engine.Claim, ok bool) {
	lead, sum := story[0].Cost, pass.Sum(story)
	if story[0].Claim.Subject == "" {
		return story[0].Claim, story[0].Claim.Kind != ""
	}
	size, known := pieceSize(pass, lead)
	// With large pieces, what Go does around each system call vanishes beside the copying.
	const leastAround, fewestSamples = 0.02, 3
	around := sum.Where(func(p attribute.Part) bool {
		return !p.Traits.SystemCall || strings.HasSuffix(p.Routine, "entersyscall")
	}).CPU / sum.CPU
	call, isConnection := lead.Call(), lead.Where(func(p attribute.Part) bool { return p.Traits.Network }).CPU > lead.CPU/2
	isSingle := len(story) == 1 && len(call.Loops()) == 0
	answers := slices.ContainsFunc(pass.Of(attribute.OpRawIO), func(other *attribute.Cost) bool {
		return other.Function == lead.Function && isReading(other) != isReading(lead)
	})
	// On a connection, one message for each exchange is as few as there can be.
	if !known && (around < leastAround || around*sum.Samples < fewestSamples) || isConnection && (isSingle || len(story) == 1 && answers) {
		return claim, false
	}
	if name, _ := streamAndData(call); isSpoiled(name, call, len(story) == 1) {
		return claim, false
	}
	stream, verb, piece := "the "+map[bool]string{true: "connection", false: "file"}[isConnection], "write", ""
	if name, _ := streamAndData(call); name.Exists() && symbol.Package(lead.Callee) != "encoding/json" {
		stream = name.String()
	} else if library.Matches(lead.Callee, "fmt.Print*", "fmt.Scan*") {
		stream = map[bool]string{true: "os.Stdin", false: "os.Stdout"}[isReading(lead)]
	}
	if size > 0 {
		piece = ", for " + units.Bytes(float64(size)) + " at most"
	}
	claim.Advice = fmt.Sprintf("Wrap %s in a bufio.Writer, once, and send every write through that. Flush it and check the error before closing, and before waiting for a reply.", stream)
	if isReading(lead) {
		verb, claim.Advice = "read", fmt.Sprintf("Wrap %s in a bufio.Reader, once, and make every read through that. It reads ahead, so nothing else may read from or seek in %[1]s.", stream)
	} else if isSingle {
		claim.Advice += " That helps only if several writes can wait for one flush."
	}
	claim.Cause = fmt.Sprintf("No buffer stands in front of %s, so each %s is a system call of its own%s.", stream, verb, piece)
	if !known {
		claim.Assumes = []string{fmt.Sprintf("the pieces are well under %s, as the profile suggests", units.Bytes(bufferedSize))}
	}
	return claim, true
}
