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
