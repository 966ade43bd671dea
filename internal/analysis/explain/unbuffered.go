package explain

import (
	"fmt"
	"go/ast"
	"slices"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
)

// bufferedSize is bufio's own, so a piece of that size gains nothing from it.
const bufferedSize = 4 << 10

// passers hand each piece straight to their reader or writer.
var passers = strings.Fields("os net fmt io encoding/binary encoding/json")

// isBuffer also serves for a stack's outer frames: a Read or Write of the user's may be what a buffer wraps.
func isBuffer(function string) bool {
	return hasAnyPrefix(function, "bufio.", "crypto/tls.(*Conn).", "io.copyBuffer")
}

// isRawIO reports whether library frames lead to a read or write of a file or connection, with no buffer on the way.
func isRawIO(library []profile.Call) bool {
	for _, call := range slices.Backward(library) {
		switch name := call.Function; {
		case !slices.Contains(passers, symbol.Package(name)),
			hasAnyPrefix(name, "io.Copy", "io.ReadAll", "os.ReadFile", "os.WriteFile", "os.(*File).ReadFrom", "os.(*File).WriteTo", "encoding/json.(*Decoder)", "net.(*UDPConn)"):
			return false
		case slices.Contains([]string{"os.(*File).Read", "os.(*File).Write", "net.(*conn).Read", "net.(*conn).Write"}, name):
			return true
		}
	}
	return false
}

func isReading(g *group) bool {
	return strings.Contains(g.callee, "Read") || strings.Contains(strings.ToLower(g.callee), "scan")
}

func (e *explainer) unbufferedIO(g *group) verdict {
	v, file := e.hotSpot(g), e.Code.File(g.file)
	size, known := e.pieceSize(g)
	if known && size >= bufferedSize {
		v.advice = fmt.Sprintf("Each call already moves up to %s, so a buffer would gain little. Only moving less data will help.", units.Bytes(float64(size)))
		return v
	}
	v.story, v.retell = fmt.Sprint("io in ", g.function, " ", isReading(g)), e.smallPieces
	if stream, _ := streamAndData(file, ioCallOn(file, g)); stream != nil && file.Fact(stream).Object != code.ObjectParameter && identityOf(file, stream) != "" {
		v.story = storyOf(fmt.Sprint("io ", isReading(g)), file, stream)
	}
	return v
}

// ioCallOn finds the call behind a group, which may be a method of an interface.
func ioCallOn(file *code.File, g *group) *ast.CallExpr {
	method := g.callee[strings.LastIndexByte(g.callee, '.'):]
	for node := range file.On(g.line) {
		if call, ok := node.(*ast.CallExpr); ok && strings.HasSuffix(file.Callee(call).Name, method) {
			return call
		}
	}
	return nil
}

// streamAndData returns a call's reader or writer, and the bytes that it moves. Either may be nil.
func streamAndData(file *code.File, call *ast.CallExpr) (stream, data ast.Expr) {
	if call == nil || len(call.Args) == 0 {
		return nil, nil
	}
	switch callee := file.Callee(call); {
	case callee.Object != code.ObjectFunc:
		return receiverOf(call), call.Args[0]
	case hasAnyPrefix(callee.Name, "fmt.Print", "fmt.Scan"):
		return nil, nil
	case callee.Name == "io.ReadAtLeast" && len(call.Args) > 1:
		return call.Args[0], call.Args[1]
	}
	return call.Args[0], call.Args[len(call.Args)-1]
}

// pieceSize returns how many bytes a call moves at most, where the code shows it. It is 0 for a short piece of text.
func (e *explainer) pieceSize(g *group) (size int64, known bool) {
	if symbol.Package(g.callee) == "fmt" {
		return 0, true
	}
	file := e.Code.File(g.file)
	_, data := streamAndData(file, ioCallOn(file, g))
	if size, known = e.lengthOf(file, data); known || data == nil || file.Fact(data).Object != code.ObjectParameter {
		return size, known
	}
	for _, caller := range g.mainCallers()[:min(len(g.callers), 1)] {
		outer := e.Code.File(caller.file)
		if call := callOn(outer, caller.line, g.function); call != nil {
			passed := slices.DeleteFunc(slices.Clone(call.Args), func(arg ast.Expr) bool { return outer.Fact(arg).Type != file.Fact(data).Type })
			if len(passed) == 1 {
				return e.lengthOf(outer, passed[0])
			}
		}
	}
	return 0, false
}

func (e *explainer) lengthOf(file *code.File, data ast.Expr) (int64, bool) {
	if data == nil {
		return 0, false
	}
	number := func(expr ast.Expr) (int64, bool) {
		n, err := strconv.ParseInt(file.Fact(expr).Value, 10, 64)
		return n, err == nil
	}
	switch fact := file.Fact(data); {
	case fact.Value != "":
		return 0, true
	case slices.Contains([]string{code.KindArray, code.KindInteger, code.KindFloat}, fact.Kind):
		return fact.Size, fact.Size > 0
	}
	switch data := ast.Unparen(data).(type) {
	case *ast.CompositeLit, *ast.BinaryExpr:
		return 0, true
	case *ast.UnaryExpr:
		return e.lengthOf(file, data.X)
	case *ast.SliceExpr:
		if data.High != nil && file.Fact(data.High).Value != "" {
			return number(data.High)
		}
		return e.lengthOf(file, data.X)
	case *ast.CallExpr:
		switch callee := file.Callee(data); {
		case callee.Object == code.ObjectType:
			return e.lengthOf(file, data.Args[0])
		case callee.Name == "make" && len(data.Args) > 1:
			return number(data.Args[len(data.Args)-1])
		case strings.HasSuffix(callee.Name, ".Repeat") && len(data.Args) > 1 && symbol.IsStandard(symbol.Package(callee.Name)):
			return number(data.Args[1])
		default:
			return 0, hasAnyPrefix(callee.Name, "strconv.", "fmt.")
		}
	}
	if declaredIn, value := e.definitionOf(file, data); value != nil {
		return e.lengthOf(declaredIn, value)
	}
	return 0, false
}

func (e *explainer) smallPieces(s story) (verdict, bool) {
	g, file := s[0].group, e.Code.File(s[0].file)
	size, known := e.pieceSize(g)
	// With large pieces, what Go does around each system call vanishes beside the copying.
	const leastAround, fewestSamples = 0.02, 3
	around := s.sum(func(g *group) float64 {
		return g.cpuWhere(func(p part) bool { return !p.traits.systemCall || strings.HasSuffix(p.routine, "entersyscall") })
	}) / s.sum(func(g *group) float64 { return g.cpu })
	if !known && (around < leastAround || around*s.sum(func(g *group) float64 { return g.samples }) < fewestSamples) {
		return verdict{}, false
	}
	call := ioCallOn(file, g)
	isConnection := g.cpuWhere(func(p part) bool { return p.traits.network }) > g.cpu/2
	if isConnection && len(s) == 1 && (call == nil || len(loopsAround(file, call)) == 0 || e.answers(g)) {
		return verdict{}, false // one message for each exchange is as few as there can be
	}
	stream, verb, piece := "the "+map[bool]string{true: "connection", false: "file"}[isConnection], "write", ""
	if name, _ := streamAndData(file, call); name != nil && !strings.Contains(g.callee, "json") {
		stream = file.Text(name)
	} else if hasAnyPrefix(g.callee, "fmt.Print") {
		stream = "os.Stdout"
	} else if hasAnyPrefix(g.callee, "fmt.Scan") {
		stream = "os.Stdin"
	}
	if size > 0 {
		piece = ", for " + units.Bytes(float64(size)) + " at most"
	}
	v := verdict{kind: finding.UnbufferedIO}
	v.advice = fmt.Sprintf("Wrap %s in a bufio.Writer, once, and send every write through that. Flush it and check the error before closing, and before waiting for a reply.", stream)
	if isReading(g) {
		verb, v.advice = "read", fmt.Sprintf("Wrap %s in a bufio.Reader, once, and make every read through that. It reads ahead, so nothing else may read from or seek in %[1]s.", stream)
	}
	v.cause = fmt.Sprintf("No buffer stands in front of %s, so each %s is a system call of its own%s.", stream, verb, piece)
	if !isReading(g) && len(s) == 1 && (call == nil || len(loopsAround(file, call)) == 0) {
		v.advice += " That helps only if several writes can wait for one flush."
	}
	if !known {
		v.advice += fmt.Sprintf(" This assumes that the pieces are well under %s, as the profile suggests.", units.Bytes(bufferedSize))
	}
	return v, true
}

// answers reports whether a function also moves data the other way.
func (e *explainer) answers(g *group) bool {
	return slices.ContainsFunc(e.ordered, func(other *group) bool {
		return other.op == opRawIO && other.function == g.function && isReading(other) != isReading(g)
	})
}
