// Package direct calls the methods of a reader or writer whose type is known, where package io would take it as an interface and let it escape.
package direct

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/refactor/patch"
)

// Rule is the rewrite direct.
var Rule = patch.Rule{
	Name: "direct", Apply: apply, FollowsTrail: true,
	Kinds: []finding.Kind{finding.Escape, finding.Scratch},
}

func apply(p *patch.Patch, n program.Node) error {
	switch call := n.Call(); {
	case call.Node != n || call.IsSpread():
	case isRead(call):
		return reads(p, call)
	case call.Is("io.WriteString") && call.HasMethodOf(call.Arg(0), "StringWriter"):
		return delegate(p, call, call.Arg(0), "WriteString", call.Arg(1))
	case call.Is("io.Copy") && call.HasMethodOf(call.Arg(1), "WriterTo"):
		return delegate(p, call, call.Arg(1), "WriteTo", call.Arg(0))
	}
	return nil
}

// isRead leaves out a bufio.Reader, which hands the buffer on to an interface itself.
func isRead(call program.Call) bool {
	return call.Is("io.ReadFull", "io.ReadAtLeast") && !call.IsSpread() && call.HasMethodOf(call.Arg(0), "Reader") && !program.IsNamed(call.Arg(0).Type(), "bufio.Reader", "bufio.ReadWriter")
}

// delegate replaces a function that does nothing but call a method, where there is one.
func delegate(p *patch.Patch, call program.Call, stream program.Node, method string, argument program.Node) error {
	p.Propose("call %s on %s itself", method, stream)
	if call.IsDelayed() {
		// An embedded pointer that leads to the method would be read too early.
		return errors.New("the call is that of a go or defer statement")
	} else if !isFixed(stream) && !argument.IsInert() || !isFixed(argument) && !stream.IsInert() {
		return errors.New("one of its arguments might change the other")
	}
	p.Replace(call.Node, fmt.Sprintf("%s.%s(%s)", receiver(stream), method, argument.Text()))
	return stream.MayCallDirectly(method).Err()
}

func isAddress(n program.Node) bool {
	return program.Is[*ast.UnaryExpr](n) && n.Op() == token.AND && program.Is[*ast.Ident](n.X())
}

// isFixed reports whether an operand can be written again, and give the same after any call.
func isFixed(n program.Node) bool {
	return isAddress(n) || n.IsConstant() || n.Variable().Exists() && n.IsSettled()
}

func receiver(stream program.Node) string {
	if isAddress(stream) {
		return stream.X().Text()
	}
	return stream.Operand()
}
