package fixture

import (
	"reflect"
	"strconv"
	"strings"
	"sync"
)

var sink int

type order struct {
	ID       int    `db:"id,key" json:"id"`
	Customer string `db:"customer,index" json:"customer"`
	Street   string `db:"street" json:"street,omitempty"`
	Town     string `db:"town" json:"town,omitempty"`
	Total    int    `db:"total,positive" json:"total"`
}

type column struct {
	name    string
	options []string
	index   int
}

func columnsOf(t reflect.Type) (columns []column) {
	for i := range t.NumField() {
		parts := strings.Split(t.Field(i).Tag.Get("db"), ",")                      // not reflection // not library-alloc
		columns = append(columns, column{strings.ToUpper(parts[0]), parts[1:], i}) // not slice-growth
	}
	return columns
}

func save(row any) {
	value := reflect.ValueOf(row)
	for _, c := range columnsOf(value.Type()) { // want repeated-work "columnsOf" "sync.Map keyed by reflect.Type" "strings.Split"
		sink += int(value.Field(c.index).Kind())
	}
}

func encode(row any) {
	value := reflect.ValueOf(row)
	for i := range value.NumField() {
		field := value.Type().Field(i)                     // want repeated-work "takes the type apart"
		parts := strings.Split(field.Tag.Get("json"), ",") // want repeated-work "Type.Field" // not library-alloc
		if f := value.Field(i); f.Kind() == reflect.String {
			sink += len(parts[0]) + len(strconv.Quote(f.String())) // not repeated-work
		}
	}
}

var plans sync.Map

func planOf(t reflect.Type) []string {
	if plan, ok := plans.Load(t); ok {
		return plan.([]string)
	}
	var names []string
	for i := range t.NumField() {
		names = append(names, t.Field(i).Name)
	}
	plans.Store(t, names)
	return names
}

func cached(row any) {
	for range 40 {
		sink += len(planOf(reflect.TypeOf(row))) // not repeated-work "type"
	}
}

func filled(value reflect.Value) (texts []string) {
	for i := range value.NumField() {
		if f := value.Field(i); f.Kind() == reflect.String && !f.IsZero() {
			texts = append(texts, strings.ToUpper(f.String())) // not repeated-work
		}
	}
	return texts
}

func dependsOnValues(row any) {
	sink += len(filled(reflect.ValueOf(row))) // not repeated-work
}

type decoder struct{ known map[reflect.Type][]string }

func (d *decoder) namesOf(t reflect.Type) []string {
	if d.known[t] == nil {
		for i := range t.NumField() {
			name, _, _ := strings.Cut(t.Field(i).Tag.Get("json"), ",") // want repeated-work "live longer"
			d.known[t] = append(d.known[t], name)
		}
	}
	return d.known[t]
}

func forgets(row any) {
	d := &decoder{map[reflect.Type][]string{}}
	sink += len(d.namesOf(reflect.TypeOf(row)))
}

type wrapper struct{ value reflect.Value }

func (w wrapper) tagged() (fields []reflect.StructField) {
	t := w.value.Type()
	for i := 0; i < t.NumField(); i++ {
		if field := t.Field(i); field.Tag.Get("db") != "-" {
			fields = append(fields, field) // want repeated-work "grows a slice" // not slice-growth
		}
	}
	return fields
}

func (w wrapper) changed() (fields []reflect.StructField) {
	t := w.value.Type()
	for i := range t.NumField() {
		if field := t.Field(i); !w.value.Field(i).IsZero() {
			fields = append(fields, field) // want slice-growth
		}
	}
	return fields
}
