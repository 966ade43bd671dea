package fixture

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func BenchmarkCases(b *testing.B) {
	numbers := rand.New(rand.NewPCG(1, 2)).Perm(2000)
	var jobs []job
	var names []string
	for _, n := range numbers {
		jobs, names = append(jobs, job{id: n}), append(names, fmt.Sprint("a rather long name, number ", n))
	}
	for b.Loop() {
		schedule(numbers)
		sortsNumbers(slices.Clone(numbers))
		sortsJobs(slices.Clone(jobs[:1000]))
		sortsColumns(slices.Clone(numbers[:1000]), make([]int, 1000))
		sortsByCostlyKey(slices.Clone(names[:100]))
		sortsByALoop(slices.Clone(numbers[:200]))
	}
}
