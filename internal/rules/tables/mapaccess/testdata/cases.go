// fixture: bench -benchtime=800ms

package fixture

import "hash/maphash"

var sink int

type station struct {
	name string
	slot int
}

type parcel struct {
	label  string
	weight int
}

var (
	stations []*station
	parcels  []*parcel
	hashes   []int
	arrivals = map[*station]int{}
	delays   = map[*station]int{}
	prices   = map[*parcel]int{}
	byNumber = map[int]int{}
	byHash   = map[int]int{}
	byName   = map[string]int{}
	brackets = map[string]bool{"(": true, "[": true, "{": true}
)

func init() {
	for i := range 500 {
		stations = append(stations, &station{name: string(rune('A' + i)), slot: len(stations)})
		parcels = append(parcels, &parcel{weight: i * i % 7})
		hashes = append(hashes, int(maphash.Comparable(maphash.MakeSeed(), i)))
		arrivals[stations[i]], delays[stations[i]], prices[parcels[i]] = i, i, i
		byNumber[i], byHash[hashes[i]], byName[stations[i].name] = i, i, i
	}
}

func indexedKeys() {
	for _, s := range stations {
		sink += arrivals[s] // want map-access lines=2 "arrivals" "delays" "s.slot" "assumes"
		sink += delays[s]
	}
}

func keysWithNoIndex() {
	for _, p := range parcels {
		sink += prices[p] + prices[parcels[0]] // want hot-spot "map" // not map-access
	}
}

func denseKeys() {
	for i := range 1000 {
		sink += byNumber[i%500] // want map-access "byNumber" "slice" "assumes"
	}
}

func hashedKeys() {
	for _, hash := range hashes {
		sink += byHash[hash] + byHash[hash+1] // not map-access
	}
}

func stringKeys() {
	for _, s := range stations {
		sink += byName[s.name] // not map-access
	}
}

func fixedSet() {
	for _, s := range stations {
		if brackets[s.name] || brackets[s.name[1:]] { // want map-access "switch"
			sink++
		}
	}
}

var groups [40]map[string]struct{}

func smallSets() {
	for i := range groups {
		groups[i] = map[string]struct{}{}
		for _, s := range stations[i : i+3] {
			groups[i][s.name] = struct{}{} // want map-access "set" "more than 8" "slices.Contains"
		}
	}
}

func largeSet() {
	seen := map[string]bool{}
	for _, s := range stations[:100] {
		seen[s.name] = true // want map-growth // not map-access
	}
	sink += len(seen)
}

var moves = map[[2]bool]int{{true, true}: 1, {true, false}: 2, {false, true}: 3}

func fixedTable() {
	for i, s := range stations {
		sink += moves[[2]bool{i%2 == 0, s.name == ""}] // want map-access "3 entries that never changes" "switch"
	}
}
