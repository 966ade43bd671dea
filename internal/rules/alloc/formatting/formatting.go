// Package formatting explains work inside package fmt.
package formatting

import (
	"fmt"
	"go/types"
	"path"
	"strings"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
)

// Rule is the kind formatting.
var Rule = engine.Rule{Kind: finding.Formatting, Needs: []attribute.Op{attribute.OpFormat}, Run: run}

func run(_ *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	name, traits, call := symbol.Brief(cost.Callee), library.Of(cost.Callee), cost.Call()
	makesString := library.Matches(cost.Callee, "fmt.Sprint*")
	claim.At, claim.Cause = call.Node, name+" works out the type of each argument at run time"
	if traits.Has(library.Formats) {
		claim.Cause = name + " parses its format and works out the type of each argument on every call"
	}
	switch {
	case traits.Has(library.Scans):
		claim.Advice = "Split the input with strings.Cut or a bufio.Scanner, and parse each field with strconv or its type's own parser."
	case cost.Callee == "fmt.Errorf":
		claim.Cause += ", and allocates the message and the error"
		claim.Advice = "If this error is common, return one that is made once, or a type that formats its message only in Error."
	case makesString:
		claim.Cause += ", and allocates the result"
		claim.Advice = "Use strconv and +, or strconv's Append functions and one buffer."
	default:
		claim.Advice = "Append the parts to a buffer with strconv's Append functions, and write that once."
	}
	if claim.Cause += "."; !makesString || call.Callee == nil {
		return claim, true
	}
	const longest = 120
	code, same := call.Concatenation(path.Base)
	anything := call.Operands().First(func(n program.Node) bool {
		t, ok := n.Type().Underlying().(*types.Interface)
		return ok && t.Empty() || program.IsNamed(n.Type(), "reflect.Value")
	})
	switch {
	case same.IsYes() && len(code) <= longest && !strings.Contains(code, "\n"):
		claim.Advice = "Write it without fmt: " + code
	case call.Parent().IsCopy() && program.IsBytes(call.Parent().Type()):
		claim.Advice = "Format straight into the destination, with fmt.Fprintf or fmt.Appendf, and save the string and its copy."
	case anything.Exists():
		claim.Advice = fmt.Sprintf("Handle the commonest types of %s with a switch and strconv, and keep fmt for the rest.", anything)
	case code != "" && !same.IsYes():
		claim.Advice += " Mind that " + same.Witness.Text + "."
	}
	return claim, true
}
