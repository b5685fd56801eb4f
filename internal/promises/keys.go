package promises

import (
	"cmp"
	"encoding"
	"reflect"
	"strings"
)

// Keys returns a line for each key that encoding/json writes for a T, with its
// path from name, its kind of value, and whether it may be left out.
func Keys[T any](name string) []string { return keys(name+" .", reflect.TypeFor[T](), "") }

func keys(path string, t reflect.Type, note string) []string {
	line := func(kind string) []string { return []string{path + " " + kind + note} }
	switch zero := reflect.Zero(t); {
	case t.Implements(reflect.TypeFor[encoding.TextMarshaler]()), t.Kind() == reflect.String:
		return line("text")
	case t.Kind() == reflect.Pointer:
		return keys(path, t.Elem(), note)
	case t.Kind() == reflect.Bool:
		return line("boolean")
	case zero.CanInt() || zero.CanUint():
		return line("integer")
	case zero.CanFloat():
		return line("number")
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return append(line("list"), keys(path+"[]", t.Elem(), "")...)
	case t.Kind() == reflect.Map:
		return append(line("mapping"), keys(path+".*", t.Elem(), "")...)
	case t.Kind() != reflect.Struct:
		return line("any")
	}
	lines := line("object")
	for _, f := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if !f.IsExported() || name == "-" || f.Anonymous && name == "" {
			continue
		}
		if note = ""; strings.Contains(options, "omit") {
			note = ", may be absent"
		}
		lines = append(lines, keys(strings.TrimSuffix(path, ".")+"."+cmp.Or(name, f.Name), f.Type, note)...)
	}
	return lines
}
