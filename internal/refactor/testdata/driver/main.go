// The driver calls functions before and after a rewrite with the same arguments, and
// compares results, panics, and what became of the arguments.
package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"strings"
)

type pair struct {
	rule, name    string
	before, after any
}

var fragments = []string{"", "a", "b", "ab", " ", ",", "<", "&", "%", "7", "42", "é", "世", "\xff", "\n", "\"", "x=1", "key", "Z"}

func length(r *rand.Rand) int {
	return []int{0, 0, 1, 2, 3, 5, 16, 17, 127, 128, 129, 300}[r.IntN(12)]
}

func fill(r *rand.Rand, v reflect.Value, depth int) {
	n := length(r) >> (3 * depth)
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(r.IntN(2) == 0)
	case reflect.Int:
		v.SetInt(int64(n - r.IntN(3)))
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		v.SetInt([]int64{0, -1, 65, 0xD800, math.MinInt64, math.MaxInt64, r.Int64()}[r.IntN(7)])
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		v.SetUint([]uint64{0, 1, 65, 200, math.MaxUint64, r.Uint64()}[r.IntN(6)])
	case reflect.Float32, reflect.Float64:
		v.SetFloat([]float64{0, math.Copysign(0, -1), 1e21, 1e-7, 2.675, math.Inf(1), math.Inf(-1), math.NaN(), r.NormFloat64()}[r.IntN(9)])
	case reflect.String:
		var text strings.Builder
		for range n {
			text.WriteString(fragments[r.IntN(len(fragments))])
		}
		v.SetString(text.String())
	case reflect.Slice:
		if n > 0 || r.IntN(2) == 0 {
			v.Set(reflect.MakeSlice(v.Type(), n, n))
		}
		for i := range n {
			fill(r, v.Index(i), depth+1)
		}
	case reflect.Map:
		if n > 0 {
			v.Set(reflect.MakeMap(v.Type()))
		}
		for range n {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			fill(r, key, depth+1)
			fill(r, value, depth+1)
			v.SetMapIndex(key, value)
		}
	default:
		panic("cannot make a " + v.Type().String())
	}
}

// call describes all that a caller could see, and counts the allocations.
func call(function any, seed uint64) (seen string, allocations uint64) {
	fn, r := reflect.ValueOf(function), rand.New(rand.NewPCG(seed, 1))
	args := make([]reflect.Value, fn.Type().NumIn())
	for i := range args {
		args[i] = reflect.New(fn.Type().In(i)).Elem()
		fill(r, args[i], 0)
	}
	var results []reflect.Value
	var start, end runtime.MemStats
	defer func() {
		if seed < countedSeeds {
			runtime.ReadMemStats(&end)
		}
		seen, allocations = fmt.Sprint("panic: ", recover()), end.Mallocs-start.Mallocs
		for _, value := range append(results, args...) {
			if err, ok := value.Interface().(error); ok {
				seen += "\nerror " + err.Error()
			} else {
				seen += fmt.Sprintf("\n%#v", value) // which tells nil from empty
			}
		}
	}()
	if seed < countedSeeds {
		runtime.ReadMemStats(&start)
	}
	results = fn.Call(args)
	return
}

const seeds, countedSeeds = 150, 40

func main() {
	saved, alike := map[string]int64{}, true
	for _, p := range pairs {
		for seed := range uint64(seeds) {
			want, before := call(p.before, seed)
			got, after := call(p.after, seed)
			saved[p.rule] += int64(before) - int64(after)
			if got != want {
				fmt.Printf("%s: %s differs for seed %d\nbefore: %.400s\nafter: %.400s\n", p.rule, p.name, seed, want, got)
				alike = false
				break
			}
		}
	}
	fmt.Println("allocations saved:", saved)
	for rule, count := range saved {
		if count <= 0 && rule != "atomic" && rule != "index" && rule != "dense" {
			fmt.Println(rule, "saves no allocation")
			alike = false
		}
	}
	if !alike {
		os.Exit(1)
	}
	fmt.Println("all alike")
}
