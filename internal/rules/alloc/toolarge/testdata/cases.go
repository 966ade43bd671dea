// fixture: bench -benchtime=200x
// fixture: every allocation is marked

package fixture

var (
	sinkInt   int
	sinkBytes []byte
)

func tooLargeSlice(i int) {
	table := make([]byte, 100<<10) // want too-large allocs=1 "64 KiB" "Make it smaller"
	table[i%len(table)] = 1
	sinkInt = int(table[7])
}

//go:noinline
func tooLargeAndReturned() ([]byte, *[100 << 10]byte) {
	table := make([]byte, 100<<10)         // want too-large allocs=1 "also returns it"
	return table[1:], new([100 << 10]byte) // want too-large allocs=1 "also returns it"
}

func tooLargeVariable(i int) {
	var table [200 << 10]byte // want too-large allocs=1 "128 KiB"
	table[i%len(table)] = 1
	sinkInt = int(table[7])
}
