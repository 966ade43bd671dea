package dense

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/refactor/patch"
)

// table is the type that takes the maps' place. It has only the fields and methods that the code needs.
type table struct {
	name, constructor string
	key               program.Node
	field             string
	needs             program.MapOp
	isSized, iterates bool
}

// declare adds the type to the package. If an earlier draft has left the same one, it adds only the methods that are missing,
// and the comment goes to the anchor.
func (d *draft) declare(t *table, anchor program.Node) {
	stem := patch.Uncapitalized(typeName(t.key.Type()))
	existing := map[string]bool{}
	for _, root := range t.key.File().Package().Roots() {
		for _, decl := range root.Children().Where(program.Is[ast.Decl]) {
			existing[strings.Join(strings.Fields(decl.Text()), "")] = !program.IsTest(root.File().Name)
		}
	}
	exists := func(decl string) bool {
		if strings.HasPrefix(decl, "//") {
			_, decl, _ = strings.Cut(decl, "\n")
		}
		return existing[strings.Join(strings.Fields(decl), "")]
	}
	for _, number := range []string{"", "2", "3", "4"} {
		t.name, t.constructor = stem+"Table"+number, "new"+patch.Capitalized(stem)+"Table"+number
		if decls := t.declarations(); exists(decls[0]) {
			d.Explain(anchor, "This assumes")
			if missing := slices.DeleteFunc(decls, exists); len(missing) > 0 {
				d.append(missing)
			}
			return
		}
	}
	t.name = d.GlobalNamed(stem + "Table")
	t.constructor = d.GlobalNamed("new" + patch.Capitalized(t.name))
	decls, indexed := t.declarations(), "the key"
	if t.field != "" {
		indexed += "'s " + t.field
	}
	decls[0] = d.Comment(fmt.Sprintf("%s does the job of a map[%s]V with a slice that %s indexes. It assumes", t.name, t.key.Text(), indexed)) + "\n" + decls[0]
	d.append(decls)
}

// append puts declarations at the end of the file, out of the way of the code that matters.
func (d *draft) append(decls []string) {
	d.InsertAfter(d.key.File().Root().Children().Last(), "\n"+strings.Join(decls, "\n\n"))
}

// declarations returns the type first. In the text, a line that begins with "+" is only for a table that knows which keys
// it has, and one with "#" only for one that counts them.
func (t *table) declarations() []string {
	const listing = program.MapRange | program.MapHandover
	counts, knowsKeys := t.needs&(program.MapLen|program.MapHandover) != 0, t.needs&(program.MapLookup|program.MapLen|listing) != 0
	index, key, number := "key", t.key.Text()+"(i)", t.key.Type()
	if t.field != "" {
		field, _, _ := types.LookupFieldOrMethod(number, true, t.key.File().Package().Types, t.field)
		index, number = "key."+t.field, field.Type()
	}
	var plain []string
	if program.IsKind(t.key.Type(), types.Int) {
		key, plain = "i", []string{"key KEY", "i int", "i := INDEX; ", "", "\ti := int(INDEX)\n", ""}
	} else if program.IsKind(number, types.Int) {
		plain = []string{"int(INDEX)", index}
	}
	words := []string{"MARKS", "present", "MARKTYPE", "bool", "HAS", "t.present[i]", "LACKS", "!t.present[i]", "MARK", "true", "BLANK", "false", "KEYAT", key}
	if t.field != "" && t.needs&listing != 0 {
		words = []string{"MARKS", "keys", "MARKTYPE", t.key.Text(), "HAS", "t.keys[i] != nil", "LACKS", "t.keys[i] == nil", "MARK", "key", "BLANK", "nil", "KEYAT", "t.keys[i]"}
	}
	// The conversion makes one test of two, and holds for keys of any size.
	fill := strings.NewReplacer(append(append(plain, words...), "TABLE", t.name, "NEW", t.constructor, "KEY", t.key.Text(), "INDEX", index, "INSIDE", "t != nil && uint64(i) < uint64(len(t.values))")...)
	var decls []string
	for _, part := range []struct {
		isNeeded bool
		text     string
	}{
		{true, typeText},
		{t.isSized, newText},
		{t.needs&program.MapRead != 0, getText},
		{t.needs&program.MapLookup != 0, lookupText},
		{t.needs&program.MapWrite != 0, setText},
		{t.needs&program.MapDelete != 0, deleteText},
		{t.needs&program.MapClear != 0, clearText},
		{t.needs&program.MapLen != 0, lenText},
		{t.needs&program.MapRange != 0 && t.iterates, allText},
		{t.needs&program.MapRange != 0 && !t.iterates, keyListText},
		{t.needs&program.MapHandover != 0, toMapText},
	} {
		var text strings.Builder
		for line := range strings.Lines(part.text) {
			if (line[0] != '+' || knowsKeys) && (line[0] != '#' || counts) {
				text.WriteString(strings.TrimLeft(line, "+#"))
			}
		}
		if part.isNeeded {
			decls = append(decls, fill.Replace(text.String()))
		}
	}
	return decls
}

const (
	typeText = `type TABLE[V any] struct {
	values []V
+	MARKS []MARKTYPE
#	count int
}`
	newText = `func NEW[V any](size int) *TABLE[V] {
	return &TABLE[V]{
		values: make([]V, size),
+		MARKS: make([]MARKTYPE, size),
	}
}`
	getText = `func (t *TABLE[V]) get(key KEY) (value V) {
	if i := INDEX; INSIDE {
		return t.values[i]
	}
	return value
}`
	lookupText = `func (t *TABLE[V]) lookup(key KEY) (value V, ok bool) {
	if i := INDEX; INSIDE {
		return t.values[i], HAS
	}
	return value, false
}`
	setText = `func (t *TABLE[V]) set(key KEY, value V) {
	i := int(INDEX)
	if i >= len(t.values) {
		t.values = append(make([]V, 0, 2*i+1), t.values...)[:2*i+1]
+		t.MARKS = append(make([]MARKTYPE, 0, 2*i+1), t.MARKS...)[:2*i+1]
	}
#	if LACKS {
#		t.count++
#	}
	t.values[i] = value
+	t.MARKS[i] = MARK
}`
	deleteText = `func (t *TABLE[V]) delete(key KEY) {
	if i := INDEX; INSIDE {
#		if HAS {
#			t.count--
#		}
		var zero V
		t.values[i] = zero
+		t.MARKS[i] = BLANK
	}
}`
	clearText = `func (t *TABLE[V]) clear() {
	if t != nil {
		clear(t.values)
+		clear(t.MARKS)
#		t.count = 0
	}
}`
	lenText = `func (t *TABLE[V]) len() int {
	if t == nil {
		return 0
	}
	return t.count
}`
	allText = `func (t *TABLE[V]) all(yield func(KEY, V) bool) {
	if t == nil {
		return
	}
	for i := range t.values {
		if HAS && !yield(KEYAT, t.values[i]) {
			return
		}
	}
}`
	keyListText = `func (t *TABLE[V]) keyList() (list []KEY) {
	for i := 0; t != nil && i < len(t.values); i++ {
		if HAS {
			list = append(list, KEYAT)
		}
	}
	return list
}`
	toMapText = `func (t *TABLE[V]) toMap() map[KEY]V {
	entries := make(map[KEY]V, t.count)
	for i, value := range t.values {
		if HAS {
			entries[KEYAT] = value
		}
	}
	return entries
}`
)
