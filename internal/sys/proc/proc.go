// Package proc starts child processes that do not outlive hone, and reads what they use.
package proc

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"
)

// Command is exec.CommandContext for a child in a process group of its own.
// Cancelling ctx kills the whole group.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	isolate(cmd)
	cmd.Cancel = func() error { return Kill(cmd) }
	// A grandchild that keeps the output open must not hold hone up.
	cmd.WaitDelay = time.Second
	return cmd
}

// UnlessNohup drops SIGHUP from signals to catch, if hone was started to ignore it.
func UnlessNohup(signals ...os.Signal) []os.Signal {
	return slices.DeleteFunc(slices.Clone(signals), func(s os.Signal) bool { return s == syscall.SIGHUP && signal.Ignored(s) })
}

// Tail is a writer that keeps the end of what a child prints.
type Tail struct {
	mu   sync.Mutex
	data []byte
}

const tailSize = 256 << 10

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	if len(t.data) > 2*tailSize {
		t.data = append(t.data[:0], t.data[len(t.data)-tailSize:]...)
	}
	return len(p), nil
}

func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.data)
}
