package dense

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/program"
)

// inner is the field that has the table, in a declared type.
const inner = "entries"

// asTables puts a pointer to a table in each map's place. That is shared and may be nil just as a map, so the code around it stays as it is.
func (d *draft) asTables() error {
	d.Subject = d.families[0].Spellings[0].Child(edge.MapType_Key)
	d.Propose("keep %s in a slice that grows", d.names())
	if !d.Since("go1.18") {
		return errors.New("the table is generic, which needs go 1.18 in go.mod")
	}
	d.assumeKeys("of", "with few gaps")
	t := &table{key: d.Subject, field: d.field, iterates: d.Since("go1.23")}
	for _, f := range d.families {
		for _, use := range f.Uses {
			if t.needs |= use.Does; use.Does == program.MapWrite && use.Statement().Op() != token.ASSIGN {
				t.needs |= program.MapRead
			} else if use.Does == program.MapMake && use.Child(edge.CompositeLit_Elts).Exists() {
				t.needs |= program.MapWrite
			}
			if err := d.replaceUse(t, f, use); err != nil {
				return fmt.Errorf("%w (line %d)", err, use.FirstLine())
			}
		}
		for _, spelling := range f.Spellings {
			d.text[spelling] = func() string {
				if f.Name.Exists() {
					// A pointer type can have no methods.
					return fmt.Sprintf("struct{ %s *%s[%s] }", inner, t.name, d.valueText(spelling))
				}
				return fmt.Sprintf("*%s[%s]", t.name, d.valueText(spelling))
			}
		}
		d.assumeOrder(f)
	}
	if !t.key.MeansTheSameAt(d.PackageLevel()) || !t.key.IsPortable().IsYes() {
		return errors.New("the type of its keys has no name where the table would be declared")
	}
	d.declare(t, cmp.Or(d.dropUnused(), d.Subject))
	d.ReplaceNested(d.text)
	return nil
}

func (d *draft) replaceUse(t *table, f program.MapFamily, use program.MapUse) error {
	whole := use.Parent()
	call := func(method string) func() string {
		return func() string {
			return fmt.Sprintf("%s.%s(%s)", d.text.Operand(use.Node), method, d.text.Text(use.Key()))
		}
	}
	if f.Name.Exists() && use.Does == program.MapNil {
		d.text[use.Node] = func() string { return f.Name.Text() + "{}" }
	} else if f.Name.Exists() && use.Does&(program.MapMake|program.MapPass|program.MapCopy) == 0 {
		d.follow(use.Node, "."+inner)
	}
	switch use.Does {
	case program.MapMake:
		return d.replaceMake(t, f, use.Node)
	case program.MapRead:
		d.text[whole] = call("get")
	case program.MapLookup:
		d.text[whole] = call("lookup")
	case program.MapLen, program.MapDelete, program.MapClear:
		d.text[whole] = call(whole.Call().Name)
	case program.MapWrite:
		d.text[whole.Parent()] = func() string { return d.assignment(whole.Parent()) }
		return isAssignable(whole)
	case program.MapHandover:
		d.follow(use.Node, ".toMap()")
	case program.MapRange:
		return d.replaceRange(t, f, whole)
	}
	return nil
}

// follow adds a selector to the text of a map.
func (d *draft) follow(table program.Node, selector string) {
	earlier := d.text[table]
	d.text[table] = func() string {
		if earlier != nil {
			return earlier() + selector
		} else if table.Operand() != table.Text() {
			return "(" + d.text.Inside(table) + ")" + selector
		}
		return d.text.Inside(table) + selector
	}
}

func (d *draft) replaceMake(t *table, f program.MapFamily, made program.Node) error {
	size := made.Call().Arg(1)
	length := d.lengthAt(made)
	if length == "" && size.Exists() {
		d.assumeSize(size)
	}
	t.isSized = t.isSized || length != "" || size.Exists() && !size.IsZero()
	d.text[made] = func() string {
		value := d.valueText(spellingIn(f, made))
		text := fmt.Sprintf("new(%s[%s])", t.name, value)
		if size.Exists() && length == "" {
			length = d.text.Text(size)
			if !size.IsConstant() && !program.IsKind(size.Type(), types.Int) {
				length = "int(" + length + ")"
			}
		}
		if t.isSized {
			text = fmt.Sprintf("%s[%s](%s)", t.constructor, value, cmp.Or(length, "0"))
		}
		field := ""
		if f.Name.Exists() {
			text, field = f.Name.Text()+"{"+text+"}", "."+inner
		}
		return text + d.fill(f, made, func(table string, key program.Node, value string) string {
			return fmt.Sprintf("%s%s.set(%s, %s)", table, field, d.text.Text(key), value)
		})
	}
	if made.IsIn(edge.RangeStmt_X) {
		return errors.New("a loop ranges over a literal")
	}
	return isFillable(made)
}

// replaceRange goes over a list of the keys where the language has no iterators.
func (d *draft) replaceRange(t *table, f program.MapFamily, loop program.Node) error {
	if t.iterates {
		d.follow(loop.X(), ".all")
		return nil
	}
	key, value, body := loop.Child(edge.RangeStmt_Key), loop.Child(edge.RangeStmt_Value), loop.Child(edge.RangeStmt_Body)
	if err := f.Avoids(program.MapDelete|program.MapClear, body).Err(); err != nil {
		return fmt.Errorf("before go 1.23, nothing may be deleted during a range: %w", err)
	} else if key.Exists() && program.As[*ast.RangeStmt](loop).Tok != token.DEFINE || value.Exists() && (!loop.X().IsInert() || loop.X().HasName(key.Text()) || !loop.Loop().Keeps(loop.X()) ||
		!value.IsBlank() && !value.Variable().IsPrivate() && !d.Since("go1.22") || !loop.X().IsSettled() && !f.Avoids(program.MapMake|program.MapNil, body).IsYes()) {
		return errors.New("this range needs iterators, which came with go 1.23")
	}
	name, first := key.Text(), func() string { return "" }
	if value.Exists() && !value.IsBlank() {
		if t.needs |= program.MapRead; key.IsBlank() {
			name = d.LocalAt(loop, "key")
		}
		key := name
		first = func() string { return fmt.Sprintf("\n%s := %s.get(%s)", value.Text(), d.text.Operand(loop.X()), key) }
	}
	if name != "" && name != "_" {
		name = "_, " + name + " :="
	}
	d.text[loop] = func() string {
		return fmt.Sprintf("for %s range %s.keyList() {%s%s", strings.TrimSuffix(name, "_"), d.text.Operand(loop.X()), first(), d.text.Text(body)[1:])
	}
	return nil
}

// isAssignable checks that the statement which assigns to m[key] can become calls of set, one after another.
func isAssignable(element program.Node) error {
	statement := element.Parent()
	targets, values := statement.Targets(), statement.Values()
	switch {
	case len(targets) == 0 || len(values) > 0 && len(values) != len(targets):
		return errors.New("an entry gets one of several results")
	case statement.Op() != token.ASSIGN && (!element.X().IsInert() || !element.Y().IsInert() && !statement.IsListed()):
		return errors.New("the map or its key would be worked out twice")
	case len(targets) > 1 && (!statement.IsListed() || !statement.MayBeSplit()):
		return errors.New("one statement assigns to several places that depend on each other")
	}
	return nil
}

func (d *draft) isEntry(target program.Node) bool {
	return target.IsMapUse() && slices.ContainsFunc(d.families, func(f program.MapFamily) bool { return slices.Contains(f.Doing(program.MapWrite), target.X()) })
}

func (d *draft) assignment(statement program.Node) string {
	var lines []string
	for i, target := range statement.Targets() {
		operand := statement.Values().At(i)
		table, key, value := d.text.Operand(target.X()), d.text.Text(target.Y()), d.text.Text(operand)
		if !d.isEntry(target) {
			lines = append(lines, d.text.Text(target)+" = "+value)
			continue
		}
		if statement.Op() != token.ASSIGN {
			if !target.Y().IsInert() || len(target.Y().All().Calls()) > 0 && statement.IsListed() {
				name := d.LocalAt(statement, "key")
				lines, key = append(lines, name+" := "+key), name
			}
			if program.Is[*ast.BinaryExpr](operand) {
				value = "(" + value + ")"
			}
			// The operator is that of "+=" or "++" without its last character.
			operator := statement.Op().String()
			value = fmt.Sprintf("%s.get(%s) %s %s", table, key, operator[:len(operator)-1], cmp.Or(value, "1"))
		}
		lines = append(lines, fmt.Sprintf("%s.set(%s, %s)", table, key, value))
	}
	return strings.Join(lines, "\n")
}
