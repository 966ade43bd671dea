// fixture: bench -benchtime=200x
// fixture: every allocation is marked

package fixture

import "fmt"

var sinkStr string

type level int

func (level) String() string { return "level" }

//go:noinline
func formatting(name string, i int) {
	sinkStr = fmt.Sprintf("%s:%d", name, i&127) // want formatting "name + \":\" + strconv.Itoa(i&127)" // want boxing allocs=1 "name (string) is"
	sinkStr = fmt.Sprintf("%v", level(i&127))   // want formatting "Use strconv and +"
}

//go:noinline
func formatsAnything(value any) {
	sinkStr = fmt.Sprintf("%5v", value) // want formatting "commonest types of value"
}

//go:noinline
func keepsSpaces(name string, i int) {
	sinkStr = fmt.Sprintf("%s%d", name+"    ", i&127) // want formatting "name+\"    \" + strconv.Itoa(i&127)" // want boxing // want string-build
}

type cursor struct{ file, part string }

var last = cursor{"a", "b"}

func (c *cursor) swap() int {
	c.file, c.part = c.part, c.file
	return 0
}

//go:noinline
func changedLater(c *cursor) (string, int) {
	return fmt.Sprintf("%s/%s", c.file, c.part), c.swap() // want formatting "might change c.file" // not formatting "without fmt:" // want boxing
}
