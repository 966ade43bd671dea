package size

func Received(n int, from chan int) []int {
	var out []int
	for range n {
		out = append(out, <-from) // presize: n <= 131072
	}
	return out
}

func Residues(n int) int {
	seen := map[int]bool{}
	for i := range n {
		seen[i&7] = true // presize: n <= 65536
	}
	return len(seen)
}

func Squares(n int) []int {
	var out []int
	for i := range n {
		out = append(out, i*i) // presize: if n > 0 {
	}
	return out
}
