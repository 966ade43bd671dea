// fixture: bench -benchtime=200x

package fixture

var sinkInt int

func growMap(n int) {
	seen := map[int]int{}
	for i := 0; i < n; i++ {
		seen[i] = i // want map-growth "about 112 entries" "make(map[int]int, n)"
	}
	sinkInt = len(seen)
}

func growMapByLaterCount(words []string) {
	seen := map[int]int{}
	later := words[1:]
	for i := range later {
		seen[i] = i // want map-growth "just before the loop" "len(later)"
	}
	sinkInt = len(seen)
}

func growLargeMap(n int) {
	seen := map[int]struct{}{}
	for i := range n {
		seen[i] = struct{}{} // want map-growth "about 3,584 entries"
	}
	sinkInt = len(seen)
}

func largeValues(words []string) {
	pages := make(map[int][40]int, len(words))
	for i := range words {
		pages[i] = [40]int{i} // want map-growth "every value by itself" // not map-growth "Give make"
	}
	sinkInt = len(pages)
}
