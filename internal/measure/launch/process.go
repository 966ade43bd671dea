package launch

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/sys/proc"
)

// usage is what the program had used at one moment.
type usage struct {
	at time.Time
	// user and system include the children that it has waited for; own does not.
	user, system, own time.Duration
	peakMemory        int64
	collections       int64
	bytes, objects    int64
}

// process is a running program with the agent in it.
type process struct {
	cmd    *exec.Cmd
	dir    string
	began  time.Time
	orders *os.File
	// warn reports what the user should know at once.
	warn func(string)

	// done gets a value for each order carried out, and exited is closed once the program has gone.
	done, exited chan struct{}
	turn         sync.Mutex

	mu sync.Mutex
	observed
}

// observed is what hone has learned about a process.
type observed struct {
	before, latest, ending *usage
	// complete is true once the last profiles are written, and shared if the program took a CPU profile of its own.
	complete, shared bool
	trouble          string
	// untraced is why no trace could be taken.
	untraced   string
	isTraceCut bool
	peakMemory int64
	// queued is how long its threads have waited for a core.
	queued time.Duration
	// signalled is when the program last received each signal, and relayed when hone last sent it.
	signalled, relayed map[int]time.Time
	exitedAt           time.Time
	memory             memoryWatch
}

// agentSettings tell the agent what to record.
type agentSettings struct {
	kinds    []string
	heapRate int
	// window makes it wait for the order to start.
	window bool
}

func start(cmd *exec.Cmd, dir string, settings agentSettings, warn func(string)) (*process, error) {
	p := &process{cmd: cmd, dir: dir, warn: warn, done: make(chan struct{}, 1), exited: make(chan struct{})}
	p.signalled, p.relayed = map[int]time.Time{}, map[int]time.Time{}
	pipes, err := proc.NewPipes(cmd)
	if err != nil {
		return nil, err
	}
	mode := "whole"
	if settings.window {
		mode = "window"
	} else if slices.Contains(settings.kinds, run.ProfileCPU) {
		cmd.Env = append(cmd.Environ(), "HONE_EARLY_CPU=1")
	}
	cmd.Env = append(cmd.Environ(), fmt.Sprintf("HONE_AGENT=%s %d %q %q %q", pipes.Numbers, settings.heapRate, mode, strings.Join(settings.kinds, ","), dir))
	p.began = time.Now()
	if err := pipes.Start(); err != nil {
		return nil, fmt.Errorf("cannot start the program: %w", err)
	}
	p.orders = pipes.Orders
	heard := make(chan struct{})
	go func() {
		defer close(heard)
		for lines := bufio.NewScanner(pipes.Events); lines.Scan(); {
			p.hear(lines.Text())
		}
	}()
	go func() {
		_ = cmd.Wait()
		p.observe(func(o *observed) { o.exitedAt = time.Now() })
		// A child that was started before the agent can hold the pipe open.
		select {
		case <-heard:
		case <-time.After(time.Second):
		}
		_ = errors.Join(pipes.Orders.Close(), pipes.Events.Close())
		close(p.exited)
	}()
	return p, nil
}

func (p *process) observe(change func(*observed)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(&p.observed)
}

func (p *process) hear(line string) {
	verb, rest, _ := strings.Cut(line, " ")
	p.observe(func(o *observed) {
		switch verb {
		case "done":
			select {
			case p.done <- struct{}{}:
			default:
			}
		case "S":
			o.signalled[number(rest)] = time.Now()
		case "K":
			go p.letDie(number(rest))
		case "before":
			o.before = parseUsage(rest)
		case "usage":
			o.latest = parseUsage(rest)
		case "ending":
			o.ending = parseUsage(rest)
		case "ended":
			o.complete = true
		case "shared":
			o.shared = true
		case "untraced":
			o.untraced = rest
		case "trace-cut":
			o.isTraceCut = true
		case "trouble":
			o.trouble = rest
		case "memory":
			o.memory.hear(p, rest)
		case "asleep":
			if rest != "true" {
				p.warn("Every goroutine is blocked and no timer is set, so the program is deadlocked, unless C code wakes it. Ctrl-C ends it and keeps the profiles.")
			}
		}
	})
}

func number(text string) (n int) {
	_, _ = fmt.Sscanf(text, "%d", &n)
	return n
}

func parseUsage(text string) *usage {
	var u usage
	var at int64
	if _, err := fmt.Sscan(text, &at, &u.user, &u.system, &u.own, &u.peakMemory, &u.collections, &u.bytes, &u.objects); err != nil {
		return nil
	}
	u.at = time.Unix(0, at)
	return &u
}

// patience is how long the agent may take over an order. Collecting a huge heap takes a while.
const patience = time.Minute

// letDie has the agent write the last profiles, and then act on a signal that it put off.
func (p *process) letDie(signal int) {
	_, _ = fmt.Fprintln(p.orders, "die", signal)
	select {
	case <-p.exited:
	case <-time.After(patience):
		_ = p.cmd.Process.Kill()
	}
}

// order returns once the agent has carried it out, or false if it did not.
func (p *process) order(verb string) bool {
	p.turn.Lock()
	defer p.turn.Unlock()
	_, _ = fmt.Fprintln(p.orders, verb, 0)
	select {
	case <-p.done:
		return true
	case <-p.exited:
	case <-time.After(patience):
	}
	return false
}

const tick = 200 * time.Millisecond

// tend keeps the agent's buffers drained, and has it save what it has in case the
// program is killed. Saving is kept to a hundredth of the time. It returns when stop
// is closed or the program has gone.
func (p *process) tend(stop <-chan struct{}, save bool) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var nextSave time.Time
	for {
		select {
		case <-p.exited:
			return
		case <-stop:
			return
		case <-ticker.C:
		}
		memory, queued := proc.PeakMemory(p.cmd.Process.Pid), proc.ThreadsOf(p.cmd.Process.Pid).QueuedSince(nil)
		p.observe(func(o *observed) { o.peakMemory, o.queued = max(o.peakMemory, memory), max(o.queued, queued) })
		p.watchMemory()
		age := time.Since(p.began)
		switch began := time.Now(); {
		case !p.order("tick") || !save || began.Before(nextSave):
		case age < time.Second:
			// A short run would feel the cost of saving everything.
			p.order("save-cpu")
			nextSave = p.began.Add(min(2*age+tick/2, time.Second))
		default:
			p.order("snapshot")
			nextSave = began.Add(min(max(100*time.Since(began), time.Second), 10*time.Second))
		}
	}
}
