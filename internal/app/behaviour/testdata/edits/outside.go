package edits

import (
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"example.com/dep"
)

// touch leaves a trace if it is ever called.
func touch(string) { _ = os.WriteFile(filepath.Join(os.Getenv("TRACES"), "touched"), nil, 0o600) }

// want skipped: os.WriteFile
func Direct(name string) {
	// old: touch(name)
	touch(name + "")
}

// want skipped: os.WriteFile
func Formerly(name string) {
	// old: touch(name)
	_ = name
}

// want skipped: os/exec
func Shell(name string) bool {
	// old: return exec.Command(name) != nil
	return nil != exec.Command(name)
}

var hooks []func(string)

func init() { register(touch) }

func register(hook func(string)) { hooks = append(hooks, hook) }

// want skipped: may reach files
func Hooked(name string) {
	// old: hooks[0](name)
	hooks[0](name + "")
}

type saver interface{ save(string) }

type disk struct{}

func (disk) save(name string) { touch(name) }

type memory struct{ Last string }

func (m *memory) save(name string) { m.Last = name }

// want same
func Keep(to saver, name string) {
	// old: to.save(name)
	to.save(name + "")
}

type Store struct{ to saver }

func NewStore() *Store { return &Store{disk{}} }

func NewMemoryStore() *Store { return &Store{&memory{}} }

// want same
func (s *Store) Put(name string) {
	// old: s.to.save(name)
	s.to.save(name + "")
}

// want skipped: os.Remove
func Forget(name string) {
	// old: dep.Remove(name)
	dep.Remove(name + "")
}

// want same
func Length(name string) int {
	// old: return dep.Length(name)
	return dep.Length(name + "")
}

// want skipped: disagrees with itself
func Stamp(n int) int64 {
	// old: return time.Now().UnixNano() + int64(n)
	return int64(n) + time.Now().UnixNano()
}
