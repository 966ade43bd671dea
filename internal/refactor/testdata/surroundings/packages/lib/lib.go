package lib

import "fmt"

func Zero[T fmt.Stringer]() string {
	var zero T
	return zero.String()
}

type Box[T fmt.Stringer] struct{}

func (Box[T]) String() string { return Zero[T]() }

type Queue struct{ Items [][]byte }

func (q *Queue) Write(p []byte) (int, error) {
	q.Items = append(q.Items, p)
	return len(p), nil
}

type Cents int

type Item struct {
	Price Cents
	Notes [8]int
}

func Reset(item *Item) { *item = Item{} }

func Total(prices map[string]Cents) (sum Cents) {
	for range 2 {
		sum += prices["a"]
	}
	return sum
}
