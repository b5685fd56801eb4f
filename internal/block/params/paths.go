package params

import "reflect"

// MapPaths replaces each path in a block's parameters, also inside lists, mappings
// and structs. It returns every fault, and leaves a path that has one as it was.
func MapPaths(block any, replace func(param, path string) (string, error)) (faults []error) {
	for _, p := range List(block) {
		changed := false
		visit := func(path string) string {
			other, err := replace(p.Name, path)
			if err != nil {
				faults, other = append(faults, err), path
			}
			changed = changed || other != path
			return other
		}
		value := Get(block, p.Name)
		if path, ok := value.(string); ok && p.Type == "path" { // a plugin's is plain text
			value = visit(path)
		} else if value != nil {
			twin, _ := mapPaths(reflect.ValueOf(value), visit)
			value = twin.Interface()
		}
		if !changed {
			continue
		}
		if err := (Difference{Info: p, Value: value}).Apply(block); err != nil {
			faults = append(faults, err)
		}
	}
	return faults
}

// mapPaths returns a copy of v with each flow.Path replaced, if it has any.
func mapPaths(v reflect.Value, replace func(string) string) (_ reflect.Value, found bool) {
	twin := reflect.New(v.Type()).Elem()
	twin.Set(v)
	into := func(place, old reflect.Value) {
		if changed, ok := mapPaths(old, replace); ok {
			place.Set(changed)
			found = true
		}
	}
	switch kind := v.Kind(); {
	case kind == reflect.String && TypeName(v.Type()) == "path":
		twin.SetString(replace(v.String()))
		return twin, true
	case v.IsZero():
	case kind == reflect.Slice && IsNumber(v.Type().Elem()): // a table may have millions
	case kind == reflect.Interface:
		into(twin, v.Elem())
	case kind == reflect.Pointer:
		twin.Set(reflect.New(v.Type().Elem()))
		into(twin.Elem(), v.Elem())
	case kind == reflect.Struct:
		for f, field := range twin.Fields() {
			if f.IsExported() {
				into(field, field)
			}
		}
	case kind == reflect.Slice || kind == reflect.Array:
		if kind == reflect.Slice {
			twin.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v))
		}
		for i := range v.Len() {
			into(twin.Index(i), v.Index(i))
		}
	case kind == reflect.Map:
		twin.Set(reflect.MakeMap(v.Type()))
		for key, entry := range v.Seq2() {
			changed, ok := mapPaths(entry, replace)
			if ok {
				entry, found = changed, true
			}
			twin.SetMapIndex(key, entry)
		}
	}
	return twin, found
}
