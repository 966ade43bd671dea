// fixture: bench -benchtime=200ms --probes=false

package fixture

var sink int

//go:noinline
func dot(a, b []int) (sum int) { // want hot-spot "bounds check on b[i]" "b[:len(a)]"
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

//go:noinline
func dotWithoutChecks(a, b []int) (sum int) { // not hot-spot "bounds"
	b = b[:len(a)]
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

//go:noinline
func gather(a, at []int) (sum int) { // not hot-spot "bounds"
	for _, i := range at {
		sum += a[i]
	}
	return sum
}

func removesOneByOne(values []int) {
	for i := 0; i < len(values); i += 100 {
		values = append(values[:i], values[i+1:]...) // want hot-spot "in one pass"
	}
}

func insertsOneByOne(values []int) {
	for i := 0; i < len(values); i += 100 {
		copy(values[i+1:], values[i:]) // want hot-spot "shifts the elements of values"
	}
}

func halves(values []int) (a, b []int) { return values[:len(values)/2], values[len(values)/2:] }

func copiesWhatOneCallReturns(values []int) {
	for range 40 {
		copy(halves(values)) // want hot-spot "copying memory"
	}
}

func scramble(x int) int { // want hot-spot "not inlined" "budget of 80"
	x = (x ^ x>>30) * 0x7feb352d
	x = (x ^ x>>27) * 0x446ca68b
	x = (x ^ x>>31) * 0x2c1b3c6d
	x = (x ^ x>>29) * 0x297a2d39
	x = (x ^ x>>28) * 0x7feb352d
	x = (x ^ x>>26) * 0x446ca68b
	x = (x ^ x>>25) * 0x2c1b3c6d
	x = (x ^ x>>24) * 0x297a2d39
	x = (x ^ x>>23) * 0x7feb352d
	return x ^ x>>31
}

//go:noinline
func scrambleAll(a []int) {
	for _, x := range a[:len(a)/4] {
		sink += scramble(x)
		sink += longLoop(x, 3)
	}
}

//go:noinline
func longLoop(x, n int) int {
	for range n {
		x = x*x + 1 // not hot-spot "inlined"
	}
	return x
}
