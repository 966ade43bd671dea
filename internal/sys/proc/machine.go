package proc

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/hone/hone/internal/model/run"
)

// Machine describes this machine. The processor, load and governor are known only on Linux.
func Machine() run.Machine {
	m := run.Machine{OS: runtime.GOOS, Arch: runtime.GOARCH, Cores: runtime.NumCPU()}
	m.CPU = field("/proc/cpuinfo", "model name")
	m.Governor = strings.TrimSpace(read("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor"))
	var load float64
	if _, err := fmt.Sscan(read("/proc/loadavg"), &load); err == nil {
		m.Load = &load
	}
	return m
}

// Threads says how long each thread of a process has run, and been ready to run without a core. It is empty where the system does not say.
type Threads map[string]struct{ Running, Queued time.Duration }

// ThreadsOf reads those of a running process.
func ThreadsOf(pid int) Threads {
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	threads := Threads{}
	for _, file := range files {
		t := threads[file]
		if _, err := fmt.Sscan(read(file), &t.Running, &t.Queued); err == nil {
			threads[file] = t
		}
	}
	return threads
}

// QueuedSince is how long the threads that do the work have waited for a core. On a busy machine the runtime's
// monitor waits for one most of the time, which delays nothing, and would hide the time that the program sleeps.
func (now Threads) QueuedSince(before Threads) (total time.Duration) {
	const tiny = 20
	var busiest time.Duration
	for id, t := range now {
		busiest = max(busiest, t.Running-before[id].Running)
	}
	for id, t := range now {
		if t.Running-before[id].Running >= busiest/tiny {
			total += t.Queued - before[id].Queued
		}
	}
	return total
}

func read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

// field returns the value on the first "name: value" line of a file.
func field(path, name string) string {
	for line := range strings.Lines(read(path)) {
		if key, value, ok := strings.Cut(line, ":"); ok && strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// PeakMemory is the most memory that a running process has had resident, or 0 where the system does not say.
func PeakMemory(pid int) int64 {
	var kibibytes int64
	_, _ = fmt.Sscan(field(fmt.Sprintf("/proc/%d/status", pid), "VmHWM"), &kibibytes)
	return kibibytes << 10
}

// WatchPeakMemory waits until exited is closed, and returns the child's peak memory, or 0 if it is unknown.
// For a child smaller than hone, it is the last look at the running process.
func WatchPeakMemory(cmd *exec.Cmd, exited <-chan struct{}) (peak int64) {
	for pause := time.Millisecond; ; pause = min(pause+pause/4, 20*time.Millisecond) {
		select {
		case <-time.After(pause):
			peak = max(peak, PeakMemory(cmd.Process.Pid))
		case <-exited:
			return max(peak, PeakMemoryAtExit(cmd.ProcessState))
		}
	}
}
