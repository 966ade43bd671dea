package honecall

import (
	"fmt"
	"reflect"
	"strings"
	"unicode"
)

// region is memory that a caller passed in, and can change later.
type region struct {
	path        string
	start, size uintptr
}

func extent(v reflect.Value) (start, size uintptr) {
	switch v.Kind() {
	case reflect.String:
		return v.Pointer(), uintptr(v.Len())
	case reflect.Slice:
		return v.Pointer(), uintptr(v.Cap()) * v.Type().Elem().Size()
	case reflect.Pointer:
		return v.Pointer(), v.Type().Elem().Size()
	}
	return 0, 0
}

// regionsOf adds those in the first few levels of an argument that its caller can name.
func regionsOf(regions []region, v reflect.Value, path string, depth int) []region {
	const most, deepest, widest = 256, 4, 16
	if len(regions) >= most || depth > deepest {
		return regions
	}
	switch v.Kind() {
	case reflect.Slice, reflect.Pointer:
		if v.IsNil() {
			break
		}
		start, size := extent(v)
		if regions = append(regions, region{path, start, size}); v.Kind() == reflect.Pointer && v.Elem().Kind() == reflect.Struct {
			return regionsOf(regions, v.Elem(), path, depth+1)
		}
		for i := 0; v.Kind() == reflect.Slice && i < min(v.Len(), widest); i++ {
			regions = regionsOf(regions, v.Index(i), fmt.Sprintf("%s[%d]", path, i), depth+1)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() || !isOfLibrary(v) {
				regions = regionsOf(regions, v.Field(i), path+"."+field.Name, depth+1)
			}
		}
	}
	return regions
}

// withRepeated adds the slices of the call before that this one gave again, since a caller that writes to one may expect the other to stay.
func withRepeated(regions []region, earlier [][]reflect.Value, results []reflect.Value) []region {
	call := len(earlier) - 1
	for i, before := range earlier[call][:min(len(earlier[call]), len(results))] {
		if before.Kind() == reflect.Slice && before.Len() == results[i].Len() && before.Pointer() == results[i].Pointer() {
			start, size := extent(before)
			regions = append(regions, region{fmt.Sprintf("$r%d.%d", call, i), start, size})
		}
	}
	return regions
}

// isExported takes a name with its package.
func isExported(name string) bool {
	return unicode.IsUpper([]rune(name[strings.LastIndex(name, ".")+1:])[0])
}

func isOfLibrary(v reflect.Value) bool {
	_, is := libraryValue(exposed(v))
	return is
}

// placed notes the region that a value lies in. What is empty shows nothing of it.
func (e *encoder) placed(encoded Value, v reflect.Value) Value {
	start, size := extent(v)
	if size == 0 || v.Kind() == reflect.Slice && v.Len() == 0 {
		return encoded
	}
	for _, r := range e.regions {
		if r.start <= start && start < r.start+r.size {
			encoded.Shares, encoded.Offset = r.path, int(start-r.start)
			break
		}
	}
	return encoded
}
