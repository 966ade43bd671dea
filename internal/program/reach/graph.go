package reach

import (
	"fmt"
	"strings"
)

// name is what a package declares. A type's stands for its exported methods too, which any code that is
// handed a value may call. An unexported method is ".method", whatever its type: only its own package can call it, and only by that name.
type name struct{ pkg, local string }

func (n name) String() string { return n.pkg + "." + strings.TrimPrefix(n.local, ".") }

// startup stands for all that runs before a benchmark does.
var startup = name{local: "init"}

// graph leads from each name to the declarations that use it.
type graph struct {
	users   map[name][]name
	changed []name
	// benchmarks are the functions that may be one, in any package.
	benchmarks []name
}

func newGraph() *graph { return &graph{users: map[name][]name{}} }

func (g *graph) add(d *declarations, usedOutside map[string]bool) {
	for user, uses := range d.uses {
		for used := range uses {
			g.users[used] = append(g.users[used], user)
		}
		if user.local == "TestMain" || usedOutside[strings.TrimPrefix(user.local, ".")] {
			g.users[user] = append(g.users[user], startup)
		}
		if strings.HasPrefix(user.local, "Benchmark") {
			g.benchmarks = append(g.benchmarks, user)
		}
	}
}

// unreached walks back from the changes to all that uses them.
func (g *graph) unreached(importPath string) (map[string]bool, error) {
	reaches := map[name]bool{}
	for _, change := range g.changed {
		for pending := []name{change}; len(pending) > 0; pending = pending[1:] {
			if n := pending[0]; n == startup || n.local == "TestMain" {
				return nil, fmt.Errorf("%s has changed, and may run before any benchmark does", change)
			} else if !reaches[n] {
				reaches[n], pending = true, append(pending, g.users[n]...)
			}
		}
	}
	unreached := map[string]bool{}
	for _, n := range g.benchmarks {
		// A package and its external tests may each have one of the same name.
		own, external := name{importPath, n.local}, name{importPath + "_test", n.local}
		if (n == own || n == external) && !reaches[own] && !reaches[external] {
			unreached[n.local] = true
		}
	}
	return unreached, nil
}
