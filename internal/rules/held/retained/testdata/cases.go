// fixture: run

package main

var (
	archive = map[int][]byte{}
	passing []byte
)

func keep() {
	for i := range 300 {
		page := make([]byte, 100<<10) // want retained "archive" "still held"
		archive[i] = page
	}
}

func churn() {
	for range 5000 {
		passing = make([]byte, 32<<10) // not retained
	}
}

func main() {
	churn()
	keep()
}
