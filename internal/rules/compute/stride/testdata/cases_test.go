package fixture

import "testing"

func table(cells []int, n int) (rows [][]int) {
	for y := range n {
		rows = append(rows, cells[y*n:][:n])
	}
	return rows
}

func BenchmarkCases(b *testing.B) {
	const n = 1024
	cells, other := make([]int, n*n), make([]int, n*n)
	for i := range cells {
		cells[i] = i
	}
	large, small := table(cells, n), table(cells, 64)
	for b.Loop() {
		downColumns(large)
		alongRows(large)
		downSmallColumns(small)
		transposes(other, cells, n)
		throughAMethod(&grid{cells, n})
		eachColumn(large)
		channels(cells, 2)
	}
}
