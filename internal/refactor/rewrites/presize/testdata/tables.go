package cases

import "sync"

type catalog struct {
	mu    sync.Mutex
	names []string
	index map[string]int
}

func NewCatalog(names []string) map[string]int {
	c := &catalog{names: names, index: map[string]int{}}
	for i, name := range names {
		c.index[name] = i // fix
	}
	return c.index
}

func (c *catalog) reindex() {
	c.index = make(map[string]int)
	for i := 0; i < len(c.names); i++ {
		c.index[c.names[i]] = i // fix
	}
}

func Reindex(names []string, isMissing bool) map[string]int {
	c := &catalog{names: names}
	if isMissing {
		c = nil
	}
	c.reindex()
	return c.index
}

func Merged(a, b map[string]int) map[string]int {
	all := map[string]int{}
	for key, value := range a {
		all[key] = value
	}
	for key, value := range b {
		all[key] = value // fix
	}
	return all
}

func (c *catalog) copyOf(other *catalog) {
	c.index = map[string]int{}
	if other == nil {
		return
	}
	for i, name := range other.names {
		c.index[name] = i // leave
	}
}

func (c *catalog) snapshot(shared map[string]int) {
	c.index = map[string]int{}
	c.mu.Lock()
	for name, i := range shared {
		c.index[name] = i // leave
	}
	c.mu.Unlock()
}

func (c *catalog) some(names []string) {
	c.index = map[string]int{}
	for i, name := range names {
		if name != "" {
			c.index[name] = i // leave
		}
	}
}

func require(c *catalog) {
	if c == nil {
		panic("no catalog")
	}
}

func required(other *catalog) *catalog {
	c := &catalog{index: map[string]int{}}
	require(other)
	for i, name := range other.names {
		c.index[name] = i // leave
	}
	return c
}

// The caller sees the change, also if other is nil.
func marked(other *catalog, names []string) *catalog {
	c := &catalog{names: names, index: map[string]int{}}
	c.names[0] = "copy"
	for i, name := range other.names {
		c.index[name] = i // leave
	}
	return c
}
