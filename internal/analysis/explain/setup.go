package explain

import (
	"fmt"
	"go/ast"
	"strings"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
)

// setup is a library call whose result depends only on its input, and is safe to share.
type setup struct {
	// input names the arguments that matter, of which there are inputs, or all if that is 0.
	input  string
	inputs int
	// done is what happens to them, and instead what to do once.
	done, instead string
	// within, if set, is the function below the call that does the setup; the rest is real work.
	within string
}

var setups = func() map[string]setup {
	table := map[string]setup{}
	add := func(s setup, functions string) {
		for function := range strings.FieldsSeq(functions) {
			table[function] = s
		}
	}
	add(setup{input: "pattern", done: "compiled", instead: "Compile it once"},
		"regexp.Compile regexp.MustCompile regexp.CompilePOSIX regexp.MustCompilePOSIX")
	add(setup{input: "pattern", inputs: 1, done: "compiled", instead: "Compile it once with regexp.MustCompile", within: "regexp.Compile"},
		"regexp.Match regexp.MatchString regexp.MatchReader")
	for _, pkg := range []string{"text/template", "html/template"} {
		add(setup{input: "template", done: "parsed", instead: "Parse it once"},
			strings.ReplaceAll("P.(*Template).Parse P.ParseFiles P.ParseGlob P.ParseFS P.(*Template).ParseFiles P.(*Template).ParseGlob P.(*Template).ParseFS", "P.", pkg+"."))
	}
	add(setup{input: "time zone", done: "loaded", instead: "Load it once"}, "time.LoadLocation")
	add(setup{input: "list of replacements", done: "built into a replacer", instead: "Make the replacer once"}, "strings.NewReplacer")
	add(setup{input: "list of replacements", done: "built into a replacer", instead: "Make the replacer once", within: "strings.(*Replacer).buildOnce"},
		"strings.(*Replacer).Replace strings.(*Replacer).WriteString")
	add(setup{input: "polynomial", done: "expanded into a table", instead: "Make the table once"}, "hash/crc32.MakeTable hash/crc64.MakeTable")
	add(setup{input: "alphabet", done: "expanded into an encoding", instead: "Make the encoding once"}, "encoding/base64.NewEncoding encoding/base32.NewEncoding")
	add(setup{input: "text", done: "parsed", instead: "Parse it once"},
		"time.ParseDuration net.ParseCIDR net/netip.MustParseAddr net/netip.MustParsePrefix net/netip.ParsePrefix")
	return table
}()

func isSetup(library, callers []profile.Call) bool {
	s, ok := setups[library[len(library)-1].Function]
	once := func(function string) bool {
		return function == "sync.(*Once).doSlow" || strings.HasPrefix(function, "runtime.doInit")
	}
	return ok && !has(callers, once) && (s.within == "" || has(library, func(function string) bool { return function == s.within }))
}

func (e *explainer) repeatedSetup(g *group) verdict {
	s, name := setups[g.callee], symbol.Brief(g.callee)
	v := verdict{kind: finding.RepeatedSetup, advice: s.instead + ", into a package-level variable."}
	file := e.Code.File(g.file)
	call := callOn(file, g.line, g.callee)
	if strings.HasPrefix(g.callee, "strings.(*Replacer)") {
		// A replacer is built on its first use, which may be far from where it was made.
		call = callOn(file, g.line, "strings.NewReplacer")
	}
	if call == nil {
		v.cause = fmt.Sprintf("The %s is %s each time that %s runs here. hone cannot see whether it is always the same.", s.input, s.done, name)
		v.advice = "If it is: " + strings.ToLower(v.advice[:1]) + v.advice[1:]
		return v
	}
	v.column = file.ColumnOf(call.Lparen)
	args := call.Args
	if s.inputs > 0 {
		args = args[:min(s.inputs, len(args))]
	}
	variable := ""
	for _, arg := range args {
		switch fact := file.Fact(arg); {
		case fact.Value != "":
		case fact.Object == code.ObjectGlobal:
			variable = file.Text(arg)
		default:
			return e.variableSetup(g, s, file, arg)
		}
	}
	v.cause = fmt.Sprintf("The %s is constant, but it is %s on every call.", s.input, s.done)
	if variable != "" {
		v.cause = fmt.Sprintf("The %s comes from the package-level variable %s, but it is %s on every call.", s.input, variable, s.done)
		v.advice = fmt.Sprintf("If %s never changes: %s", variable, strings.ToLower(v.advice[:1])+v.advice[1:])
	}
	return v
}

// variableSetup is for setup whose input differs, or may: moving it out would be wrong.
func (e *explainer) variableSetup(g *group, s setup, file *code.File, input ast.Expr) verdict {
	v := verdict{
		kind:   finding.LibraryAlloc,
		cause:  fmt.Sprintf("The %s is %s on every call. It comes from %s, which is not a constant.", s.input, s.done, file.Text(input)),
		advice: "If the same few values come up again and again, keep the results in a map, or have the caller pass one in.",
	}
	if e.Heap != nil && g.allocs == 0 {
		v.kind = finding.HotSpot
	}
	return v
}
