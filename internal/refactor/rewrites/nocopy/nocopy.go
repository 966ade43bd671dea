// Package nocopy removes a conversion between string and []byte, where the callee has a twin that takes the other.
package nocopy

import (
	"errors"
	"go/ast"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
	"github.com/hone/hone/internal/refactor/patch"
)

// Rule is the rewrite copy.
var Rule = patch.Rule{
	Name: "copy", Apply: apply,
	Kinds: []finding.Kind{finding.Conversion, finding.SliceGrowth, finding.Scratch},
}

// searches are the functions that bytes and strings both have, and whose results share nothing with their arguments.
const searches = `Compare Contains ContainsAny ContainsRune Count EqualFold HasPrefix HasSuffix Index IndexAny IndexByte IndexRune
	LastIndex LastIndexAny LastIndexByte`

// twins pairs each function or method that takes bytes with the one that takes a string.
var twins = [][2]string{
	{"strings.(*Builder).Write", "strings.(*Builder).WriteString"},
	{"bytes.(*Buffer).Write", "bytes.(*Buffer).WriteString"},
	{"regexp.(*Regexp).Match", "regexp.(*Regexp).MatchString"},
	{"regexp.(*Regexp).FindIndex", "regexp.(*Regexp).FindStringIndex"},
	{"unicode/utf8.Valid", "unicode/utf8.ValidString"},
	{"unicode/utf8.RuneCount", "unicode/utf8.RuneCountInString"},
	{"unicode/utf8.DecodeRune", "unicode/utf8.DecodeRuneInString"},
	{"unicode/utf8.DecodeLastRune", "unicode/utf8.DecodeLastRuneInString"},
}

func apply(p *patch.Patch, n program.Node) error {
	call := n.Call()
	original := copied(call.Arg(0))
	if call.Node != n || call.Callee == nil || !original.Exists() || !program.Is[*ast.SelectorExpr](call.Fun()) {
		return nil
	}
	var refusal error
	other := map[string]string{"bytes": "strings", "strings": "bytes"}[symbol.Package(call.Name)]
	switch i := slices.IndexFunc(twins, func(pair [2]string) bool { return call.Is(pair[:]...) }); {
	case other != "" && !call.Receiver().Exists() && slices.Contains(strings.Fields(searches), call.Callee.Name()):
		p.Replace(call.Fun().X(), p.Import(other))
		refusal = swapSecond(p, call)
	case i >= 0:
		p.Replace(call.Fun().Y(), path.Ext(twins[i][1-slices.Index(twins[i][:], call.Name)])[1:])
		if call.Fun().IsPromoted() {
			refusal = errors.New("the method is promoted, and the outer type may have its own twin")
		} else if other == "strings" && !call.Receiver().Variable().IsApartFrom(original) && (!program.IsString(original.Type()) || !original.HasOwnBytes().IsYes()) {
			refusal = errors.New("the bytes may be the buffer's own, which a write can move")
		}
	case call.Has(library.Writes) && program.IsString(original.Type()):
		refusal = errors.New("io.WriteString would call the writer's WriteString, which need not do what its Write does")
	default:
		return nil
	}
	p.Propose("do without the copy %s", call.Arg(0))
	p.Replace(call.Arg(0), original.Text())
	switch {
	case refusal != nil:
		return refusal
	case call.IsDelayed():
		return errors.New("the copy is made now and used later")
	case !append(call.Args()[1:], call.Fun().X()).Every(program.Node.IsInert):
		return errors.New("a call beside it might change the bytes")
	}
	return original.IsPortable().And(call.Fun().IsPortable()).Err()
}

// copied returns the x of []byte(x) or string(x), if x is a plain string or []byte.
func copied(n program.Node) program.Node {
	if x := n.Converted(); program.IsBytes(n.Type()) && program.IsKind(x.Type(), types.String) || program.IsKind(n.Type(), types.String) && program.IsBytes(x.Type()) {
		return x
	}
	return program.Node{}
}

// swapSecond gives a search's second argument the type of its first, if that takes no new copy.
func swapSecond(p *patch.Patch, call program.Call) error {
	switch second := call.Arg(1); {
	case library.Matches(call.Callee.Name(), "ContainsAny", "IndexAny", "LastIndexAny"), program.IsInteger(second.Type()):
	case copied(second).Exists():
		p.Replace(second, copied(second).Text())
		return copied(second).IsPortable().Err()
	case second.IsConstant():
		p.Replace(second, "[]byte("+second.Text()+")")
	default:
		return errors.New("the other argument would have to be copied instead")
	}
	return nil
}
