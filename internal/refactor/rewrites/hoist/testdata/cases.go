package cases

import (
	"errors"
	"fmt"
	"html/template"
	"regexp"
	"strings"
)

const word = `[a-z]+`

// Direct keeps this comment.
func Direct(s string) bool {
	return regexp.MustCompile(`^a+b`).MatchString(s) // fix
}

func Named(s string) []string {
	re := regexp.MustCompile(word + `\d`) // fix
	if s == "" {
		return nil
	}
	return findAll(re, s)
}

func findAll(re *regexp.Regexp, s string) []string { return re.FindAllString(s, -1) }

func LocalPattern(s string) string {
	pattern := `\s+`
	spaces := regexp.MustCompile(pattern) // fix
	return spaces.ReplaceAllString(s, "_")
}

func LocalConstants(s string) string {
	const digits, more = `\d`, "+"
	return regexp.MustCompilePOSIX("a|ab").FindString(s) + // fix
		regexp.MustCompile(digits+more).FindString(s) // fix
}

func Ignored(s string) bool {
	if ok, _ := regexp.MatchString(`b$`, s); ok { // fix
		return true
	}
	return false
}

func Checked(s string) (bool, error) {
	ok, err := regexp.Match(`é`, []byte(s)) // fix
	if err != nil {
		return false, fmt.Errorf("matching %q: %w", s, err)
	}
	return ok, nil
}

func ErrorUsedLater(s string) (err error) {
	err = errors.New("stale")
	var ok bool
	ok, err = regexp.MatchString(`7`, s) // fix
	if ok {
		return errors.New("seven")
	}
	return err
}

func Returned(s string) (bool, error) {
	return regexp.MatchString(`^key`, s) // fix
}

func Compiled(s string) (string, error) {
	re, err := regexp.Compile(`x=(\d)`) // fix
	if err != nil {
		return "", err
	}
	return re.FindString(s), nil
}

func InClosure(list []string) (n int) {
	count := func(s string) {
		n += len(regexp.MustCompile(`a`).FindAllString(s, -1)) // fix
	}
	for _, s := range list {
		count(s)
	}
	return n
}

func Escape(s string) string {
	r := strings.NewReplacer( // fix
		"<", "&lt;", // first, as it is commonest
		"&", "&amp;",
	)
	return r.Replace(s)
}

func Table(s string) (int, bool) {
	weights := map[string]int{"a": 1, "b": 2, "": 3} // fix
	n, ok := weights[s]
	return n + len(weights), ok
}

func Page(s string) (string, error) {
	var out strings.Builder
	page := template.Must(template.New("page").Parse(`<b>{{.}}</b>`)) // fix
	err := page.Execute(&out, s)
	return out.String(), err
}

func Variable(s string) bool {
	return regexp.MustCompile(regexp.QuoteMeta(s)).MatchString("ab") // refuse: not a constant
}

func Reassigned(s string) bool {
	pattern := "a"
	if len(s) > 3 {
		pattern = "b"
	}
	return regexp.MustCompile(pattern).MatchString(s) // refuse: not a constant
}

var Setting = "a"

func FromSetting(s string) bool {
	return regexp.MustCompile(Setting).MatchString(s) // refuse: not a constant
}

func Invalid(s string) bool {
	return s != "" && regexp.MustCompile(`(`).MatchString(s) // refuse: does not compile
}

func InvalidMatch(s string) (bool, error) {
	return regexp.MatchString(`a**`, s) // refuse: does not compile
}

func Longest(s string) string {
	re := regexp.MustCompile(`a|ab`) // refuse: re.Longest
	if len(s) > 5 {
		re.Longest()
	}
	return re.FindString(s)
}

func LongestInHelper(s string) string {
	re := regexp.MustCompile(`a|ab`) // refuse: Longest
	return greedy(re).FindString(s)
}

func greedy(re *regexp.Regexp) *regexp.Regexp {
	re.Longest()
	return re
}

func handedOut() *regexp.Regexp {
	return regexp.MustCompile(`a`) // refuse: it is returned
}

type matcher struct{ re *regexp.Regexp }

func stored() matcher {
	return matcher{regexp.MustCompile(`a`)} // refuse: it is returned
}

func OddReplacer(s string) string {
	return strings.NewReplacer("a").Replace(s) // refuse: pairs
}

func ChangedTable(s string) int {
	counts := map[string]int{"a": 1, "b": 2} // refuse: it is changed
	counts[s]++
	return counts["a"]
}

func DeletedFrom(s string) int {
	counts := map[string]int{"a": 1, "b": 2} // refuse: changed by delete
	delete(counts, s)
	return len(counts)
}

func ReturnedTable() []int {
	return []int{1, 2, 3} // refuse: it is returned
}

func NestedTable(s string) []int {
	return map[string][]int{"a": {1}, "b": {2}}[s] // leave
}
