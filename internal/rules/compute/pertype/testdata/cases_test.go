package fixture

import (
	"reflect"
	"testing"
)

func BenchmarkCases(b *testing.B) {
	var row any = order{7, "Ada", "1 Long Street", "Newtown", 250}
	for b.Loop() {
		save(row)
		encode(row)
		cached(row)
		dependsOnValues(row)
		forgets(row)
		sink += len(wrapper{reflect.ValueOf(row)}.tagged()) + len(wrapper{reflect.ValueOf(row)}.changed())
	}
}
