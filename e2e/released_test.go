package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"net/http/pprof"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hone/hone/internal/testenv"
)

var recordRelease = flag.String("release", "", "add what this `binary` of a release promises to "+releasedFile)

const releasedFile = "testdata/released.txt"

// contract is what a script may rely on, a line for each command, flag, exit status and JSON field.
type contract struct {
	*user
	binary string
	lines  map[string]bool
}

func (c contract) run(line string) outcome {
	cmd := c.command(c.binary, strings.Fields(line)...)
	_ = cmd.Run()
	return outcome{c.TB, fmt.Sprint(cmd.Stdout), fmt.Sprint(cmd.Stderr), cmd.ProcessState.ExitCode()}
}

func (c contract) addFlags(command string) {
	help := c.run(command + " --help").stdout
	for _, m := range regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)(\[=true\|false\])?`).FindAllStringSubmatch(help, -1) {
		c.lines[strings.Join(strings.Fields("hone "+command+": takes "+m[2]+m[3]), " ")] = true
		if m[1] != "" {
			c.lines[strings.Join(strings.Fields("hone "+command+": takes "+m[1]+" for "+m[2]), " ")] = true
		}
	}
	if _, commands, ok := strings.Cut(help, " [command]\n"); ok {
		for _, m := range regexp.MustCompile(`(?m)^  ([a-z]+) +[A-Z]`).FindAllStringSubmatch(commands, -1) {
			c.addFlags(strings.TrimSpace(command + " " + m[1]))
		}
	}
}

// addScript leaves out the fields under those that are named, since what is in them depends on chance.
func (c contract) addScript(line, server string, byChance ...string) {
	o := c.run(strings.ReplaceAll(line, "URL", server))
	c.lines[fmt.Sprintf("hone %s: exits %d", line, o.status)] = true
	var add func(path string, value any)
	add = func(path string, value any) {
		switch value := value.(type) {
		case nil:
		case map[string]any:
			for name, part := range value {
				if c.lines[fmt.Sprintf("hone %s: has %s.%s", line, path, name)] = true; !slices.Contains(byChance, name) {
					add(path+"."+name, part)
				}
			}
		case []any:
			for _, item := range value {
				add(path+"[]", item)
			}
		default:
			c.lines[fmt.Sprintf("hone %s: has %s as %T", line, path, value)] = true
		}
	}
	var document any
	if json.Unmarshal([]byte(o.stdout), &document) == nil {
		add("", document)
	}
}

func contractOf(t *testing.T, binary string) map[string]bool {
	stored := contract{withRunOf(t, "format1"), binary, map[string]bool{}}
	stored.addFlags("")
	for _, line := range []string{
		"why --json", "why --explain=escape --json", "top --json", "top --json --by=line --base=@1", "list Redact --json", "peek Redact --json", "graph --json", "flame --json",
		"traces --json", "tags --json --metric=alloc_space", "compare @1 @1 --json", "runs --json", "version --json", "export --format=folded", "pprof -top @1", "web --format=html",
		"why @9", "top --metric=none", "list Nothing", "nonsense",
	} {
		stored.addScript(line, "")
	}
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/debug/pprof/") {
			pprof.Index(w, r)
		}
	})
	live := contract{inRepository(t, append(greeterFiles, "cmd/main.go", "package main\nimport \"os\"\nfunc main() { os.Exit(3) }")...), binary, stored.lines}
	byChance := []string{"findings", "warnings", "reasons", "explanations", "p", "base_low", "base_high", "value_low", "value_high", "spread", "wait_share", "hot_untested", "notes"}
	for _, line := range []string{
		"bench -benchtime=2000x -count=1 --json", "ab --base=@1 --count=1 --json", "check --json", "run ./cmd --json", "run ./none",
		"load -d=100ms -c=1 URL --json", "attach --seconds=1 --profiles=goroutine URL --json", "fix --count=1 --offers=none --json",
	} {
		live.addScript(line, server, byChance...)
	}
	live.write("greet.go", strings.Replace(greeter, "who?", "what?", 1))
	live.addScript("check", "")
	return live.lines
}

func TestScriptsOfEarlierReleasesStillWork(t *testing.T) {
	testenv.Slow(t, "it runs every command")
	t.Parallel()
	promised := strings.FieldsFunc(in(t, ".").read(releasedFile), func(r rune) bool { return r == '\n' || r == '\r' })
	if *recordRelease != "" {
		first, second := contractOf(t, *recordRelease), contractOf(t, *recordRelease)
		maps.DeleteFunc(first, func(line string, _ bool) bool { return !second[line] })
		promised = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(promised, maps.Keys(first)))))
		if err := os.WriteFile(releasedFile, []byte(strings.Join(promised, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	kept := contractOf(t, honeBinary)
	for _, line := range promised {
		if !kept[line] {
			t.Errorf("no longer true: %s", line)
		}
	}
}
