// Package iowait explains waits for the network, a disk or a child process.
package iowait

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/model/wall"
	"github.com/hone/hone/internal/rules/wait"
)

// Rule is the kind io-wait.
var Rule = engine.Rule{Kind: finding.IOWait, Needs: []attribute.Op{attribute.OpIO, attribute.OpConnect}, Run: wait.OnItsLine, Join: join}

func join(pass *engine.Pass, story engine.Story) (claim engine.Claim, ok bool) {
	lead, delay := story[0].Cost, pass.Sum(story).Delay
	what, advice := awaited(lead)
	who := cmp.Or(symbol.Brief(lead.Callee), "This")
	if lead.File == "" {
		who = symbol.Brief(lead.Wait.Root)
	}
	claim.Cause = fmt.Sprintf("%s waits for %s.", who, what)
	if times := wait.Count(story); times > 0 {
		claim.Cause = fmt.Sprintf("%s waits for %s %s, %s at a time.", who, what, wait.HowOften(pass, story, times), units.Duration(delay.NS/times)) + wait.Overlap(lead.Wait)
	}
	held, _ := wait.HoldsUp(pass, story)
	claim.Cause += held
	claim.Advice, claim.Evidence = advice, wait.Callers(story)
	return claim, wait.Matters(pass, delay)
}

func awaited(cost *attribute.Cost) (what, advice string) {
	const elsewhere = " Make that quicker, keep its answers for a while, or do other work meanwhile."
	switch w := cost.Wait; {
	case cost.Op == attribute.OpConnect:
		return "a new connection", "Open it ahead of time, and keep it."
	case w.Through("os/exec.", "os.(*Process).Wait"):
		return "a child process", "The time is the child's. Start it less often, keep one running, or do its job in this process."
	case w.Through("net/http.(*response).", "net/http.checkConnErrorWriter.") || servesHTTP2(w, "write"):
		return "the client to take the response", "The client or the network to it sets the pace. Send less, or compress it."
	case w.Through("net/http.(*connReader).Read") || servesHTTP2(w, "requestBody)"):
		return "the client to send the request's body", "The client or the network to it sets the pace. Hold no lock or connection while reading."
	case w.Through("database/sql.", "github.com/jackc/pgx"):
		return "the database", "The time is the database's, or the network's. Look at the query's plan, ask for less, or keep its answers for a while."
	case w.Through("net/http.(*body).Read", "net/http.(*bodyEOFSignal).Read"):
		return "more of the response's body", "The other server or the network sets the pace. Ask for less, or have it compressed."
	case w.Through("net/http.", "google.golang.org/grpc."):
		return "another server's answer", "The time is that server's, or the network's." + elsewhere
	case w.Through("os.(*File).Sync"):
		return "the disk", "Sync once for many writes, or in the background if the data need not be safe before going on."
	case w.Through("os.") && w.State == wall.Network:
		return "the other end of a pipe", "The other end sets the pace. Make that quicker, or do other work meanwhile."
	case w.Through("os."):
		return "a file or a pipe", "For a file, read or write less often and in larger pieces, or keep the content in memory. For a pipe or a terminal, the other end sets the pace."
	case w.Through("runtime.cgocall"):
		return "a call into C", "A trace cannot see whether C computes or waits. A CPU profile shows the first."
	case w.State == wall.Syscall:
		return "a system call", "The time is the operating system's. Make the call less often, or off this path."
	}
	return "the network", "The time is the other side's, or the network's." + elsewhere
}

func servesHTTP2(w *attribute.Wait, part string) bool {
	for _, call := range w.Inside {
		if name := call.Function; strings.Contains(name, "http2") && strings.Contains(name, part) && (part != "write" || strings.Contains(name, "serverConn)")) {
			return true
		}
	}
	return false
}
