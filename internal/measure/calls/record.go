package calls

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/measure/calls/honecall"
	"github.com/hone/hone/internal/measure/patch"
	"github.com/hone/hone/internal/measure/suite"
	"github.com/hone/hone/internal/program"
)

// insertions holds the files that get calls of the agent.
type insertions map[*program.File]*patch.Text

func (in insertions) into(file *program.File) *patch.Text {
	if in[file] == nil {
		in[file] = patch.NewText(file, alias, agent)
	}
	return in[file]
}

func (in insertions) files() map[string][]byte {
	files := map[string][]byte{}
	for file, text := range in {
		files[filepath.FromSlash(file.Name)] = text.Bytes()
	}
	return files
}

// Mark returns files in which each of some statements tells of its index when it is reached.
func Mark(statements program.Nodes) map[string][]byte {
	in := insertions{}
	for i, statement := range statements[:min(len(statements), honecall.MostMarks)] {
		in.into(statement.File()).Before(statement.Pos(), fmt.Sprintf("%s.Reach(%d); ", alias, i))
	}
	return in.files()
}

// Record runs tests and one pass of some benchmarks, and returns the calls that they made of some functions, by name.
// What was recorded before a failure or the suite's timeout still counts.
func Record(ctx context.Context, tests suite.Suite, benchmarks string, functions map[string]program.Func) (map[string][]honecall.Call, error) {
	in := insertions{}
	for i, name := range slices.Sorted(maps.Keys(functions))[:min(len(functions), honecall.MostMarks)] {
		fn := functions[name]
		in.into(fn.File()).After(fn.Body().Pos()+1, fmt.Sprintf("if %s.Wants(%d) { %[1]s.Record(%d, %q%s) }; ", alias, i, name, addressesOf(fn)))
	}
	dir, err := os.MkdirTemp(tests.Go.WorkDir, "records")
	if err != nil {
		return nil, err
	}
	if tests.Go, err = withAgent(tests.Go, tests.Graph, in.files()); err != nil {
		return nil, err
	}
	tests.Go.Env = append(slices.Clone(tests.Go.Env), honecall.RecordsVariable+"="+dir)
	// go test's own timeout does not cover benchmarks.
	limited, cancel := context.WithTimeout(ctx, tests.Timeout)
	defer cancel()
	if outcome, err := tests.RunWithBenchmarks(limited, benchmarks); err != nil && (limited.Err() == nil || ctx.Err() != nil) {
		return nil, err
	} else if err == nil && len(outcome.Unbuilt) > 0 {
		return nil, errors.Join(outcome.Unbuilt...)
	}
	recorded := map[string][]honecall.Call{}
	return recorded, filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		all, err := readLines[honecall.Call](name)
		for _, call := range all {
			recorded[call.Func] = append(recorded[call.Func], call)
		}
		return err
	})
}

// addressesOf returns the arguments of honecall.Record. A receiver is always recorded as a pointer.
func addressesOf(fn program.Func) string {
	var list strings.Builder
	receiver := fn.Child(edge.FuncDecl_Recv).Children()
	for i, field := range append(receiver, fn.Child(edge.FuncDecl_Type).Child(edge.FuncType_Params).Children()...) {
		names := field.Children(edge.Field_Names)
		for n := range max(len(names), 1) {
			switch name := names.At(n); {
			case !name.Exists() || name.IsBlank():
				list.WriteString(", nil")
			case i < len(receiver) && !program.Is[*ast.StarExpr](field.Child(edge.Field_Type).Unparen()):
				fmt.Fprintf(&list, ", %s.AddressOf(&%s)", alias, name.Text())
			default:
				list.WriteString(", &" + name.Text())
			}
		}
	}
	return list.String()
}
