package explain

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
)

var loggers = strings.Fields(`log log/slog log/syslog golang.org/x/exp/slog go.uber.org/zap github.com/sirupsen/logrus github.com/rs/zerolog
	github.com/golang/glog k8s.io/klog github.com/go-kit/log github.com/go-kit/kit/log github.com/go-logr/logr github.com/hashicorp/go-hclog
	github.com/apex/log github.com/charmbracelet/log github.com/inconshreveable/log15 github.com/phuslu/log`)

func isLogger(function string) bool {
	pkg := symbol.Package(function)
	return slices.ContainsFunc(loggers, func(logger string) bool {
		return pkg == logger || strings.HasPrefix(pkg, logger+"/") && logger != "log"
	})
}

// logStatementOn returns the statement around a line, if all that it does is to log.
func logStatementOn(file *code.File, line int) *ast.ExprStmt {
	for node := range file.On(line) {
		statement, ok := first[*ast.ExprStmt](append([]ast.Node{node}, file.Parents(node)...))
		if !ok || bodyOn(file, line) != bodyAround(file.Parents(statement)) {
			continue
		}
		if call, ok := statement.X.(*ast.CallExpr); ok && isLogger(file.Callee(call).Name) {
			return statement
		}
	}
	return nil
}

func logStory(file *code.File, line int) string {
	if statement := logStatementOn(file, line); statement != nil {
		return fmt.Sprint("log ", file.Text(statement), " ", file.Name, ":", file.LineOf(statement.Pos()))
	}
	return fmt.Sprint("log ", file.Name, ":", line)
}

func (e *explainer) logging(g *group) verdict {
	return verdict{story: logStory(e.Code.File(g.file), g.line), retell: e.logCall}
}

// asLogArgument gives a log call the cost of making its arguments, which goes when it goes.
func (e *explainer) asLogArgument(g *group, v verdict) (verdict, bool) {
	file := e.Code.File(g.file)
	if g.op == opLog || g.op == opLock || g.op == opChannel || g.op == opBeforeLoop || !e.logsIn(g.function) || logStatementOn(file, g.line) == nil {
		return v, false
	}
	v.story, v.retell = logStory(file, g.line), e.logCall
	return v, true
}

// logsIn spares the type checker the functions that cannot have a log call.
func (e *explainer) logsIn(function string) bool {
	if e.loggingFunctions == nil {
		e.loggingFunctions = map[string]bool{}
		for _, g := range e.ordered {
			e.loggingFunctions[g.function] = e.loggingFunctions[g.function] || g.op == opLog
		}
	}
	return e.loggingFunctions[function]
}

func (e *explainer) logCall(s story) (verdict, bool) {
	const leastPart, fewestSamples = 0.1, 10
	inside := s.only(opLog)
	if len(inside) == 0 {
		return verdict{}, false
	}
	g, whole := inside[0].group, s.sum(func(g *group) float64 { return g.cpu })
	within := func(test func(part) bool) float64 {
		return inside.sum(func(g *group) float64 { return g.cpuWhere(test) }) / whole
	}
	writing, locating := within(func(p part) bool { return p.traits.systemCall }), within(func(p part) bool { return p.traits.callerLookup })
	arguments := 1 - within(func(part) bool { return true })
	v := verdict{kind: finding.Logging, cause: "This line logs, through " + symbol.Brief(g.callee) + "."}
	v.advice = "If the message is not needed every time, remove it, log a sample, or put it behind a check of the level, so that its arguments are not even made."
	var parts []string
	for _, use := range []struct {
		share        float64
		what, advice string
	}{
		{writing, "writing each message with a system call of its own", " To keep it, buffer the log's writer; what is not flushed is lost in a crash."},
		{locating, "finding the caller's file and line", " A logger that does not record its caller is cheaper."},
		{arguments, "making the arguments", ""},
		{1 - writing - locating - arguments, "formatting the message and handing it on", ""},
	} {
		if use.share >= leastPart && s.sum(func(g *group) float64 { return g.samples }) >= fewestSamples {
			parts, v.advice = append(parts, units.Percent(use.share)+" is "+use.what), v.advice+use.advice
		}
	}
	if len(parts) > 0 {
		v.cause += " Of its time, " + units.List(parts, "and") + "."
	}
	if call := callOn(e.Code.File(g.file), g.line, g.callee); call != nil && call.Ellipsis.IsValid() {
		v.evidence = e.callersOf(g)
	}
	return v, true
}

// callersOf names the lines behind most of a group's time, for a function that only passes their work on.
func (e *explainer) callersOf(g *group) (evidence []finding.Evidence) {
	const mostLines, leastShare = 3, 0.1
	for _, caller := range g.mainCallers() {
		if share := g.callers[caller].cpu / g.cpu; share >= leastShare && len(evidence) < mostLines {
			evidence = append(evidence, e.evidenceAt(caller.file, caller.line, "%s of it is called from here, in %s", units.Percent(share), symbol.Brief(caller.function)))
		}
	}
	return evidence
}
