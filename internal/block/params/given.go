package params

import (
	"hash/fnv"
	"reflect"
	"slices"
	"strings"
)

// In a Go literal, zero cannot be told from absent. A block to which that
// matters has an unexported bool with a tag such as given:"min,max", which
// becomes true when one of those parameters is set by name. Until then, they
// count as absent if all of them are zero.

// givenField returns the index of that bool for a parameter, or nil.
func givenField(fields []reflect.StructField, param string) []int {
	for _, f := range fields {
		if f.Type.Kind() == reflect.Bool && slices.Contains(strings.Split(f.Tag.Get("given"), ","), param) {
			return f.Index
		}
	}
	return nil
}

func (f field) markGiven() {
	if f.given != nil {
		*f.given = true
	}
}

// absent returns the names of the fields that are known to have been left out.
func absent(list []field) (names []string) {
	for _, f := range list {
		stated := func(other field) bool { return other.given == f.given && !other.value.IsZero() }
		if f.given != nil && !*f.given && !slices.ContainsFunc(list, stated) {
			names = append(names, f.Name)
		}
	}
	return names
}

// SetSeed makes an absent parameter "seed" from the block's name, so that a
// run repeats and yet no two blocks of it make the same noise.
func SetSeed(block any, name string) {
	if name == "" || !slices.Contains(absent(fields(block)), "seed") {
		return
	}
	hash := fnv.New32a()
	hash.Write([]byte(name))
	_ = Set(block, "seed", hash.Sum32()) // a seed too narrow for it stays zero
}

// SetDefaults gives each parameter that is zero its default.
func SetDefaults(block any) {
	for _, f := range fields(block) {
		if f.Default != "" && f.value.IsZero() {
			_ = f.set("", f.Default) // a tag that is no value of its field is the block's fault, not the caller's
		}
	}
}
