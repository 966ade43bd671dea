package overlap

import "example.com/m/lib"

func Totals(prices map[string]lib.Cents) (sum lib.Cents) {
	for range 3 {
		sum += lib.Total(prices) // lift: may change what
		prices["a"]++
	}
	return sum
}

func Drained(items []lib.Item) (sum lib.Cents) {
	for i, item := range items { // pointer: may change what
		lib.Reset(&items[i])
		sum += item.Price
	}
	return sum
}
