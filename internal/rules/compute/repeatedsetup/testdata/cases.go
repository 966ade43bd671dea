// fixture: bench -benchtime=200x

package fixture

import (
	"net"
	"regexp"
	"strings"
	"sync"
	"text/template"
)

var sinkAny any

const greeting = "Hello, {{.}}"

func constantSetup(name string) {
	sinkAny = regexp.MustCompile(`^[a-z]+$`)       // want repeated-setup "pattern is constant"
	t := template.New("greeting")                  // want library-alloc "template.New allocates inside"
	sinkAny, _ = t.Parse(greeting)                 // want repeated-setup "template is constant"
	sinkAny, _ = regexp.MatchString(`^\w+$`, name) // want repeated-setup "pattern is constant" // not escape
}

//go:noinline
func variableSetup(pattern string) {
	sinkAny = regexp.MustCompile(pattern) // want library-alloc "not a constant"
}

var compileOnce = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^a+$`) })

func setupOnce() { sinkAny = compileOnce() }

func capturing(user string) {
	functions := template.FuncMap{"user": func() string { return user }}
	sinkAny, _ = template.New("").Funcs(functions).Parse("{{user}}") // want library-alloc "captures user" // not repeated-setup
}

func changed(n byte) {
	_, network, _ := net.ParseCIDR("10.0.0.0/24") // want library-alloc "then changed" // not repeated-setup
	network.IP[2] = n
	sinkAny = network
}

var Setting = "a+"

func fromASetting() {
	sinkAny = regexp.MustCompile(Setting) // want repeated-setup "assumes that Setting never changes"
}

func addUser(functions template.FuncMap, user string) {
	functions["user"] = func() string { return user }
}

func filledByAHelper(user string) {
	functions := template.FuncMap{}
	addUser(functions, user)
	sinkAny, _ = template.New("").Funcs(functions).Parse("{{user}}") // not repeated-setup
}

func capturingAfterwards(user string) {
	t := template.New("")
	_, _ = t.Parse(greeting) // not repeated-setup
	alias := t
	alias.Funcs(template.FuncMap{"user": func() string { return user }})
}

func changedThroughAPart() {
	_, network, _ := net.ParseCIDR("10.0.0.0/24") // not repeated-setup
	network.IP.To4()[3]++
}

type route struct{ network *net.IPNet }

func changedInAField(r *route) {
	_, r.network, _ = net.ParseCIDR("10.0.0.0/24") // not repeated-setup
	r.network.IP[2] = 1
}

func word() *regexp.Regexp { return regexp.MustCompile(`a|ab`) } // not repeated-setup

func changedByTheCaller() { word().Longest() }

func configured() bool {
	pattern := regexp.MustCompile(`a|ab`) // want repeated-setup "configures it"
	pattern.Longest()
	return pattern.MatchString("ab")
}

var filter = "a+"

func SetFilter(pattern string) { filter = pattern }

func fromASettingThatIsSet() {
	sinkAny = regexp.MustCompile(filter) // want library-alloc "not a constant" // not repeated-setup
}

func replacesByAnArgument(with string) {
	sinkAny = strings.NewReplacer("ab", with).Replace("abc") // not repeated-setup
}
