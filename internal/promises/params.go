package promises

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/block/params"
)

// Params returns the lines of a block's parameters. The required ones share a
// line, since a further one breaks every topology.
func Params(name string, block any) (lines []string) {
	var required []string
	for _, p := range flow.Params(block) {
		path := name + "." + p.Name
		line := path + " " + p.Type
		for _, part := range [][2]string{{" in ", p.Unit}, {", default ", p.Default}, {", at least ", p.Min}, {", at most ", p.Max}} {
			if part[1] != "" {
				line += part[0] + part[1]
			}
		}
		lines = append(lines, line)
		for _, choice := range p.Choices {
			lines = append(lines, path+" may be "+choice)
		}
		if p.Live {
			lines = append(lines, path+" is live")
		}
		if p.Required {
			required = append(required, p.Name)
		}
		inner := reflect.TypeOf(params.Get(block, p.Name))
		for inner != nil && (inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Slice) {
			inner = inner.Elem()
		}
		if inner != nil && inner.Kind() == reflect.Struct {
			lines = append(lines, Params(path, reflect.New(inner).Interface())...)
		}
	}
	slices.Sort(required)
	return append(lines, fmt.Sprintf("%s requires {%s}", name, strings.Join(required, ", ")))
}
