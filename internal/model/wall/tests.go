package wall

// TestLabel names the test or subtest that a sample's goroutine was started by. CPU profiles of tests have it too.
const TestLabel = "test"

// Tie is something that binds a test to real time, so that it could not run on a fake clock as it is.
type Tie struct {
	Kind TieKind `json:"kind"`
	// Stack is where it was first seen, leaf first.
	Stack []Frame `json:"stack"`
}

// TieKind says what a Tie is.
type TieKind string

// The kinds, each of which weighs more than the one before.
const (
	// LeavesGoroutine is a goroutine of the test's that was still there when all tests had ended.
	LeavesGoroutine TieKind = "goroutine"
	// SleepsLocked is a wait for a mutex whose holder sleeps.
	SleepsLocked TieKind = "lock"
	// SharesGoroutine is an exchange with a goroutine that the test did not start.
	SharesGoroutine TieKind = "shared"
	UsesFiles       TieKind = "files"
	UsesProcesses   TieKind = "processes"
	UsesNetwork     TieKind = "network"
)
