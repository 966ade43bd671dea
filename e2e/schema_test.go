package e2e

import (
	"net/http"
	"net/http/pprof"
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/testenv"
)

// conforms checks that text is one JSON document, and valid by the part of a schema that a fragment names.
func conforms(t testing.TB, schema any, fragment, text string) {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("schema.json", schema); err != nil {
		t.Fatal(err)
	}
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err == nil {
		err = compiler.MustCompile("schema.json" + fragment).Validate(document)
	}
	if err != nil {
		t.Errorf("not valid as %q: %v\n%.2000s", fragment, err, text)
	}
}

func readSchema(t testing.TB, path string) any {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	schema, err := jsonschema.UnmarshalJSON(file)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

// closed forbids the fields that a schema does not name. The published one allows them, for later releases.
func closed(schema any) any {
	if object, ok := schema.(map[string]any); ok {
		for _, part := range object {
			closed(part)
		}
		if object["required"] != nil {
			object["additionalProperties"] = false
		}
	}
	return schema
}

// is checks standard output against the published schema.
func (o outcome) is(name string) outcome {
	o.Helper()
	conforms(o, readSchema(o, "../docs/schema.json"), "", o.stdout)
	conforms(o, closed(readSchema(o, "../docs/schema.json")), "#/$defs/"+name, o.stdout)
	return o
}

func TestSchemaHoldsForEachCommand(t *testing.T) {
	testenv.Slow(t, "this runs every command")
	t.Parallel()
	u := inRepository(t, append(greeterFiles, "cmd/main.go", `package main
import "example.com/m"
func main() { for range 2000 { m.Greet("ann") } }`)...).with("CGO_ENABLED=0")
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/debug/pprof/") {
			pprof.Index(w, r)
		}
	})
	for _, line := range []string{
		"bench -benchtime=2000x -count=1", "why", "why --base=@1", "top", "top --base=@1", "list Greet", "peek Greet", "graph", "flame", "traces", "tags", "disasm Greet",
		"compare @1 @1", "push " + startFleet(t, &fleet{}).url + " --service=m", "ab --base=@1 --count=1", "ab --base=@1 --count=1 --brief", "check --brief",
		"test", "run ./cmd --wall", "load -d=100ms -c=1 " + server, "attach --seconds=1 --profiles=heap,goroutine " + server, "runs", "version",
	} {
		words := strings.Fields(line)
		u.hone(append(words, "--json")...).is(words[0])
	}
	u.hone("why", "--explain=escape", "--json").is("explain")
	u.hone("test", "--brief", "--json").is("brief").says("TestGreet")
}

func TestAnErrorIsJSONOnlyWhereJSONWasExpectedAndNoneCame(t *testing.T) {
	t.Parallel()
	u := inModule(t, "main.go", "package main\nfunc main() { undefined() }")
	for line, hint := range map[string]string{
		"why @9 --json":             "measure something first, with hone bench",
		"why --nonsense -json":      "hone why --help lists the flags",
		"top --format json a;.prof": "",
		"-C nowhere why --json":     "",
		"nonsense --json":           "",
	} {
		o := u.exits(2, strings.Fields(line)...).is("error")
		if got := decode[render.Failure](o).Error; got.Hint != hint || !strings.Contains(o.stderr, "hone: "+got.Message) {
			t.Errorf("%s gave %+v beside %q, want the hint %q", line, got, o.stderr, hint)
		}
	}
	u.exits(125, "run", "--json").is("error").says("undefined")
	for status, lines := range map[int][]string{
		2:   {"why @9", "why @9 --json=false", "why @9 --bench --json", "pprof --json"},
		125: {"run --json -o report.json", "run . -- --json"},
	} {
		for _, line := range lines {
			if o := u.exits(status, strings.Fields(line)...); o.stdout != "" {
				t.Errorf("%s printed %s", line, o.stdout)
			}
		}
	}
	// One package is measured and the other does not build, so there is a report and an error.
	u.write("ok/ok_test.go", "package ok\nimport \"testing\"\nfunc BenchmarkOK(b *testing.B) { for b.Loop() {} }", "main_test.go", "package main\nimport \"testing\"\nfunc BenchmarkNo(b *testing.B) {}")
	u.exits(2, append([]string{"bench", "./...", "--json"}, quick...)...).is("bench").says("undefined")
}
