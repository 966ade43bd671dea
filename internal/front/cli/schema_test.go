package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/app/bisect"
	"github.com/hone/hone/internal/app/check"
	"github.com/hone/hone/internal/app/fix"
	"github.com/hone/hone/internal/data/input"
	"github.com/hone/hone/internal/data/pyroscope"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/finding"
)

// documents gives the types that each command's JSON is joined from. e2e checks real outputs against the schema that they make.
var documents = map[string][]any{
	"bench run attach test why": {finding.Report{}, changes{}},
	"brief":                     {render.Brief{}, changes{}},
	"explain":                   {finding.Lesson{}},
	"error":                     {render.Failure{}},
	"load":                      {loadResult{}},
	"top":                       {input.Origin{}, view.Top{}},
	"list":                      {input.Origin{}, view.Listing{}},
	"peek graph":                {input.Origin{}, view.Graph{}},
	"traces":                    {input.Origin{}, view.Traces{}},
	"tags":                      {input.Origin{}, view.Tags{}},
	"disasm":                    {input.Origin{}, view.Assembly{}},
	"flame":                     {input.Origin{}, view.Flame{}},
	"compare ab":                {compare.Comparison{}, render.Left{}},
	"check":                     {check.Report{}, render.Left{}},
	"bisect":                    {bisect.Report{}, render.Left{}},
	"fix":                       {fix.Report{}, render.Left{}},
	"runs":                      {render.Runs{}},
	"push":                      {pushResult{}, pyroscope.Pushed{}},
	"version":                   {about{}},
}

type schema = map[string]any

// definitions holds the schema of each command and of each named struct.
type definitions struct {
	*testing.T
	byName schema
}

func refTo(name string) schema { return schema{"$ref": "#/$defs/" + name} }

// of follows the rules of encoding/json.
func (d definitions) of(t reflect.Type) schema {
	if t == reflect.TypeFor[time.Time]() {
		return schema{"type": "string", "format": "date-time"}
	} else if t.Kind() != reflect.Pointer && t.Implements(reflect.TypeFor[json.Marshaler]()) {
		d.Errorf("%v writes its own JSON, so its schema cannot be told from its type", t)
	}
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Pointer:
		inner := d.of(t.Elem())
		if kind, isPlain := inner["type"].(string); isPlain {
			inner["type"] = []string{kind, "null"}
			return inner
		}
		return schema{"anyOf": []schema{inner, {"type": "null"}}}
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return schema{"type": []string{"array", "null"}, "items": d.of(t.Elem())}
	case t.Kind() == reflect.Map:
		return schema{"type": []string{"object", "null"}, "additionalProperties": d.of(t.Elem())}
	case t.Kind() == reflect.Struct && t.Name() == "":
		return d.object(t)
	case t.Kind() == reflect.Struct:
		name := path.Base(t.PkgPath()) + "." + t.Name()
		if d.byName[name] == nil {
			d.byName[name] = schema{} // for a type that holds itself
			d.byName[name] = d.object(t)
		}
		return refTo(name)
	case t.Kind() == reflect.String:
		return schema{"type": "string"}
	case t.Kind() == reflect.Bool:
		return schema{"type": "boolean"}
	case zero.CanInt() || zero.CanUint():
		return schema{"type": "integer"}
	case zero.CanFloat():
		return schema{"type": "number"}
	}
	return schema{}
}

// object joins the fields of structs. One that is embedded less deeply hides another of its name.
func (d definitions) object(types ...reflect.Type) schema {
	properties, required, mayBeNil := schema{}, []string{}, map[reflect.Type]bool{}
	for ; len(types) > 0; types = types[1:] {
		for field := range types[0].Fields() {
			name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			switch inner := field.Type; {
			case field.Anonymous && name == "":
				if inner.Kind() == reflect.Pointer {
					inner = inner.Elem()
				}
				types, mayBeNil[inner] = append(types, inner), inner != field.Type || mayBeNil[types[0]]
			case field.IsExported() && name != "-" && properties[cmp.Or(name, field.Name)] == nil:
				name = cmp.Or(name, field.Name)
				if properties[name] = d.of(field.Type); !strings.Contains(options, "omit") && !mayBeNil[types[0]] {
					required = append(required, name)
				}
			}
		}
	}
	return schema{"type": "object", "properties": properties, "required": required}
}

func TestSchemaIsThatOfTheTypes(t *testing.T) {
	const file = "../../../docs/schema.json"
	d, outputs := definitions{t, schema{}}, []schema{}
	for _, commands := range slices.Sorted(maps.Keys(documents)) {
		var types []reflect.Type
		for _, part := range documents[commands] {
			types = append(types, reflect.TypeOf(part))
		}
		names := strings.Fields(commands)
		d.byName[names[0]], outputs = d.object(types...), append(outputs, refTo(names[0]))
		for _, alias := range names[1:] {
			d.byName[alias] = refTo(names[0])
		}
	}
	for _, cmd := range newRoot().Commands() {
		if flag := cmd.Flag("json"); flag != nil && !flag.Hidden && d.byName[cmd.Name()] == nil {
			t.Errorf("hone %s takes --json, so its types belong in documents", cmd.Name())
		}
	}
	var text bytes.Buffer
	err := render.JSON(&text, schema{
		"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "What hone writes with --json", "anyOf": outputs, "$defs": d.byName,
		"description": "#/$defs has each command under its name, and also brief (findings with --brief), explain (why --explain) and error. " +
			"Names with a dot are parts of those, and may change. Later releases add fields. Made by go test ./internal/front/cli -update.",
	})
	if err == nil && *update {
		err = os.WriteFile(file, text.Bytes(), 0o666)
	}
	if stored, _ := os.ReadFile(file); err != nil || !bytes.Equal(stored, text.Bytes()) {
		t.Errorf("docs/schema.json is stale; run go test ./internal/front/cli -update (%v)", err)
	}
}
