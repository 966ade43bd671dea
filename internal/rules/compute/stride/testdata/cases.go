package fixture

// fixture: bench -benchtime=100ms

var sink int

func downColumns(rows [][]int) {
	for x := range rows[0] {
		for y := range rows {
			sink += rows[y][x] // want memory-stride "row of rows" "1,024 rows of 8,192 B" "x changes fastest"
		}
	}
}

func alongRows(rows [][]int) {
	for y := range rows {
		for x := range rows[y] {
			sink += rows[y][x] // not memory-stride
		}
	}
}

func downSmallColumns(rows [][]int) {
	for range 500 {
		for x := range rows[0] {
			for y := range rows {
				sink += rows[y][x] // not memory-stride
			}
		}
	}
}

func transposes(to, from []int, n int) {
	for y := 0; y < n; y++ {
		for x := 0; x < n; x++ {
			at := x*n + y
			to[at] = from[y*n+x] // want memory-stride "row of to" "tiles"
		}
	}
}

type grid struct {
	cells []int
	width int
}

func (g *grid) at(x, y int) int { return g.cells[y*g.width : (y+1)*g.width][x] }

func throughAMethod(g *grid) {
	for x := range g.width {
		for y := range g.width {
			sink += g.at(x, y) // want memory-stride "row of g"
		}
	}
}

func oneColumn(rows [][]int, x int) (sum int) {
	for _, row := range rows {
		sum += row[x] // want memory-stride "each call has one column"
	}
	return sum
}

func eachColumn(rows [][]int) {
	for x := range rows[0] {
		sink += oneColumn(rows, x)
	}
}

// The rows are so short that each cache line serves several passes.
func channels(samples []int, width int) {
	for c := range width {
		for i := range len(samples) / width {
			sink += samples[i*width+c] // not memory-stride
		}
	}
}
