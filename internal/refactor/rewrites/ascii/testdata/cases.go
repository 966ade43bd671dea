package cases

import "unicode"

func Letters(text string) (n int) {
	for _, r := range []rune(text) { // fix
		if unicode.IsLetter(r) {
			n++
		}
	}
	return n
}

func Sum(text string) (sum rune) {
	runes := []rune(text) // fix
	for _, r := range runes {
		sum += r
	}
	return sum
}

func plain(text string, isPlain bool) string {
	bytes := []byte(text)
	for i := range bytes {
		if isPlain {
			bytes[i] &= 0x7f
		}
	}
	return string(bytes)
}

func Doubled(text string, isPlain bool, last int) (n int) {
	text = plain(text, isPlain)
	runes := []rune(text) // fix
	for i := 1; i < len(runes); i++ {
		// A sum of bytes would overflow.
		if runes[i] == runes[i-1] || runes[i]*3 > 300 {
			n++
		}
	}
	return n + int(runes[last])
}

func Truncated(text string, isPlain bool, most int) string {
	text = plain(text, isPlain)
	runes := []rune(text) // fix
	if len(runes) <= most {
		return string(runes)
	}
	return string(runes[:most]) + "…"
}

func Reversed(text string, isPlain bool) string {
	text = plain(text, isPlain)
	runes := []rune(text) // fix
	for i, j := 0, len(runes)-1; i < j; i, j = i+1, j-1 {
		runes[i], runes[j] = runes[j], runes[i]
	}
	return string(runes)
}

func Cut(text string) string {
	runes := []rune(text) // refuse: spare room
	return string(runes[:1])
}

func Capital(text string) string {
	runes := []rune(text) // refuse: needed as a slice
	runes[0] = 'É'
	return string(runes)
}

func Given(text string) []rune {
	runes := []rune(text) // refuse: needed as a slice
	return runes
}

func Replaced(text string) (int, string) {
	runes := []rune(text) // refuse: stays as it is
	text = "other"
	return len(runes), text
}

func Reused(text string) (n int) {
	defer func() { n++ }()
	runes := []rune(text) // refuse: a block of its own
	n, m := len(runes), 1
	return n + m
}

func Numbered(text string) (sum int) {
	for i, r := range []rune(text) { // leave
		sum += i * int(r)
	}
	return sum
}
