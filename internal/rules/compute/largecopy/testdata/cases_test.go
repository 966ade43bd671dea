package fixture

import "testing"

func BenchmarkCases(b *testing.B) {
	records, others, points, byID := make([]record, 100), make([]record, 100), make([]point, 2000), map[int]record{}
	var shapes []interface{ corner() int }
	for id := range records {
		byID[id], shapes = record{}, append(shapes, table{})
	}
	for b.Loop() {
		for range 3 {
			ranges(records)
		}
		rangesByIndex(records)
		changesItsCopy(records)
		rangesOverSmall(points)
		passes(records)
		divides(records)
		receives(records)
		throughAnInterface(shapes)
		updates(byID)
		readsAField(byID)
		changesAndStoresBack(others)
		moves(others, records)
	}
}
