package outlook

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hone/hone/internal/model/run"
)

// member is a benchmark, with the size that its name gives.
type member struct {
	*run.Target
	size float64
}

// number matches a figure in a name, as in n=1000, 1e6, 64KiB, 10_000 or 32x32.
var number = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\d+(?:_\d{3})*(?:\.\d+)?(?:e\+?\d+)?)(?:x(\d+))?(?:([kKMG])(i?B)?\b|([kKMG])(i?B)?_|B\b)?`)
})

// otherThanSizes are the words beside which a number says nothing of how much input there is.
const otherThanSizes = " # % v p g ns us µs ms worker goroutine thread proc cpu core parallel parallelism concurrent concurrency client conn connection reader writer shard " +
	"level quality cost seed version case test id base radix prec precision percent pct ratio rate timeout delay sleep int uint float complex sha crc utf aes "

// neighbours matches the words on either side of the place of a number.
var neighbours = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(#|[A-Z]?[a-z]+|[A-Z]+)?[-_=:]?\x00[-_]?(%|[A-Z]?[a-zµ]+|[A-Z]+)?`)
})

func isSize(pattern string) bool {
	return !slices.ContainsFunc(neighbours().FindStringSubmatch(pattern)[1:], func(word string) bool {
		word = strings.ToLower(word)
		return strings.Contains(otherThanSizes, " "+word+" ") || strings.Contains(otherThanSizes, " "+strings.TrimSuffix(word, "s")+" ")
	})
}

// sized is a name with one of its numbers taken out.
type sized struct {
	pattern string
	size    float64
}

func sizesIn(name string) (all []sized) {
	for _, at := range number().FindAllStringSubmatchIndex(name, -1) {
		group := func(i int) string { return name[max(at[2*i], 0):max(at[2*i+1], 0)] }
		size, _ := strconv.ParseFloat(strings.ReplaceAll(group(1), "_", ""), 64)
		if other, err := strconv.ParseFloat(group(2), 64); err == nil {
			size *= other
		}
		step, end := 1000.0, at[1]
		if group(4)+group(6) != "" {
			step = 1024
		}
		if group(5) != "" {
			end-- // the underscore only ends the unit
		}
		size *= map[string]float64{"": 1, "K": step, "M": step * step, "G": step * step * step}[strings.ToUpper(group(3)+group(5))]
		if pattern := name[:at[0]] + "\x00" + name[end:]; size > 0 && isSize(pattern) {
			all = append(all, sized{pattern, size})
		}
	}
	return all
}

// Families finds the benchmarks of a run that differ only by a size.
type Families struct{ byPattern map[familyKey][]member }

type familyKey struct {
	variant, procs int
	pkg, pattern   string
}

func keyOf(t *run.Target, s sized) familyKey {
	return familyKey{t.Variant, t.Procs, t.Package, s.pattern}
}

// FamiliesOf sorts the targets of a run.
func FamiliesOf(all []run.Target) Families {
	f := Families{map[familyKey][]member{}}
	for i := range all {
		if t := &all[i]; t.Per == run.PerOp && t.Status == run.StatusOK && t.Measured[run.UnitTime] > 0 {
			for _, s := range sizesIn(t.Name) {
				f.byPattern[keyOf(t, s)] = append(f.byPattern[keyOf(t, s)], member{t, s.size})
			}
		}
	}
	for _, members := range f.byPattern {
		slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(a.size, b.size) })
	}
	return f
}
