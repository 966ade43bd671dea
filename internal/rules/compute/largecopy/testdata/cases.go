package fixture

var sink int

type record struct {
	id     int
	counts [127]int
}

func ranges(records []record) {
	for _, r := range records { // want large-copy "record, of 1,024 B" "r := &records[i]"
		sink += r.counts[r.id&63]
	}
}

func rangesByIndex(records []record) {
	for range 8 {
		for i := range records { // not large-copy
			sink += records[i].counts[i&63] // not large-copy
		}
	}
}

func changesItsCopy(records []record) {
	for _, r := range records { // not large-copy
		r.counts[r.id&63]++
		sink += r.counts[3]
	}
}

type point struct{ x, y, z int }

func rangesOverSmall(points []point) {
	for _, p := range points { // not large-copy
		sink += p.x * p.z
	}
}

//go:noinline
func first(r record) int { return r.counts[0] }

//go:noinline
func doubled(r record) int {
	r.counts[r.id&63] *= 2
	return r.counts[0]
}

func passes(records []record) {
	for i := range records {
		sink += first(records[i])   // want large-copy "first takes r by value" "*record"
		sink += doubled(records[i]) // not large-copy
	}
}

//go:noinline
func (r record) last() int { return r.counts[126] }

func receives(records []record) {
	for i := range records {
		sink += records[i].last() // want large-copy "value receiver" "1,024 B"
	}
}

type table struct{ cells [128]int }

//go:noinline
func (t table) corner() int { return t.cells[0] }

func throughAnInterface(shapes []interface{ corner() int }) {
	for _, s := range shapes {
		sink += s.corner() // want large-copy "table.corner has a value receiver"
	}
}

func updates(byID map[int]record) {
	for id := range len(byID) {
		r := byID[id] // want large-copy "byID holds each record by value"
		r.counts[id&63]++
		byID[id] = r
	}
}

// The compiler reads the one field from where the value is.
func readsAField(byID map[int]record) {
	for id := range len(byID) {
		sink += byID[id].id // not large-copy
	}
}

func moves(to, from []record) {
	for i := range from {
		to[i] = from[i] // not large-copy
	}
}

func changesAndStoresBack(records []record) {
	for i, r := range records { // want large-copy "copied back"
		r.counts[r.id&63]++
		records[i] = r // want large-copy "r := &records[i]"
	}
}

func divides(records []record) {
	for i := range records {
		sink += first(records[i]) / (sink | 3) / (sink | 5) // not large-copy
	}
}
