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

func largeKeys(words []string) {
	seen := map[[40]int]bool{}
	for i := range words {
		seen[[40]int{i}] = true // want map-growth "every key by itself"
	}
	sinkInt = len(seen)
}

func sizedTooSmall(words []string) {
	seen := make(map[int]int, len(words))
	for i := range words {
		seen[i], seen[-i], seen[i<<20] = 1, 2, 3 // want map-growth "a larger number"
	}
	sinkInt = len(seen)
}

func keysRepeat() {
	counts := map[int]int{}
	for i := range 1000 {
		counts[i%20<<20]++ // want map-growth "about 28 entries" // not map-growth "1000"
	}
	sinkInt = len(counts)
}

var sinkMap map[string]int

func literalThatVaries(n int) {
	sinkMap = map[string]int{"n": n} // want map-growth "differ from call to call" // not map-growth "package level"
}
