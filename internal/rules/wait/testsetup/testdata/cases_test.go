package fixture

import (
	"sync"
	"testing"
)

const rounds = 1_000_000

func newKey(t *testing.T) []byte {
	t.Helper()
	return stretch("key", rounds) // want repeated-setup "tests call" "sync.OnceValue"
}

var sharedKey = sync.OnceValue(func() []byte {
	return stretch("shared", rounds) // not repeated-setup
})

func keyFor(name string) []byte {
	return stretch(name, rounds) // not repeated-setup
}

func newFolder(t *testing.T) []byte {
	t.TempDir()
	return stretch("folder", rounds) // want repeated-setup "without a test's t" // not repeated-setup "sync.OnceValue"
}

func use(t *testing.T, keys ...[]byte) {
	if len(keys[0]) == 0 {
		t.Fail()
	}
}

func TestA(t *testing.T) { use(t, newKey(t), newFolder(t), sharedKey(), keyFor("a")) }
func TestB(t *testing.T) { use(t, newKey(t), newFolder(t), sharedKey(), keyFor("b")) }
func TestC(t *testing.T) { use(t, newKey(t), newFolder(t), sharedKey(), keyFor("c")) }
func TestD(t *testing.T) { use(t, newKey(t), newFolder(t), sharedKey(), keyFor("d")) }
