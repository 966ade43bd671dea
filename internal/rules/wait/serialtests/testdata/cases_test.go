package fixture

import (
	"os"
	"testing"
	"time"
)

const pause = 150 * time.Millisecond

func TestLong(t *testing.T) { // want serial-tests "TestLong and TestShort run one after another" "t.Parallel()" "must stay serial"
	expire(4 * pause)
}

func TestShort(t *testing.T) { expire(pause) }

func TestEnvironment(t *testing.T) {
	t.Setenv("MODE", "x")
	expire(pause)
}

func TestFolder(t *testing.T) {
	os.Chdir(".")
	expire(pause)
}

func TestVariable(t *testing.T) {
	func() { limit = 1 }()
	expire(pause)
}

func TestRegistry(t *testing.T) {
	names.add("x")
	expire(pause)
}

func TestTable(t *testing.T) {
	for _, name := range []string{"a", "b", "c"} {
		t.Run(name, func(t *testing.T) { // want serial-tests "3 subtests of TestTable"
			expire(pause)
		})
	}
}

func TestSharedTable(t *testing.T) {
	t.Chdir(".")
	for _, name := range []string{"a", "b"} {
		t.Run(name, func(t *testing.T) { // not serial-tests
			expire(pause)
		})
	}
}
